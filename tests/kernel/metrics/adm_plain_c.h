/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the plain C versions of adm and float_adm share. Their weights come from the library's
 * tables.
 */
#ifndef TESTS_KERNEL_METRICS_ADM_PLAIN_C_H
#define TESTS_KERNEL_METRICS_ADM_PLAIN_C_H

#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"
#include "metrics/common/adm/csf.h"

/* Doubles hold the samples of both metrics exactly. */
typedef struct Image {
    double *at;
    int width, height;
} Image;

static inline Image new_image(int width, int height)
{
    const Image image = {calloc((size_t)width * height, sizeof(double)), width, height};
    if (!image.at)
        abort();
    return image;
}

static inline int fold(int at, int size)
{
    return at < 0 ? -at : (at < size ? at : 2 * size - 1 - at);
}

static inline double *pixel(Image image, int x, int y)
{
    return &image.at[fold(y, image.height) * image.width + fold(x, image.width)];
}

static inline int margin(int size)
{
    return (int)(size * 0.1 - 0.5);
}

static inline int scored_positions(Image band)
{
    return (band.width - 2 * margin(band.width)) * (band.height - 2 * margin(band.height));
}

/* One pass of the wavelet over four samples. */
typedef double Filter(const double samples[4], bool high, bool down, int scale, int depth);

static inline Image halve(Image from, Filter *filter, bool high, bool down, int scale, int depth)
{
    const Image to = down ? new_image(from.width, (from.height + 1) / 2)
                          : new_image((from.width + 1) / 2, from.height);
    for (int y = 0; y < to.height; y++) {
        for (int x = 0; x < to.width; x++) {
            double samples[4];
            for (int i = 0; i < 4; i++)
                samples[i] = down ? *pixel(from, x, 2 * y - 1 + i) : *pixel(from, 2 * x - 1 + i, y);
            *pixel(to, x, y) = filter(samples, high, down, scale, depth);
        }
    }
    return to;
}

/* Makes the horizontal, vertical and diagonal bands, and replaces the picture by its low band. */
static inline void split(Image *picture, Image bands[3], Filter *filter, int scale, int depth)
{
    const Image low = halve(*picture, filter, false, true, scale, depth);
    const Image high = halve(*picture, filter, true, true, scale, depth);
    free(picture->at);
    *picture = halve(low, filter, false, false, scale, depth);
    bands[0] = halve(high, filter, false, false, scale, depth);
    bands[1] = halve(low, filter, true, false, scale, depth);
    bands[2] = halve(high, filter, true, false, scale, depth);
    free(low.at);
    free(high.at);
}

/* The three bands of each of these at one scale. */
typedef struct Scale {
    int number;
    Image original[3], distorted[3], restored[3], added[3];
    float weights[3];
} Scale;

/* Sums over the bands. */
typedef struct Norms {
    float restored, added, original;
} Norms;

typedef Norms ScoreScale(const PlainClip *clip, const Scale *scale);

static inline Image luma_of(PlainPlane plane)
{
    const Image image = new_image(plane.width, plane.height);
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            *pixel(image, x, y) = plane.data[y * plane.stride + x];
    return image;
}

static inline void score_scales(const PlainClip *clip, int frame, AdmCsf csf, Filter *filter,
                                ScoreScale *score_scale, Norms norms[4])
{
    const AdmOptions display = {
        .adm_ref_display_height = 1080,
        .adm_norm_view_dist = clip_option(clip, "adm_norm_view_dist", 3),
        .adm_csf_scale = clip_option(clip, "adm_csf_scale", 1),
        .adm_csf_diag_scale = clip_option(clip, "adm_csf_diag_scale", 1),
    };
    float weights[4][3];
    if (vh_adm_csf(csf, &display, weights, NULL))
        abort();
    Image reference = luma_of(clip->frames[frame].reference[0]);
    Image distorted = luma_of(clip->frames[frame].distorted[0]);
    for (int number = 0; number < 4; number++) {
        Scale scale = {.number = number};
        split(&reference, scale.original, filter, number, clip->geometry.depth);
        split(&distorted, scale.distorted, filter, number, clip->geometry.depth);
        for (int band = 0; band < 3; band++) {
            scale.restored[band] = new_image(reference.width, reference.height);
            scale.added[band] = new_image(reference.width, reference.height);
            scale.weights[band] = weights[number][band];
        }
        const bool skipped = number == 0 && clip_option(clip, "adm_skip_scale0", 0);
        norms[number] = skipped ? (Norms){.original = 1e-10F} : score_scale(clip, &scale);
        for (int band = 0; band < 3; band++) {
            free(scale.original[band].at);
            free(scale.distorted[band].at);
            free(scale.restored[band].at);
            free(scale.added[band].at);
        }
    }
    free(reference.at);
    free(distorted.at);
}

static inline int write_outputs(const PlainClip *clip, const Norms norms[4], double most_aim,
                                double *outputs)
{
    double restored = 0, original = 0, added = 0, original_for_aim = 0;
    for (int scale = 0; scale < 4; scale++) {
        const bool has_aim = scale != clip_option(clip, "adm_skip_aim_scale", -1);
        restored += norms[scale].restored;
        original += norms[scale].original;
        added += has_aim ? norms[scale].added : 0;
        original_for_aim += has_aim ? norms[scale].original : 0;
        outputs[3 + scale] = (double)norms[scale].restored / norms[scale].original;
        outputs[10 + 2 * scale] = norms[scale].restored;
        outputs[11 + 2 * scale] = norms[scale].original;
    }
    const double adm2 = restored / original, weight = clip_option(clip, "adm_dlm_weight", 0.5);
    const double aim = added / original_for_aim > most_aim ? most_aim : added / original_for_aim;
    const double adm3 = clip_option(clip, "adm_adm3_apply_hm", 0)
                            ? 2 * adm2 * aim / (adm2 + aim)
                            : adm2 * weight + (1 - aim) * (1 - weight);
    outputs[0] = outputs[7] = adm2;
    outputs[1] = aim;
    outputs[2] = fmax(adm3, clip_option(clip, "adm_min_val", 0));
    outputs[8] = restored;
    outputs[9] = original;
    return clip_option(clip, "debug", 0) ? 18 : 7;
}

static inline bool large_enough(const PlainClip *clip)
{
    return clip->geometry.width[0] >= 17 && clip->geometry.height[0] >= 17;
}

#endif
