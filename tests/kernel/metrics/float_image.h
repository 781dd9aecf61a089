/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whole float pictures, and the operations that the float metrics' plain C versions share. */
#ifndef TESTS_KERNEL_FLOAT_IMAGE_H
#define TESTS_KERNEL_FLOAT_IMAGE_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/harness.h"

typedef struct Image {
    float *data;
    int width, height;
} Image;

static inline Image image_new(int width, int height)
{
    const Image image = {calloc((size_t)width * height + 1, sizeof(float)), width, height};
    if (!image.data)
        abort();
    return image;
}

static inline float *pixel(Image image, int x, int y)
{
    return &image.data[(size_t)y * image.width + x];
}

static inline Image image_of(PlainPlane plane, int depth, int offset)
{
    const Image image = image_new(plane.width, plane.height);
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            *pixel(image, x, y) =
                (float)plane.data[y * plane.stride + x] / (float)(1 << (depth - 8)) + (float)offset;
    return image;
}

/* Frees the old picture. */
static inline void image_replace(Image *image, Image with)
{
    free(image->data);
    *image = with;
}

/* What one mirroring at each end leaves outside is the first sample. */
static inline int folded(int at, int size)
{
    at = abs(at);
    if (at > size - 1)
        at = 2 * (size - 1) - at;
    return at < 0 ? 0 : at;
}

typedef struct Window {
    int radius;
    float weights[65];
} Window;

/* The width is nominal_width times the kernel scale, and sigma is sigma_fifths of a fifth of it. */
static inline Window gaussian_window(int nominal_width, double kernel_scale, int sigma_fifths)
{
    int width = 3;
    while ((float)width < (float)nominal_width * (float)kernel_scale)
        width += 2;
    const float sigma = (float)(sigma_fifths * width / 5.0);
    Window window = {.radius = width / 2};
    float sum = 0;
    for (int i = 0; i < width; i++) {
        const double z = (i - window.radius) / (double)sigma;
        window.weights[i] = (float)exp(-z * z / 2) / (float)(1 / (sigma * sqrt(2 * M_PI)));
        sum += window.weights[i];
    }
    for (int i = 0; i < width; i++)
        window.weights[i] /= sum;
    return window;
}

/* Blurs, and keeps every step-th sample each way. */
static inline Image blurred(Image in, const Window *window, int step)
{
    const Image down = image_new(in.width, in.height / step);
    for (int y = 0; y < down.height; y++) {
        for (int d = -window->radius; d <= window->radius; d++) {
            const float *row = pixel(in, 0, folded(y * step + d, in.height));
            for (int x = 0; x < in.width; x++)
                *pixel(down, x, y) += window->weights[d + window->radius] * row[x];
        }
    }
    const Image out = image_new(in.width / step, down.height);
    for (int y = 0; y < out.height; y++)
        for (int d = -window->radius; d <= window->radius; d++)
            for (int x = 0; x < out.width; x++)
                *pixel(out, x, y) += window->weights[d + window->radius] *
                                     *pixel(down, folded(x * step + d, in.width), y);
    free(down.data);
    return out;
}

/* The samples that one coordinate of a resized picture reads. */
typedef struct Reach {
    int count, at[9];
    float weight[9];
} Reach;

static inline float cubic(float t)
{
    if (t < 1)
        return (1.25F * t - 2.25F) * t * t + 1;
    return t < 2 ? -0.75F * (((t - 5) * t + 8) * t - 4) : 0;
}

static inline float lanczos(double t)
{
    if (t == 0)
        return 1;
    return t < 4 ? (float)(sin(M_PI * t) / (M_PI * t) * sin(M_PI * t / 4) / (M_PI * t / 4)) : 0;
}

static inline Reach reach_of(const char *options, int at, int from, int to)
{
    const float ratio = (float)from / (float)to, centre = (float)((at + 0.5) * ratio - 0.5);
    const float whole = floorf(centre);
    if (strstr(options, "bilinear")) {
        const int first = folded((int)whole, from);
        const float rest = centre - (float)first;
        return (Reach){2, {first, folded((int)ceilf(centre), from)}, {1 - rest, rest}};
    }
    const bool is_cubic = strstr(options, "bicubic");
    if (!is_cubic && !strstr(options, "lanczos4"))
        return (Reach){1, {(int)((float)at * ratio)}, {1}};
    Reach reach = {0};
    for (int d = is_cubic ? -1 : -4; d <= (is_cubic ? 2 : 4); d++) {
        const float distance = fabsf((float)d - (centre - whole));
        reach.at[reach.count] = folded((int)whole + d, from);
        reach.weight[reach.count++] = is_cubic ? cubic(distance) : lanczos(distance);
    }
    return reach;
}

static inline float interpolate(Image in, const Reach *across, const Reach *down)
{
    float value = 0, weights = 0;
    for (int i = 0; i < across->count * down->count; i++) {
        const int column = i % across->count, row = i / across->count;
        const float weight = down->weight[row] * across->weight[column];
        value += weight * *pixel(in, across->at[column], down->at[row]);
        weights += weight;
    }
    return down->count == 9 ? value / weights : value;
}

static inline int prescaled_size(int size, double factor)
{
    return (int)lround(size * factor);
}

/* By the method that the options name. */
static inline void prescale(Image *image, double factor, const char *options)
{
    const int width = prescaled_size(image->width, factor);
    const int height = prescaled_size(image->height, factor);
    if (width == image->width && height == image->height)
        return;
    const Image out = image_new(width, height);
    for (int x = 0; x < width; x++) {
        const Reach across = reach_of(options, x, image->width, width);
        for (int y = 0; y < height; y++) {
            const Reach down = reach_of(options, y, image->height, height);
            *pixel(out, x, y) = interpolate(*image, &across, &down);
        }
    }
    image_replace(image, out);
}

#endif
