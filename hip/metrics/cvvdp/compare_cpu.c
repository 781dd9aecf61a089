/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's loops that compare one level of the pyramid. */
#include <string.h>

#include "metrics/cvvdp/state.h"

enum { REACH = CVVDP_BLUR_REACH, TAPS = CVVDP_BLUR_TAPS };

typedef float Line[CVVDP_LINE];

typedef struct Band {
    const CvvdpLevel *level;
    CvvdpPicture fine, coarse;
    VhFixedSum *sums;
    float *terms; /* or NULL */
} Band;

typedef struct Tile {
    const Band *band;
    CvvdpLines *lines;
    int origin;     /* the column at which the lines begin; even */
    int count;      /* of the tile's own columns */
    int first, end; /* the part of a line that lies in the picture */
    int doubled_rows[3];
} Tile;

static void double_across(const Tile *tile, const float *row, float *restrict line)
{
    const int left = tile->origin / 2, last = tile->band->coarse.width - 1;
    const int first = tile->first / 2, end = VH_DIV_UP(tile->end, 2);
    float padded[CVVDP_LINE / 2 + 2];
    memcpy(padded + 1 + first, row + left + first, (end - first) * sizeof *row);
    padded[first] = row[VH_MAX(left + first - 1, 0)];
    padded[end + 1] = row[VH_MIN(left + end, last)];
    for (ptrdiff_t i = first; i < end; i++) {
        line[2 * i] = cvvdp_double(padded[i], padded[i + 1], padded[i + 2], false);
        line[2 * i + 1] = cvvdp_double(padded[i], padded[i + 1], padded[i + 2], true);
    }
}

static const Line *doubled_row(Tile *tile, int row)
{
    row = vh_clamp(row, 0, tile->band->coarse.height - 1);
    Line *planes = tile->lines->doubled[row % 3];
    for (int p = 0; p < CVVDP_PLANES && tile->doubled_rows[row % 3] != row; p++)
        double_across(tile, cvvdp_at(tile->band->coarse, 0, row, p), planes[p]);
    tile->doubled_rows[row % 3] = row;
    return (const Line *)planes;
}

static void find_contrasts(Tile *tile, int y, Line *restrict differences, Line *restrict shared)
{
    const Line *above = doubled_row(tile, y / 2 - 1), *own = doubled_row(tile, y / 2);
    const Line *below = doubled_row(tile, y / 2 + 1);
    const CvvdpPicture fine = tile->band->fine;
    const CvvdpSensitivity *table = tile->band->level->sensitivity;
    const float *row = cvvdp_at(fine, 0, y, 0);
    const int origin = tile->origin, first = tile->first, end = tile->end;
#pragma clang loop vectorize(assume_safety)
    for (ptrdiff_t i = first; i < end; i++) {
        float sharp[CVVDP_PLANES], soft[CVVDP_PLANES];
#pragma unroll
        for (ptrdiff_t p = 0; p < CVVDP_PLANES; p++) {
            sharp[p] = row[p * fine.stride + origin + i];
            soft[p] = cvvdp_double(above[p][i], own[p][i], below[p][i], y & 1);
        }
        const CvvdpContrasts contrasts = cvvdp_contrasts(sharp, soft, table);
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            differences[c][i] = contrasts.difference.at[c];
            shared[c][i] = contrasts.shared.at[c];
        }
    }
}

static void blur_across(const Tile *tile, float *restrict shared, float *restrict blurred)
{
    const int origin = tile->origin, width = tile->band->fine.width, count = tile->count;
    const float *blur = tile->band->level->blur;
    for (int i = 0; i < tile->first; i++)
        shared[i] = shared[vh_mirror(origin + i, width) - origin];
    for (int i = tile->end; i < count + 2 * REACH; i++)
        shared[i] = shared[vh_mirror(origin + i, width) - origin];
    for (ptrdiff_t i = 0; i < count; i++) {
        float sum = 0;
#pragma unroll
        for (int tap = 0; tap < TAPS; tap++)
            sum = cvvdp_blur_step(blur, tap, shared[i + tap], sum);
        blurred[i] = sum;
    }
}

