/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One short loop a step: a single long one would wait on its own chain of dependent operations. */
#include "metrics/ciede/state.h"

enum { BAND_ROWS = 16, SPAN = 128 };

/* For the same reason, several vectors at once. A build that does not vectorise is still right. */
#define WIDELY _Pragma("clang loop vectorize_width(16)")
#pragma clang diagnostic ignored "-Wpass-failed"

/* Three components of up to SPAN pixels. */
typedef struct Colours {
    float at[3][SPAN];
} Colours;

VH_INLINE void load_samples(int *restrict samples, const void *restrict row, int left, int count,
                            bool halved, bool wide)
{
    if (!halved) {
        for (int i = 0; i < count; i++)
            samples[i] = vh_sample(row, left + i, wide);
        return;
    }
    for (ptrdiff_t i = 0; i < VH_DIV_UP(count, 2); i++)
        samples[2 * i] = samples[2 * i + 1] = vh_sample(row, left / 2 + i, wide);
}

static void load_light(double light[restrict 3][SPAN], const VhPlane planes[3], CiedeFormat format,
                       int left, int y, int count)
{
    int samples[3][SPAN];
    for (int p = 0; p < 3; p++) {
        const void *row = vh_row(planes[p], p ? y >> format.shift_y : y, format.wide);
        load_samples(samples[p], row, left, count, p && format.shift_x, format.wide);
    }
    for (int i = 0; i < count; i++) {
        const CiedeLight rgb =
            ciede_signal(samples[0][i], samples[1][i], samples[2][i], format.range);
        for (int c = 0; c < 3; c++)
            light[c][i] = rgb.at[c];
    }
    WIDELY
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            light[c][i] = ciede_linear(light[c][i]);
}

static void light_to_lab(Colours *restrict colours, double light[restrict 3][SPAN], int count)
{
    for (int i = 0; i < count; i++) {
        const CiedeLight xyz = ciede_xyz(light[0][i], light[1][i], light[2][i]);
        for (int c = 0; c < 3; c++)
            light[c][i] = xyz.at[c];
    }
    WIDELY
    for (int i = 0; i < count; i++) {
        const CiedeLab lab = ciede_lab(ciede_perceived(light[0][i]), ciede_perceived(light[1][i]),
                                       ciede_perceived(light[2][i]));
        colours->at[0][i] = lab.l;
        colours->at[1][i] = lab.a;
        colours->at[2][i] = lab.b;
    }
}

VH_INLINE CiedeLab lab_at(const Colours *colours, int i)
{
    return (CiedeLab){colours->at[0][i], colours->at[1][i], colours->at[2][i]};
}

VH_INLINE CiedeLch lch_at(const Colours *colours, int i)
{
    return (CiedeLch){colours->at[0][i], colours->at[1][i], colours->at[2][i]};
}

static void lab_to_lch(Colours pair[2], int count)
{
    double stretch[SPAN];
    WIDELY
    for (int i = 0; i < count; i++)
        stretch[i] = ciede_stretch(lab_at(&pair[0], i), lab_at(&pair[1], i));
    WIDELY
    for (int i = 0; i < count; i++) {
#pragma unroll
        for (int picture = 0; picture < 2; picture++) {
            const CiedeLch lch = ciede_lch(lab_at(&pair[picture], i), stretch[i]);
            pair[picture].at[1][i] = lch.chroma;
            pair[picture].at[2][i] = lch.hue;
        }
    }
}

static uint64_t span_difference(const CiedeArgs *args, int left, int y, int count)
{
    Colours pair[2];
    for (int picture = 0; picture < 2; picture++) {
        double light[3][SPAN];
        load_light(light, picture ? args->distorted : args->reference, args->format, left, y,
                   count);
        light_to_lab(&pair[picture], light, count);
    }
    lab_to_lch(pair, count);

    float differences[SPAN];
    WIDELY
    for (int i = 0; i < count; i++)
        differences[i] = ciede_difference(lch_at(&pair[0], i), lch_at(&pair[1], i));
    uint64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += vh_to_fixed(differences[i], CIEDE_UNIT);
    return sum;
}

static void add_band(void *context, int band, void *local)
{
    (void)local;
    const CiedeArgs *args = context;
    const int width = args->reference[0].width;
    const int end = VH_MIN((band + 1) * BAND_ROWS, args->reference[0].height);
    for (int y = band * BAND_ROWS; y < end; y++) {
        uint64_t sum = 0;
        for (int left = 0; left < width; left += SPAN)
            sum += span_difference(args, left, y, VH_MIN(SPAN, width - left));
        vh_fixed_sum_add(args->difference, sum);
    }
}

void VH_CPU_NAME(vh_ciede_cpu)(const void *state, const VhJob *job)
{
    CiedeArgs args = ciede_args(state, job);
    vh_parallel_for(job, VH_DIV_UP(args.reference[0].height, BAND_ROWS), add_band, &args);
}
