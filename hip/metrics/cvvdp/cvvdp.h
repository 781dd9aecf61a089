/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * ColorVideoVDP: the arithmetic of one pixel, and the kernels' arguments. The steps are
 *
 *   show      R'G'B' to the light of a display, which the engine keeps for the frames to come
 *   perceive  a filter over those frames gives four channels of each side
 *   halve     their Gaussian pyramid
 *   compare   each level's contrasts, less what masks them, summed over the picture
 */
#ifndef VH_METRICS_CVVDP_CVVDP_H
#define VH_METRICS_CVVDP_CVVDP_H

#include "metrics/common/sums/fixed_sum.h"
#include "picture/curves.h"

enum { CVVDP_SUSTAINED, CVVDP_RED_GREEN, CVVDP_YELLOW_VIOLET, CVVDP_TRANSIENT, CVVDP_CHANNELS };

enum {
    CVVDP_PLANES = 2 * CVVDP_CHANNELS, /* the distorted side's, then the reference's */
    CVVDP_MAX_PAIRS = 17,
    CVVDP_MAX_LEVELS = 14,
    CVVDP_HALVING_TAPS = 5,
    CVVDP_BLUR_REACH = 6,
    CVVDP_BLUR_TAPS = 2 * CVVDP_BLUR_REACH + 1,
    CVVDP_LUMINANCES = 32,
    CVVDP_SUM_ROWS = 72, /* a column's terms are added as floats in runs of so many, from the top */

    CVVDP_THREADS = 128,
    CVVDP_BLOCK_COLUMNS = CVVDP_THREADS - 2 * CVVDP_BLUR_REACH,
    CVVDP_HALVED_ROWS = 8, /* that one thread makes */
};

/* Keeps the slope of each power finite at 0, and is part of the metric. */
#define CVVDP_EPSILON 1e-5
#define CVVDP_SUM_UNIT 0x1p-28

/*
 * Show. Above the display's black, light is kept as the fourth root of its share of the peak, in 16
 * bits: 17 frames of floats would not fit a GPU. Each row has its red, its green and its blue.
 */

#define CVVDP_TOP_CODE 65535

typedef struct CvvdpResponse {
    VhCurve curve;
    float hlg_power;   /* of the scene's luminance */
    float gain, least; /* as shares of the peak */
} CvvdpResponse;

typedef struct CvvdpShowArgs {
    VhSignal signal;
    CvvdpResponse response;
    uint16_t *codes;
    int stride;
} CvvdpShowArgs;

VH_INLINE float cvvdp_hlg_gain(const CvvdpResponse *response, VhRgb scene)
{
    const float luminance = vh_fma(0.2627F, scene.r, vh_fma(0.678F, scene.g, 0.0593F * scene.b));
    return response->gain * vh_pow(luminance, response->hlg_power);
}

VH_INLINE uint16_t cvvdp_code(float share, float least)
{
    const float root = __builtin_sqrtf(__builtin_sqrtf(VH_MIN(VH_MAX(share, least), 1.0F)));
    return (uint16_t)(int)vh_fma(root, CVVDP_TOP_CODE, 0.5F);
}

/* Perceive. The filter is symmetric, so frames come in pairs. The middle one is its own partner. */

typedef struct CvvdpFilter {
    VhRgbMatrix to_opponents;    /* from the fourth powers of codes */
    float black[CVVDP_CHANNELS]; /* what the filter makes of the display's */
    int n_pairs;
    float weights[CVVDP_MAX_PAIRS][CVVDP_CHANNELS];
} CvvdpFilter;

/* A level of the pyramid, or its rows from `top` on. Each row has all the planes. */
typedef struct CvvdpPicture {
    float *data;
    int width, height, stride, top;
} CvvdpPicture;

/* Every index fits 32 bits, which halves a GPU's address arithmetic. */
VH_INLINE float *cvvdp_at(CvvdpPicture picture, int x, int y, int plane)
{
    return picture.data +
           (uint32_t)(((y - picture.top) * CVVDP_PLANES + plane) * picture.stride + x);
}

