/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/prescale.h"

#include <string.h>

enum { LARGEST_SIDE = 16384 };

static VhResampleMethod method_named(const char *name)
{
    static const struct {
        const char *name;
        VhResampleMethod method;
    } methods[] = {
        {"nearest", VH_RESAMPLE_NEAREST},
        {"bilinear", VH_RESAMPLE_BILINEAR},
        {"bicubic", VH_RESAMPLE_BICUBIC},
        {"lanczos4", VH_RESAMPLE_LANCZOS},
    };
    for (size_t i = 0; i < VH_COUNT(methods); i++)
        if (!strcmp(name, methods[i].name))
            return methods[i].method;
    return VH_RESAMPLE_NONE;
}

static int scaled(int size, double factor)
{
    return (int)(size * factor + 0.5);
}

int vh_prescale_set_up(VhResampler *resampler, VhPrescale prescale, VhPrescaleInput input,
                       const VmafHipMessages *messages)
{
    const VhResampleMethod method = method_named(prescale.method);
    if (method == VH_RESAMPLE_NONE)
        return vh_fail(messages, -EINVAL,
                       "%s: unknown prescale method '%s'; the known ones are nearest, bilinear, "
                       "bicubic and lanczos4",
                       input.metric, prescale.method);

    const int width = scaled(input.width, prescale.factor);
    const int height = scaled(input.height, prescale.factor);
    if (VH_MIN(width, height) < input.least_side) {
        int least = 1;
        while (scaled(least, prescale.factor) < input.least_side)
            least++;
        return vh_fail(messages, -ENOTSUP, "%s needs a %s plane of at least %dx%d%s, not %dx%d",
                       input.metric, input.plane, least, least,
                       prescale.factor == 1 ? "" : " at this prescale", input.width, input.height);
    }
    if (VH_MAX(width, height) > LARGEST_SIDE)
        return vh_fail(messages, -ENOTSUP,
                       "%s: the prescaled %s plane would be %dx%d, and the limit is %d a side",
                       input.metric, input.plane, width, height, LARGEST_SIDE);

    const bool same_size = width == input.width && height == input.height;
    *resampler = (VhResampler){same_size ? VH_RESAMPLE_NONE : method, width, height, NULL};
    return 0;
}
