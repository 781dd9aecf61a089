/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_VIF_STATE_H
#define VH_METRICS_VIF_STATE_H

#include "metrics/metric.h"
#include "metrics/vif/vif.h"

typedef struct VifState {
    bool debug, skip_scale0;
    double gain_limit;

    int depth;
    /* The second plane of each pair follows the first. */
    size_t scratch_offset[VIF_SCALES];
    size_t layers[VIF_SCALES]; /* the offset of each scale's in the map */
    int16_t log_table[VIF_LOG_ENTRIES];
} VifState;

VifArgs vh_vif_args(const VifState *state, const VhJob *job, int scale);
void vh_vif_fill_log_table(int16_t table[VIF_LOG_ENTRIES]);

/* What a CPU task's line buffers may take. */
enum { VIF_LOCAL_SIZE = 224 << 10 };

VH_CPU_DECLARE(VhRun, vh_vif_cpu);

#endif
