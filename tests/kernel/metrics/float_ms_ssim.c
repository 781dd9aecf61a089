/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/window_ssim.h"

static bool takes(const PlainClip *clip)
{
    return clip->geometry.width[0] / 16 >= 11 && clip->geometry.height[0] / 16 >= 11;
}

static Floats halve(Floats picture)
{
    /* In millionths: the lower triangle of the filter's top left quarter. */
    static const int triangle[] = {714,    -450,  283,   -2090,  1316,   6115,   7132,  -4490,
                                   -20867, 71207, 16114, -10146, -47149, 160885, 363505};
    float weights[81];
    for (int i = 0; i < 81; i++) {
        const int u = 4 - abs(i % 9 - 4), v = 4 - abs(i / 9 - 4);
        const int row = VH_MAX(u, v);
        const int millionths = triangle[row * (row + 1) / 2 + VH_MIN(u, v)];
        weights[i] = (float)millionths / 1e6F;
    }
    return shrink(picture, weights, 9, 2);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    static const float powers[5] = {0.0448F, 0.2856F, 0.3001F, 0.2363F, 0.1333F};
    Floats a = floats_of(clip->frames[frame].reference[0], clip->geometry.depth);
    Floats b = floats_of(clip->frames[frame].distorted[0], clip->geometry.depth);
    double product = 1;
    for (int scale = 0; scale < 5; scale++) {
        const Similarity found = similarity(a, b);
        const double power = powers[scale];
        product *= pow(found.contrast, power) * pow(found.structure, power);
        outputs[1 + scale] = found.luminance;
        outputs[6 + scale] = found.contrast;
        outputs[11 + scale] = found.structure;
        a = halve(a);
        b = halve(b);
    }
    free(a.at);
    free(b.at);
    outputs[0] = as_logged(clip, product * pow(outputs[5], powers[4]));
    return clip_option(clip, "enable_lcs", 0) ? 16 : 1;
}

const PlainC plain_c_float_ms_ssim = {
    .metric = "float_ms_ssim",
    .options = (const char *const[]){"", "enable_lcs=true:enable_db=true:clip_db=true", NULL},
    .tolerance = 1e-10,
    .takes = takes,
    .score = score,
};
