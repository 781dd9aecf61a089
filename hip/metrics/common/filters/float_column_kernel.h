/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GPU thread's column of a VhFloatSource that is no difference. */
#ifndef VH_METRICS_COMMON_FILTERS_FLOAT_COLUMN_KERNEL_H
#define VH_METRICS_COMMON_FILTERS_FLOAT_COLUMN_KERNEL_H

#include "compute/kernel.h"
#include "metrics/common/filters/float_source.h"

/* It loads the word that holds the sample, so one branch-free kernel serves every sample size. */
struct VhFloatColumn {
    const uint32_t *words;
    uint32_t stride, shift, mask;
    VhFloatForm form;
};

VH_DEVICE VhFloatColumn vh_float_column(const VhFloatSource &source, int x)
{
    const uint32_t size = source.sample_size, byte = x * size;
    return {(const uint32_t *)source.plane.data + byte / 4, source.plane.stride * size / 4,
            byte % 4 * 8, ~0U >> (32 - 8 * size), source.form};
}

VH_DEVICE float vh_column_at(const VhFloatColumn &column, int y)
{
    const uint32_t at = y * column.stride;
    return vh_to_float(column.words[at] >> column.shift & column.mask, column.form);
}

#endif
