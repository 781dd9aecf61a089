/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/gaussian.h"

#include <math.h>

#include "base/c_locale.h"
#include "compute/portable.h"

int vh_check_kernel_scale(double kernel_scale, const char *option, const VmafHipMessages *messages)
{
    static const float allowed[] = {
        4 / 9.F,   0.5F,    2 / 3.F, 0.711111F, 0.74074F,  1,       1.06667F,
        1.111111F, 7 / 6.F, 1.25F,   4 / 3.F,   17 / 12.F, 1.4746F, 1.5F,
        1.54F,     1.6F,    5 / 3.F, 2,         2.4F,      3,       360 / 97.F,
    };
    char list[VH_COUNT(allowed) * sizeof ", 0.444444"];
    size_t length = 0;
    for (size_t i = 0; i < VH_COUNT(allowed); i++) {
        if (fabsf((float)kernel_scale - allowed[i]) < 1e-3)
            return 0;
        length += vh_snprintf(list + length, sizeof list - length, "%s%g", i ? ", " : "",
                              (double)allowed[i]);
    }
    return vh_fail(messages, -EINVAL, "%s is %g, but must be one of %s", option, kernel_scale,
                   list);
}

int vh_gaussian_size(int level, double kernel_scale)
{
    const int size = (int)ceilf((float)((16 >> level) + 1) * (float)kernel_scale);
    return VH_MAX(size | 1, 3);
}

void vh_gaussian_fill(float *taps, int n_taps, int spread)
{
    const double sigma = (float)(spread * n_taps) / 5;
    /* It cancels out, but its rounding reaches the taps. */
    const float height = (float)(1 / (sigma * sqrt(2 * M_PI)));
    float total = 0;
    for (int k = 0; k < n_taps; k++) {
        const int x = k - n_taps / 2;
        taps[k] = (float)exp(-0.5 * x / sigma * x / sigma) / height;
        total += taps[k];
    }
    for (int k = 0; k < n_taps; k++)
        taps[k] /= total;
}
