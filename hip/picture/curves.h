/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From R'G'B' to linear light: what the CPU loop and the kernels share. */
#ifndef VH_PICTURE_CURVES_H
#define VH_PICTURE_CURVES_H

#include "picture/signal.h"

/* What light of 1 is for PQ and HLG: BT.2408's reference white, in cd/m2. */
#define VH_HDR_WHITE 203.0F
#define VH_HLG_PEAK 1000.0F

/* Whole powers are taken out, because vh_pow is most exact for small ones. */
VH_INLINE float vh_gamma(float signal, float power)
{
    return signal * signal * vh_pow(signal, power - 2);
}

/*
 * The ratio of polynomials that libjxl fitted to the curve, which is within 3e-8 of it. SSIMULACRA2
 * feels the last bit, and so gets the floats that its own program makes of a PNG.
 */
VH_INLINE float vh_srgb_light(float signal)
{
    float above = vh_fma(vh_fma(0.8210152774F, signal, 0.7961564959F), signal, 0.1624820318F);
    float below = vh_fma(vh_fma(0.006521209011F, signal, -0.05512498495F), signal, 0.498752835F);
    above = vh_fma(vh_fma(above, signal, 0.01043637593F), signal, 0.0002200248328F);
    below = vh_fma(vh_fma(below, signal, 1.076976492F), signal, 0.263184697F);
    const float curved = above / below;
    return signal <= 0.04045F ? signal * (1 / 12.92F) : curved;
}

VH_INLINE float vh_camera_light(float signal)
{
    const float curved = vh_gamma((signal + 0.099F) * (1 / 1.099F), 1 / 0.45F);
    return signal < 0.081F ? signal * (1 / 4.5F) : curved;
}

/* In cd/m2. */
VH_INLINE float vh_pq_light(float signal)
{
    const float root = vh_pow(signal, (float)(32.0 / 2523));
    const float ratio = VH_MAX(root - 0.8359375F, 0.0F) / vh_fma(root, -18.6875F, 18.8515625F);
    return 10000 * vh_pow(ratio, (float)(16384.0 / 2610));
}

/* The scene's light, from 0 to 1. */
VH_INLINE float vh_hlg_scene_light(float signal)
{
    const float exponent = (signal - 0.55991073F) * (float)(1.4426950408889634 / 0.17883277);
    return signal <= 0.5F ? signal * signal * (1.0F / 3)
                          : (vh_exp2(exponent) + 0.28466892F) * (1.0F / 12);
}

VH_INLINE float vh_curve_light(float signal, VhCurve curve)
{
    switch (curve) {
    case VH_CURVE_GAMMA_2_4:
        return vh_gamma(signal, 2.4F);
    case VH_CURVE_GAMMA_2_2:
        return vh_gamma(signal, 2.2F);
    case VH_CURVE_GAMMA_2_8:
        return vh_gamma(signal, 2.8F);
    case VH_CURVE_SRGB:
        return vh_srgb_light(signal);
    case VH_CURVE_PQ:
        return vh_pq_light(signal) * (1 / VH_HDR_WHITE);
    case VH_CURVE_HLG:
        return vh_hlg_scene_light(signal);
    case VH_CURVE_CAMERA:
        return vh_camera_light(signal);
    default:
        return signal;
    }
}

/* Row by row. */
typedef struct VhRgbMatrix {
    float at[9];
} VhRgbMatrix;

VH_INLINE VhRgb vh_mix(const VhRgbMatrix *m, VhRgb c)
{
    const VhRgb mixed = {
        vh_fma(m->at[0], c.r, vh_fma(m->at[1], c.g, m->at[2] * c.b)),
        vh_fma(m->at[3], c.r, vh_fma(m->at[4], c.g, m->at[5] * c.b)),
        vh_fma(m->at[6], c.r, vh_fma(m->at[7], c.g, m->at[8] * c.b)),
    };
    return mixed;
}

/* What an HLG display of 1000 cd/m2 makes of the scene's light, with white at 1. */
VH_INLINE VhRgb vh_hlg_display(VhRgb scene)
{
    const float luminance = vh_fma(0.2627F, scene.r, vh_fma(0.678F, scene.g, 0.0593F * scene.b));
    const float gain = VH_HLG_PEAK / VH_HDR_WHITE * vh_pow(luminance, 0.2F);
    const VhRgb shown = {gain * scene.r, gain * scene.g, gain * scene.b};
    return shown;
}

/* The light kernel's arguments. */
typedef struct VhLightArgs {
    VhSignal signal;
    VhCurve curve;
    bool mixes;
    VhRgbMatrix to_709;
    float *light;
    int stride;
} VhLightArgs;

enum { VH_LIGHT_THREADS_X = 64, VH_LIGHT_THREADS_Y = 4 };

#endif
