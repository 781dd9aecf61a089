/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's loops that make the pyramid. */
#include <string.h>

#include "metrics/cvvdp/state.h"

enum { SPAN = VH_SIGNAL_SPAN, TASK_ROWS = 16 };

static void show_rows(void *context, int task, void *local)
{
    (void)local;
    const CvvdpShowArgs *args = context;
    const CvvdpResponse response = args->response;
    const int width = args->signal.planes[0].width, height = args->signal.planes[0].height;
    float rgb[3][SPAN], gains[SPAN];
    for (int i = 0; i < SPAN; i++)
        gains[i] = response.gain;
    for (int y = task * TASK_ROWS; y < VH_MIN((task + 1) * TASK_ROWS, height); y++) {
        for (int left = 0; left < width; left += SPAN) {
            const int count = VH_MIN(SPAN, width - left);
            VH_CPU_NAME(vh_signal_span)(&args->signal, left, y, count, rgb);
            for (int c = 0; c < 3; c++)
                VH_CPU_NAME(vh_apply_curve)(rgb[c], count, response.curve);
            for (int i = 0; i < (response.curve == VH_CURVE_HLG ? count : 0); i++)
                gains[i] = cvvdp_hlg_gain(&response, (VhRgb){rgb[0][i], rgb[1][i], rgb[2][i]});
            for (ptrdiff_t c = 0; c < 3; c++) {
                uint16_t *codes = args->codes + (c + (ptrdiff_t)3 * y) * args->stride + left;
                for (int i = 0; i < count; i++)
                    codes[i] = cvvdp_code(gains[i] * rgb[c][i], response.least);
            }
        }
    }
}

void VH_CPU_NAME(vh_cvvdp_show_cpu)(const void *state, const VhJob *job, int side)
{
    CvvdpShowArgs args = cvvdp_show_args(state, job, side);
    vh_parallel_for(job, VH_DIV_UP(job->geometry->height[0], TASK_ROWS), show_rows, &args);
}

enum { PERCEIVED_SPAN = 1024 };

static void add_pair(float sums[restrict CVVDP_CHANNELS][PERCEIVED_SPAN], int count,
                     const CvvdpPerceiveArgs *args, int pair, ptrdiff_t start)
{
    const uint16_t *one = args->codes[pair][0] + start, *other = args->codes[pair][1] + start;
    const ptrdiff_t green = args->picture.stride, blue = 2 * green;
    for (int i = 0; i < count; i++) {
        const VhRgb light = {cvvdp_pair_light(one[i], other[i]),
                             cvvdp_pair_light(one[green + i], other[green + i]),
                             cvvdp_pair_light(one[blue + i], other[blue + i])};
        const CvvdpChannels sum =
            cvvdp_add_pair((CvvdpChannels){{sums[0][i], sums[1][i], sums[2][i], sums[3][i]}},
                           &args->filter.to_opponents, args->filter.weights[pair], light);
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            sums[c][i] = sum.at[c];
    }
}

static void perceive_rows(void *context, int task, void *local)
{
    (void)local;
    const CvvdpPerceiveArgs *args = context;
    const CvvdpPicture picture = args->picture;
    float sums[CVVDP_CHANNELS][PERCEIVED_SPAN];
    for (int y = task * TASK_ROWS; y < VH_MIN((task + 1) * TASK_ROWS, picture.height); y++) {
        for (int left = 0; left < picture.width; left += PERCEIVED_SPAN) {
            const int count = VH_MIN(PERCEIVED_SPAN, picture.width - left);
            for (int c = 0; c < CVVDP_CHANNELS; c++)
                for (int i = 0; i < count; i++)
                    sums[c][i] = args->filter.black[c];
            for (int pair = 0; pair < args->filter.n_pairs; pair++)
                add_pair(sums, count, args, pair, (ptrdiff_t)3 * y * picture.stride + left);
            for (int c = 0; c < CVVDP_CHANNELS; c++)
                memcpy(cvvdp_at(picture, left, y, args->first_plane + c), sums[c],
                       count * sizeof(float));
        }
    }
}

static float halve_at_edge(const CvvdpHalveArgs *args, const float *row, int x)
{
    float five[CVVDP_HALVING_TAPS];
    for (int k = 0; k < CVVDP_HALVING_TAPS; k++)
        five[k] = row[vh_reflect(2 * x - 2 + k, args->fine.width)];
    return cvvdp_halve(cvvdp_halving_taps(args->fine, x == args->coarse.width - 1), five);
}

static void halve_across(const CvvdpHalveArgs *args, const float *row, int left, int count,
                         float *restrict narrow)
{
    const int last = args->coarse.width - 1;
    for (ptrdiff_t x = VH_MAX(left, 1); x < VH_MIN(left + count, last); x++)
        narrow[x - left] = cvvdp_halve(cvvdp_halving_taps(args->fine, false), row + 2 * x - 2);
    if (left == 0)
        narrow[0] = halve_at_edge(args, row, 0);
    if (left + count > last)
        narrow[last - left] = halve_at_edge(args, row, last);
}

static void halve_rows(void *context, int task, void *local)
{
    (void)local;
    enum { TAPS = CVVDP_HALVING_TAPS, COLUMNS = 1024 };
    const CvvdpHalveArgs *args = context;
    const int plane = task % CVVDP_PLANES, top = task / CVVDP_PLANES * TASK_ROWS;
    const int n_rows = VH_MIN(TASK_ROWS, args->coarse.height - top);
    float narrow[TAPS][COLUMNS];
    for (int left = 0; left < args->coarse.width; left += COLUMNS) {
        const int count = VH_MIN(COLUMNS, args->coarse.width - left);
        for (int step = 0; step < 2 * n_rows + 3; step++) {
            const int y = vh_reflect(2 * top - 2 + step, args->fine.height);
            halve_across(args, cvvdp_at(args->fine, 0, y, plane), left, count, narrow[step % TAPS]);
            if (step < TAPS - 1 || step % 2)
                continue;
            float *halved = cvvdp_at(args->coarse, left, top + step / 2 - 2, plane);
            for (int i = 0; i < count; i++) {
                float five[TAPS];
                for (int k = 0; k < TAPS; k++)
                    five[k] = narrow[(step + 1 + k) % TAPS][i];
                halved[i] = cvvdp_halve(cvvdp_halving_taps(args->fine, false), five);
            }
        }
    }
}

void VH_CPU_NAME(vh_cvvdp_cpu)(const void *state, const VhJob *job)
{
    const CvvdpState *s = state;
    const CvvdpCompareArgs pictures = {&s->pyramid, job->scratch, job->results, job->terms, 0, 0};
    for (int side = 0; side < 2; side++) {
        CvvdpPerceiveArgs args = cvvdp_perceive_args(s, job, side, cvvdp_picture(&pictures, 0));
        args.results->n_pairs = args.filter.n_pairs;
        vh_parallel_for(job, VH_DIV_UP(args.picture.height, TASK_ROWS), perceive_rows, &args);
    }
    for (int level = 0; level < s->pyramid.n_bands; level++) {
        CvvdpHalveArgs args = {.fine = cvvdp_picture(&pictures, level),
                               .coarse = cvvdp_picture(&pictures, level + 1)};
        vh_parallel_for(job, CVVDP_PLANES * VH_DIV_UP(args.coarse.height, TASK_ROWS), halve_rows,
                        &args);
        VH_CPU_NAME(vh_cvvdp_compare_cpu)(job, &pictures, level);
    }
    if (job->terms)
        cvvdp_map_baseband(&pictures, 0, 1);
}
