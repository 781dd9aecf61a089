/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "picture/light.h"

enum { SPAN = VH_SIGNAL_SPAN, BAND_ROWS = 16 };

VH_INLINE void load_chroma(const VhSignal *s, VhPlane plane, int left, int y, int count,
                           float *restrict chroma, bool wide)
{
    const VhChromaRows rows = vh_chroma_rows(s, y);
    if (!s->halved_across) {
        for (int i = 0; i < count; i++)
            chroma[i] = vh_chroma_down(s, plane, &rows, left + i, wide);
        return;
    }
    float tall[SPAN / 2 + VH_CHROMA_TAPS] = {0};
    const int start = left / 2 - 2, n_pairs = VH_DIV_UP(count, 2), end = start + n_pairs + 4;
    for (int x = VH_MAX(start, 0); x < VH_MIN(end, plane.width); x++)
        tall[x - start] = vh_chroma_down(s, plane, &rows, x, wide);
    for (int x = start; x < 0; x++)
        tall[x - start] = tall[vh_reflect(x, plane.width) - start];
    for (int x = plane.width; x < end; x++)
        tall[x - start] = tall[vh_reflect(x, plane.width) - start];
    for (ptrdiff_t i = 0; i < n_pairs; i++) {
        chroma[2 * i] = vh_chroma_across(s->across.even, tall + i);
        chroma[2 * i + 1] = vh_chroma_across(s->across.odd, tall + i);
    }
}

VH_INLINE void signal_span(VhSignal s, int left, int y, int count, float rgb[restrict 3][SPAN],
                           bool wide)
{
    if (s.is_rgb || s.is_gray) {
        for (int c = 0; c < 3; c++) {
            const void *row = vh_row(s.planes[s.is_rgb ? c : 0], y, wide);
            for (int i = 0; i < count; i++)
                rgb[c][i] = vh_unit_range(vh_signal_level(&s, vh_sample(row, left + i, wide)));
        }
        for (int c = 0; c < 3 && s.alpha.data; c++) {
            const void *row = vh_row(s.alpha, y, wide);
            for (int i = 0; i < count; i++)
                rgb[c][i] = vh_on_background(&s, rgb[c][i], vh_sample(row, left + i, wide));
        }
        return;
    }
    load_chroma(&s, s.planes[1], left, y, count, rgb[1], wide);
    load_chroma(&s, s.planes[2], left, y, count, rgb[2], wide);
    const void *luma = vh_row(s.planes[0], y, wide);
    for (int i = 0; i < count; i++) {
        const VhRgb pixel =
            vh_signal_of_yuv(&s, vh_sample(luma, left + i, wide), rgb[1][i], rgb[2][i]);
        rgb[0][i] = pixel.r;
        rgb[1][i] = pixel.g;
        rgb[2][i] = pixel.b;
    }
}

void VH_CPU_NAME(vh_signal_span)(const VhSignal *signal, int left, int y, int count,
                                 float rgb[3][SPAN])
{
    if (signal->wide)
        signal_span(*signal, left, y, count, rgb, true);
    else
        signal_span(*signal, left, y, count, rgb, false);
}

VH_INLINE void apply_known_curve(float *values, int count, VhCurve curve)
{
    for (int i = 0; i < count; i++)
        values[i] = vh_curve_light(values[i], curve);
}

/* A loop for each of the common curves, so that it vectorises. */
void VH_CPU_NAME(vh_apply_curve)(float *values, int count, VhCurve curve)
{
    if (curve == VH_CURVE_GAMMA_2_4)
        apply_known_curve(values, count, VH_CURVE_GAMMA_2_4);
    else if (curve == VH_CURVE_SRGB)
        apply_known_curve(values, count, VH_CURVE_SRGB);
    else if (curve == VH_CURVE_PQ)
        apply_known_curve(values, count, VH_CURVE_PQ);
    else if (curve == VH_CURVE_HLG)
        apply_known_curve(values, count, VH_CURVE_HLG);
    else
        apply_known_curve(values, count, curve);
}

VH_INLINE void mix_pixels(float rgb[3][SPAN], int count, VhRgbMatrix matrix, bool shows_hlg)
{
    for (int i = 0; i < count; i++) {
        const VhRgb own = {rgb[0][i], rgb[1][i], rgb[2][i]};
        const VhRgb pixel = shows_hlg ? vh_hlg_display(own) : vh_mix(&matrix, own);
        rgb[0][i] = pixel.r;
        rgb[1][i] = pixel.g;
        rgb[2][i] = pixel.b;
    }
}

static void light_band(void *context, int band, void *local)
{
    (void)local;
    const VhLightArgs *args = context;
    const int width = args->signal.planes[0].width, height = args->signal.planes[0].height;
    float rgb[3][SPAN];
    for (int y = band * BAND_ROWS; y < VH_MIN((band + 1) * BAND_ROWS, height); y++) {
        for (int left = 0; left < width; left += SPAN) {
            const int count = VH_MIN(SPAN, width - left);
            VH_CPU_NAME(vh_signal_span)(&args->signal, left, y, count, rgb);
            for (int c = 0; c < 3; c++)
                VH_CPU_NAME(vh_apply_curve)(rgb[c], count, args->curve);
            if (args->curve == VH_CURVE_HLG)
                mix_pixels(rgb, count, args->to_709, true);
            if (args->mixes)
                mix_pixels(rgb, count, args->to_709, false);
            for (ptrdiff_t c = 0; c < 3; c++)
                memcpy(args->light + (c * height + y) * args->stride + left, rgb[c],
                       count * sizeof(float));
        }
    }
}

void VH_CPU_NAME(vh_make_light_cpu)(const VhJob *job, const VhLightArgs *args)
{
    vh_parallel_for(job, VH_DIV_UP(job->geometry->height[0], BAND_ROWS), light_band, (void *)args);
}

void VH_CPU_NAME(vh_light_cpu)(const void *state, const VhJob *job, int side)
{
    (void)state;
    const VhLightArgs args = vh_light_args(job, side);
    VH_CPU_NAME(vh_make_light_cpu)(job, &args);
}
