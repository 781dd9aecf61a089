/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_lines.h"
#include "metrics/float_vif/state.h"

typedef struct Work {
    const FloatVifScale *scale;
    float *sums;
} Work;

/* Both passes run to a whole number of vectors. */
static void filter_down(FloatVifTile *tile, const FloatVifScale *scale, int row, int width)
{
    for (int x = 0; x < width; x += VH_FLOAT_LANES) {
        VhFloats sums[N_MOMENTS] = {0};
        for (int k = 0; k < scale->n_taps; k++) {
            const VhFloats ref = *(const VhFloats *)&tile->samples[0][row + k][x];
            const VhFloats dis = *(const VhFloats *)&tile->samples[1][row + k][x];
            const VhFloats values[N_MOMENTS] = {ref, dis, ref * ref, dis * dis, ref * dis};
            for (int m = 0; m < N_MOMENTS; m++)
                sums[m] += scale->taps[k] * values[m];
        }
        for (int m = 0; m < N_MOMENTS; m++)
            *(VhFloats *)&tile->columns[m][x] = sums[m];
    }
}

static void filter_across(FloatVifTile *tile, const FloatVifScale *scale, int width)
{
    for (int x = 0; x < width; x += VH_FLOAT_LANES) {
        VhFloats sums[N_MOMENTS] = {0};
        for (int k = 0; k < scale->n_taps; k++)
            for (int m = 0; m < N_MOMENTS; m++)
                sums[m] += scale->taps[k] * *(const VhFloats *)&tile->columns[m][x + k];
        for (int m = 0; m < N_MOMENTS; m++)
            *(VhFloats *)&tile->moments[m][x] = sums[m];
    }
}

static void write_terms(float *restrict kept, float *restrict whole, const FloatVifTile *tile,
                        const FloatVifScale *scale, int width)
{
    const FloatVifNoise noise = scale->noise;
    const float gain_limit = scale->gain_limit;
    for (int x = 0; x < width; x++) {
        float moments[N_MOMENTS];
        for (int m = 0; m < N_MOMENTS; m++)
            moments[m] = tile->moments[m][x];
        const VhTermPair terms = float_vif_terms(moments, &noise, gain_limit, false);
        kept[x] = terms.first;
        whole[x] = terms.second;
    }
}

static void add_tile(const Work *work, FloatVifTile *tile, int left, int top)
{
    const FloatVifScale *scale = work->scale;
    const int radius = scale->n_taps / 2;
    const int width = VH_MIN(scale->reference.plane.width - left, FLOAT_VIF_TILE_WIDTH);
    const int bottom = VH_MIN(top + FLOAT_VIF_TILE_ROWS, scale->reference.plane.height);
    const int read_width =
        VH_ALIGN_UP(width, VH_FLOAT_LANES) + VH_ALIGN_UP(2 * radius, VH_FLOAT_LANES);
    for (int row = 0; row < bottom - top + 2 * radius; row++)
        for (int i = 0; i < 2; i++)
            vh_load_bordered_line(tile->samples[i][row], i ? &scale->distorted : &scale->reference,
                                  left - radius, top - radius + row, read_width, vh_mirror);

    for (int first = top; first < bottom; first += FLOAT_VIF_TERM_ROWS) {
        const VhTermBand band = {tile->terms, width, first,
                                 VH_MIN(first + FLOAT_VIF_TERM_ROWS, bottom)};
        for (int y = first; y < band.bottom; y++) {
            filter_down(tile, scale, y - top, read_width);
            filter_across(tile, scale, width);
            write_terms(vh_term_row(band, y, 0), vh_term_row(band, y, 1), tile, scale, width);
        }
        vh_add_rows(vh_term_rows(band, work->sums));
    }
}

static void add_band(void *context, int band, void *local)
{
    const Work *work = context;
    for (int left = 0; left < work->scale->reference.plane.width; left += FLOAT_VIF_TILE_WIDTH)
        add_tile(work, local, left, band * FLOAT_VIF_TILE_ROWS);
}

static void measure(const VhJob *job, const FloatVifScale *scale, float *sums)
{
    Work work = {scale, sums};
    vh_parallel_for(job, VH_DIV_UP(scale->reference.plane.height, FLOAT_VIF_TILE_ROWS), add_band,
                    &work);
}

static void resize_band(void *context, int band, void *local)
{
    (void)local;
    const FloatVifResize resize = *(const FloatVifResize *)context;
    const int bottom = VH_MIN((band + 1) * FLOAT_VIF_TILE_ROWS, resize.resampler.height);
    for (int y = band * FLOAT_VIF_TILE_ROWS; y < bottom; y++)
        for (int x = 0; x < resize.resampler.width; x++)
            float_vif_resize_at(&resize, x, y);
}

static void resize(const VhJob *job, const FloatVifResize *args)
{
    FloatVifResize context = *args;
    vh_parallel_for(job, VH_DIV_UP(args->resampler.height, FLOAT_VIF_TILE_ROWS), resize_band,
                    &context);
}

void VH_CPU_NAME(vh_float_vif_cpu)(const void *state, const VhJob *job)
{
    const FloatVifSteps steps = {resize, VH_CPU_NAME(vh_decimate_cpu), measure};
    vh_float_vif_run(state, job, steps, job->scratch);
}
