/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scores one generated clip with every metric, on the CPU and then on each GPU. */
#ifndef VH_TOOLS_DOCTOR_TRIAL_H
#define VH_TOOLS_DOCTOR_TRIAL_H

#include "base/text.h"
#include "metrics/instance.h"
#include "tools/doctor/clip.h"

typedef struct TrialScores {
    double at[CLIP_FRAMES][VH_MAX_OUTPUTS];
    uint32_t map_hash; /* 0 where no map is made */
} TrialScores;

typedef struct Trial {
    Clip clip;
    bool maps;
    int n_instances; /* of the metrics that take the clip's format */
    VhInstance **instances;
    TrialScores *on_cpu, *on_gpu; /* by instance */
} Trial;

typedef struct TrialMetrics {
    const VhMetric *only; /* or NULL for all */
    const Trial *others;  /* a metric that one of these has is left out */
    int n_others;
    bool maps; /* also compares the first frame's maps */
} TrialMetrics;

/* Also scores on the CPU. Free the trial in any case. */
int trial_prepare(Trial *trial, const ClipFormat *format, const TrialMetrics *metrics,
                  const VmafHipMessages *messages);
int trial_run_on_gpu(Trial *trial, VmafHipBackend backend, int device, double timeout,
                     const VmafHipMessages *messages);

/*
 * Describes the first of a metric's values that differs, if any. Returns how many are finite and
 * not 0, since even a broken kernel may give 0 or NaN.
 */
int trial_compare(const Trial *trial, const VhMetric *metric, VhText *difference);

void trial_free(Trial *trial);

#endif
