/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_lines.h"
#include "metrics/float_ms_ssim/state.h"

/* `at` counts the source's rows from the first that the filter reaches, above the picture. */
static void load_row(MsSsimLines *lines, const VhFloatSource *source, int left, int at, int columns)
{
    const int pairs = columns + MS_SSIM_RADIUS;
    vh_load_bordered_line(lines->line, source, 2 * left - MS_SSIM_RADIUS, at - MS_SSIM_RADIUS,
                          2 * pairs, vh_reflect);
    float *restrict even = lines->ring[at % MS_SSIM_TAPS][0];
    float *restrict odd = lines->ring[at % MS_SSIM_TAPS][1];
    for (int x = 0; x < pairs; x++) {
        even[x] = lines->line[2 * x];
        odd[x] = lines->line[2 * x + 1];
    }
}

static void filter_row(MsSsimLines *lines, int y, int columns, float *restrict row)
{
    double *restrict sums = lines->sums;
    for (int x = 0; x < columns; x++)
        sums[x] = 0;
    for (int down = 0; down < MS_SSIM_TAPS; down++) {
        const int slot = (2 * y + down) % MS_SSIM_TAPS;
        for (int x = 0; x < columns; x++) {
            double sum = sums[x];
#pragma unroll
            for (int across = 0; across < MS_SSIM_TAPS; across++)
                sum = vh_add_product(sum, lines->ring[slot][across % 2][x + across / 2],
                                     ms_ssim_weight(down, across), true);
            sums[x] = sum;
        }
    }
    for (int x = 0; x < columns; x++)
        row[x] = (float)sums[x];
}

/* A task takes one tile of one side. */
static void halve_tile(void *context, int index, void *local)
{
    const VhSsimArgs *args = context;
    const VhSsimLevel *level = &args->pyramid->levels[args->level];
    const VhFloatSource source = vh_ssim_source(args, args->level - 1, index % 2);
    const int across = VH_DIV_UP(level->width, MS_SSIM_TILE_COLUMNS);
    const int left = index / 2 % across * MS_SSIM_TILE_COLUMNS;
    const int top = index / 2 / across * MS_SSIM_TILE_ROWS;
    const int columns = VH_MIN(level->width - left, MS_SSIM_TILE_COLUMNS);
    float *plane = vh_ssim_plane(args, args->level, index % 2);

    int next = 2 * top;
    for (int y = top; y < VH_MIN(top + MS_SSIM_TILE_ROWS, level->height); y++) {
        for (; next < 2 * y + MS_SSIM_TAPS; next++)
            load_row(local, &source, left, next, columns);
        filter_row(local, y, columns, plane + (ptrdiff_t)y * vh_float_stride(level->width) + left);
    }
}

void VH_CPU_NAME(vh_float_ms_ssim_cpu)(const void *state, const VhJob *job)
{
    const VhSsimState *s = state;
    VhSsimArgs args = vh_ssim_args(job);
    for (args.level = 1; args.level < s->pyramid.n_levels; args.level++) {
        const VhSsimLevel *level = &s->pyramid.levels[args.level];
        const int tiles = VH_DIV_UP(level->width, MS_SSIM_TILE_COLUMNS) *
                          VH_DIV_UP(level->height, MS_SSIM_TILE_ROWS);
        vh_parallel_for(job, 2 * tiles, halve_tile, &args);
    }
    VH_CPU_NAME(vh_ssim_score_cpu)(s, job);
}
