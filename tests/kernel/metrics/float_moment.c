/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/float_image.h"

static double moment(PlainPlane plane, int depth, bool second)
{
    const Image image = image_of(plane, depth, 0);
    const int count = image.width * image.height;
    double total = 0;
    for (int i = 0; i < count; i++)
        total += second ? image.data[i] * image.data[i] : image.data[i];
    free(image.data);
    return total / count;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const PlainFrame *planes = &clip->frames[frame];
    for (int i = 0; i < 4; i++)
        outputs[i] = moment(i % 2 ? planes->distorted[0] : planes->reference[0],
                            clip->geometry.depth, i >= 2);
    return 4;
}

const PlainC plain_c_float_moment = {
    .metric = "float_moment",
    .options = (const char *const[]){"", NULL},
    .score = score,
};
