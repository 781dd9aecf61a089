/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute/processor.h"
#include "engine/feed.h"
#include "mock/mock.h"
#include "support/check.h"

enum { MAX_FRAMES = 8 };

typedef struct Scores {
    double at[MAX_FRAMES][VH_MAX_OUTPUTS];
} Scores;

double clip_option(const PlainClip *clip, const char *name, double initial)
{
    const size_t length = strlen(name);
    for (const char *at = clip->options; *at; at += strspn(at, ":")) {
        if (!strncmp(at, name, length) && at[length] == '=')
            return !strncmp(at + length, "=true", 5) ? 1 : strtod(at + length + 1, NULL);
        at += strcspn(at, ":");
    }
    return initial;
}

static int count_frames(const Case *test)
{
    return vh_clamp(test->plain_c->n_frames, 1, test->large ? 3 : MAX_FRAMES);
}

bool case_is_taken(const Case *test)
{
    const PlainClip clip = {test->geometry, count_frames(test), NULL, test->options};
    return !test->plain_c->takes || test->plain_c->takes(&clip);
}

static int set_up(const Case *test, VhInstance **instance)
{
    const VmafHipMessages messages = capture_messages();
    int status = vh_instance_create(instance, vh_metric_named(test->plain_c->metric), &messages);
    char options[1024], *rest = options;
    (void)snprintf(options, sizeof options, "%s", test->options);
    for (char *value; !status && (value = strsep(&rest, ":")) && *value;) {
        const char *name = strsep(&value, "=");
        status = vh_instance_set(*instance, name, value ? value : "", &messages);
    }
    return status ? status : vh_instance_setup(*instance, &test->geometry, &messages);
}

static int submit_clip(VhFeed *feed, const PlainClip *clip, uint64_t seed)
{
    const VmafHipFormat format = planar_format(&clip->geometry);
    int status = 0;
    for (int frame = 0; !status && frame < clip->n_frames; frame++) {
        const Padding padding = {(int)(next_random(&seed) % 9), (int)(next_random(&seed) % 70),
                                 next_random(&seed) % 4 == 0};
        const PlainFrame *pair = &clip->frames[frame];
        PackedFrame distorted = pack_frame(pair->distorted, format.depth, &format, padding);
        PackedFrame reference = pack_frame(pair->reference, format.depth, &format, padding);
        status = vh_feed_submit(feed, &distorted.frame, &reference.frame, true);
        free_frame(&distorted);
        free_frame(&reference);
    }
    return status ? status : vh_feed_flush(feed);
}

/* A metric sees only the records that it asked for. */
static void finalize_clip(const VhInstance *instance, VhRecords *const *records, int n_frames,
                          Scores *scores)
{
    for (int frame = 0; frame < n_frames; frame++) {
        VhWindow window = {.frame = frame};
        for (int offset = -instance->needs.look_back; offset <= instance->needs.look_ahead;
             offset++) {
            if (frame + offset >= 0 && frame + offset < n_frames)
                window.records[VH_MAX_REACH + offset] = records[frame + offset]->of[0];
        }
        for (int i = 0; i < VH_MAX_OUTPUTS; i++)
            scores->at[frame][i] = -1e300;
        vh_instance_outputs(instance, &window, scores->at[frame]);
    }
}

static bool score_on(VmafHipBackend backend, VhInstance *instance, const PlainClip *clip,
                     uint64_t seed, Scores *scores)
{
    const VhEngineConfig config = {
        .instances = &instance,
        .n_instances = 1,
        .geometry = clip->geometry,
        .distorted = planar_format(&clip->geometry),
        .reference = planar_format(&clip->geometry),
        .backend = backend,
        .n_threads = clip->geometry.width[0] > 1920 ? 0 : 1 + (int)(seed % 3),
        .frames_in_flight = VH_MIN(clip->n_frames, 2),
        .device_timeout = 600,
        .messages = capture_messages(),
    };
    VhFeed *feed;
    VhRecords *records[MAX_FRAMES];
    int n_taken = 0;
    if (!vh_feed_open(&feed, &config, NULL) && !submit_clip(feed, clip, seed)) {
        while (n_taken < clip->n_frames && vh_feed_take(feed, true, &records[n_taken]) == 1)
            n_taken++;
    }
    vh_feed_close(&feed);
    const bool whole = CHECK_THAT(n_taken == clip->n_frames, "%s", captured_text());
    if (whole)
        finalize_clip(instance, records, n_taken, scores);
    while (n_taken)
        free(records[--n_taken]);
    return whole;
}

