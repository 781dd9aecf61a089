/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/float_image.h"

/* The last sample is repeated, the first is not. */
static int inside(int at, int size)
{
    at = abs(at);
    return at < size ? at : VH_MAX(2 * size - 1 - at, 0);
}

/* `quarter` holds the window's weights by distance from its centre. */
static float smoothed(Image image, int x, int y, const int quarter[3][3], int radius, int total)
{
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        float row = 0;
        for (int dx = -radius; dx <= radius; dx++)
            row += (float)((double)quarter[abs(dy)][abs(dx)] / total) *
                   *pixel(image, inside(x + dx, image.width), inside(y + dy, image.height));
        sum += row;
    }
    return sum;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    static const int narrow[3][3] = {{4, 2}, {2, 1}};
    static const int wide[3][3] = {{127, 52, 12}, {52, 31, 7}, {12, 7, 2}};
    const int depth = clip->geometry.depth;
    const Image ref = image_of(clip->frames[frame].reference[0], depth, -128);
    const Image dis = image_of(clip->frames[frame].distorted[0], depth, -128);
    float signal = 0, noise = 0;
    for (int y = 0; y < ref.height; y++) {
        float row_signal = 0, row_noise = 0;
        for (int x = 0; x < ref.width; x++) {
            const float clean = smoothed(ref, x, y, narrow, 1, 16);
            const float error = clean - smoothed(dis, x, y, wide, 2, 571);
            row_signal += clean * clean;
            row_noise += error * error;
        }
        signal += row_signal;
        noise += row_noise;
    }
    const double peak = 256 - 256.0 / (1 << depth), cap = 6 * depth + 12;
    outputs[0] = noise > 0 ? 10 * log10((double)(signal / noise)) : cap;
    outputs[1] = fmin(10 * log10(peak * peak * ref.width * ref.height / noise), cap);
    free(ref.data);
    free(dis.data);
    return 2;
}

const PlainC plain_c_float_ansnr = {
    .metric = "float_ansnr",
    .options = (const char *const[]){"", NULL},
    .score = score,
};