typedef struct CvvdpResults {
    VhFixedSum sums[CVVDP_MAX_LEVELS][CVVDP_CHANNELS];
    int n_pairs;      /* 1 for an image */
    float baseband[]; /* the last level */
} CvvdpResults;

typedef struct CvvdpPerceiveArgs {
    const uint16_t *codes[CVVDP_MAX_PAIRS][2];
    CvvdpFilter filter;
    CvvdpPicture picture; /* has the stride of the codes */
    int first_plane;
    CvvdpResults *results;
} CvvdpPerceiveArgs;

VH_INLINE float cvvdp_pair_light(uint16_t one, uint16_t other)
{
    const float a = (float)one * (float)one, b = (float)other * (float)other;
    return vh_fma(a, a, b * b);
}

typedef struct CvvdpChannels {
    float at[CVVDP_CHANNELS];
} CvvdpChannels;

VH_INLINE CvvdpChannels cvvdp_add_pair(CvvdpChannels sums, const VhRgbMatrix *to_opponents,
                                       const float *weights, VhRgb light)
{
    const VhRgb opponents = vh_mix(to_opponents, light);
    const float inputs[CVVDP_CHANNELS] = {opponents.r, opponents.g, opponents.b, opponents.r};
#pragma unroll
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        sums.at[c] = vh_fma(weights[c], inputs[c], sums.at[c]);
    return sums;
}

/* Halve: across, then down. */

typedef struct CvvdpTaps {
    float at[CVVDP_HALVING_TAPS];
} CvvdpTaps;

/*
 * Edges are reflected. But the reference corrects the last column by the parity of the height, not
 * of the width, and its scores show that.
 */
VH_INLINE CvvdpTaps cvvdp_halving_taps(CvvdpPicture fine, bool last_column)
{
    const bool plain = !last_column || fine.width % 2 == fine.height % 2, odd = fine.width % 2;
    const CvvdpTaps taps = {{0.05F, 0.25F, plain || odd ? 0.4F : 0.45F,
                             plain ? 0.25F : (odd ? 0.05F : 0.5F), plain ? 0.05F : 0}};
    return taps;
}

VH_INLINE float cvvdp_halve(CvvdpTaps taps, const float *five)
{
    float sum = taps.at[0] * five[0];
#pragma unroll
    for (int k = 1; k < CVVDP_HALVING_TAPS; k++)
        sum = vh_fma(taps.at[k], five[k], sum);
    return sum;
}

typedef struct CvvdpHalveArgs {
    CvvdpPicture fine, coarse;
    int top, bottom; /* of the coarse rows to make */
} CvvdpHalveArgs;

/* Compare. */

/* Binary logarithms, and their rise to the next luminance. */
typedef struct CvvdpSensitivity {
    CvvdpChannels at, rise;
} CvvdpSensitivity;

typedef struct CvvdpLevel {
    int width, height, stride;
    int first_block;
    size_t offset;                    /* in the scratch, in floats */
    size_t layer;                     /* likewise in the map's terms */
    float blur[CVVDP_BLUR_REACH + 1]; /* by distance */
    CvvdpSensitivity sensitivity[CVVDP_LUMINANCES];
} CvvdpLevel;

typedef struct CvvdpPyramid {
    int n_bands; /* the level after these is the baseband */
    CvvdpLevel levels[CVVDP_MAX_LEVELS];
} CvvdpPyramid;

typedef struct CvvdpCompareArgs {
    const CvvdpPyramid *pyramid;
    float *scratch;
    CvvdpResults *results;
    float *terms; /* or NULL */
    int first_block;
    int top; /* the first row that level 0 holds */
} CvvdpCompareArgs;

VH_INLINE CvvdpPicture cvvdp_picture(const CvvdpCompareArgs *args, int index)
{
    const CvvdpLevel *level = &args->pyramid->levels[index];
    const CvvdpPicture picture = {
        index == args->pyramid->n_bands ? args->results->baseband : args->scratch + level->offset,
        level->width, level->height, level->stride, index ? 0 : args->top};
    return picture;
}

