/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a header needs to serve both the C code and the kernels. */
#ifndef VH_COMPUTE_PORTABLE_H
#define VH_COMPUTE_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__HIP__) || defined(__CUDA__)
#define VH_INLINE static inline __attribute__((host, device, always_inline, unused))
#define VH_TABLE static constexpr __attribute__((unused))
#else
#define VH_INLINE static inline __attribute__((always_inline, unused))
#define VH_TABLE static const __attribute__((unused))
#endif

#define VH_MIN(a, b) ((a) < (b) ? (a) : (b))
#define VH_MAX(a, b) ((a) > (b) ? (a) : (b))
#define VH_DIV_UP(value, step) (((value) + (step) - 1) / (step))
#define VH_ALIGN_UP(value, step) (VH_DIV_UP(value, step) * (step))
#define VH_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Rows start on this boundary, and this many bytes before and after a plane can be read. */
#define VH_ROW_ALIGN 128

/*
 * Planar samples: uint8_t at 8 bits, else uint16_t, never above the depth's peak. What lies between
 * and around the rows is garbage: it may be loaded, but must not reach a result.
 */
typedef struct VhPlane {
    const void *data;
    int width, height;
    int stride; /* in samples */
} VhPlane;

/* With a constant `wide`, this is the one template for all depths. */
VH_INLINE int vh_sample(const void *samples, ptrdiff_t at, bool wide)
{
    return wide ? ((const uint16_t *)samples)[at] : ((const uint8_t *)samples)[at];
}

VH_INLINE const void *vh_row(VhPlane plane, int y, bool wide)
{
    return (const uint8_t *)plane.data + (ptrdiff_t)y * plane.stride * (wide ? 2 : 1);
}

VH_INLINE int vh_clamp(int value, int low, int high)
{
    return value < low ? low : (value > high ? high : value);
}

/* Borders. The result is inside the row however far outside `at` is. */

/* c b | a b c | b a */
VH_INLINE int vh_mirror(int at, int size)
{
    at = at < 0 ? -at : at;
    return VH_MAX(at >= size ? 2 * size - 2 - at : at, 0);
}

/* b a | a b c | c b */
VH_INLINE int vh_reflect(int at, int size)
{
    at = at < 0 ? -1 - at : at;
    return VH_MAX(at >= size ? 2 * size - 1 - at : at, 0);
}

/* c b | a b c | c b */
VH_INLINE int vh_mirror_then_reflect(int at, int size)
{
    return vh_reflect(at < 0 ? -at : at, size);
}

VH_INLINE uint32_t vh_float_bits(float value)
{
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

VH_INLINE float vh_bits_float(uint32_t bits)
{
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
