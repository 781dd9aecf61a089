/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Butteraugli's split of linear light into frequency bands, for one pixel. Each stage blurs the
 * planes that the one before it left, and splits them into the blur and the rest. The constants are
 * libjxl's: see LICENSE in this folder.
 *
 * X is red against green, Y is brightness and B is blue. B meets only linear steps, so just its
 * difference between the two pictures is carried.
 */
#ifndef VH_METRICS_BUTTERAUGLI_BANDS_H
#define VH_METRICS_BUTTERAUGLI_BANDS_H

#include "compute/powers.h"

typedef enum BaStage { BA_CONES, BA_LOW, BA_MEDIUM, BA_HIGH, BA_MASK, BA_STAGES } BaStage;

/* The planes that go from stage to stage. The cones take red, green and blue of each picture. */
enum { BA_REFERENCE_X, BA_REFERENCE_Y, BA_DISTORTED_X, BA_DISTORTED_Y, BA_BLUE_GAP };
enum { BA_MOST_INPUTS = 6, BA_MOST_OUTPUTS = 7, BA_MOST_RADIUS = 16 };

/* The kernels size their arrays by such functions. */
#ifdef __cplusplus
#define BA_CONSTANT constexpr
#else
#define BA_CONSTANT
#endif

typedef struct BaShape {
    int radius, n_inputs, n_outputs;
    bool adds; /* to the squared error that the stage before it left */
} BaShape;

VH_INLINE BA_CONSTANT BaShape ba_shape(BaStage stage)
{
    const BaShape cones = {2, 6, 5, false}, low = {16, 5, 6, false}, medium = {7, 5, 7, false},
                  high = {3, 4, 7, true}, mask = {6, 2, 2, true};
    switch (stage) {
    case BA_CONES:
        return cones;
    case BA_LOW:
        return low;
    case BA_MEDIUM:
        return medium;
    case BA_HIGH:
        return high;
    default:
        return mask;
    }
}

/* taps[k] weighs the two values that are k steps from the centre. */
VH_INLINE float ba_blur(const float *centre, ptrdiff_t step, const float *taps, int radius)
{
    float sum = (centre[-radius * step] + centre[radius * step]) * taps[radius];
#pragma unroll
    for (int k = BA_MOST_RADIUS - 1; k > 0; k--)
        if (k < radius)
            sum = vh_fma(centre[-k * step] + centre[k * step], taps[k], sum);
    return vh_fma(*centre, taps[0], sum);
}

typedef struct BaPixel {
    float sharp[BA_MOST_INPUTS], blurred[BA_MOST_INPUTS];
    float error;
    float out[BA_MOST_OUTPUTS];
} BaPixel;

VH_INLINE float ba_between(float value, float low, float high)
{
    value = VH_MAX(value, low);
    return VH_MIN(value, high);
}

VH_INLINE float ba_without_faint(float value, float limit)
{
    return value - ba_between(value, -limit, limit);
}

VH_INLINE float ba_with_faint_doubled(float value, float limit)
{
    return value + ba_between(value, -limit, limit);
}

VH_INLINE float ba_with_strong_damped(float value, float limit)
{
    const float within = ba_between(value, -limit, limit);
    return vh_fma(value - within, 0.724216145665F, within);
}

VH_INLINE float ba_add_square(float sum, float weight, float value)
{
    return vh_fma(value * value, weight, sum);
}

/*
 * The cone's logarithmic response to `light`, over that light. The logarithm is libjxl's ratio of
 * two parabolas, whose error of 4e-6 would show in the scores.
 */
VH_INLINE float ba_sensitivity(float light)
{
    const uint32_t bits = vh_float_bits(light + 9.9710635769299145F);
    const int32_t octave = (int32_t)(bits - 0x3f2aaaab) >> 23;
    const float f = vh_bits_float(bits - ((uint32_t)octave << 23)) - 1;
    const float above = vh_fma(vh_fma(0.74245873328F, f, 1.42871604701F), f, -1.85038334e-6F);
    const float below = vh_fma(vh_fma(0.17409343003F, f, 1.00967185722F), f, 0.99032814278F);
    const float slope = 19.245013259874995F * 0.6931471805599453F;
    const float whole = vh_fma(slope, (float)octave, -23.16046239805755F);
    const float sensitivity = vh_fma(whole, below, slope * above) / (below * light);
    return VH_MAX(sensitivity, 1e-4F);
}

