/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the plain C versions of float_ssim and float_ms_ssim share: SSIM on whole pictures of
 * floats.
 */
#ifndef TESTS_KERNEL_METRICS_WINDOW_SSIM_H
#define TESTS_KERNEL_METRICS_WINDOW_SSIM_H

#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"

typedef struct Floats {
    int width, height;
    float *at;
} Floats;

typedef struct Similarity {
    float index, luminance, contrast, structure;
} Similarity;

static inline Floats new_floats(int width, int height)
{
    const Floats picture = {width, height, calloc((size_t)width * height, sizeof(float))};
    if (!picture.at)
        abort();
    return picture;
}

static inline Floats floats_of(PlainPlane plane, int depth)
{
    const Floats picture = new_floats(plane.width, plane.height);
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            picture.at[y * plane.width + x] =
                (float)plane.data[y * plane.stride + x] / (float)(1 << (depth - 8));
    return picture;
}

static inline int folded(int at, int size)
{
    return at < 0 ? ~at : at < size ? at : size + ~(at - size);
}

/* Filters with taps x taps weights, and keeps every step-th pixel. Frees the picture. */
static inline Floats shrink(Floats picture, const float *weights, int taps, int step)
{
    const Floats small = new_floats(picture.width / step + picture.width % 2,
                                    picture.height / step + picture.height % 2);
    for (int i = 0; i < small.width * small.height; i++) {
        const int left = i % small.width * step - taps / 2, top = i / small.width * step - taps / 2;
        double sum = 0;
        for (int v = 0; v < taps; v++) {
            const float *row = &picture.at[folded(top + v, picture.height) * picture.width];
            for (int u = 0; u < taps; u++)
                sum += row[folded(left + u, picture.width)] * weights[v * taps + u];
        }
        small.at[i] = (float)sum;
    }
    free(picture.at);
    return small;
}

/* Along x or along y, where all 11 taps are inside. Frees the picture. */
static inline Floats blur(Floats picture, bool down)
{
    static const float bell[11] = {0.001028F, 0.007599F, 0.036001F, 0.109361F, 0.213006F, 0.266012F,
                                   0.213006F, 0.109361F, 0.036001F, 0.007599F, 0.001028F};
    const Floats blurred = new_floats(picture.width - 10 * !down, picture.height - 10 * down);
    for (int y = 0; y < blurred.height; y++) {
        for (int x = 0; x < blurred.width; x++) {
            double sum = 0;
            for (int i = 0; i < 11; i++)
                sum += bell[i] * picture.at[(y + i * down) * picture.width + x + i * !down];
            blurred.at[y * blurred.width + x] = (float)sum;
        }
    }
    free(picture.at);
    return blurred;
}

/* The local mean of a, or of a times b. */
static inline Floats local_mean(Floats a, const Floats *b)
{
    const Floats product = new_floats(a.width, a.height);
    for (int i = 0; i < a.width * a.height; i++)
        product.at[i] = b ? a.at[i] * b->at[i] : a.at[i];
    return blur(blur(product, false), true);
}

static inline Similarity similarity(Floats a, Floats b)
{
    const Floats means[] = {local_mean(a, NULL), local_mean(b, NULL), local_mean(a, &a),
                            local_mean(b, &b), local_mean(a, &b)};
    const float k1 = 0.01F * 255, k2 = 0.03F * 255;
    const int count = means[0].width * means[0].height;
    long double all = 0, all_l = 0, all_c = 0, all_s = 0;
    for (int i = 0; i < count; i++) {
        const float mean_a = means[0].at[i], mean_b = means[1].at[i];
        const float spread_a = fmaxf(means[2].at[i] - mean_a * mean_a, 0);
        const float spread_b = fmaxf(means[3].at[i] - mean_b * mean_b, 0);
        const float spread = sqrtf(spread_a * spread_b);
        float joint = means[4].at[i] - mean_a * mean_b;
        if (spread == 0 && joint < 0)
            joint = 0;
        const double l =
            (2.0 * mean_a * mean_b + k1 * k1) / (mean_a * mean_a + mean_b * mean_b + k1 * k1);
        const double c = (2.0 * spread + k2 * k2) / (spread_a + spread_b + k2 * k2);
        const float s = (joint + k2 * k2 / 2) / (spread + k2 * k2 / 2);
        all += l * c * s;
        all_l += l;
        all_c += c;
        all_s += s;
    }
    for (size_t i = 0; i < VH_COUNT(means); i++)
        free(means[i].at);
    return (Similarity){(float)(all / count), (float)(all_l / count), (float)(all_c / count),
                        (float)(all_s / count)};
}

/* Applies enable_db and clip_db. */
static inline double as_logged(const PlainClip *clip, double score)
{
    if (!clip_option(clip, "enable_db", 0))
        return score;
    const double peak = pow(2, clip->geometry.depth) - 1;
    const double area = (double)clip->geometry.width[0] * clip->geometry.height[0];
    const double top =
        clip_option(clip, "clip_db", 0) ? ceil(10 * log10(2 * area * peak * peak)) : INFINITY;
    return score < 1 ? fmin(-10 * log10(1 - score), top) : top;
}

#endif
