/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How alike two thumbnails are. */
#ifndef VH_MATCH_LIKENESS_H
#define VH_MATCH_LIKENESS_H

#include "metrics/thumbnail/thumbnail.h"

/* A mismatch below this, an error of a quarter of an 8-bit step in each cell, is noise. */
#define VH_MISMATCH_NOISE 16.0

/* A thumbnail, which must outlive this, with what every comparison needs of it. */
typedef struct VhMeasured {
    const uint16_t *cells;
    double mean, variance;
} VhMeasured;

VhMeasured vh_measure(const uint16_t *cells);

/* What no change of brightness and contrast explains, so that a fade's frames all match alike. */
double vh_mismatch(const VhMeasured *distorted, const VhMeasured *reference);

typedef struct VhComparison {
    VhMeasured distorted, reference;
    double mismatch;
} VhComparison;

#endif