static void expect_close(const Case *test, const VhInstance *instance, const char *what,
                         const Scores *got, const Scores *expected, double tolerance)
{
    const VhGeometry *geometry = &test->geometry;
    static const char *const layouts[] = {"420", "422", "444", "gray"};
    for (int frame = 0; frame < count_frames(test); frame++) {
        for (int i = 0; i < instance->needs.n_outputs; i++) {
            const double a = got->at[frame][i], b = expected->at[frame][i];
            const bool close = isfinite(b) && fabs(a - b) < tolerance * fmax(1, fabs(b));
            if (!CHECK_THAT(same_score(a, b) || close,
                            "%s, %dx%d %s %d-bit %s '%s': %s[%d] is %.17g, not %.17g", what,
                            geometry->width[0], geometry->height[0], layouts[geometry->chroma],
                            geometry->depth, pattern_names[test->pattern], test->options,
                            instance->keys[i], frame, a, b))
                return;
        }
    }
}

static void compare_with_plain_c(const Case *test, const VhInstance *instance,
                                 const PlainClip *clip, const Scores *cpu)
{
    Scores expected = {0};
    for (int frame = 0; frame < clip->n_frames; frame++)
        CHECK(test->plain_c->score(clip, frame, expected.at[frame]) == instance->needs.n_outputs);
    expect_close(test, instance, "cpu against plain C", cpu, &expected, test->plain_c->tolerance);
}

static void compare_with_cpu(const Case *test, VhInstance *instance, const PlainClip *clip,
                             const Scores *cpu)
{
    static const char *const levels[] = {"base", "avx2"};
    Scores got = {0};
    const int n_lower = test->large ? 0 : VH_MIN((int)vh_cpu_level(), (int)VH_COUNT(levels));
    for (int level = 0; level < n_lower; level++) {
        setenv("VMAF_HIP_CPU", levels[level], 1);
        if (score_on(VMAFHIP_BACKEND_CPU, instance, clip, test->seed + 1, &got))
            expect_close(test, instance, levels[level], &got, cpu, 0);
        unsetenv("VMAF_HIP_CPU");
    }
    const int n_waves = test->gpu == VMAFHIP_BACKEND_HIP && !test->large ? 2 : 1;
    for (int i = 0; i < n_waves && test->gpu != VMAFHIP_BACKEND_CPU; i++) {
        MockSettings settings = mock_defaults();
        settings.wave = (test->seed + i) % 2 ? 64 : 32;
        mock_configure(settings);
        const char *mock = settings.wave == 32 ? "waves of 32" : "waves of 64";
        if (score_on(test->gpu, instance, clip, test->seed + 2, &got))
            expect_close(test, instance, test->gpu == VMAFHIP_BACKEND_HIP ? mock : "cuda", &got,
                         cpu, 0);
    }
}

void compare_backends(const Case *test)
{
    VhInstance *instance;
    const int status = set_up(test, &instance);
    const bool taken = case_is_taken(test);
    CHECK_THAT(taken ? !status : status == -ENOTSUP && captured(test->plain_c->metric),
               "%dx%d %d-bit '%s' should be %s: %s", test->geometry.width[0],
               test->geometry.height[0], test->geometry.depth, test->options,
               taken ? "taken" : "refused by name", captured_text());
    if (!status && taken) {
        PlainClip clip = make_clip(test->geometry, count_frames(test), test->pattern, test->seed);
        clip.options = test->options;
        Scores cpu = {0};
        if (score_on(VMAFHIP_BACKEND_CPU, instance, &clip, test->seed, &cpu)) {
            if (!test->without_plain_c)
                compare_with_plain_c(test, instance, &clip, &cpu);
            compare_with_cpu(test, instance, &clip, &cpu);
        }
        free_clip(&clip);
    }
    vh_instance_destroy(&instance);
}
