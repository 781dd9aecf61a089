/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/speed_plain_c.h"

static Image change(PlainPlane before, PlainPlane now, int depth)
{
    const Image difference = image_of(before, depth, 0), later = image_of(now, depth, 0);
    for (int i = 0; i < later.width * later.height; i++)
        difference.data[i] -= later.data[i];
    free(later.data);
    return difference;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    outputs[0] = 0;
    if (frame == 0)
        return 1;
    const PlainFrame *before = &clip->frames[frame - 1], *now = &clip->frames[frame];
    const bool to_reference = clip_option(clip, "speed_use_ref_diff", 0) != 0;
    const int depth = clip->geometry.depth;
    speed_of(
        change(before->reference[0], now->reference[0], depth),
        change(before->distorted[0], to_reference ? now->reference[0] : now->distorted[0], depth),
        clip, outputs);
    return 1;
}

static bool takes(const PlainClip *clip)
{
    return speed_takes(clip, 0);
}

static const char *const options[] = {
    "",
    "speed_use_ref_diff=true:speed_kernelscale=2",
    "speed_prescale=1.2:speed_prescale_method=bilinear",
    NULL,
};

const PlainC plain_c_speed_temporal = {
    .metric = "speed_temporal",
    .options = options,
    .n_frames = 2,
    .tolerance = SPEED_TOLERANCE,
    .takes = takes,
    .score = score,
};
