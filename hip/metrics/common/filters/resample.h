/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libvmaf's resizing of float pictures, from a table that the host fills once. */
#ifndef VH_METRICS_COMMON_FILTERS_RESAMPLE_H
#define VH_METRICS_COMMON_FILTERS_RESAMPLE_H

#include "metrics/common/filters/float_source.h"

/* Each value is the method's number of taps along one axis. */
typedef enum VhResampleMethod {
    VH_RESAMPLE_NONE = 0,
    VH_RESAMPLE_NEAREST = 1,
    VH_RESAMPLE_BILINEAR = 2,
    VH_RESAMPLE_BICUBIC = 4,
    VH_RESAMPLE_LANCZOS = 9,
} VhResampleMethod;

typedef struct VhResampleTap {
    int at;
    float weight;
} VhResampleTap;

typedef struct VhResampler {
    VhResampleMethod method;
    int width, height;          /* of the result */
    const VhResampleTap *table; /* the taps of each column, then of each row */
} VhResampler;

VH_INLINE size_t vh_resample_table_size(VhResampler resampler)
{
    return (size_t)(resampler.width + resampler.height) * resampler.method * sizeof(VhResampleTap);
}

void vh_resample_fill_table(VhResampleTap *table, VhResampler resampler, int source_width,
                            int source_height);

VH_INLINE float vh_resample_with(const VhFloatSource *source, const VhResampler *resampler, int x,
                                 int y, int n_taps)
{
    const VhResampleTap *columns = resampler->table + (ptrdiff_t)x * n_taps;
    const VhResampleTap *rows = resampler->table + (ptrdiff_t)(resampler->width + y) * n_taps;
    float sum = 0, total_weight = 0;
    for (int j = 0; j < n_taps; j++) {
        for (int i = 0; i < n_taps; i++) {
            const float weight = columns[i].weight * rows[j].weight;
            sum += vh_source_at(source, columns[i].at, rows[j].at) * weight;
            total_weight += weight;
        }
    }
    return n_taps == VH_RESAMPLE_LANCZOS ? sum / total_weight : sum;
}

/* Sample (x, y) of the resized picture. */
VH_INLINE float vh_resample(const VhFloatSource *source, const VhResampler *resampler, int x, int y)
{
    if (resampler->method == VH_RESAMPLE_NONE)
        return vh_source_at(source, x, y);
    if (resampler->method == VH_RESAMPLE_BILINEAR) /* the one that models use */
        return vh_resample_with(source, resampler, x, y, VH_RESAMPLE_BILINEAR);
    return vh_resample_with(source, resampler, x, y, (int)resampler->method);
}

#endif
