/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options with which float VIF and SpEED resize a plane before they measure it. */
#ifndef VH_METRICS_COMMON_FILTERS_PRESCALE_H
#define VH_METRICS_COMMON_FILTERS_PRESCALE_H

#include "base/message.h"
#include "metrics/common/filters/resample.h"

typedef struct VhPrescale {
    double factor;
    const char *method;
} VhPrescale;

/* What a metric resizes, and the least that it needs afterwards. */
typedef struct VhPrescaleInput {
    const char *metric, *plane; /* names for messages */
    int width, height;
    int least_side;
} VhPrescaleInput;

/* Sets all but the table. -EINVAL for an unknown method, -ENOTSUP for a size out of range. */
int vh_prescale_set_up(VhResampler *resampler, VhPrescale prescale, VhPrescaleInput input,
                       const VmafHipMessages *messages);

#endif
