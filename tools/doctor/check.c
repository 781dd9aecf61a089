/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/doctor/check.h"

#include <stdio.h>

/* One has bytes for samples, and one has words. */
enum { CLIPS_WITH_MAPS = 2 };

typedef struct ClipKind {
    const char *name;
    ClipFormat format;
    bool for_the_rest; /* only for metrics that the clips before it are too small for */
} ClipKind;

/* The first is just large enough for speed_chroma. The last fills a GPU with blocks. */
static const ClipKind full_clips[MOST_TRIALS] = {
    {.name = "327x321 8-bit 4:2:0",
     .format = {.samples = {.width = 327, .height = 321, .depth = 8}, .frame_rate = 25}},
    {.name = "177x219 10-bit 4:2:2",
     .format = {.samples = {.width = 177, .height = 219, .depth = 10, .chroma = VMAFHIP_CHROMA_422},
                .frame_rate = 60,
                .curve = VH_CURVE_PQ}},
    {.name = "224x176 16-bit 4:4:4",
     .format = {.samples = {.width = 224, .height = 176, .depth = 16, .chroma = VMAFHIP_CHROMA_444},
                .frame_rate = 50,
                .curve = VH_CURVE_HLG}},
    {.name = "1280x720 10-bit 4:2:0",
     .format = {.samples = {.width = 1280, .height = 720, .depth = 10}, .frame_rate = 30}},
};

/* For an emulator, which runs well under a million wave instructions a second. */
static const ClipKind small_clips[MOST_TRIALS - 1] = {
    {.name = "251x37 8-bit 4:2:0",
     .format = {.samples = {.width = 251, .height = 37, .depth = 8}, .frame_rate = 25}},
    {.name = "219x35 10-bit 4:2:2",
     .format = {.samples = {.width = 219, .height = 35, .depth = 10, .chroma = VMAFHIP_CHROMA_422},
                .frame_rate = 60,
                .curve = VH_CURVE_PQ}},
    {.name = "177x176 16-bit 4:4:4",
     .format = {.samples = {.width = 177, .height = 176, .depth = 16, .chroma = VMAFHIP_CHROMA_444},
                .frame_rate = 50,
                .curve = VH_CURVE_HLG},
     .for_the_rest = true},
};

static const ClipKind *clips_of(const Checker *c)
{
    return c->size == CHECK_SMALL ? small_clips : full_clips;
}

/* On standard output, as it belongs in the bug report. */
static void print_message(void *clip_name, VmafHipLevel level, const char *text)
{
    if (level <= VMAFHIP_WARNING)
        printf("  %s at %s: %s\n", level == VMAFHIP_ERROR ? "FAILED" : "warning",
               (const char *)clip_name, text);
}

static bool run_trials(Checker *c, int n_trials, VmafHipBackend backend, int device)
{
    const ClipKind *clips = clips_of(c);
    for (int i = 0; i < n_trials; i++) {
        const VmafHipMessages messages = {print_message, (void *)clips[i].name};
        if (i == c->n_prepared) {
            trial_free(&c->trials[i]);
            const TrialMetrics metrics = {c->only, c->trials, clips[i].for_the_rest ? i : 0,
                                          i < CLIPS_WITH_MAPS};
            if (trial_prepare(&c->trials[i], &clips[i].format, &metrics, &messages) < 0)
                return false;
            c->n_prepared++;
        }
        if (trial_run_on_gpu(&c->trials[i], backend, device, c->timeout, &messages) < 0)
            return false;
    }
    return true;
}

static bool check_metric(const Checker *c, int n_trials, const VhMetric *metric)
{
    int n_values = 0;
    bool same = true;
    for (int i = 0; i < n_trials; i++) {
        VhText difference = {0};
        n_values += trial_compare(&c->trials[i], metric, &difference);
        if (difference.length || difference.failed) {
            printf("  %-15s DIFFERS at %s: %s\n", metric->name, clips_of(c)[i].name,
                   vh_text_string(&difference));
            same = false;
        }
        vh_text_free(&difference);
    }
    if (!n_values)
        printf("  %-15s NOT CHECKED: the clips give it nothing to measure\n", metric->name);
    else if (same)
        printf("  %-15s ok, %d values\n", metric->name, n_values);
    return same && n_values;
}

bool check_gpu(Checker *c, VmafHipBackend backend, int device)
{
    const int n_trials = c->size == CHECK_FULL ? MOST_TRIALS : MOST_TRIALS - 1;
    printf("  %d frames each of", CLIP_FRAMES);
    for (int i = 0; i < n_trials; i++)
        printf(" %s%s", clips_of(c)[i].name, i + 1 < n_trials ? "," : "\n");
    if (!run_trials(c, n_trials, backend, device))
        return false;
    bool passed = true;
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        if (!c->only || *metric == c->only)
            passed &= check_metric(c, n_trials, *metric);
    return passed;
}

void checker_free(Checker *c)
{
    for (int i = 0; i < MOST_TRIALS; i++)
        trial_free(&c->trials[i]);
}
