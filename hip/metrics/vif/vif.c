/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* VIF: options, the layout of the smaller scales, the launches, and the step from sums to scores.
 */
#include <math.h>
#include <string.h>

#include "base/thread.h"
#include "metrics/vif/fast_split.h"
#include "metrics/vif/state.h"

static const VhOption options[] = {
    {.name = "debug",
     .type = VH_OPTION_BOOL,
     .offset = offsetof(VifState, debug),
     .adds_outputs = true},
    {.name = "vif_enhn_gain_limit",
     .alias = "egl",
     .type = VH_OPTION_DOUBLE,
     .offset = offsetof(VifState, gain_limit),
     .initial = 100,
     .min = 1,
     .max = 100,
     .in_key = true},
    {.name = "vif_skip_scale0",
     .alias = "ssclz",
     .type = VH_OPTION_BOOL,
     .offset = offsetof(VifState, skip_scale0),
     .in_key = true},
    {0},
};

#define SCORE(scale) "VMAF_integer_feature_vif_scale" #scale "_score"
#define FRACTION(of) "integer_vif_num" of, "integer_vif_den" of

/* In the order of the outputs. Those after the four scores come with `debug`. */
static const char *const features[] = {
    SCORE(0),
    SCORE(1),
    SCORE(2),
    SCORE(3),
    "integer_vif",
    FRACTION(""),
    FRACTION("_scale0"),
    FRACTION("_scale1"),
    FRACTION("_scale2"),
    FRACTION("_scale3"),
    NULL,
};

/* The last scale needs two samples each way to mirror. */
enum { MIN_SIZE = 2 << (VIF_SCALES - 1) };

/* The metric's logarithm is the float nearest to the true one, rounded again. */
static int mantissa_log(int mantissa)
{
    const float logarithm = (float)log2((1 << 15) + mantissa);
    return (int)roundf(logarithm * VIF_LOG_ONE) - 15 * VIF_LOG_ONE;
}

/* A run's logarithm rises once at most. The least correction that reaches all of it is right. */
void vh_vif_fill_log_table(int16_t table[VIF_LOG_ENTRIES])
{
    for (int entry = 0; entry < VIF_LOG_ENTRIES; entry++) {
        int correction = INT16_MIN;
        for (int i = 0; i < 1 << VIF_LOG_RUN_BITS; i++) {
            const int mantissa = (entry << VIF_LOG_RUN_BITS) + i;
            const int needed = (mantissa_log(mantissa) << VIF_LOG_EXTRA_BITS) - mantissa;
            correction = VH_MAX(correction, needed);
        }
        table[entry] = (int16_t)correction;
    }
}

/* Filling it takes longer than scoring a small picture, so a process does that once. */
static int16_t shared_log_table[VIF_LOG_ENTRIES];

static void fill_shared_log_table(void)
{
    vh_vif_fill_log_table(shared_log_table);
}

static void copy_log_table(int16_t table[VIF_LOG_ENTRIES])
{
    static VhOnce once = VH_ONCE_INIT;
    vh_once(&once, fill_shared_log_table);
    memcpy(table, shared_log_table, sizeof shared_log_table);
}

static int scratch_stride(int width)
{
    return VH_ALIGN_UP(width, VH_ROW_ALIGN / 2);
}

