/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"

typedef struct Picture {
    float *at;
    int width, height;
} Picture;

static Picture new_picture(int width, int height)
{
    const Picture picture = {calloc((size_t)width * height, sizeof(float)), width, height};
    if (!picture.at)
        abort();
    return picture;
}

/* Mirrored once at each border. What is outside even then is the first sample. */
static float sample(Picture picture, int x, int y)
{
    x = abs(x) < picture.width ? abs(x) : 2 * (picture.width - 1) - abs(x);
    y = abs(y) < picture.height ? abs(y) : 2 * (picture.height - 1) - abs(y);
    return picture.at[(y < 0 ? 0 : y) * picture.width + (x < 0 ? 0 : x)];
}

/* Frees the source. */
static Picture filtered(Picture source, int size, int step_x, int step_y)
{
    static const double taps[3][5] = {
        {1},
        {0.166378498, 0.667243004, 0.166378498},
        {0.054488685, 0.244201342, 0.402619947, 0.244201342, 0.054488685},
    };
    const int radius = size == 1 || size == 3 ? size / 2 : 2;
    const Picture target = new_picture(source.width, source.height);
    for (int y = 0; y < source.height; y++)
        for (int x = 0; x < source.width; x++)
            for (int k = -radius; k <= radius; k++)
                target.at[y * source.width + x] += (float)taps[radius][k + radius] *
                                                   sample(source, x + k * step_x, y + k * step_y);
    free(source.at);
    return target;
}

static Picture blurred(const PlainClip *clip, PlainPlane plane)
{
    const Picture picture = new_picture(plane.width, plane.height);
    for (int y = 0; y < plane.height; y++)
        for (int x = 0; x < plane.width; x++)
            picture.at[y * plane.width + x] =
                ldexpf(plane.data[y * plane.stride + x], 8 - clip->geometry.depth) - 128;
    const int size = (int)clip_option(clip, "motion_filter_size", 5);
    return filtered(filtered(picture, size, 0, 1), size, 1, 0);
}

static float source_position(int at, int source_size, int size)
{
    return (float)((at + 0.5) * ((float)source_size / (float)size) - 0.5);
}

/* Frees the source. */
static Picture halved(Picture source)
{
    const Picture half = new_picture((source.width + 1) / 2, (source.height + 1) / 2);
    for (int i = 0; i < half.width * half.height; i++) {
        const float x = source_position(i % half.width, source.width, half.width);
        const float y = source_position(i / half.width, source.height, half.height);
        const float across[2] = {1 - (x - floorf(x)), x - floorf(x)};
        const float down[2] = {1 - (y - floorf(y)), y - floorf(y)};
        for (int row = 0; row < 2; row++)
            for (int column = 0; column < 2; column++)
                half.at[i] +=
                    down[row] * across[column] * sample(source, (int)x + column, (int)y + row);
    }
    free(source.at);
    return half;
}

static float mean_difference(Picture a, Picture b)
{
    float total = 0;
    for (int y = 0; y < a.height; y++) {
        float row = 0;
        for (int x = 0; x < a.width; x++)
            row += fabsf(sample(a, x, y) - sample(b, x, y));
        total += row;
    }
    return total / (float)(a.width * a.height);
}

static double motion(const PlainClip *clip, int frame)
{
    if (frame == 0 || frame == clip->n_frames || clip_option(clip, "motion_force_zero", 0))
        return 0;
    double sum = 0;
    for (int p = 0; p < (clip_option(clip, "motion_add_uv", 0) ? 3 : 1); p++) {
        Picture earlier = blurred(clip, clip->frames[frame - 1].reference[p]);
        Picture current = blurred(clip, clip->frames[frame].reference[p]);
        float difference = mean_difference(earlier, current);
        if (clip_option(clip, "motion_add_scale1", 0)) {
            earlier = halved(earlier);
            current = halved(current);
            difference += mean_difference(earlier, current);
        }
        sum += difference;
        free(earlier.at);
        free(current.at);
    }
    return sum * clip_option(clip, "motion_fps_weight", 1);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const double most = clip_option(clip, "motion_max_val", 10000);
    const double factor = clip_option(clip, "motion_blend_factor", 1);
    const double own = motion(clip, frame);
    const double next = motion(clip, frame + 1);
    const double lesser = frame + 1 < clip->n_frames ? fmin(own, next) : own;
    const double unblended = frame ? lesser : next;
    const double capped = fmin(clip_option(clip, "motion_blend_offset", 40), unblended);
    int n = 0;
    outputs[n++] = fmin(lesser, most);
    if (clip_option(clip, "debug", 1))
        outputs[n++] = fmin(own, most);
    outputs[n++] = fmin(unblended * factor + (1 - factor) * capped, most);
    return n;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.n_planes == 3 || !clip_option(clip, "motion_add_uv", 0);
}

static const char *const options[] = {
    "",
    "motion_add_uv=true:motion_add_scale1=true:motion_fps_weight=0.7",
    "motion_filter_size=3:motion_blend_factor=0.4:motion_blend_offset=5:motion_max_val=18",
    "motion_filter_size=1:debug=false",
    "motion_force_zero=true",
    NULL,
};

const PlainC plain_c_float_motion = {
    .metric = "float_motion", .options = options, .n_frames = 3, .takes = takes, .score = score};
