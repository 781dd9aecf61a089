/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/speed_plain_c.h"

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const PlainFrame *planes = &clip->frames[frame];
    const int depth = clip->geometry.depth;
    int n_scored = 0;
    for (int p = 1; p <= 2; p++)
        n_scored += speed_of(image_of(planes->reference[p], depth, -128),
                             image_of(planes->distorted[p], depth, -128), clip, &outputs[p - 1]);
    outputs[2] = n_scored ? (outputs[0] + outputs[1]) / n_scored : 0;
    for (int i = 0; i < 3; i++)
        outputs[i] = fmin(outputs[i], clip_option(clip, "speed_max_val", 1000));
    return 3;
}

static bool takes(const PlainClip *clip)
{
    return speed_takes(clip, 1);
}

static const char *const options[] = {
    "",
    "speed_weight_var_mode=5:speed_nn_floor=0.1:speed_sigma_nn=0.19:speed_max_val=45",
    "speed_weight_var_mode=1:speed_prescale=0.6:speed_prescale_method=bilinear",
    "speed_weight_var_mode=2:speed_prescale=2:speed_max_val=3",
    "speed_weight_var_mode=3:speed_prescale=1.3:speed_prescale_method=bicubic",
    "speed_weight_var_mode=4:speed_kernelscale=3.711:speed_nn_floor=1:speed_sigma_nn=2",
    "speed_weight_var_mode=6:speed_kernelscale=0.5",
    NULL,
};

const PlainC plain_c_speed_chroma = {
    .metric = "speed_chroma",
    .options = options,
    .tolerance = SPEED_TOLERANCE,
    .takes = takes,
    .score = score,
};
