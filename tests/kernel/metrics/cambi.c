/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI, one whole picture at a time, with a sort for the pooling. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/harness.h"

typedef struct Image {
    int width, height;
    int *at;
} Image;

typedef struct Settings {
    int contrasts, window;
    int darkest;
    int brightest[33]; /* by contrast */
    double share;
    float *reciprocals;
} Settings;

static void *zeros(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static Image new_image(int width, int height)
{
    return (Image){width, height, zeros((size_t)width * height, sizeof(int))};
}

/* The last row and the last column repeat. */
static int pixel(Image image, int x, int y)
{
    return image.at[VH_MIN(y, image.height - 1) * image.width + VH_MIN(x, image.width - 1)];
}

static bool inside(Image image, int x, int y)
{
    return x >= 0 && y >= 0 && x < image.width && y < image.height;
}

typedef int Rule(Image image, int x, int y);

static Image apply(Image image, Rule *rule, int width, int height)
{
    const Image result = new_image(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            result.at[y * width + x] = rule(image, x, y);
    return result;
}

/* Replaces the image with one that is `shrink` times smaller. */
static void change(Image *image, Rule *rule, int shrink)
{
    const Image result =
        apply(*image, rule, VH_DIV_UP(image->width, shrink), VH_DIV_UP(image->height, shrink));
    free(image->at);
    *image = result;
}

static int square_mean(Image image, int x, int y)
{
    return (pixel(image, x, y) + pixel(image, x + 1, y) + pixel(image, x, y + 1) +
            pixel(image, x + 1, y + 1)) /
           4;
}

static int is_flat(Image image, int x, int y)
{
    return pixel(image, x, y) == pixel(image, x + 1, y) &&
           pixel(image, x, y) == pixel(image, x, y + 1);
}

static int sum_7x7(Image image, int x, int y)
{
    int sum = 0;
    for (int v = VH_MAX(y - 3, 0); v <= y + 3 && v < image.height; v++)
        for (int u = VH_MAX(x - 3, 0); u <= x + 3 && u < image.width; u++)
            sum += image.at[v * image.width + u];
    return sum;
}

static int every_second(Image image, int x, int y)
{
    return pixel(image, 2 * x, 2 * y);
}

static int most_common(int a, int b, int c)
{
    if (b == c)
        return b;
    return a != b && a != c ? VH_MIN(a, VH_MIN(b, c)) : a;
}

static int row_mode(Image image, int x, int y)
{
    if (x == 0 || x == image.width - 1)
        return pixel(image, x, y);
    return most_common(pixel(image, x - 1, y), pixel(image, x, y), pixel(image, x + 1, y));
}

static int square_mode(Image image, int x, int y)
{
    if (y == 0 || y == image.height - 1)
        return pixel(image, x, y);
    return most_common(row_mode(image, x, y - 1), row_mode(image, x, y), row_mode(image, x, y + 1));
}

static Image ten_bit_copy(PlainPlane plane, int depth, int width, int height)
{
    const Image image = new_image(width, height);
    const float step_x = (float)plane.width / (float)width;
    const float step_y = (float)plane.height / (float)height;
    float v = (step_y - 1) / 2;
    for (int y = 0; y < height; y++) {
        const uint16_t *row = &plane.data[VH_MIN(lroundf(v), plane.height - 1) * plane.stride];
        float u = (step_x - 1) / 2;
        for (int x = 0; x < width; x++) {
            const int sample = row[VH_MIN(lroundf(u), plane.width - 1)];
            image.at[y * width + x] = (int)lround(sample * 1024.0 / (1 << depth));
            u += step_x;
        }
        v += step_y;
    }
    return image;
}

static double nits(int level, bool pq)
{
    const double signal = fmin(fmax((level - 64) / 876.0, 0), 1);
    if (!pq)
        return pow(signal * pow(300, 1 / 2.4) + (1 - signal) * pow(0.01, 1 / 2.4), 2.4);
    const double power = pow(signal, 1 / 78.84375);
    return 1e4 * pow(fmax(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power), 16384 / 2610.0);
}

static Settings read_settings(const PlainClip *clip, int window)
{
    const bool pq = strstr(clip->options, "eotf=pq");
    Settings settings = {
        .contrasts = 1 << (int)clip_option(clip, "max_log_contrast", 2),
        .window = window,
        .share = clip_option(clip, "topk", clip_option(clip, "cambi_topk", 0.6)),
        .reciprocals = zeros((size_t)window * window + 1, sizeof(float)),
    };
    const double ratio = 1 + clip_option(clip, "tvi_threshold", 0.019);
    for (int contrast = 1; contrast <= settings.contrasts; contrast++) {
        int level = 64;
        while (level + contrast <= 940 && nits(level + contrast, pq) > ratio * nits(level, pq))
            level++;
        settings.brightest[contrast] = level + contrast > 940 ? 1023 : (level > 64) * (level - 1);
    }
    for (int level = 64; nits(level, pq) < clip_option(clip, "cambi_vis_lum_threshold", 0); level++)
        settings.darkest = level + 1;
    for (int n = 1; n <= window * window; n++) {
        char digits[32];
        (void)snprintf(digits, sizeof digits, "%.9g", 1.0 / n);
        settings.reciprocals[n] = strtof(digits, NULL);
    }
    return settings;
}

/* `counts` can be read 32 places beyond the levels. */
static float banding(const Settings *settings, const int *counts, int level)
{
    static const char weights[] = "-12344556666777788888889999999999";
    float most = 0;
    for (int contrast = 1; contrast <= settings->contrasts; contrast++) {
        if (level > settings->brightest[contrast] ||
            level + settings->contrasts + contrast <= settings->darkest)
            continue;
        const int64_t other = VH_MAX(counts[level - contrast], counts[level + contrast]);
        const float product = (float)((weights[contrast] - '0') * other * counts[level]);
        most = fmaxf(most, product * settings->reciprocals[other + counts[level]]);
    }
    return most;
}

static void count_column(int *counts, Image image, Image mask, int x, int y, int radius, int sign)
{
    for (int v = y - radius; v <= y + radius; v++)
        if (inside(image, x, v) && mask.at[v * mask.width + x])
            counts[image.at[v * image.width + x]] += sign;
}

static int descending(const void *a, const void *b)
{
    return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

static double scale_score(const Settings *settings, Image image, Image mask)
{
    const int area = image.width * image.height, radius = settings->window / 2;
    float *values = zeros(area, sizeof *values);
    int n_above_zero = 0;
    for (int y = 0; y < image.height; y++) {
        int padded[32 + 1025 + 32] = {0};
        for (int x = -radius; x < image.width; x++) {
            count_column(padded + 32, image, mask, x + radius, y, radius, 1);
            const bool rated = x >= 0 && pixel(mask, x, y);
            const float value = rated ? banding(settings, padded + 32, pixel(image, x, y)) : 0;
            if (value > 0)
                values[n_above_zero++] = value;
            count_column(padded + 32, image, mask, x - radius, y, radius, -1);
        }
    }
    qsort(values, n_above_zero, sizeof *values, descending);
    const int pooled = VH_MAX((int)(settings->share * area), 1);
    double sum = 0;
    for (int i = 0; i < pooled; i++)
        sum += values[i];
    free(values);
    return sum / pooled;
}

static Image flat_surroundings(Image image)
{
    Image mask = apply(image, is_flat, image.width, image.height);
    change(&mask, sum_7x7, 1);
    const int squares = (image.width / 64) * (image.height / 64);
    const int limit = (48 + 3 * ((int)ceil(log2(VH_MAX(squares, 1))) - 11)) / 2;
    for (int i = 0; i < mask.width * mask.height; i++)
        mask.at[i] = mask.at[i] > limit;
    return mask;
}

static double picture_score(const PlainClip *clip, PlainPlane plane, int width, int height,
                            bool halve)
{
    int window = (int)clip_option(clip, "window_size", 65) * (width + height) / 375 / 16;
    window = (halve ? (window + 1) / 2 : window) | 1;
    const Settings settings = read_settings(clip, window);

    Image image = ten_bit_copy(plane, clip->geometry.depth, width, height);
    if (clip_option(clip, "enc_bitdepth", clip->geometry.depth) < 10)
        change(&image, square_mean, 1);
    Image mask = flat_surroundings(image);
    double sum = 0;
    for (int weight = 16; weight; weight /= 2) {
        if (weight < 16 || halve) {
            change(&image, every_second, 2);
            change(&mask, every_second, 2);
        }
        change(&image, square_mode, 1);
        sum += weight * scale_score(&settings, image, mask);
    }
    free(image.at);
    free(mask.at);
    free(settings.reciprocals);
    return sum / (window * window);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const PlainFrame *pair = &clip->frames[frame];
    const int full_width = clip->geometry.width[0], full_height = clip->geometry.height[0];
    int width = (int)clip_option(clip, "enc_width", full_width);
    int height = (int)clip_option(clip, "enc_height", full_height);
    if (width > full_width || height > full_height) {
        width = full_width;
        height = full_height;
    }
    const bool halve =
        clip_option(clip, "cambi_high_res_speedup", 0) == 1080 && width * height >= 1920 * 1080;
    const double most = clip_option(clip, "cambi_max_val", 1000);
    const double distorted = picture_score(clip, pair->distorted[0], width, height, halve);
    outputs[0] = fmin(distorted, most);
    if (!clip_option(clip, "full_ref", 0))
        return 1;
    const double source =
        picture_score(clip, pair->reference[0], (int)clip_option(clip, "src_width", full_width),
                      (int)clip_option(clip, "src_height", full_height), halve);
    outputs[1] = fmin(source, most);
    outputs[2] = fmin(fmax(distorted - source, 0), most);
    return 3;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.width[0] >= 216 || clip->geometry.height[0] >= 216;
}

const PlainC plain_c_cambi = {
    .metric = "cambi",
    .options =
        (const char *const[]){
            "",
            "cambi_high_res_speedup=1080:cambi_vis_lum_threshold=0.06:cambi_max_val=17",
            "full_ref=true:enc_width=217:enc_height=151:enc_bitdepth=8:topk=0.01",
            "max_log_contrast=5:window_size=127:cambi_topk=0.1:enc_bitdepth=10",
            "max_log_contrast=0:eotf=pq:tvi_threshold=0.01:topk=1",
            NULL,
        },
    .tolerance = 1e-12,
    .takes = takes,
    .score = score,
};
