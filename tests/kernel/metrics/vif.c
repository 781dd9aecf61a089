/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"

static const uint64_t filters[4][17] = {
    {489, 935, 1640, 2640, 3896, 5274, 6547, 7455, 7784, 7455, 6547, 5274, 3896, 2640, 1640, 935,
     489},
    {1244, 3663, 7925, 12590, 14692, 12590, 7925, 3663, 1244},
    {3571, 16004, 26386, 16004, 3571},
    {10904, 43728, 10904},
};

typedef struct Image {
    uint64_t *at;
    int width, height;
} Image;

static Image new_image(int width, int height)
{
    const Image image = {calloc((size_t)width * height, sizeof(uint64_t)), width, height};
    if (!image.at)
        abort();
    return image;
}

static Image image_of(PlainPlane plane)
{
    const Image image = new_image(plane.width, plane.height);
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            image.at[y * image.width + x] = plane.data[y * plane.stride + x];
    return image;
}

static uint64_t rounded(uint64_t sum, int bits)
{
    return (sum + ((uint64_t)1 << bits) / 2) >> bits;
}

static int mirrored(int at, int size)
{
    return at < size ? abs(at) : 2 * (size - 1) - at;
}

static Image pass(Image source, int scale, bool vertical, int bits)
{
    const int radius = 8 >> scale;
    const Image target = new_image(source.width, source.height);
    for (int y = 0; y < source.height; y++) {
        for (int x = 0; x < source.width; x++) {
            uint64_t sum = 0;
            for (int k = -radius; k <= radius; k++) {
                const int column = vertical ? x : mirrored(x + k, source.width);
                const int row = vertical ? mirrored(y + k, source.height) : y;
                sum += filters[scale][k + radius] * source.at[row * source.width + column];
            }
            target.at[y * source.width + x] = rounded(sum, bits);
        }
    }
    return target;
}

static Image blur(Image source, int scale, int vertical_bits, int horizontal_bits)
{
    const Image columns = pass(source, scale, true, vertical_bits);
    const Image both = pass(columns, scale, false, horizontal_bits);
    free(columns.at);
    return both;
}

static Image covariance(Image a, Image b, int scale, int depth)
{
    const Image products = new_image(a.width, a.height);
    for (int i = 0; i < a.width * a.height; i++)
        products.at[i] = a.at[i] * b.at[i];
    const Image result = blur(products, scale, 2 * (depth - 8), 16);
    const Image mean_a = blur(a, scale, depth, 0);
    const Image mean_b = blur(b, scale, depth, 0);
    for (int i = 0; i < a.width * a.height; i++)
        result.at[i] -= rounded(mean_a.at[i] * mean_b.at[i], 32);
    free(products.at);
    free(mean_a.at);
    free(mean_b.at);
    return result;
}

/* Frees the source. */
static Image halve(Image source, int next_scale, int depth)
{
    const Image blurred = blur(source, next_scale, depth, 16);
    const Image half = new_image(source.width / 2, source.height / 2);
    for (int y = 0; y < half.height; y++)
        for (int x = 0; x < half.width; x++)
            half.at[y * half.width + x] = blurred.at[2 * y * source.width + 2 * x];
    free(blurred.at);
    free(source.at);
    return half;
}

/* In 2048ths, of the leading 16 bits. */
static int64_t logarithm(int64_t value)
{
    int64_t dropped = 0;
    for (; value >= 65536; value /= 2)
        dropped++;
    return dropped * 2048 + lroundf(log2f((float)value) * 2048);
}

static int64_t kept_by_pixel(double reference, double distorted, double shared, double gain_limit)
{
    if (shared <= 0 || distorted <= 0)
        return 0;
    const double gain = shared / (reference + 65536 * 1e-10);
    const int64_t noise = (int64_t)fmax(distorted - gain * shared, 0) + 131072;
    const double limited = fmin(gain, gain_limit);
    return logarithm((int64_t)(limited * limited * reference) + noise) - logarithm(noise);
}

/* Numerator, then denominator. */
static void measure(const Image planes[2], int scale, int depth, double gain_limit, float *fraction)
{
    const Image reference = covariance(planes[0], planes[0], scale, depth);
    const Image distorted = covariance(planes[1], planes[1], scale, depth);
    const Image shared = covariance(planes[0], planes[1], scale, depth);
    double kept = 0;
    double offered = 0;
    double flat = 0;
    double flat_variance = 0;
    for (int i = 0; i < reference.width * reference.height; i++) {
        const int64_t variance = (int64_t)reference.at[i];
        const double other = fmax((double)(int64_t)distorted.at[i], 0);
        if (variance < 131072) {
            flat++;
            flat_variance += other;
            continue;
        }
        offered += (double)(logarithm(variance + 131072) - logarithm(131072));
        kept += (double)kept_by_pixel((double)variance, other, (double)(int64_t)shared.at[i],
                                      gain_limit);
    }
    fraction[0] = (float)(kept / 2048 + (flat - flat_variance / 16384 / 65025));
    fraction[1] = (float)(offered / 2048 + flat);
    free(reference.at);
    free(distorted.at);
    free(shared.at);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    Image planes[2] = {image_of(clip->frames[frame].reference[0]),
                       image_of(clip->frames[frame].distorted[0])};
    double *totals = outputs + 5;
    totals[0] = totals[1] = outputs[0] = 0;
    for (int scale = 0; scale < 4; scale++) {
        const int depth = scale ? 16 : clip->geometry.depth;
        float fraction[2] = {0, -1};
        if (scale || !clip_option(clip, "vif_skip_scale0", 0)) {
            measure(planes, scale, depth, clip_option(clip, "vif_enhn_gain_limit", 100), fraction);
            outputs[scale] = fraction[0] / fraction[1];
            totals[0] += fraction[0];
            totals[1] += fraction[1];
        }
        outputs[7 + 2 * scale] = fraction[0];
        outputs[8 + 2 * scale] = fraction[1];
        for (int p = 0; scale < 3 && p < 2; p++)
            planes[p] = halve(planes[p], scale + 1, depth);
    }
    outputs[4] = totals[0] / totals[1];
    free(planes[0].at);
    free(planes[1].at);
    return clip_option(clip, "debug", 0) ? 15 : 4;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.width[0] >= 16 && clip->geometry.height[0] >= 16;
}

static const char *const options[] = {
    "",
    "debug=true:vif_enhn_gain_limit=1",
    "debug=true:vif_enhn_gain_limit=1.1:vif_skip_scale0=true",
    NULL,
};

const PlainC plain_c_vif = {.metric = "vif", .options = options, .takes = takes, .score = score};
