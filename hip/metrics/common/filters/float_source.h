/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples as the float metrics see them: on the 8-bit scale, plus an offset. This is exact. */
#ifndef VH_METRICS_COMMON_FILTERS_FLOAT_SOURCE_H
#define VH_METRICS_COMMON_FILTERS_FLOAT_SOURCE_H

#include "compute/portable.h"

/* The offset of the metrics that centre their samples on zero. */
enum { VH_CENTRED = -128 };

/*
 * A sample goes into the mantissa of a power of two whose last place is one step of its depth.
 * That takes an or and a subtraction, which GPUs run faster than a conversion.
 */
typedef struct VhFloatForm {
    uint32_t power_bits;
    float bias;
} VhFloatForm;

VH_INLINE VhFloatForm vh_float_form(int depth, int offset)
{
    const int power = 1 << (23 - (depth - 8));
    const VhFloatForm form = {vh_float_bits((float)power), (float)(power - offset)};
    return form;
}

/* sample / 2^(depth - 8) + offset */
VH_INLINE float vh_to_float(uint32_t sample, VhFloatForm form)
{
    return vh_bits_float(form.power_bits | sample) - form.bias;
}

/* A plane that is read as floats. */
typedef struct VhFloatSource {
    VhPlane plane;
    VhPlane minus;    /* subtracted from `plane`, unless its data is NULL */
    int sample_size;  /* 1 or 2, or 4 where the samples are floats already */
    VhFloatForm form; /* of integer samples */
} VhFloatSource;

VH_INLINE VhFloatSource vh_sample_source(VhPlane plane, int depth, int offset)
{
    const VhFloatSource source = {
        plane, {NULL, 0, 0, 0}, depth > 8 ? 2 : 1, vh_float_form(depth, offset)};
    return source;
}

/* A stride that starts each row of floats on a VH_ROW_ALIGN boundary. */
VH_INLINE int vh_float_stride(int width)
{
    return VH_ALIGN_UP(width, VH_ROW_ALIGN / 4);
}

VH_INLINE VhFloatSource vh_float_source(const float *data, int width, int height)
{
    const VhFloatSource source = {
        {data, width, height, vh_float_stride(width)}, {NULL, 0, 0, 0}, 4, {0, 0}};
    return source;
}

VH_INLINE float vh_load_float(const void *samples, ptrdiff_t at, int sample_size, VhFloatForm form)
{
    return sample_size == 4 ? ((const float *)samples)[at]
                            : vh_to_float((uint32_t)vh_sample(samples, at, sample_size == 2), form);
}

/* A copy of the source with constants in sample_size and minus.data makes this one load. */
VH_INLINE float vh_source_at(const VhFloatSource *source, int x, int y)
{
    const VhPlane plane = source->plane, minus = source->minus;
    const int size = source->sample_size;
    const float value = vh_load_float(plane.data, y * plane.stride + x, size, source->form);
    if (!minus.data)
        return value;
    return value - vh_load_float(minus.data, y * minus.stride + x, size, source->form);
}

/* The source, for code that knows its sample size and that it is no difference. */
VH_INLINE VhFloatSource vh_plain_source(VhFloatSource source, int sample_size)
{
    source.minus.data = NULL;
    source.sample_size = sample_size;
    return source;
}

#endif
