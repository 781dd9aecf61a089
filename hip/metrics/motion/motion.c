/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Motion: options, the launch, and the step from a sum of differences to the scores. */
#include <math.h>

#include "metrics/motion/state.h"

static const VhOption options[] = {
    VH_MOTION_SHARED_OPTIONS,
    VH_MOTION_OPTION(five_frame_window, "mffw", .type = VH_OPTION_BOOL),
    VH_MOTION_OPTION(moving_average, "mma", .type = VH_OPTION_BOOL),
    {.name = "debug",
     .type = VH_OPTION_BOOL,
     .offset = offsetof(MotionState, debug),
     .adds_outputs = true},
    {0},
};

enum { SAD, MOTION, MOTION2, MOTION3 };
static const char *const features[] = {
    [SAD] = "VMAF_integer_feature_motion_sad_score",
    [MOTION] = "VMAF_integer_feature_motion_score",
    [MOTION2] = "VMAF_integer_feature_motion2_score",
    [MOTION3] = "VMAF_integer_feature_motion3_score",
    NULL,
};

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    (void)messages;
    MotionState *s = state;
    s->depth = geometry->depth;
    s->samples = (double)geometry->width[0] * geometry->height[0];

    vh_motion_needs(&s->options, VH_LUMA, needs);
    needs->local_size =
        motion_line_pitch(geometry->width[0]) * (sizeof(int) + MOTION_TAPS * sizeof(int16_t));
    needs->results_size = sizeof(uint64_t);
    vh_add_output(needs, features[SAD], features[SAD], VH_OUTPUT_AT_ONCE);
    if (s->debug)
        vh_add_output(needs, "integer_motion", features[MOTION], VH_OUTPUT_AT_ONCE);
    vh_add_output(needs, "integer_motion2", features[MOTION2], VH_OUTPUT_LATE);
    vh_add_output(needs, "integer_motion3", features[MOTION3], VH_OUTPUT_LATE);
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    MotionArgs args;
    if (!motion_args(state, job, &args))
        return;
    const VhDim grid = {VH_DIV_UP(args.current.width, MOTION_TILE_COLUMNS),
                        VH_DIV_UP(args.current.height, MOTION_BLOCK_TILES * MOTION_TILE_ROWS), 1};
    vh_launch(job, args.depth > 8 ? "motion_16" : "motion_8", grid, (VhDim){MOTION_THREADS, 1, 1},
              &args, sizeof args);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const MotionState *s = state;
    const double mean = (double)*(const uint64_t *)results / 256 / s->samples;
    *(double *)record = fmin(mean * s->options.fps_weight, s->options.max_val);
}

static void finalize(const void *state, const VhWindow *window, double *outputs)
{
    const MotionState *s = state;
    const VhMotionScores scores = vh_motion_scores(&s->options, window);
    *outputs++ = scores.motion;
    if (s->debug)
        *outputs++ = scores.motion;
    *outputs++ = scores.motion2;
    *outputs = scores.motion3;
}

static const VhKeyMeaning meanings[] = {
    {"motion", VH_NOT_A_QUALITY, VH_KEY_DETAIL, "How much the reference moves."},
    {"motion[0-9]", VH_NOT_A_QUALITY, VH_KEY_DETAIL, "How much the reference moves."},
    {0},
};

const VhMetric vh_metric_motion = {
    .name = "motion",
    .meanings = meanings,
    .alias = "motion_v2",
    .options = options,
    .features = features,
    .state_size = sizeof(MotionState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_motion_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
    .finalize = finalize,
};
