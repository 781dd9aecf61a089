/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives a frame whose format has changed in mid-stream the one that the metrics see, on the host.
 */
#ifndef VH_PICTURE_RESCALER_H
#define VH_PICTURE_RESCALER_H

#include "picture/stage.h"

/* Starts as zeros. */
typedef struct VhRescaler {
    VmafHipFormat from;
    VhScaling scaling;
    void *tables, *pixels;
} VhRescaler;

/* Makes `transfer` one of a frame in the rescaler's memory, which lasts until the next call. */
int vh_rescale(VhRescaler *rescaler, VhTransfer *transfer, const VhLayout *layout,
               const VhKernel *kernel, VhWorkers *workers, VhCpuLevel level,
               const VmafHipMessages *messages);

void vh_rescaler_free(VhRescaler *rescaler);

#endif
