/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_BUTTERAUGLI_STATE_H
#define VH_METRICS_BUTTERAUGLI_STATE_H

#include "metrics/butteraugli/butteraugli.h"
#include "metrics/metric.h"
#include "picture/light.h"

enum { BA_WHOLE, BA_HALF };

typedef struct BaState {
    double intensity_target;

    int n_sizes;
    BaSize sizes[2];
    float taps[BA_STAGES][BA_MOST_RADIUS + 1];
    float *gains; /* by size and stage: a stride of columns' gains, then the rows' */
    size_t gains_at[2][BA_STAGES];
} BaState;

/* How a backend runs each kind of pass. */
typedef struct BaPasses {
    VhMakeLight *make_light;
    void (*split)(const VhJob *job, BaStage stage, const BaSplitArgs *args);
    void (*measure)(const VhJob *job, const BaDistanceArgs *args);
} BaPasses;

size_t vh_butteraugli_scratch_size(const BaState *state, const VhGeometry *geometry);
void vh_butteraugli_run(const BaState *state, const VhJob *job, const BaPasses *passes);

/* A CPU task takes a patch of the picture, which is whole tiles. */
enum { BA_PATCH_COLUMNS = 256, BA_PATCH_ROWS = 32 };
enum { BA_PADDED_COLUMNS = BA_PATCH_COLUMNS + 2 * BA_MOST_RADIUS };

typedef struct BaLocal {
    float padded[BA_PATCH_ROWS + 2 * BA_MOST_RADIUS][BA_PADDED_COLUMNS];
    float line[BA_PADDED_COLUMNS];
    float planes[BA_MOST_INPUTS][BA_PATCH_ROWS][BA_PATCH_COLUMNS];
} BaLocal;

VH_CPU_DECLARE(VhRun, vh_butteraugli_cpu);

#endif
