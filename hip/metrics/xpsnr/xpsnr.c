/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * XPSNR: its blocks, the launch, and the steps from the blocks' sums to decibels. The doubles are
 * rounded in the same order as in FFmpeg's filter, so that the two print the same digits.
 */
#include <math.h>

#include "metrics/xpsnr/state.h"

enum { TOTAL_FRAMES = 3, N_TOTALS };

/* The root of a whole number below 2^64 is a whole number of these. */
#define ROOT_UNIT 0x1p-52

static void lay_out_blocks(XpsnrState *s, const VhGeometry *geometry)
{
    const int width = geometry->width[0], height = geometry->height[0];
    const double area = (double)width * height, share_of_uhd = area / (3840 * 2160);
    int side = 4 * (int)(32 * sqrt(share_of_uhd) + 0.5);
    s->weighs = side > 0;
    s->smooths = area <= 640 * 480;
    s->squares = area > 2048 * 1152;
    s->gain = s->weighs ? sqrt(ldexp(16, 2 * s->depth - 9) / sqrt(share_of_uhd)) : 1;
    if (!s->weighs)
        side = VH_ALIGN_UP(VH_MAX(width, height), 4);
    s->blocks_across = VH_DIV_UP(width, side);
    s->blocks_down = VH_DIV_UP(height, side);
    s->luma = (XpsnrGrid){width, height, side, side};
    const int shift_x = geometry->chroma_shift_x, shift_y = geometry->chroma_shift_y;
    s->chroma = (XpsnrGrid){VH_DIV_UP(width, 1 << shift_x), VH_DIV_UP(height, 1 << shift_y),
                            side >> shift_x, side >> shift_y};
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const char *const keys[3] = {"xpsnr_y", "xpsnr_cb", "xpsnr_cr"};
    (void)messages;
    XpsnrState *s = state;
    s->depth = geometry->depth;
    s->n_planes = geometry->n_planes > 1 ? 3 : 1;
    s->history = geometry->frame_rate < 32 ? 1 : 2;
    lay_out_blocks(s, geometry);

    for (int p = 0; p < s->n_planes; p++) {
        vh_add_output(needs, keys[p], NULL, 0);
        needs->aggregates[needs->n_aggregates++] = keys[p];
    }
    const size_t n_blocks = (size_t)s->blocks_across * s->blocks_down;
    needs->reference_planes = needs->distorted_planes = (1U << s->n_planes) - 1;
    needs->reference_history = s->history;
    needs->local_size = VH_MAX(n_blocks * sizeof(double), sizeof(uint64_t) * 2 * s->luma.width);
    needs->results_size = n_blocks * XPSNR_SUMS * sizeof(uint64_t);
    needs->record_size = 3 * sizeof(double);
    needs->n_totals = N_TOTALS;
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    const XpsnrState *s = state;
    const XpsnrArgs args = xpsnr_args(s, job);
    const VhDim grid = {VH_DIV_UP(s->blocks_across * args.groups_a_block, XPSNR_GROUPS),
                        s->blocks_down, 1};
    vh_launch(job, s->depth > 8 ? "xpsnr_16" : "xpsnr_8", grid, (VhDim){XPSNR_THREADS, 1, 1}, &args,
              sizeof args);
}

/* In samples along one side: all of a block's, and the first and the end of those off the edges. */
typedef struct Extent {
    int length, begin, end;
} Extent;

static Extent extent_of(const XpsnrState *s, int block, int n_blocks, int size)
{
    const int side = s->luma.block_width, length = VH_MIN(size - block * side, side);
    const int margin = 1 << s->squares;
    return (Extent){length, block ? 0 : margin, block + 1 < n_blocks ? length : length - margin};
}

/* What a block's squared errors count for: the busier the block, the less. */
static double block_weight(const XpsnrState *s, int block, const uint64_t *sums)
{
    const Extent x = extent_of(s, block % s->blocks_across, s->blocks_across, s->luma.width);
    const Extent y = extent_of(s, block / s->blocks_across, s->blocks_down, s->luma.height);
    if (!s->weighs || x.end <= x.begin || y.end <= y.begin)
        return 1;
    /* FFmpeg drops the spatial activity of such a narrow block. */
    const double spatial = s->squares && x.end <= 12 ? 0 : (double)sums[XPSNR_SPATIAL];
    const double activity = spatial / ((double)(x.end - x.begin) * (y.end - y.begin)) +
                            2 * (double)sums[XPSNR_TEMPORAL] / ((double)x.length * y.length);
    return 1 / fmax(activity, 1 << (s->depth - 6));
}

/* In reading order, lowers each weight to the highest of those beside it and above it. */
static void smooth_weights(double *weights, int across, int count)
{
    for (int block = 0; block < count; block++) {
        const int column = block % across;
        const bool is_last = block + 1 == count;
        if (is_last && block <= across)
            break;
        double highest = column + 1 < across ? weights[block + 1] : 0;
        if (block && (column || across == 1))
            highest = fmax(highest, weights[block - 1]);
        if (block >= across)
            highest = fmax(highest, weights[block - across]);
        weights[block] = fmin(weights[block], highest);
    }
}

/* The record is the root of each plane's weighted squared error. */
static void reduce(const void *state, const void *results, void *record, void *local)
{
    const XpsnrState *s = state;
    const uint64_t(*sums)[XPSNR_SUMS] = results;
    const int count = s->blocks_across * s->blocks_down;
    double *weights = local, *roots = record;
    for (int block = 0; block < count; block++)
        weights[block] = block_weight(s, block, sums[block]);
    if (s->smooths)
        smooth_weights(weights, s->blocks_across, count);
    for (int p = 0; p < 3; p++) {
        double error = 0;
        for (int block = 0; block < count; block++)
            error += (double)sums[block][p] * weights[block];
        roots[p] = sqrt(floor(error * s->gain + 0.5));
    }
}

static double decibels(const XpsnrState *s, int plane, double root)
{
    const XpsnrGrid grid = plane ? s->chroma : s->luma;
    const uint64_t peak = (1U << s->depth) - 1;
    const double signal = (double)(peak * peak * grid.width * grid.height);
    return root < 1 ? INFINITY : 10 * log10(signal / (root * root));
}

static void finalize(const void *state, const VhWindow *window, double *outputs)
{
    const XpsnrState *s = state;
    const double *roots = vh_window_at(window, 0);
    for (int p = 0; p < s->n_planes; p++)
        outputs[p] = decibels(s, p, roots[p]);
}

static void add_totals(const void *state, const void *record, VhTotal *totals)
{
    (void)state;
    const double *roots = record;
    for (int p = 0; p < 3; p++)
        totals[p] += (VhTotal)(roots[p] / ROOT_UNIT);
    totals[TOTAL_FRAMES]++;
}

static void aggregate(const void *state, const VhTotal *totals, double *aggregates)
{
    const XpsnrState *s = state;
    for (int p = 0; p < s->n_planes; p++)
        aggregates[p] =
            decibels(s, p, (double)totals[p] * ROOT_UNIT / (double)totals[TOTAL_FRAMES]);
}

const VhMetric vh_metric_xpsnr = {
    .name = "xpsnr",
    .needs_rate = true,
    .state_size = sizeof(XpsnrState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_xpsnr_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
    .finalize = finalize,
    .add_totals = add_totals,
    .aggregate = aggregate,
};