static void blur_down(const Tile *tile, int step, int channel, float *restrict blurred)
{
    const float *blur = tile->band->level->blur, *rows[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
        rows[tap] = tile->lines->blurred[(step + 1 + tap) % TAPS][channel];
    for (ptrdiff_t i = 0; i < tile->count; i++) {
        float sum = 0;
#pragma unroll
        for (int tap = 0; tap < TAPS; tap++)
            sum = cvvdp_blur_step(blur, tap, rows[tap][i], sum);
        blurred[i] = sum;
    }
}

VH_INLINE void add_terms(const Line *differences, const Line *blurred, int count,
                         Line *restrict sums, float *restrict terms, bool map)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        CvvdpChannels difference, shared;
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            difference.at[c] = differences[c][REACH + i];
            shared.at[c] = blurred[c][i];
        }
        const CvvdpChannels visible = cvvdp_visible(difference, shared);
        if (map)
            terms[i] = cvvdp_term(visible, false);
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            sums[c][i] = cvvdp_add_square(sums[c][i], visible.at[c]);
    }
}

static void add_row(const Line *differences, const Line *blurred, int count, Line *restrict sums,
                    float *restrict terms)
{
    if (terms)
        add_terms(differences, blurred, count, sums, terms, true);
    else
        add_terms(differences, blurred, count, sums, NULL, false);
}

static void compare_tile(void *context, int index, void *local)
{
    const Band *band = context;
    CvvdpLines *lines = local;
    const int width = band->fine.width, across = VH_DIV_UP(width, CVVDP_TILE_COLUMNS);
    const int left = index % across * CVVDP_TILE_COLUMNS, top = index / across * CVVDP_SUM_ROWS;
    Tile tile = {band, lines, left - REACH, VH_MIN(CVVDP_TILE_COLUMNS, width - left),
                 .doubled_rows = {-1, -1, -1}};
    tile.first = left ? 0 : REACH;
    tile.end = VH_MIN(tile.count + 2 * REACH, width - tile.origin);
    memset(lines->sums, 0, sizeof lines->sums);

    for (int step = 0; step < VH_MIN(CVVDP_SUM_ROWS, band->fine.height - top) + 2 * REACH; step++) {
        find_contrasts(&tile, vh_mirror(top - REACH + step, band->fine.height),
                       lines->differences[step % (REACH + 1)], lines->shared);
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            blur_across(&tile, lines->shared[c], lines->blurred[step % TAPS][c]);
        if (step < 2 * REACH)
            continue;
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            blur_down(&tile, step, c, lines->shared[c]);
        const int y = top + step - 2 * REACH;
        add_row(lines->differences[(step + 1) % (REACH + 1)], lines->shared, tile.count,
                lines->sums, band->terms ? cvvdp_term_at(band->terms, band->level, left, y) : NULL);
    }
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        uint64_t sum = 0;
        for (int i = 0; i < tile.count; i++)
            sum += vh_to_fixed(lines->sums[c][i], CVVDP_SUM_UNIT);
        vh_fixed_sum_add(&band->sums[c], sum);
    }
}

void VH_CPU_NAME(vh_cvvdp_compare_cpu)(const VhJob *job, const CvvdpCompareArgs *pictures,
                                       int level)
{
    Band band = {&pictures->pyramid->levels[level], cvvdp_picture(pictures, level),
                 cvvdp_picture(pictures, level + 1), pictures->results->sums[level],
                 pictures->terms};
    const int n_tiles = VH_DIV_UP(band.fine.width, CVVDP_TILE_COLUMNS) *
                        VH_DIV_UP(band.fine.height, CVVDP_SUM_ROWS);
    vh_parallel_for(job, n_tiles, compare_tile, &band);
}
