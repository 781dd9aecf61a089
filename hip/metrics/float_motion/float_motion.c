/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float motion: options, the launches, and the step from row sums to the scores. */
#include <stdlib.h>
#include <string.h>

#include "metrics/common/sums/row_sums.h"
#include "metrics/float_motion/state.h"

#define OWN_OPTION(field, short_name)                                                              \
    .name = "motion_" #field, .alias = (short_name), .offset = offsetof(FloatMotionState, field),  \
    .in_key = true
static const VhOption options[] = {
    {.name = "debug",
     .type = VH_OPTION_BOOL,
     .offset = offsetof(FloatMotionState, debug),
     .initial = true,
     .adds_outputs = true},
    VH_MOTION_SHARED_OPTIONS,
    {OWN_OPTION(add_scale1, "mdc"), .type = VH_OPTION_BOOL},
    {OWN_OPTION(filter_size, "mfs"), .type = VH_OPTION_INT, .initial = 5, .max = 9},
    {OWN_OPTION(add_uv, "mau"), .type = VH_OPTION_BOOL},
    {0},
};

enum { MOTION, MOTION2, MOTION3 };
static const char *const features[] = {
    [MOTION] = "VMAF_feature_motion_score",
    [MOTION2] = "VMAF_feature_motion2_score",
    [MOTION3] = "VMAF_feature_motion3_score",
    NULL,
};

/* As in libvmaf, any size but 1 and 3 means 5. */
static const float *taps_of_size(int size)
{
    static const float one[FLOAT_MOTION_TAPS] = {0, 0, 1, 0, 0};
    static const float three[FLOAT_MOTION_TAPS] = {0, 0.166378498F, 0.667243004F, 0.166378498F, 0};
    static const float five[FLOAT_MOTION_TAPS] = {0.054488685F, 0.244201342F, 0.402619947F,
                                                  0.244201342F, 0.054488685F};
    if (size == 1)
        return one;
    return size == 3 ? three : five;
}

static size_t picture_floats(const FloatMotionPlane *plane)
{
    return (size_t)vh_float_stride(plane->width) * plane->height;
}

static void lay_out_planes(FloatMotionState *s, const VhGeometry *geometry, VhNeeds *needs)
{
    int n_row_sums = 0;
    for (int p = 0; p < s->n_planes; p++) {
        const int width = geometry->width[p];
        const int height = geometry->height[p];
        VhResampler half = {0};
        if (s->add_scale1)
            half = (VhResampler){VH_RESAMPLE_BILINEAR, (width + 1) / 2, (height + 1) / 2, NULL};
        s->planes[p] = (FloatMotionPlane){width, height, half, needs->constants_size, n_row_sums};
        needs->constants_size += vh_resample_table_size(half);
        n_row_sums += height + half.height;
    }
    const size_t picture_size = picture_floats(&s->planes[0]) * sizeof(float);
    needs->cpu_scratch_size = s->add_scale1 ? 2 * picture_size : 0;
    needs->gpu_scratch_size = needs->cpu_scratch_size + picture_size;
    needs->local_size =
        sizeof(float) * FLOAT_MOTION_LINES * float_motion_line_size(geometry->width[0]);
    needs->results_size = n_row_sums * sizeof(float);
}

/* libvmaf's order of keys depends on motion_force_zero. */
static void add_outputs(const FloatMotionState *s, VhNeeds *needs)
{
    vh_add_output(needs, "motion2", features[MOTION2], 0);
    if (s->options.force_zero)
        vh_add_output(needs, "motion3", features[MOTION3], 0);
    if (s->debug)
        vh_add_output(needs, "motion", features[MOTION], VH_OUTPUT_AT_ONCE);
    if (!s->options.force_zero)
        vh_add_output(needs, "motion3", features[MOTION3], VH_OUTPUT_LATE);
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    FloatMotionState *s = state;
    if (s->add_uv && geometry->n_planes == 1)
        return vh_fail(messages, -ENOTSUP,
                       "float_motion with motion_add_uv needs chroma, and the video is gray");
    s->depth = geometry->depth;
    s->n_planes = s->add_uv ? 3 : 1;
    vh_motion_needs(&s->options, s->add_uv ? VH_LUMA | VH_CHROMA : VH_LUMA, needs);
    lay_out_planes(s, geometry, needs);
    add_outputs(s, needs);
    if (!s->add_scale1)
        return 0;

    needs->constants = s->tables = malloc(needs->constants_size);
    if (!s->tables)
        return vh_out_of_memory(messages);
    for (const FloatMotionPlane *plane = s->planes; plane < s->planes + s->n_planes; plane++)
        vh_resample_fill_table((VhResampleTap *)(s->tables + plane->table_offset), plane->half,
                               plane->width, plane->height);
    return 0;
}

