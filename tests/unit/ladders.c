/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rungs that share an engine upload the reference once, and score as they would alone. */
#include <stdlib.h>

#include "mock/mock.h"
#include "support/check.h"
#include "support/runs.h"

enum { RUNGS = 3, FRAMES = 12, NEVER = -1 };

typedef struct Ladder {
    VmafHipConfig config;
    int n_frames;      /* the clip repeats up to this many */
    int first_ends_at; /* the rung that opened the device is destroyed before this frame */
    int second_drops;  /* this frame, with its reference */
    bool unshared;
} Ladder;

static PlainClip clip;
static RunScores alone[RUNGS], together[RUNGS];

static Ladder ladder_on(VmafHipBackend backend, const char *features)
{
    mock_configure(mock_defaults());
    return (Ladder){.config = {.model = "",
                               .feature = features,
                               .backend = backend,
                               .frames_in_flight = 2,
                               .messages = capture_messages()},
                    .n_frames = FRAMES,
                    .first_ends_at = NEVER,
                    .second_drops = NEVER};
}

static void submit_frame(const Ladder *ladder, VmafHip **rungs, int frame, RunScores *scores)
{
    const VmafHipFormat format = planar_format(&clip.geometry);
    const PlainFrame *pair = &clip.frames[frame % clip.n_frames];
    PackedFrame distorted = pack_frame(pair->distorted, 8, &format, (Padding){0});
    PackedFrame reference = pack_frame(pair->reference, 8, &format, (Padding){0});
    reference.frame.id = frame + 1;
    for (int i = 0; i < RUNGS; i++) {
        if (rungs[i] && !(i == 1 && frame == ladder->second_drops) && !scores[i].status)
            scores[i].status = vmafhip_submit(rungs[i], &distorted.frame, &reference.frame, frame);
    }
    free_frame(&distorted);
    free_frame(&reference);
}

static void climb(const Ladder *ladder, RunScores *scores)
{
    const VmafHipFormat format = planar_format(&clip.geometry);
    VmafHip *rungs[RUNGS] = {0};
    for (int i = 0; i < RUNGS; i++) {
        const VmafHipInputs inputs = {format, format,
                                      .share_with = i && !ladder->unshared ? rungs[0] : NULL};
        scores[i].status = scores[i].n_frames = 0;
        CHECK_THAT(!vmafhip_create(&rungs[i], &ladder->config) && !vmafhip_start(rungs[i], &inputs),
                   "%s", captured_text());
    }
    for (int frame = 0; frame < ladder->n_frames; frame++) {
        if (frame == ladder->first_ends_at)
            vmafhip_destroy(&rungs[0]);
        submit_frame(ladder, rungs, frame, scores);
    }
    for (int i = !rungs[0]; i < RUNGS; i++) {
        vmafhip_flush(rungs[i]);
        collect_scores(rungs[i], true, &scores[i]);
        vmafhip_destroy(&rungs[i]);
    }
    CHECK(mock_counts().live_objects == 0);
}

static void score_alone(Ladder ladder)
{
    ladder.unshared = true;
    ladder.config.backend = VMAFHIP_BACKEND_CPU;
    climb(&ladder, alone);
}

/* Returns the launches of the kernels whose names start so. */
static long expect_same_as_alone(const Ladder *ladder, const char *kernels)
{
    score_alone(*ladder);
    MockSettings settings = mock_defaults();
    settings.counted = kernels;
    mock_configure(settings);
    climb(ladder, together);
    for (int i = ladder->first_ends_at != NEVER; i < RUNGS; i++)
        CHECK_THAT(together[i].n_frames && same_scores(&alone[i], &together[i]), "rung %d", i);
    return mock_counts().launches;
}

static void each_reference_is_uploaded_once(void)
{
    Ladder ladder = ladder_on(VMAFHIP_BACKEND_HIP, "name=psnr|name=motion");
    ladder.first_ends_at = FRAMES / 2;
    /* The check would repeat a pair. */
    setenv("VMAF_HIP_CHECK", "off", 1);
    CHECK(expect_same_as_alone(&ladder, "unpack") == FRAMES + FRAMES * RUNGS - FRAMES / 2);
    unsetenv("VMAF_HIP_CHECK");
}

static void a_rung_that_drops_a_frame_keeps_its_own_motion(void)
{
    Ladder ladder = ladder_on(VMAFHIP_BACKEND_HIP, "name=motion:motion_five_frame_window=true");
    ladder.second_drops = 4;
    expect_same_as_alone(&ladder, NULL);
}

static void replayed_graphs_give_the_same_scores(void)
{
    setenv("VMAF_HIP_GRAPHS", "1", 1);
    Ladder ladder = ladder_on(VMAFHIP_BACKEND_HIP, "name=motion");
    ladder.n_frames = 60;
    ladder.config.disable_guard = true;
    expect_same_as_alone(&ladder, NULL);
    CHECK(mock_counts().graph_launches > 0);
    unsetenv("VMAF_HIP_GRAPHS");
}

static void threads_may_end_in_any_order(void)
{
    Ladder ladder = ladder_on(VMAFHIP_BACKEND_CPU, "name=motion|name=float_motion");
    ladder.n_frames = RUN_MOST_FRAMES;
    ladder.second_drops = 7;
    ladder.config.n_threads = ladder.config.frames_in_flight = 8;
    expect_same_as_alone(&ladder, NULL);
}

static void a_failed_device_gives_no_wrong_score(void)
{
    const Ladder ladder = ladder_on(VMAFHIP_BACKEND_HIP, "name=psnr|name=motion");
    score_alone(ladder);
    for (long query = 1; query <= 4L * RUNGS * 2; query++) {
        MockSettings settings = mock_defaults();
        settings.fault_call = "hipEventQuery";
        settings.fault_at = query;
        mock_configure(settings);
        climb(&ladder, together);
        for (int i = 0; i < RUNGS; i++)
            CHECK_THAT(together[i].status < 0 && scores_begin(&alone[i], &together[i]),
                       "query %ld, rung %d", query, i);
    }
}

int main(void)
{
    clip = make_clip(vh_geometry(67, 41, 8, VMAFHIP_CHROMA_420), 7, PATTERN_SCENE, 1);
    RUN(each_reference_is_uploaded_once);
    RUN(a_rung_that_drops_a_frame_keeps_its_own_motion);
    RUN(replayed_graphs_give_the_same_scores);
    RUN(threads_may_end_in_any_order);
    RUN(a_failed_device_gives_no_wrong_score);
    free_clip(&clip);
    return check_exit_status();
}
