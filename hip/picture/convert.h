/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a caller's plane to ours: what the host copy and the import kernel share. */
#ifndef VH_PICTURE_CONVERT_H
#define VH_PICTURE_CONVERT_H

#include "compute/portable.h"

typedef struct VhConversion {
    const uint8_t *from;
    uint8_t *to;
    ptrdiff_t from_pitch, to_pitch;
    int columns, rows;
    int step, phase; /* our sample x is the caller's x * step + phase */
    int shift_down, shift_up;
    int peak; /* at the caller's depth */
    bool from_wide, to_wide;
} VhConversion;

VH_INLINE bool vh_is_as_it_is(const VhConversion *conversion)
{
    return conversion->step == 1 && !conversion->shift_down && !conversion->shift_up;
}

/* Metrics index tables by sample, so one that is beyond its depth must not get through. */
VH_INLINE int vh_convert_sample(const VhConversion *conversion, int sample)
{
    return VH_MIN(sample >> conversion->shift_down, conversion->peak) << conversion->shift_up;
}

enum { VH_IMPORT_SAMPLES = 8, VH_IMPORT_THREADS_X = 64, VH_IMPORT_THREADS_Y = 4 };

#endif