typedef struct BaCone {
    float red, green, blue, dark;
} BaCone;

VH_INLINE float ba_absorbed(BaCone cone, const float rgb[3], float white)
{
    return vh_fma(cone.red, rgb[0] * white,
                  vh_fma(cone.green, rgb[1] * white, vh_fma(cone.blue, rgb[2] * white, cone.dark)));
}

/* A cone adapts to the light around it. */
VH_INLINE float ba_response(BaCone cone, const float sharp[3], const float blurred[3], float white)
{
    const float around = ba_absorbed(cone, blurred, white);
    const float response =
        ba_absorbed(cone, sharp, white) * ba_sensitivity(VH_MAX(around, cone.dark));
    return VH_MAX(response, cone.dark);
}

VH_INLINE void ba_cones(BaPixel *p, float white)
{
    const BaCone l = {0.29956550340058319F, 0.63373087833825936F, 0.077705617820981968F,
                      1.7557483643287353F};
    const BaCone m = {0.22158691104574774F, 0.69391388044116142F, 0.0987313588422F, l.dark};
    const BaCone s = {0.02F, 0.02F, 0.20480129041026129F, 12.226454707163354F};
    float blue[2];
#pragma unroll
    for (ptrdiff_t side = 0; side < 2; side++) {
        const float *sharp = p->sharp + 3 * side, *blurred = p->blurred + 3 * side;
        const float red = ba_response(l, sharp, blurred, white);
        const float green = ba_response(m, sharp, blurred, white);
        blue[side] = ba_response(s, sharp, blurred, white);
        p->out[2 * side] = red - green;
        p->out[2 * side + 1] = red + green;
    }
    p->out[BA_BLUE_GAP] = blue[0] - blue[1];
}

/* Leaves the five planes without their low band, then that band's squared error. */
VH_INLINE void ba_low(BaPixel *p)
{
#pragma unroll
    for (int i = 0; i <= BA_BLUE_GAP; i++)
        p->out[i] = p->sharp[i] - p->blurred[i];
    const float x = p->blurred[BA_REFERENCE_X] - p->blurred[BA_DISTORTED_X];
    const float y = p->blurred[BA_REFERENCE_Y] - p->blurred[BA_DISTORTED_Y];
    const float b = vh_fma(-0.362267051518F, y, p->blurred[BA_BLUE_GAP]);
    float error = ba_add_square(0, 29.2353797994F, 33.832837186260F * x);
    error = ba_add_square(error, 0.844626970982F, 14.458268100570F * y);
    p->out[5] = ba_add_square(error, 0.703646627719F, 49.87984651440F * b);
}

/* From `distorted` to the nearest value that is between `least` and `most` times `reference`. */
VH_INLINE float ba_shortfall(float reference, float distorted, float least, float most)
{
    const float a = least * reference, b = most * reference;
    return ba_between(distorted, VH_MIN(a, b), VH_MAX(a, b)) - distorted;
}

/* The bands whose differences are summed along lines. */
enum { BA_MEDIUM_X, BA_MEDIUM_Y, BA_HIGH_X, BA_HIGH_Y, BA_FINEST_X, BA_FINEST_Y, BA_LINE_BANDS };

/* Detail that is lost or overshoots counts extra, and strong detail hides a difference. */
VH_INLINE float ba_band_gap(int band, float reference, float distorted)
{
    const float weights[BA_LINE_BANDS] = {8246.75321353F, 37.0819870399F, 6923.99476109F,
                                          18.7237414387F, 173.5F,         1.10039032555F};
    const float knees[BA_LINE_BANDS] = {1009002.70582F, 130262059.556F, 8051.15833247F,
                                        4498534.45232F, 5.0F,           71.7800275169F};
    const float gain = (band < BA_FINEST_X ? 0.611612573796F : 0.39905817637F) / 8.5F *
                       __builtin_sqrtf(0.5F * weights[band]) * knees[band];
    const float gap = vh_fma(ba_shortfall(reference, distorted, 0.55F, 1.05F),
                             __builtin_sqrtf(0.66F), reference - distorted);
    const float strength = __builtin_fabsf(reference) + __builtin_fabsf(distorted);
    return gap * (gain / vh_fma(0.5F, strength, knees[band]));
}

