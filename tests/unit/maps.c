/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's maps: how long they last, who may share an engine, and what they cost. */
#include <stdlib.h>
#include <string.h>

#include "mock/mock.h"
#include "support/check.h"
#include "support/runs.h"
#include "support/scoring.h"

enum { N_FRAMES = 6 };
static const TestClip clip = {.end = N_FRAMES, .seed = 1};

static VmafHip *start_mapping(const char *map, VmafHipMapStyle style, VmafHip *share_with)
{
    VmafHipInputs inputs = clip_inputs(&clip, NULL);
    inputs.share_with = share_with;
    const VmafHipConfig config = {
        .model = "", .feature = "name=psnr|name=ssim", .map = map, .map_style = style};
    VmafHip *scorer;
    CHECK_THAT(start_scorer(&scorer, config, &inputs) == 0, "%s", captured_text());
    return scorer;
}

static VmafHipScores score_frame(VmafHip *scorer, int frame)
{
    VmafHipScores scores = {0};
    CHECK(submit_clip_frame(scorer, &clip, frame) == 0);
    CHECK(vmafhip_receive(scorer, true, &scores) == 1);
    return scores;
}

static void a_kept_map_outlasts_later_frames_and_its_scorer(void)
{
    VmafHip *scorer = start_mapping("psnr", VMAFHIP_MAP_HEAT, NULL);
    CHECK(!vmafhip_keep_map(scorer) && !vmafhip_keep_map(NULL));
    const VmafHipScores first = score_frame(scorer, 0);
    const double hash = hash_of_map(&first);
    CHECK(first.map_width == 48 && first.map_height == 40 && first.map[2]);
    VmafHipMap *kept = vmafhip_keep_map(scorer);
    CHECK(kept && !vmafhip_keep_map(scorer));
    for (int frame = 1; frame < N_FRAMES; frame++) {
        const VmafHipScores later = score_frame(scorer, frame);
        CHECK(hash_of_map(&later) != hash);
    }
    vmafhip_destroy(&scorer);
    CHECK(hash_of_map(&first) == hash);
    vmafhip_release_map(kept);
    vmafhip_release_map(NULL);
}

static void the_memory_of_maps_is_used_again(void)
{
    VmafHip *scorer = start_mapping("psnr", VMAFHIP_MAP_GRAY, NULL);
    const void *places[N_FRAMES];
    for (int frame = 0; frame < N_FRAMES; frame++) {
        places[frame] = score_frame(scorer, frame).map[0];
        CHECK(places[frame] && places[frame] == places[frame % 2]);
    }
    vmafhip_destroy(&scorer);
}

static void a_rung_gets_the_map_that_it_asked_for(void)
{
    static const VmafHipConfig others[] = {{.map = "ssim", .map_style = VMAFHIP_MAP_GRAY},
                                           {.map = "psnr", .map_style = VMAFHIP_MAP_HEAT},
                                           {.map = NULL}};
    for (size_t i = 0; i < VH_COUNT(others); i++) {
        VmafHip *first = start_mapping(others[i].map, others[i].map_style, NULL);
        VmafHip *rung = start_mapping("psnr", VMAFHIP_MAP_GRAY, first);
        VmafHip *alone = start_mapping("psnr", VMAFHIP_MAP_GRAY, NULL);
        const VmafHipScores got = score_frame(rung, 0), expected = score_frame(alone, 0);
        CHECK(hash_of_map(&got) == hash_of_map(&expected));
        CHECK(!score_frame(first, 0).map[0] == !others[i].map);
        vmafhip_destroy(&alone);
        vmafhip_destroy(&rung);
        vmafhip_destroy(&first);
    }
}

/* Counts the kernels' launches by failing each in turn. */
static long count_launches(const PlainClip *pictures, const char *map, unsigned n_subsample)
{
    static RunScores scores;
    const RunSetup setup = {.config = {.model = "",
                                       .feature = "name=psnr:enable_apsnr=true",
                                       .backend = VMAFHIP_BACKEND_HIP,
                                       .n_subsample = n_subsample,
                                       .disable_guard = true,
                                       .map = map},
                            .clip = pictures};
    MockSettings settings = mock_defaults();
    settings.counted = "p"; /* psnr's and paint's */
    mock_configure(settings);
    run_clip(&setup, &scores);
    return mock_counts().launches;
}

static void only_a_map_that_is_due_is_painted(void)
{
    PlainClip pictures = make_clip(vh_geometry(8, 8, 8, VMAFHIP_CHROMA_420), 3, PATTERN_SCENE, 1);
    /* The check would repeat a pair. */
    setenv("VMAF_HIP_CHECK", "off", 1);
    CHECK(count_launches(&pictures, NULL, 1) == 3);
    CHECK(count_launches(&pictures, "psnr", 1) == 3 + 3 * 2);
    CHECK(count_launches(&pictures, "psnr", 3) == 3 + 2);
    unsetenv("VMAF_HIP_CHECK");
    free_clip(&pictures);
}

/* Sizes at the metrics' limits and just past their tiles, for the sanitizers above all. */
static void each_map_is_the_same_on_a_gpu_at_awkward_sizes(void)
{
    static const int sizes[][2] = {{1, 1}, {5, 4}, {9, 8}, {17, 17}, {33, 73}, {241, 18}};
    static RunScores cpu, gpu;
    mock_configure(mock_defaults());
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++) {
        int n_sizes = 0;
        for (size_t i = 0; (*metric)->has_map && i < VH_COUNT(sizes); i++) {
            const VhGeometry geometry =
                vh_geometry(sizes[i][0], sizes[i][1], i % 2 ? 8 : 12, VMAFHIP_CHROMA_420);
            PlainClip pictures = make_clip(geometry, 1, i % 2 ? PATTERN_BANDS : PATTERN_SCENE, i);
            const bool needs_rate = (*metric)->has_long_history;
            RunSetup setup = {.config = {.model = "",
                                         .feature = needs_rate ? "name=cvvdp:fps=25" : NULL,
                                         .backend = VMAFHIP_BACKEND_CPU,
                                         .frames_in_flight = 1,
                                         .map = (*metric)->name,
                                         .map_style = VMAFHIP_MAP_OVERLAY},
                              .clip = &pictures};
            run_clip(&setup, &cpu);
            setup.config.backend = VMAFHIP_BACKEND_HIP;
            run_clip(&setup, &gpu);
            n_sizes += cpu.status == 0;
            CHECK_THAT(cpu.status == -ENOTSUP || same_scores(&cpu, &gpu), "%s at %dx%d: %s",
                       (*metric)->name, sizes[i][0], sizes[i][1], captured_text());
            free_clip(&pictures);
        }
        CHECK_THAT(!(*metric)->has_map || n_sizes, "%s takes no size", (*metric)->name);
    }
}

static void an_unknown_style_is_refused(void)
{
    VmafHipConfig config = {.model = "", .map = "psnr", .messages = capture_messages()};
    memcpy(&config.map_style, &(int){VMAFHIP_MAP_FLOAT + 1}, sizeof config.map_style);
    VmafHip *scorer;
    CHECK(vmafhip_create(&scorer, &config) == -EINVAL && captured("there is no map style 4"));
}

int main(void)
{
    RUN(a_kept_map_outlasts_later_frames_and_its_scorer);
    RUN(the_memory_of_maps_is_used_again);
    RUN(a_rung_gets_the_map_that_it_asked_for);
    RUN(only_a_map_that_is_due_is_painted);
    RUN(each_map_is_the_same_on_a_gpu_at_awkward_sizes);
    RUN(an_unknown_style_is_refused);
    return check_exit_status();
}
