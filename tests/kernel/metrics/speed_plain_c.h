/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * SpEED for the plain C versions. The covariance is close to singular, so it and the solving round
 * as in libvmaf. The eigenvalues and the entropies are in doubles, which is what the tolerance is
 * for.
 */
#ifndef TESTS_KERNEL_SPEED_PLAIN_C_H
#define TESTS_KERNEL_SPEED_PLAIN_C_H

#include "kernel/metrics/float_image.h"

#define SPEED_TOLERANCE 1e-3

enum { SIDE = 5, DIMENSIONS = SIDE * SIDE };

typedef struct Square {
    float at[DIMENSIONS][DIMENSIONS];
} Square;

/* A plane's detail, and the statistics of its 5x5 patches. */
typedef struct Patches {
    Image detail;
    double eigenvalues[DIMENSIONS];
    Square orthogonal, upper; /* orthogonal * covariance = upper */
} Patches;

static inline float patch_at(Image image, int x, int y, int element)
{
    return *pixel(image, x + element % SIDE, y + element / SIDE);
}

static inline Square covariance_of(Image detail)
{
    const int across = detail.width / SIDE * SIDE - SIDE + 1;
    const int count = across * (detail.height / SIDE * SIDE - SIDE + 1);
    float totals[DIMENSIONS] = {0};
    for (int n = 0; n < count; n++)
        for (int i = 0; i < DIMENSIONS; i++)
            totals[i] += patch_at(detail, n % across, n / across, i);

    double products[DIMENSIONS * DIMENSIONS] = {0}, centred[DIMENSIONS];
    for (int n = 0; n < count; n++) {
        for (int i = 0; i < DIMENSIONS; i++)
            centred[i] =
                (double)patch_at(detail, n % across, n / across, i) - totals[i] / (float)count;
        for (int i = 0; i < DIMENSIONS * DIMENSIONS; i++)
            products[i] += centred[i / DIMENSIONS] * centred[i % DIMENSIONS];
    }
    Square covariance;
    for (int i = 0; i < DIMENSIONS * DIMENSIONS; i++)
        covariance.at[i / DIMENSIONS][i % DIMENSIONS] = (float)(products[i] / count);
    return covariance;
}

static inline void turn(double *a, double *b, double cosine, double sine)
{
    const double turned_a = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = turned_a;
}

static inline void jacobi_eigenvalues(double eigenvalues[DIMENSIONS], const Square *matrix)
{
    double m[DIMENSIONS][DIMENSIONS];
    for (int i = 0; i < DIMENSIONS; i++)
        for (int j = 0; j < DIMENSIONS; j++)
            m[i][j] = matrix->at[i][j];
    for (int step = 0; step < 8 * DIMENSIONS * DIMENSIONS; step++) {
        const int p = step / DIMENSIONS % DIMENSIONS, q = step % DIMENSIONS;
        if (p >= q || fabs(m[p][q]) < 1e-14)
            continue;
        const double angle = atan(2 * m[p][q] / (m[q][q] - m[p][p])) / 2;
        const double cosine = cos(angle), sine = sin(angle);
        for (int k = 0; k < DIMENSIONS; k++)
            turn(&m[p][k], &m[q][k], cosine, sine);
        for (int k = 0; k < DIMENSIONS; k++)
            turn(&m[k][p], &m[k][q], cosine, sine);
    }
    for (int i = 0; i < DIMENSIONS; i++)
        eigenvalues[i] = m[i][i];
}