/* Leaves X and Y of both without their medium band, that band's two gaps, and its squared error. */
VH_INLINE void ba_medium(BaPixel *p)
{
    float x[2], y[2];
#pragma unroll
    for (ptrdiff_t side = 0; side < 2; side++) {
        const float rest_x = p->sharp[2 * side] - p->blurred[2 * side];
        const float rest_y = p->sharp[2 * side + 1] - p->blurred[2 * side + 1];
        /* An edge in brightness hides part of one in colour. */
        const float shown =
            vh_fma(46 / vh_fma(rest_y, rest_y, 46), (float)(1 - 0.653020556257), 0.653020556257F);
        p->out[2 * side] = shown * rest_x;
        p->out[2 * side + 1] = rest_y;
        x[side] = ba_without_faint(p->blurred[2 * side], 0.29F);
        y[side] = ba_with_faint_doubled(p->blurred[2 * side + 1], 0.1F);
    }
    p->out[4] = ba_band_gap(BA_MEDIUM_X, x[0], x[1]);
    p->out[5] = ba_band_gap(BA_MEDIUM_Y, y[0], y[1]);
    float error = ba_add_square(0, 2150, x[0] - x[1]);
    error = ba_add_square(error, 10.6195433239F, y[0] - y[1]);
    p->out[6] = ba_add_square(error, 16.2176043152F, p->blurred[BA_BLUE_GAP]);
}

/* How busy a picture is at a pixel, from its high and finest bands together. 0 or more. */
VH_INLINE float ba_activity(float x, float y)
{
    const float gain = 6.19424080439F, bias = gain * 12.61050594197F;
    const float length = __builtin_sqrtf(ba_add_square(ba_add_square(0, 6.25F, x), 0.16F, y));
    return __builtin_sqrtf(vh_fma(gain, length, bias)) - __builtin_sqrtf(bias);
}

VH_INLINE float ba_add_high_error(float sum, float weight, const float band[2])
{
    sum = ba_add_square(sum, 0.8F * weight, band[0] - band[1]);
    return ba_add_square(sum, 0.8F * weight, ba_shortfall(band[0], band[1], 0.4F, 1));
}

/* Leaves the four gaps of the high and finest bands, each picture's activity, and the error. */
VH_INLINE void ba_high(BaPixel *p)
{
    float x[2], y[2], finest_x[2], finest_y[2];
#pragma unroll
    for (ptrdiff_t side = 0; side < 2; side++) {
        x[side] = ba_without_faint(p->blurred[2 * side], 1.5F);
        finest_x[side] = ba_without_faint(p->sharp[2 * side] - p->blurred[2 * side], 0.04F);
        const float damped = ba_with_strong_damped(p->blurred[2 * side + 1], 28.4691806922F);
        y[side] = ba_with_faint_doubled(2.155F * damped, 0.132F);
        finest_y[side] =
            2.69313763794F * ba_with_strong_damped(p->sharp[2 * side + 1] - damped, 5.19175294647F);
        p->out[4 + side] = ba_activity(x[side] + finest_x[side], y[side] + finest_y[side]);
    }
    p->out[0] = ba_band_gap(BA_HIGH_X, x[0], x[1]);
    p->out[1] = ba_band_gap(BA_HIGH_Y, y[0], y[1]);
    p->out[2] = ba_band_gap(BA_FINEST_X, finest_x[0], finest_x[1]);
    p->out[3] = ba_band_gap(BA_FINEST_Y, finest_y[0], finest_y[1]);
    p->out[6] = ba_add_high_error(ba_add_high_error(p->error, 400, x), 1.50815703118F, y);
}

/* Leaves the reference's blurred activity, and the error with any change of activity. */
VH_INLINE void ba_mask(BaPixel *p)
{
    p->out[0] = p->blurred[0];
    p->out[1] = ba_add_square(p->error, 10, p->blurred[0] - p->blurred[1]);
}

/* `white` is what light of 1 is in cd/m2. */
VH_INLINE void ba_split(BaStage stage, BaPixel *pixel, float white)
{
    if (stage == BA_CONES)
        ba_cones(pixel, white);
    else if (stage == BA_LOW)
        ba_low(pixel);
    else if (stage == BA_MEDIUM)
        ba_medium(pixel);
    else if (stage == BA_HIGH)
        ba_high(pixel);
    else
        ba_mask(pixel);
}

#endif
