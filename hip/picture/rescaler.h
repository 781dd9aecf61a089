/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a frame whose format has changed in mid-stream to the metrics' format, on the host. */
#ifndef VH_PICTURE_RESCALER_H
#define VH_PICTURE_RESCALER_H

#include "picture/stage.h"

/* Starts as zeros. */
typedef struct VhRescaler {
    VmafHipFormat from;
    VhScaling scaling;
    void *tables, *pixels;
} VhRescaler;

/* Points `transfer` at the converted frame, which is valid until the next call. */
int vh_rescale(VhRescaler *rescaler, VhTransfer *transfer, const VhLayout *layout,
               const VhKernel *kernel, VhWorkers *workers, VhCpuLevel level,
               const VmafHipMessages *messages);

void vh_rescaler_free(VhRescaler *rescaler);

#endif