/* A fine sample, from the coarse one that it lies in and its neighbours: across, then down. */
VH_INLINE float cvvdp_double(float before, float own, float after, bool odd)
{
    return vh_fma(odd ? 0.5F : 0.1F, after,
                  vh_fma(odd ? 0.5F : 0.8F, own, (odd ? 0.0F : 0.1F) * before));
}

/* Within a unit of the last place. A GPU's exact division branches, which stalls what is around it.
 */
VH_INLINE float cvvdp_inverse(float positive)
{
    float inverse = vh_bits_float(0x7ef311c7 - vh_float_bits(positive));
#pragma unroll
    for (int step = 0; step < 3; step++)
        inverse = vh_fma(vh_fma(-positive, inverse, 1), inverse, inverse);
    return inverse;
}

/* The luminance that the eye adapts to, in cd/m2. */
VH_INLINE float cvvdp_background(float sustained)
{
    return VH_MAX(sustained, 0.01F);
}

/* Its place in the table, whose luminances rise by equal factors from 0.005 to 10,000. */
VH_INLINE float cvvdp_luminance_place(float background)
{
    const double step = 20.931568569324174 / (CVVDP_LUMINANCES - 1);
    const float place =
        vh_fma(vh_log2(background), (float)(1 / step), (float)(7.643856189774724 / step));
    return VH_MIN(place, (float)(CVVDP_LUMINANCES - 1));
}

typedef struct CvvdpContrasts {
    CvvdpChannels difference, shared; /* in thresholds of visibility */
} CvvdpContrasts;

/* Of a pixel's planes, and those of the next level at that place. */
VH_INLINE CvvdpContrasts cvvdp_contrasts(const float *sharp, const float *soft,
                                         const CvvdpSensitivity *table)
{
    const float background = cvvdp_background(soft[CVVDP_CHANNELS]);
    const float per_distorted = cvvdp_inverse(cvvdp_background(soft[0]));
    const float per_reference = cvvdp_inverse(background);
    const float place = cvvdp_luminance_place(background);
    const int entry = (int)place;
    CvvdpContrasts contrasts;
#pragma unroll
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const int c_reference = CVVDP_CHANNELS + c;
        const float sensitivity =
            vh_exp2(vh_fma(place - (float)entry, table[entry].rise.at[c], table[entry].at.at[c]));
        const float distorted = VH_MIN((sharp[c] - soft[c]) * per_distorted, 1000.0F);
        const float reference =
            VH_MIN((sharp[c_reference] - soft[c_reference]) * per_reference, 1000.0F);
        contrasts.difference.at[c] = sensitivity * __builtin_fabsf(distorted - reference);
        contrasts.shared.at[c] =
            sensitivity * VH_MIN(__builtin_fabsf(distorted), __builtin_fabsf(reference));
    }
    return contrasts;
}

/* The blur adds its taps in order: from the left, and then from the top. */
VH_INLINE float cvvdp_blur_step(const float *blur, int tap, float value, float sum)
{
    const float weight =
        blur[tap < CVVDP_BLUR_REACH ? CVVDP_BLUR_REACH - tap : tap - CVVDP_BLUR_REACH];
    return tap ? vh_fma(weight, value, sum) : weight * value;
}

