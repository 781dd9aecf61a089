/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Luma PSNR, from squared errors that are rounded to floats. */
#include "metrics/common/sums/float_peak.h"
#include "metrics/common/sums/power_sums_host.h"

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    (void)messages;
    VhPowerState *s = state;
    s->kernel = geometry->depth > 8 ? "squared_error_16" : "squared_error_8";
    vh_power_setup(s, 1, geometry, needs);
    vh_add_output(needs, "float_psnr", "float_psnr", 0);
    return 0;
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const VhPowerState *s = state;
    const double mse = vh_power_mean(s, *(const uint64_t *)results, 2);
    *(double *)record = vh_float_psnr(mse, 1, 1, s->depth);
}

const VhMetric vh_metric_float_psnr = {
    .name = "float_psnr",
    .features = (const char *const[]){"float_psnr", NULL},
    .state_size = sizeof(VhPowerState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_power_cpu),
    .run_gpu = vh_power_gpu,
    .reduce = reduce,
};
