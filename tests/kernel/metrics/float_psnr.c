/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/float_image.h"

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const int depth = clip->geometry.depth;
    const Image ref = image_of(clip->frames[frame].reference[0], depth, 0);
    const Image dis = image_of(clip->frames[frame].distorted[0], depth, 0);
    const int count = ref.width * ref.height;
    double total = 0;
    for (int i = 0; i < count; i++)
        total += (ref.data[i] - dis.data[i]) * (ref.data[i] - dis.data[i]);
    const double peak = 256 - 256.0 / (1 << depth);
    outputs[0] = fmin(10 * log10(peak * peak / (total / count)), 6 * depth + 12);
    free(ref.data);
    free(dis.data);
    return 1;
}

const PlainC plain_c_float_psnr = {
    .metric = "float_psnr",
    .options = (const char *const[]){"", NULL},
    .score = score,
};
