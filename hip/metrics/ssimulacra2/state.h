/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_SSIMULACRA2_STATE_H
#define VH_METRICS_SSIMULACRA2_STATE_H

#include "metrics/metric.h"
#include "metrics/ssimulacra2/ssimulacra2.h"
#include "picture/light.h"

typedef struct S2State {
    int n_scales;
    S2Plane planes[S2_PLANES];  /* by scale, then X, Y and B */
    size_t light[S2_SCALES][2]; /* in the scratch memory, by side; from scale 1 on */

    float hdr_white; /* in cd/m2 */

    /* Only for HDR stills, and for a reference with alpha, which is scored on two backgrounds. */
    size_t own_light;   /* in the scratch memory */
    size_t second_sums; /* in the results; else 0 */
} S2State;

/* Calls a backend's `score` once for each background. */
void vh_ssimulacra2_run(const S2State *s, const VhJob *job, VhMakeLight *make_light, VhRun *score);

S2Shrink vh_ssimulacra2_shrink(const S2State *s, const VhJob *job, int scale, int side);

/* What a CPU thread keeps for each column: the blurs down, the sums, and a band's samples. */
enum {
    S2_COLUMN_FLOATS = S2_BLURS * (S2_MEMORY_FLOATS + S2_DELAY) + S2_PHASES * S2_SUMS,
    S2_LOCAL_FLOATS = S2_COLUMN_FLOATS + 2 * S2_MOST_LANES,
};

VH_CPU_DECLARE(VhRun, vh_ssimulacra2_cpu);

#endif
