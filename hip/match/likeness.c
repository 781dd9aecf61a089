/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/likeness.h"

static double dot(const uint16_t *a, const uint16_t *b)
{
    uint64_t total = 0;
    for (int first = 0; first < THUMBNAIL_CELLS; first += VMAFHIP_THUMBNAIL_WIDTH) {
        uint32_t sum = 0; /* holds one row of 12-bit products */
        for (int i = first; i < first + VMAFHIP_THUMBNAIL_WIDTH; i++)
            sum += (uint32_t)((int16_t)a[i] * (int16_t)b[i]);
        total += sum;
    }
    return (double)total / THUMBNAIL_CELLS;
}

VhMeasured vh_measure(const uint16_t *cells)
{
    uint32_t sum = 0;
    for (int i = 0; i < THUMBNAIL_CELLS; i++)
        sum += cells[i];
    const double mean = (double)sum / THUMBNAIL_CELLS;
    return (VhMeasured){cells, mean, dot(cells, cells) - mean * mean};
}

double vh_mismatch(const VhMeasured *distorted, const VhMeasured *reference)
{
    const double covariance =
        dot(distorted->cells, reference->cells) - distorted->mean * reference->mean;
    const bool related = covariance > 0 && reference->variance > 0;
    return VH_MISMATCH_NOISE + distorted->variance -
           (related ? covariance * covariance / reference->variance : 0);
}
