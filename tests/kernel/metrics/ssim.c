/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SSIM by its textbook formula, with the whole 9x9 window summed anew for each pixel. */
#include <math.h>

#include "kernel/harness.h"

enum { RADIUS = 4 };

typedef struct Window {
    int64_t weight, a, b, aa, ab, bb;
} Window;

/* A Gaussian in 256ths. The middle tap takes up the rounding of the others. */
static void make_taps(int taps[2 * RADIUS + 1])
{
    const double sigma = 1.5;
    taps[RADIUS] = 256;
    for (int i = 1; i <= RADIUS; i++) {
        const double density = exp(-i * i / (2 * sigma * sigma)) / (sigma * sqrt(2 * M_PI));
        taps[RADIUS - i] = taps[RADIUS + i] = (int)lround(256 * density);
        taps[RADIUS] -= 2 * taps[RADIUS + i];
    }
}

static Window window_at(PlainPlane first, PlainPlane second, const int *taps, int x, int y)
{
    Window sums = {0};
    for (int v = VH_MAX(y - RADIUS, 0); v <= y + RADIUS && v < first.height; v++) {
        for (int u = VH_MAX(x - RADIUS, 0); u <= x + RADIUS && u < first.width; u++) {
            const int64_t weight = (int64_t)taps[v - y + RADIUS] * taps[u - x + RADIUS];
            const int64_t a = first.data[v * first.stride + u];
            const int64_t b = second.data[v * second.stride + u];
            sums.weight += weight;
            sums.a += weight * a;
            sums.b += weight * b;
            sums.aa += weight * a * a;
            sums.ab += weight * a * b;
            sums.bb += weight * b * b;
        }
    }
    return sums;
}

static long double similarity(Window sums, double peak)
{
    const long double weight = sums.weight, c1 = pow(0.01 * peak, 2), c2 = pow(0.03 * peak, 2);
    const long double mean_a = sums.a / weight, mean_b = sums.b / weight;
    const long double variance_a = sums.aa / weight - mean_a * mean_a;
    const long double variance_b = sums.bb / weight - mean_b * mean_b;
    const long double covariance = sums.ab / weight - mean_a * mean_b;
    return (2 * mean_a * mean_b + c1) / (mean_a * mean_a + mean_b * mean_b + c1) *
           ((2 * covariance + c2) / (variance_a + variance_b + c2));
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const PlainPlane first = clip->frames[frame].reference[0];
    const PlainPlane second = clip->frames[frame].distorted[0];
    const double peak = pow(2, clip->geometry.depth) - 1;
    int taps[2 * RADIUS + 1];
    make_taps(taps);

    long double shortfall = 0, weight = 0;
    for (int y = 0; y < first.height; y++) {
        for (int x = 0; x < first.width; x++) {
            const Window sums = window_at(first, second, taps, x, y);
            shortfall += sums.weight * (1 - similarity(sums, peak));
            weight += sums.weight;
        }
    }
    outputs[0] = (double)(1 - shortfall / weight);
    if (clip_option(clip, "enable_db", 0))
        outputs[0] = -10 * log10(1 - outputs[0]);
    if (clip_option(clip, "enable_db", 0) && clip_option(clip, "clip_db", 0))
        outputs[0] =
            fmin(outputs[0], ceil(10 * log10(2 * peak * peak * first.width * first.height)));
    return 1;
}

static const char *const options[] = {"", "enable_db=true", "enable_db=true:clip_db=true",
                                      "clip_db=true", NULL};

const PlainC plain_c_ssim = {
    .metric = "ssim", .options = options, .tolerance = 1e-9, .score = score};
