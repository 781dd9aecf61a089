/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * SpEED-QA, as speed_chroma and speed_temporal share it. The backend shrinks each plane 16 times
 * each way. What follows is small and serial, and runs on the host.
 */
#ifndef VH_METRICS_COMMON_SPEED_SPEED_H
#define VH_METRICS_COMMON_SPEED_SPEED_H

#include "metrics/common/filters/decimate_host.h"
#include "metrics/common/filters/prescale.h"
#include "metrics/common/speed/model.h"
#include "metrics/metric.h"

/* Fills in a job's planes: pair after pair, the reference first. False if there are none. */
typedef bool SpeedSources(const void *state, const VhJob *job, VhFloatSource *sources);

typedef struct SpeedState {
    double kernel_scale, noise, noise_floor, ceiling;
    VhPrescale prescale;
    int weight_mode;   /* speed_chroma only */
    bool use_ref_diff; /* speed_temporal only */

    int depth;
    SpeedSources *sources;
    VhDecimation decimation; /* without its pointers */
    void *constants;
    SpeedShape shape;
    SpeedFit *fit;
} SpeedState;

#define SPEED_OPTION(option, short_name, field, kind)                                              \
    .name = "speed_" option, .alias = (short_name), .offset = offsetof(SpeedState, field),         \
    .type = VH_OPTION_##kind, .in_key = true

/* clang-format off */
#define SPEED_SHARED_OPTIONS                                                                       \
    {SPEED_OPTION("kernelscale", "ks", kernel_scale, DOUBLE), .initial = 1, .min = 0.1, .max = 4}, \
    {SPEED_OPTION("prescale", "ps", prescale.factor, DOUBLE), .initial = 1, .min = 0.1, .max = 4}, \
    {SPEED_OPTION("prescale_method", "psm", prescale.method, STRING), .initial_text = "nearest"},  \
    {SPEED_OPTION("sigma_nn", "snn", noise, DOUBLE), .initial = 0.29, .min = 0.1, .max = 2},       \
    {SPEED_OPTION("nn_floor", "nnf", noise_floor, DOUBLE), .max = 1},                              \
    {SPEED_OPTION("max_val", "mxv", ceiling, DOUBLE), .initial = SPEED_CEILING, .max = SPEED_CEILING}
/* clang-format on */

enum {
    SPEED_CEILING = 1000,
    SPEED_OCTAVES = 4,
    SPEED_SHRINK = 1 << SPEED_OCTAVES,
    SPEED_LEAST_SIDE = SPEED_SHRINK * SPEED_BLOCK,
};

/* For n_pairs of planes like `input`, each a reference and a distorted one. */
int vh_speed_setup(SpeedState *s, VhPrescaleInput input, int n_pairs, VhNeeds *needs,
                   const VmafHipMessages *messages);
void vh_speed_release(void *state);

/* Leaves the shrunk planes in the job's results. A VhMetric runs it through the two below. */
void vh_speed_shrink(const SpeedState *s, const VhJob *job, VhDecimate *decimate);
VH_CPU_DECLARE(VhRun, vh_speed_cpu);
VhRun vh_speed_gpu;

/* False, with a score of 0, if either plane is too plain to model: a flat one, for example. */
bool vh_speed_score(const SpeedState *s, const void *results, int pair, void *local, float *score);

#endif
