/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The taps of each resizing method. Which steps are float and which double follows libvmaf. */
#include "metrics/common/filters/resample.h"

#include <math.h>

/* Keys' cubic with a = -0.75 */
static float cubic_weight(float offset)
{
    const float t = fabsf(offset);
    if (t >= 2)
        return 0;
    return t < 1 ? (1.25F * t - 2.25F) * t * t + 1 : (((t - 5) * t + 8) * t - 4) * -0.75F;
}

static float lanczos_weight(float offset)
{
    const double lobes = 4, angle = M_PI * offset;
    if (offset == 0 || fabsf(offset) >= lobes)
        return offset == 0 ? 1 : 0;
    return (float)(lobes * sin(angle) * sin(angle / lobes) / (M_PI * M_PI * offset * offset));
}

static void place_taps(VhResampleTap *taps, VhResampleMethod method, int at, float ratio, int size)
{
    const float position = (float)((at + 0.5) * ratio - 0.5);
    const int below = (int)floorf(position);
    if (method == VH_RESAMPLE_NEAREST) {
        taps[0] = (VhResampleTap){VH_MIN((int)((float)at * ratio), size - 1), 1};
    } else if (method == VH_RESAMPLE_BILINEAR) {
        /* Measured from the mirrored tap, so before the first sample this extrapolates. */
        const int first = vh_mirror(below, size);
        const float share = position - (float)first;
        taps[0] = (VhResampleTap){first, 1 - share};
        taps[1] = (VhResampleTap){vh_mirror((int)ceilf(position), size), share};
    } else {
        const int n_taps = (int)method;
        for (int k = 0; k < n_taps; k++) {
            const int step = k - (n_taps - 1) / 2;
            const float offset = (float)step - (position - (float)below);
            taps[k].at = vh_mirror(below + step, size);
            taps[k].weight =
                method == VH_RESAMPLE_BICUBIC ? cubic_weight(offset) : lanczos_weight(offset);
        }
    }
}

static VhResampleTap *fill_axis(VhResampleTap *taps, VhResampleMethod method, int from, int to)
{
    for (int at = 0; at < to; at++, taps += method)
        place_taps(taps, method, at, (float)from / (float)to, from);
    return taps;
}

void vh_resample_fill_table(VhResampleTap *table, VhResampler resampler, int source_width,
                            int source_height)
{
    if (resampler.method == VH_RESAMPLE_NONE)
        return;
    table = fill_axis(table, resampler.method, source_width, resampler.width);
    fill_axis(table, resampler.method, source_height, resampler.height);
}
