/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_lines.h"
#include "metrics/float_ansnr/state.h"

typedef struct Work {
    AnsnrArgs args;
    float *sums;
} Work;

static void write_terms(float *restrict signal, float *restrict noise, const AnsnrTile *tile,
                        int row, int width)
{
    const int first = (row + ANSNR_RADIUS) * ANSNR_LINE + ANSNR_RADIUS;
    for (int x = 0; x < width; x++) {
        const VhTermPair terms =
            ansnr_terms(&tile->samples[0][first + x], &tile->samples[1][first + x], ANSNR_LINE);
        signal[x] = terms.first;
        noise[x] = terms.second;
    }
}

static void add_band(void *context, int index, void *local)
{
    const Work *work = context;
    const VhFloatSource *sources[2] = {&work->args.reference, &work->args.distorted};
    const VhPlane plane = sources[0]->plane;
    const int top = index * ANSNR_TILE_ROWS, n_rows = VH_MIN(plane.height - top, ANSNR_TILE_ROWS);
    AnsnrTile *tile = local;
    for (int left = 0; left < plane.width; left += ANSNR_TILE_WIDTH) {
        const VhTermBand band = {tile->terms, VH_MIN(plane.width - left, ANSNR_TILE_WIDTH), top,
                                 top + n_rows};
        for (int i = 0; i < 2; i++)
            for (int row = 0; row < n_rows + 2 * ANSNR_RADIUS; row++)
                vh_load_bordered_line(&tile->samples[i][(ptrdiff_t)row * ANSNR_LINE], sources[i],
                                      left - ANSNR_RADIUS, top - ANSNR_RADIUS + row,
                                      band.width + 2 * ANSNR_RADIUS, vh_mirror_then_reflect);
        for (int y = top; y < band.bottom; y++)
            write_terms(vh_term_row(band, y, 0), vh_term_row(band, y, 1), tile, y - top,
                        band.width);
        vh_add_rows(vh_term_rows(band, work->sums));
    }
}

void VH_CPU_NAME(vh_float_ansnr_cpu)(const void *state, const VhJob *job)
{
    const AnsnrState *s = state;
    Work work = {ansnr_args(s, job), job->results};
    vh_parallel_for(job, VH_DIV_UP(s->height, ANSNR_TILE_ROWS), add_band, &work);
}
