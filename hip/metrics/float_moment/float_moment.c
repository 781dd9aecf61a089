/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mean and the mean square of each picture's luma. */
#include "metrics/common/sums/power_sums_host.h"

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const char *const keys[VH_POWER_SUMS] = {
        [VH_SUM_REF] = "float_moment_ref1st",
        [VH_SUM_DIS] = "float_moment_dis1st",
        [VH_SUM_REF_SQUARED] = "float_moment_ref2nd",
        [VH_SUM_DIS_SQUARED] = "float_moment_dis2nd",
    };
    (void)messages;
    VhPowerState *s = state;
    s->kernel = geometry->depth > 8 ? "moments_16" : "moments_8";
    vh_power_setup(s, VH_POWER_SUMS, geometry, needs);
    for (int i = 0; i < VH_POWER_SUMS; i++)
        vh_add_output(needs, keys[i], NULL, 0);
    return 0;
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const uint64_t *sums = results;
    double *outputs = record;
    for (int i = 0; i < VH_POWER_SUMS; i++)
        outputs[i] = vh_power_mean(state, sums[i], i < VH_SUM_REF_SQUARED ? 1 : 2);
}

static const VhKeyMeaning meanings[] = {
    {"moment", VH_NOT_A_QUALITY, VH_KEY_DETAIL, "An input's mean, or its mean square."},
    {0},
};

const VhMetric vh_metric_float_moment = {
    .name = "float_moment",
    .meanings = meanings,
    .state_size = sizeof(VhPowerState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_power_cpu),
    .run_gpu = vh_power_gpu,
    .reduce = reduce,
};
