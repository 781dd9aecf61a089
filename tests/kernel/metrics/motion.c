/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"

static const int64_t weights[5] = {3571, 16004, 26386, 16004, 3571};

/* One mirror image on each side. Rows of one or two samples run out, and get their first. */
static int inside(int at, int size)
{
    at = abs(at);
    if (at >= size)
        at = 2 * (size - 1) - at;
    return at < 0 ? 0 : at;
}

static int64_t rounded(int64_t sum, int bits)
{
    return (int64_t)floor((double)sum / (1 << bits) + 0.5);
}

static int64_t blurred_difference(PlainPlane earlier, PlainPlane current, int depth, int x, int y)
{
    int64_t sum = 0;
    for (int i = 0; i < 5; i++) {
        const int column = inside(x + i - 2, current.width);
        int64_t column_sum = 0;
        for (int j = 0; j < 5; j++) {
            const int row = inside(y + j - 2, current.height);
            column_sum += weights[j] * (earlier.data[row * earlier.stride + column] -
                                        current.data[row * current.stride + column]);
        }
        sum += weights[i] * rounded(column_sum, depth);
    }
    return rounded(sum, 16);
}

static int distance(const PlainClip *clip)
{
    return clip_option(clip, "motion_five_frame_window", 0) ? 2 : 1;
}

static double clipped(const PlainClip *clip, double motion)
{
    return fmin(motion, clip_option(clip, "motion_max_val", 10000));
}

static double sad(const PlainClip *clip, int frame)
{
    if (frame < distance(clip) || frame >= clip->n_frames ||
        clip_option(clip, "motion_force_zero", 0))
        return 0;
    const PlainPlane earlier = clip->frames[frame - distance(clip)].reference[0];
    const PlainPlane current = clip->frames[frame].reference[0];
    int64_t sum = 0;
    for (int y = 0; y < current.height; y++)
        for (int x = 0; x < current.width; x++)
            sum += llabs(blurred_difference(earlier, current, clip->geometry.depth, x, y));
    const double mean = (double)sum / 256 / (current.width * current.height);
    return clipped(clip, mean * clip_option(clip, "motion_fps_weight", 1));
}

static double motion2(const PlainClip *clip, int frame)
{
    if (frame < distance(clip) || frame == clip->n_frames - 1)
        return sad(clip, frame);
    if (distance(clip) == 1)
        return fmin(sad(clip, frame), sad(clip, frame + 1));
    return frame == 2 ? sad(clip, 3) : fmin(sad(clip, frame - 1), sad(clip, frame + 1));
}

static double blended(const PlainClip *clip, int frame)
{
    const double motion = frame < distance(clip) ? sad(clip, distance(clip)) : motion2(clip, frame);
    const double factor = clip_option(clip, "motion_blend_factor", 1);
    const double offset = clip_option(clip, "motion_blend_offset", 40);
    return clipped(clip, motion * factor + (1 - factor) * fmin(offset, motion));
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    int n = 0;
    outputs[n++] = sad(clip, frame);
    if (clip_option(clip, "debug", 0))
        outputs[n++] = outputs[0];
    outputs[n++] = motion2(clip, frame);
    double motion3 = blended(clip, frame);
    if (clip_option(clip, "motion_moving_average", 0) && frame >= distance(clip))
        motion3 = (motion3 + blended(clip, frame - 1)) / 2;
    outputs[n++] = motion3;
    return n;
}

static const char *const options[] = {
    "",
    "debug=true:motion_fps_weight=0.7:motion_max_val=18",
    "motion_blend_factor=0.4:motion_blend_offset=5:motion_moving_average=true",
    "motion_five_frame_window=true:motion_moving_average=true",
    "motion_force_zero=true",
    NULL,
};

const PlainC plain_c_motion = {
    .metric = "motion", .options = options, .n_frames = 6, .score = score};
