/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_lines.h"
#include "metrics/common/ssim/window_host.h"

static void filter(float *restrict out, const float *const lines[VH_SSIM_TAPS], int count)
{
    for (int x = 0; x < count; x++) {
        double sum = -0.0; /* the zero whose addition the compiler can leave out */
#pragma unroll
        for (int tap = 0; tap < VH_SSIM_TAPS; tap++)
            sum = vh_add_product(sum, lines[tap][x], vh_ssim_weight(tap), true);
        out[x] = (float)sum;
    }
}

/* The first two moments of row y are loaded. */
static void filter_across(VhSsimLines *lines, int y, int columns)
{
    for (int x = 0; x < columns + VH_SSIM_MARGIN; x++) {
        float moments[VH_SSIM_MOMENTS];
        vh_ssim_moments(lines->moments[VH_SSIM_R][x], lines->moments[VH_SSIM_D][x], moments);
        for (int m = VH_SSIM_RR; m < VH_SSIM_MOMENTS; m++)
            lines->moments[m][x] = moments[m];
    }
    for (int m = 0; m < VH_SSIM_MOMENTS; m++) {
        const float *shifted[VH_SSIM_TAPS];
        for (int tap = 0; tap < VH_SSIM_TAPS; tap++)
            shifted[tap] = &lines->moments[m][tap];
        filter(lines->across[m][y % VH_SSIM_TAPS], shifted, columns);
    }
}

static void score_row(VhSsimLines *lines, int top, int columns, uint64_t *restrict sums)
{
    for (int m = 0; m < VH_SSIM_MOMENTS; m++) {
        const float *rows[VH_SSIM_TAPS];
        for (int tap = 0; tap < VH_SSIM_TAPS; tap++)
            rows[tap] = lines->across[m][(top + tap) % VH_SSIM_TAPS];
        filter(lines->means[m], rows, columns);
    }
    for (int x = 0; x < columns; x++) {
        float means[VH_SSIM_MOMENTS];
        for (int m = 0; m < VH_SSIM_MOMENTS; m++)
            means[m] = lines->means[m][x];
        vh_ssim_add_terms(means, sums);
    }
}

static int tiles_across(const VhSsimLevel *level)
{
    return VH_DIV_UP(level->width - VH_SSIM_MARGIN, VH_SSIM_TILE_COLUMNS);
}

static void score_tile(void *context, int index, void *local)
{
    const VhSsimArgs *args = context;
    const VhSsimLevel *level = &args->pyramid->levels[args->level];
    const VhFloatSource reference = vh_ssim_source(args, args->level, 0);
    const VhFloatSource distorted = vh_ssim_source(args, args->level, 1);
    const int left = index % tiles_across(level) * VH_SSIM_TILE_COLUMNS;
    const int top = index / tiles_across(level) * VH_SSIM_TILE_ROWS;
    const int columns = VH_MIN(level->width - VH_SSIM_MARGIN - left, VH_SSIM_TILE_COLUMNS);
    const int end = VH_MIN(top + VH_SSIM_TILE_ROWS + VH_SSIM_MARGIN, level->height);
    VhSsimLines *lines = local;

    uint64_t sums[VH_SSIM_TERMS] = {0};
    for (int y = top; y < end; y++) {
        vh_load_line(lines->moments[VH_SSIM_R], &reference, left, y, columns + VH_SSIM_MARGIN);
        vh_load_line(lines->moments[VH_SSIM_D], &distorted, left, y, columns + VH_SSIM_MARGIN);
        filter_across(lines, y, columns);
        if (y - VH_SSIM_MARGIN >= top)
            score_row(lines, y - VH_SSIM_MARGIN, columns, sums);
    }
    for (int term = 0; term < VH_SSIM_TERMS; term++)
        vh_fixed_sum_add(&args->sums[args->level].of[term], sums[term]);
}

void VH_CPU_NAME(vh_ssim_score_cpu)(const void *state, const VhJob *job)
{
    const VhSsimPyramid *pyramid = &((const VhSsimState *)state)->pyramid;
    VhSsimArgs args = vh_ssim_args(job);
    for (args.level = pyramid->first_scored; args.level < pyramid->n_levels; args.level++) {
        const VhSsimLevel *level = &pyramid->levels[args.level];
        const int down = VH_DIV_UP(level->height - VH_SSIM_MARGIN, VH_SSIM_TILE_ROWS);
        vh_parallel_for(job, tiles_across(level) * down, score_tile, &args);
    }
}
