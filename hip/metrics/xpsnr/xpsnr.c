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
    s->blocks.weighs = side > 0;
    s->blocks.smooths = area <= 640 * 480;
    s->blocks.squares = area > 2048 * 1152;
    s->gain = s->blocks.weighs ? sqrt(ldexp(16, 2 * s->blocks.depth - 9) / sqrt(share_of_uhd)) : 1;
    if (!s->blocks.weighs)
        side = VH_ALIGN_UP(VH_MAX(width, height), 4);
    s->blocks.across = VH_DIV_UP(width, side);
    s->blocks.down = VH_DIV_UP(height, side);
    s->blocks.luma = (XpsnrGrid){width, height, side, side};
    const int shift_x = geometry->chroma_shift_x, shift_y = geometry->chroma_shift_y;
    s->chroma = (XpsnrGrid){VH_DIV_UP(width, 1 << shift_x), VH_DIV_UP(height, 1 << shift_y),
                            side >> shift_x, side >> shift_y};
}

static void describe_map(const XpsnrState *s, VhMapRecipe *map)
{
    const int width = s->blocks.luma.width, height = s->blocks.luma.height;
    const double peak = (1 << s->blocks.depth) - 1;
    const float weight = (float)(s->gain / (peak * peak));
    *map = (VhMapRecipe){.brightest = 0.01F, .root_scale = true};
    vh_add_layer(map, (VhLayer){0, width, height, width, .weight = weight}, 1, 1);
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const char *const keys[3] = {"xpsnr_y", "xpsnr_cb", "xpsnr_cr"};
    (void)messages;
    XpsnrState *s = state;
    s->blocks.depth = geometry->depth;
    s->n_planes = geometry->n_planes > 1 ? 3 : 1;
    s->history = geometry->frame_rate < 32 ? 1 : 2;
    lay_out_blocks(s, geometry);

    for (int p = 0; p < s->n_planes; p++) {
        vh_add_output(needs, keys[p], NULL, 0);
        needs->aggregates[needs->n_aggregates++] = keys[p];
    }
    const size_t n_blocks = (size_t)s->blocks.across * s->blocks.down;
    needs->reference_planes = needs->distorted_planes = (1U << s->n_planes) - 1;
    needs->reference_history = s->history;
    needs->local_size =
        VH_MAX(n_blocks * sizeof(double), sizeof(uint64_t) * 2 * s->blocks.luma.width);
    needs->results_size = n_blocks * XPSNR_SUMS * sizeof(uint64_t);
    needs->record_size = 3 * sizeof(double);
    needs->n_totals = N_TOTALS;
    needs->cpu_scratch_size = needs->gpu_scratch_size = n_blocks * sizeof(double);
    describe_map(s, &needs->map);
    return 0;
}

static void launch_map(const XpsnrState *s, const VhJob *job)
{
    const XpsnrMapArgs args = xpsnr_map_args(s, job);
    const VhDim one = {1, 1, 1}, block = {XPSNR_THREADS, 1, 1};
    const VhDim grid = {VH_DIV_UP(args.reference.width, XPSNR_THREADS),
                        VH_DIV_UP(args.reference.height, XPSNR_MAP_ROWS), 1};
    vh_launch(job, "xpsnr_weigh", one, block, &args, sizeof args);
    if (s->blocks.smooths)
        vh_launch(job, "xpsnr_smooth", one, one, &args, sizeof args);
    vh_launch(job, "xpsnr_map", grid, block, &args, sizeof args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    const XpsnrState *s = state;
    const XpsnrArgs args = xpsnr_args(s, job);
    const VhDim grid = {VH_DIV_UP(s->blocks.across * args.groups_a_block, XPSNR_GROUPS),
                        s->blocks.down, 1};
    vh_launch(job, s->blocks.depth > 8 ? "xpsnr_16" : "xpsnr_8", grid, (VhDim){XPSNR_THREADS, 1, 1},
              &args, sizeof args);
    if (job->terms)
        launch_map(s, job);
}

void vh_xpsnr_weigh(const XpsnrBlocks *blocks, const void *results, double *weights)
{
    const uint64_t(*sums)[XPSNR_SUMS] = results;
    const int count = blocks->across * blocks->down;
    for (int block = 0; block < count; block++)
        weights[block] = xpsnr_block_weight(blocks, block, sums[block]);
    if (blocks->smooths)
        xpsnr_smooth_weights(weights, blocks->across, count);
}

/* The record is the root of each plane's weighted squared error. */
static void reduce(const void *state, const void *results, void *record, void *local)
{
    const XpsnrState *s = state;
    const uint64_t(*sums)[XPSNR_SUMS] = results;
    const int count = s->blocks.across * s->blocks.down;
    double *weights = local, *roots = record;
    vh_xpsnr_weigh(&s->blocks, results, weights);
    for (int p = 0; p < 3; p++) {
        double error = 0;
        for (int block = 0; block < count; block++)
            error += (double)sums[block][p] * weights[block];
        roots[p] = sqrt(floor(error * s->gain + 0.5));
    }
}

static double decibels(const XpsnrState *s, int plane, double root)
{
    const XpsnrGrid grid = plane ? s->chroma : s->blocks.luma;
    const uint64_t peak = (1U << s->blocks.depth) - 1;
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

static const VhKeyMeaning meanings[] = {
    {"xpsnr", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE, "PSNR that forgives errors in busy areas, in dB."},
    {"xpsnr_c[br]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "XPSNR of a colour plane, in dB."},
    {0},
};

const VhMetric vh_metric_xpsnr = {
    .name = "xpsnr",
    .meanings = meanings,
    .has_map = true,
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
