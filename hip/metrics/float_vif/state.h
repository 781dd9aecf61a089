/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_FLOAT_VIF_STATE_H
#define VH_METRICS_FLOAT_VIF_STATE_H

#include "metrics/common/filters/decimate_host.h"
#include "metrics/common/filters/prescale.h"
#include "metrics/float_vif/float_vif.h"
#include "metrics/metric.h"

enum { FLOAT_VIF_SCALES = 4 };

/* A CPU task goes along a band of rows, a tile at a time, and sums a few rows' terms at once. */
enum { FLOAT_VIF_TILE_WIDTH = 256, FLOAT_VIF_TILE_ROWS = 32, FLOAT_VIF_TERM_ROWS = 4 };
enum { FLOAT_VIF_LINE = FLOAT_VIF_TILE_WIDTH + VH_MAX_TAPS - 1 + 16 };

/* A CPU thread's own buffer. */
typedef struct FloatVifTile {
    float samples[2][FLOAT_VIF_TILE_ROWS + VH_MAX_TAPS - 1][FLOAT_VIF_LINE];
    float columns[N_MOMENTS][FLOAT_VIF_LINE];
    float moments[N_MOMENTS][FLOAT_VIF_TILE_WIDTH];
    float terms[2 * FLOAT_VIF_TERM_ROWS * FLOAT_VIF_TILE_WIDTH];
} FloatVifTile;

/* Offsets count floats. */
typedef struct FloatVifLevel {
    int width, height, n_taps;
    size_t pictures_at; /* in the pyramid */
    size_t sums_at;     /* in the results */
} FloatVifLevel;

typedef struct FloatVifState {
    bool debug, skip_scale0;
    double gain_limit, kernel_scale, noise_variance;
    double least[FLOAT_VIF_SCALES];
    VhPrescale prescale;

    int depth;
    FloatVifNoise noise;
    VhResampler resampler;
    FloatVifLevel levels[FLOAT_VIF_SCALES];
    size_t gpu_terms_size; /* in bytes; on a GPU, the pyramid follows the terms */
    void *constants;
} FloatVifState;

/* A backend's form of each step. `measure` leaves a scale's row sums. */
typedef struct FloatVifSteps {
    void (*resize)(const VhJob *job, const FloatVifResize *resize);
    VhDecimate *decimate;
    void (*measure)(const VhJob *job, const FloatVifScale *scale, float *sums);
} FloatVifSteps;

void vh_float_vif_run(const FloatVifState *s, const VhJob *job, FloatVifSteps steps,
                      float *pyramid);

FloatVifNoise vh_float_vif_noise(double variance);

VH_CPU_DECLARE(VhRun, vh_float_vif_cpu);

#endif
