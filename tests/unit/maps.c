/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's maps: how long they last, who may share an engine, and what they cost. */
#include "standin/standin.h"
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
static long count_launches(const TwinClip *pictures, const char *map, unsigned n_subsample)
{
    static RunScores scores;
    const RunSetup setup = {.config = {.model = "",
                                       .feature = "name=psnr:enable_apsnr=true",
                                       .backend = VMAFHIP_BACKEND_HIP,
                                       .n_subsample = n_subsample,
                                       .disable_guard = true,
                                       .map = map},
                            .clip = pictures};
    StandinSettings settings = standin_defaults();
    settings.fault_call = "hipModuleLaunchKernel";
    do {
        settings.fault_at++;
        standin_configure(settings);
        run_clip(&setup, &scores);
    } while (standin_counts().faulted_call);
    return settings.fault_at - 1;
}

static void only_a_map_that_is_due_is_painted(void)
{
    TwinClip pictures = make_clip(vh_geometry(8, 8, 8, VMAFHIP_CHROMA_420), 3, PATTERN_SCENE, 1);
    CHECK(count_launches(&pictures, NULL, 1) == 3);
    CHECK(count_launches(&pictures, "psnr", 1) == 3 + 3 * 2);
    CHECK(count_launches(&pictures, "psnr", 3) == 3 + 2);
    free_clip(&pictures);
}

static void an_unknown_style_is_refused(void)
{
    const VmafHipConfig config = {.model = "",
                                  .map = "psnr",
                                  .map_style = VMAFHIP_MAP_FLOAT + 1,
                                  .messages = capture_messages()};
    VmafHip *scorer;
    CHECK(vmafhip_create(&scorer, &config) == -EINVAL && captured("there is no map style 4"));
}

int main(void)
{
    RUN(a_kept_map_outlasts_later_frames_and_its_scorer);
    RUN(the_memory_of_maps_is_used_again);
    RUN(a_rung_gets_the_map_that_it_asked_for);
    RUN(only_a_map_that_is_due_is_painted);
    RUN(an_unknown_style_is_refused);
    return check_exit_status();
}