static inline float dot(const float a[DIMENSIONS], const float b[DIMENSIONS])
{
    float sum = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline Square times(const Square *left, const Square *right)
{
    Square product;
    for (int j = 0; j < DIMENSIONS; j++) {
        float column[DIMENSIONS];
        for (int i = 0; i < DIMENSIONS; i++)
            column[i] = right->at[i][j];
        for (int i = 0; i < DIMENSIONS; i++)
            product.at[i][j] = dot(left->at[i], column);
    }
    return product;
}

/* QR by Householder's reflections. */
static inline void triangulate(Patches *patches, const Square *covariance)
{
    Square rest = *covariance;
    for (int k = 0; k < DIMENSIONS - 1; k++) {
        float axis[DIMENSIONS];
        for (int i = 0; i < DIMENSIONS; i++)
            axis[i] = i < k ? 0 : rest.at[i][k];
        axis[k] += sqrtf(dot(axis, axis));
        const float norm = sqrtf(dot(axis, axis));
        Square mirror;
        for (int i = 0; i < DIMENSIONS; i++)
            for (int j = 0; j < DIMENSIONS; j++)
                mirror.at[i][j] = (float)(i == j) - 2 * (axis[i] / norm) * (axis[j] / norm);
        rest = times(&mirror, &rest);
        patches->orthogonal = k ? times(&mirror, &patches->orthogonal) : mirror;
    }
    patches->upper = times(&patches->orthogonal, covariance);
}

/* Takes the image over. False if its patches do not span all 25 dimensions. */
static inline bool analyse(Patches *patches, Image image, const PlainClip *clip)
{
    const double kernel_scale = clip_option(clip, "speed_kernelscale", 1);
    const Window antialias = gaussian_window(9, kernel_scale, 2);
    const Window local = gaussian_window(2, kernel_scale, 1);
    prescale(&image, clip_option(clip, "speed_prescale", 1), clip->options);
    image_replace(&image, blurred(image, &antialias, 16));
    const Image mean = blurred(image, &local, 1);
    for (int i = 0; i < image.width * image.height; i++)
        image.data[i] -= mean.data[i];
    free(mean.data);

    *patches = (Patches){.detail = image};
    const Square covariance = covariance_of(image);
    jacobi_eigenvalues(patches->eigenvalues, &covariance);
    for (int i = 0; i < DIMENSIONS; i++)
        if (patches->eigenvalues[i] < 1e-6)
            return false;
    triangulate(patches, &covariance);
    return true;
}

/* block' inverse(covariance) block / 25 */
static inline double block_variance(const Patches *patches, int x, int y)
{
    float block[DIMENSIONS], solved[DIMENSIONS], variance = 0;
    for (int i = 0; i < DIMENSIONS; i++)
        block[i] = patch_at(patches->detail, x, y, i);
    for (int i = DIMENSIONS - 1; i >= 0; i--) {
        solved[i] = dot(patches->orthogonal.at[i], block);
        for (int j = i + 1; j < DIMENSIONS; j++)
            solved[i] -= patches->upper.at[i][j] * solved[j];
        solved[i] /= patches->upper.at[i][i];
    }
    for (int i = 0; i < DIMENSIONS; i++)
        variance += block[i] * solved[i] / DIMENSIONS;
    return variance;
}

static inline double block_difference(const Patches pair[2], int x, int y, const PlainClip *clip)
{
    const double noise = clip_option(clip, "speed_sigma_nn", 0.29);
    const double least = noise * (1 + clip_option(clip, "speed_nn_floor", 0));
    const double r = block_variance(&pair[0], x, y), d = block_variance(&pair[1], x, y);
    double ref = 0, dis = 0;
    for (int axis = 0; axis < DIMENSIONS; axis++) {
        ref += log2(2 * M_PI * M_E * (r * pair[0].eigenvalues[axis] + noise));
        dis += log2(2 * M_PI * M_E * (d * pair[1].eigenvalues[axis] + noise));
    }
    if (fmax(ref, dis) < DIMENSIONS * log2(2 * M_PI * M_E * least))
        return 0;
    const double ref_weights[] = {r, r, d, (r + d) / 2, r, r, r};
    const double dis_weights[] = {
        d, r, d, (r + d) / 2, (r + d) / 2, (3 * r + d) / 4, (r + 3 * d) / 4};
    const int mode = (int)clip_option(clip, "speed_weight_var_mode", 0);
    return fabs(ref * log2(1 + ref_weights[mode]) - dis * log2(1 + dis_weights[mode]));
}

/* Takes both images over. False, with a score of 0, if either has no model. */
static inline bool speed_of(Image ref, Image dis, const PlainClip *clip, double *score)
{
    Patches pair[2];
    const bool ref_spans = analyse(&pair[0], ref, clip), dis_spans = analyse(&pair[1], dis, clip);
    const int across = pair[0].detail.width / SIDE, count = across * (pair[0].detail.height / SIDE);
    *score = 0;
    for (int n = 0; ref_spans && dis_spans && n < count; n++)
        *score += block_difference(pair, n % across * SIDE, n / across * SIDE, clip) / count;
    free(pair[0].detail.data);
    free(pair[1].detail.data);
    return ref_spans && dis_spans;
}

static inline bool speed_takes(const PlainClip *clip, int plane)
{
    const int side = VH_MIN(clip->geometry.width[plane], clip->geometry.height[plane]);
    return plane < clip->geometry.n_planes &&
           prescaled_size(side, clip_option(clip, "speed_prescale", 1)) >= 80;
}

#endif