static void release(void *state)
{
    free(((FloatMotionState *)state)->tables);
}

FloatMotionArgs vh_float_motion_args(const FloatMotionState *state, const VhJob *job,
                                     const VhPicture *earlier, int plane)
{
    const FloatMotionPlane *layout = &state->planes[plane];
    FloatMotionArgs args = {
        .frames = {vh_sample_source(earlier->plane[plane], state->depth, VH_CENTRED),
                   vh_sample_source(job->reference[0].plane[plane], state->depth, VH_CENTRED)},
        .half = layout->half,
        .terms = job->scratch,
        .row_sums = (float *)job->results + layout->first_row_sum,
    };
    memcpy(args.taps, taps_of_size(state->filter_size), sizeof args.taps);
    if (state->add_scale1) {
        args.half.table =
            (const VhResampleTap *)((const char *)job->constants + layout->table_offset);
        args.blurred[0] = job->scratch;
        args.blurred[1] = args.blurred[0] + picture_floats(layout);
        args.terms = args.blurred[1] + picture_floats(layout);
        args.half_row_sums = args.row_sums + layout->height;
    }
    return args;
}

static void launch_row_sums(const VhJob *job, VhRowSums rows)
{
    rows.stride = vh_float_stride(rows.width);
    vh_launch(job, "float_motion_rows", (VhDim){.x = VH_DIV_UP(rows.n_rows, VH_ROW_SUM_THREADS)},
              (VhDim){.x = VH_ROW_SUM_THREADS}, &rows, sizeof rows);
}

static void run_gpu(const void *state, const VhJob *job)
{
    const FloatMotionState *s = state;
    const VhPicture *earlier = vh_motion_earlier(&s->options, job);
    const VhDim block = {.x = FLOAT_MOTION_THREADS};
    for (int p = 0; earlier && p < s->n_planes; p++) {
        const FloatMotionArgs args = vh_float_motion_args(s, job, earlier, p);
        const VhPlane full = args.frames[0].plane;
        const VhDim tiles = {VH_DIV_UP(full.width, FLOAT_MOTION_TILE_COLUMNS),
                             VH_DIV_UP(full.height, FLOAT_MOTION_TILE_ROWS), 1};
        vh_launch(job, s->depth > 8 ? "float_motion_16" : "float_motion_8", tiles, block, &args,
                  sizeof args);
        launch_row_sums(job, (VhRowSums){args.terms, full.width, full.height, 0, args.row_sums});
        if (!s->add_scale1)
            continue;
        const VhResampler half = args.half;
        const VhDim runs = {VH_DIV_UP(half.width, FLOAT_MOTION_THREADS), half.height, 1};
        vh_launch(job, "float_motion_half", runs, block, &args, sizeof args);
        launch_row_sums(job,
                        (VhRowSums){args.terms, half.width, half.height, 0, args.half_row_sums});
    }
}

static float mean(const float *row_sums, int width, int height)
{
    return vh_sum_in_order(row_sums, height, 1) / (float)(width * height);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const FloatMotionState *s = state;
    double motion = 0;
    for (const FloatMotionPlane *plane = s->planes; plane < s->planes + s->n_planes; plane++) {
        const float *row_sums = (const float *)results + plane->first_row_sum;
        float both_sizes = mean(row_sums, plane->width, plane->height);
        if (s->add_scale1)
            both_sizes += mean(row_sums + plane->height, plane->half.width, plane->half.height);
        motion += both_sizes;
    }
    *(double *)record = motion * s->options.fps_weight;
}

/* With motion_force_zero all are 0, so their order does not matter. */
static void finalize(const void *state, const VhWindow *window, double *outputs)
{
    const FloatMotionState *s = state;
    const VhMotionScores scores = vh_motion_scores(&s->options, window);
    *outputs++ = scores.motion2;
    if (s->debug)
        *outputs++ = scores.motion;
    *outputs = scores.motion3;
}

const VhMetric vh_metric_float_motion = {
    .name = "float_motion",
    .options = options,
    .features = features,
    .state_size = sizeof(FloatMotionState),
    .setup = setup,
    .release = release,
    .run_cpu = VH_CPU_VARIANTS(vh_float_motion_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
    .finalize = finalize,
};