static void describe_map(VifState *s, int width, int height, VhMapRecipe *map)
{
    *map = (VhMapRecipe){.brightest = 6};
    for (int scale = s->skip_scale0; scale < VIF_SCALES; scale++) {
        const VhLayer layer = {0, width >> scale, height >> scale, vif_terms_stride(width >> scale),
                               .weight = 1.0F / (VIF_SCALES - s->skip_scale0)};
        s->layers[scale] = vh_add_layer(map, layer, 1 << scale, 1 << scale);
    }
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const char *const score_keys[VIF_SCALES] = {"integer_vif_scale0", "integer_vif_scale1",
                                                       "integer_vif_scale2", "integer_vif_scale3"};
    VifState *s = state;
    const int width = geometry->width[0];
    const int height = geometry->height[0];
    if (width < MIN_SIZE || height < MIN_SIZE)
        return vh_fail(messages, -ENOTSUP,
                       "vif needs at least %dx%d pixels, and the video is %dx%d", MIN_SIZE,
                       MIN_SIZE, width, height);
    s->depth = geometry->depth;
    copy_log_table(s->log_table);

    size_t scratch_size = VH_ROW_ALIGN; /* the slack around a plane */
    for (int scale = 1; scale < VIF_SCALES; scale++) {
        const size_t samples = (size_t)scratch_stride(width >> scale) * (height >> scale);
        s->scratch_offset[scale] = scratch_size;
        scratch_size += 2 * samples * sizeof(uint16_t) + VH_ROW_ALIGN;
    }
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->constants = s->log_table;
    needs->constants_size = sizeof s->log_table;
    needs->cpu_scratch_size = needs->gpu_scratch_size = scratch_size;
    needs->local_size = VIF_LOCAL_SIZE;
    needs->results_size = sizeof(uint64_t[VIF_SCALES][VIF_SUMS]);
    describe_map(s, width, height, &needs->map);
    for (int scale = 0; scale < VIF_SCALES; scale++)
        vh_add_output(needs, score_keys[scale], features[scale], 0);
    for (int i = VIF_SCALES; s->debug && features[i]; i++)
        vh_add_output(needs, features[i], features[i], 0);
    return 0;
}

/* Plane 0 is the reference. */
static VhPlane plane_at_scale(const VifState *s, const VhJob *job, int scale, int plane)
{
    const VhPlane full = (plane ? job->distorted : job->reference)[0].plane[0];
    if (scale == 0)
        return full;
    const int height = full.height >> scale;
    const int stride = scratch_stride(full.width >> scale);
    const uint16_t *first = (const uint16_t *)((char *)job->scratch + s->scratch_offset[scale]);
    return (VhPlane){first + (ptrdiff_t)plane * height * stride, full.width >> scale, height,
                     stride};
}

VifArgs vh_vif_args(const VifState *state, const VhJob *job, int scale)
{
    VifArgs args = {
        .reference = plane_at_scale(state, job, scale, 0),
        .distorted = plane_at_scale(state, job, scale, 1),
        .depth = scale ? 16 : state->depth,
        .gain_limit = state->gain_limit,
        .fast_gain_limit = vif_fast_gain_limit(state->gain_limit),
        .log_table = job->constants,
    };
    if (scale || !state->skip_scale0)
        args.sums = (uint64_t *)job->results + (ptrdiff_t)scale * VIF_SUMS;
    if (args.sums && job->fused_results)
        args.sums_without_gain = (uint64_t *)job->fused_results + (ptrdiff_t)scale * VIF_SUMS;
    if (state->gain_limit == 1)
        args.limits = VIF_ONE;
    else
        args.limits = VIF_ABOVE_ONE | (args.sums_without_gain ? VIF_ONE : 0);
    if (args.sums && job->terms)
        args.terms = job->terms + state->layers[scale];
    if (scale + 1 < VIF_SCALES) {
        const VhPlane next = plane_at_scale(state, job, scale + 1, 0);
        args.next_reference = (uint16_t *)next.data;
        args.next_distorted = (uint16_t *)plane_at_scale(state, job, scale + 1, 1).data;
        args.next_stride = next.stride;
    }
    return args;
}