/* A pixel's final terms: how visible each difference is, given the blurred contrast both share. */
VH_INLINE CvvdpChannels cvvdp_visible(CvvdpChannels difference, CvvdpChannels shared)
{
    const float powers[CVVDP_CHANNELS] = {1.30262268F, 2.88859081F, 3.68077135F, 3.58878732F};
    /* By the channel that masks, then the one that is masked. */
    const float reach[CVVDP_CHANNELS][CVVDP_CHANNELS] = {
        {0.876908946F, 0.0160403446F, 0.0501242994F, 0.262036791F},
        {5.91984494F, 1.26932994F, 0.151811559F, 0.708557836F},
        {14.0435639F, 0.49821122F, 0.697692072F, 0.675784526F},
        {0.00752146067F, 0.021685122F, 0.0877387636F, 0.235198394F},
    };
    const float strength = 0.160141127F, most = 366.644743F, epsilon = (float)CVVDP_EPSILON;
    float masks[CVVDP_CHANNELS];
#pragma unroll
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        masks[c] = vh_exp2(powers[c] * vh_log2(vh_fma(shared.at[c], strength, epsilon)));
    CvvdpChannels visible;
#pragma unroll
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const float response = vh_exp2(2.26435518F * vh_log2(difference.at[c] + epsilon));
        float masking = 1;
#pragma unroll
        for (int by = 0; by < CVVDP_CHANNELS; by++)
            masking = vh_fma(reach[by][c], masks[by], masking);
        /* This is response / masking, levelling off towards `most`. */
        visible.at[c] = response * cvvdp_inverse(vh_fma(response, 1 / most, masking));
    }
    return visible;
}

VH_INLINE float cvvdp_add_square(float sum, float visible)
{
    return vh_fma(visible, visible + (float)(2 * CVVDP_EPSILON), sum);
}

/* What a channel counts for in the score. */
VH_INLINE double cvvdp_weight(int channel, bool in_baseband)
{
    const double in_any_band[CVVDP_CHANNELS] = {1, 1, 1, 0.8081134557723999};
    const double further[CVVDP_CHANNELS] = {0.0036334486212581396, 1.6627724170684814,
                                            4.11874532699585, 25.25969886779785};
    return in_any_band[channel] * (in_baseband ? further[channel] : 1);
}

/* Map. Like the score, it takes the 4-norm over the channels and the levels. */

VH_INLINE float cvvdp_term(CvvdpChannels visible, bool in_baseband)
{
    float sum = 0;
#pragma unroll
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        /* Without the epsilon, equal pixels would have denormal powers, which are slow. */
        const float seen = visible.at[c] + (float)(2 * CVVDP_EPSILON);
        const float weighted = (float)cvvdp_weight(c, in_baseband) * seen;
        sum += (weighted * weighted) * (weighted * weighted);
    }
    return sum;
}

VH_INLINE float *cvvdp_term_at(float *terms, const CvvdpLevel *level, int x, int y)
{
    return terms + level->layer + (uint32_t)(y * level->stride + x);
}

VH_INLINE float cvvdp_mean_background(CvvdpPicture picture, int first_plane)
{
    float sum = 0;
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            sum += cvvdp_background(*cvvdp_at(picture, x, y, first_plane));
    return sum / (float)(picture.width * picture.height);
}

/* Of every step-th pixel from `first` on. The score has these from the host, in doubles. */
VH_INLINE void cvvdp_map_baseband(const CvvdpCompareArgs *args, int first, int step)
{
    const CvvdpLevel *level = &args->pyramid->levels[args->pyramid->n_bands];
    const CvvdpPicture picture = cvvdp_picture(args, args->pyramid->n_bands);
    const float ours = cvvdp_mean_background(picture, 0);
    const float theirs = cvvdp_mean_background(picture, CVVDP_CHANNELS);
    const float place = cvvdp_luminance_place(theirs);
    const CvvdpSensitivity *entry = &level->sensitivity[(int)place];
    for (int at = first; at < picture.width * picture.height; at += step) {
        const int x = at % picture.width, y = at / picture.width;
        CvvdpChannels visible;
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            const float distorted = *cvvdp_at(picture, x, y, c) / ours;
            const float reference = *cvvdp_at(picture, x, y, CVVDP_CHANNELS + c) / theirs;
            visible.at[c] =
                vh_exp2(vh_fma(place - (float)(int)place, entry->rise.at[c], entry->at.at[c])) *
                __builtin_fabsf(VH_MIN(distorted, 1000.0F) - VH_MIN(reference, 1000.0F));
        }
        *cvvdp_term_at(args->terms, level, x, y) = cvvdp_term(visible, true);
    }
}

#endif
