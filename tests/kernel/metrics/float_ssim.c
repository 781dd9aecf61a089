/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/window_ssim.h"

static int factor_of(const PlainClip *clip)
{
    const double side = fmin(clip->geometry.width[0], clip->geometry.height[0]);
    return (int)clip_option(clip, "scale", fmax(round(side / 256), 1));
}

static bool takes(const PlainClip *clip)
{
    const int factor = factor_of(clip);
    const int width = clip->geometry.width[0], height = clip->geometry.height[0];
    const int odd = factor > 1;
    return width / factor + (width & odd) >= 11 && height / factor + (height & odd) >= 11;
}

static Floats prepared(const PlainClip *clip, PlainPlane plane)
{
    const Floats picture = floats_of(plane, clip->geometry.depth);
    const int factor = factor_of(clip);
    if (factor == 1)
        return picture;
    const Floats box = new_floats(factor, factor);
    for (int i = 0; i < factor * factor; i++)
        box.at[i] = 1.0F / (float)(factor * factor);
    const Floats small = shrink(picture, box.at, factor, factor);
    free(box.at);
    return small;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const Floats a = prepared(clip, clip->frames[frame].reference[0]);
    const Floats b = prepared(clip, clip->frames[frame].distorted[0]);
    const Similarity found = similarity(a, b);
    free(a.at);
    free(b.at);
    outputs[0] = as_logged(clip, found.index);
    outputs[1] = found.luminance;
    outputs[2] = found.contrast;
    outputs[3] = found.structure;
    return clip_option(clip, "enable_lcs", 0) ? 4 : 1;
}

const PlainC plain_c_float_ssim = {
    .metric = "float_ssim",
    .options = (const char *const[]){"", "scale=1:enable_lcs=true:enable_db=true",
                                     "scale=2:enable_db=true:clip_db=true",
                                     "scale=3:enable_lcs=true", NULL},
    .tolerance = 1e-12,
    .takes = takes,
    .score = score,
};