static void launch_on_matrix_unit(const VhJob *job, int scale, const VifArgs *args)
{
    const bool wide = args->depth > 8;
    const char *first = wide ? "vif_matrix_0_16" : "vif_matrix_0_8";
    const int columns = wide ? VIF_MATRIX_COLUMNS_16 : VIF_MATRIX_COLUMNS_8;
    const VhDim grid = {VH_DIV_UP(args->reference.width, columns),
                        VH_DIV_UP(args->reference.height, VIF_MATRIX_ROWS), 1};
    vh_launch_from(job, "vif_matrix", scale ? "vif_matrix_1" : first, grid,
                   (VhDim){VIF_MATRIX_THREADS, 1, 1}, args, sizeof *args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    /* Taller blocks spread their fixed costs, and with this many the frames in flight fill a GPU.
     */
    enum { ENOUGH_BLOCKS = 256 };
    static const char *const kernels[VIF_SCALES] = {"vif_0_16", "vif_1", "vif_2", "vif_3"};
    static const char *const mappers[VIF_SCALES] = {"vif_map_0_16", "vif_map_1", "vif_map_2",
                                                    "vif_map_3"};
    const VhDim block = {VIF_THREADS, 1, 1};
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        VifArgs args = vh_vif_args(state, job, scale);
        const int columns = VH_DIV_UP(args.reference.width, VIF_BLOCK_COLUMNS);
        const int tiles = columns * VH_DIV_UP(args.reference.height, VIF_TILE_ROWS);
        args.block_rows = vh_clamp(tiles / ENOUGH_BLOCKS, 1, 4) * VIF_TILE_ROWS;
        const VhDim grid = {columns, VH_DIV_UP(args.reference.height, args.block_rows), 1};
        if (job->has_matrix_unit && scale <= 1 && args.sums)
            launch_on_matrix_unit(job, scale, &args);
        else
            vh_launch(job, args.depth == 8 ? "vif_0_8" : kernels[scale], grid, block, &args,
                      sizeof args);
        if (args.terms)
            vh_launch_from(job, "vif_map", args.depth == 8 ? "vif_map_0_8" : mappers[scale], grid,
                           block, &args, sizeof args);
    }
}

/* A model and its `neg` version differ only in the gain limit, so one run can serve both. */
static bool can_fuse(const void *state, const VhMetric *other, const void *other_state)
{
    const VifState *s = state, *fused = other_state;
    return other->can_fuse == can_fuse && s->gain_limit != 1 && fused->gain_limit == 1 &&
           fused->skip_scale0 == s->skip_scale0;
}

/* The information that the distorted picture keeps, and that the reference offers. */
typedef struct Information {
    float kept, offered;
} Information;

/* A flat pixel offers one bit, and keeps it less a share for the distorted variance. */
static Information information(const uint64_t *sums)
{
    const double flat = (double)sums[VIF_FLAT_COUNT];
    const double flat_loss = (double)sums[VIF_FLAT_VARIANCE] / 16384 / (255 * 255);
    return (Information){(float)((double)sums[VIF_KEPT] / VIF_LOG_ONE + (flat - flat_loss)),
                         (float)((double)sums[VIF_OFFERED] / VIF_LOG_ONE + flat)};
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const VifState *s = state;
    double *outputs = record;
    Information scales[VIF_SCALES] = {{0, -1}}; /* what libvmaf logs for a skipped scale */
    double kept = 0;
    double offered = 0;
    outputs[0] = 0;
    for (int scale = s->skip_scale0; scale < VIF_SCALES; scale++) {
        scales[scale] = information((const uint64_t *)results + (ptrdiff_t)scale * VIF_SUMS);
        outputs[scale] = scales[scale].kept / scales[scale].offered;
        kept += scales[scale].kept;
        offered += scales[scale].offered;
    }
    if (!s->debug)
        return;
    outputs += VIF_SCALES;
    *outputs++ = kept / offered;
    *outputs++ = kept;
    *outputs++ = offered;
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        *outputs++ = scales[scale].kept;
        *outputs++ = scales[scale].offered;
    }
}

static const VhKeyMeaning meanings[] = {
    {"vif", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "The share of visual information that was kept."},
    {"vif_den", VH_NOT_A_QUALITY, VH_KEY_DETAIL, "The visual information that the reference has."},
    {0},
};

const VhMetric vh_metric_vif = {
    .name = "vif",
    .meanings = meanings,
    .matrix_module = "vif_matrix",
    .has_map = true,
    .options = options,
    .features = features,
    .state_size = sizeof(VifState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_vif_cpu),
    .run_gpu = run_gpu,
    .can_fuse = can_fuse,
    .fuses_on_cpu = true,
    .reduce = reduce,
};
