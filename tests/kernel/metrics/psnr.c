/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>

#include "kernel/harness.h"

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const int depth = clip->geometry.depth;
    const double peak =
        clip_option(clip, "reduced_hbd_peak", 0) ? 255 * pow(2, depth - 8) : pow(2, depth) - 1;
    const double min_sse = clip_option(clip, "min_sse", 0);
    const int n_planes = clip_option(clip, "enable_chroma", 1) ? clip->geometry.n_planes : 1;
    int count = 0;
    for (int p = 0; p < n_planes; p++) {
        const PlainPlane a = clip->frames[frame].reference[p], b = clip->frames[frame].distorted[p];
        double sum = 0;
        for (int y = 0; y < a.height; y++) {
            for (int x = 0; x < a.width; x++)
                sum += pow(a.data[y * a.stride + x] - b.data[y * b.stride + x], 2);
        }
        const double area = a.width * a.height, mse = sum / area;
        const double most =
            min_sse ? ceil(10 * log10(peak * peak / (min_sse / area))) : 6 * depth + 12;
        outputs[count++] = mse ? fmin(10 * log10(peak * peak / mse), most) : most;
        if (clip_option(clip, "enable_mse", 0))
            outputs[count++] = mse;
    }
    return count;
}

const PlainC plain_c_psnr = {
    .metric = "psnr",
    .options = (const char *const[]){"", "enable_chroma=false:enable_mse=true",
                                     "reduced_hbd_peak=true:min_sse=1e7", NULL},
    .score = score,
};
