/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Matching's work on samples, done where the frame is: on the host or on the device. */
#ifndef VH_MATCH_PIXELS_H
#define VH_MATCH_PIXELS_H

#include "compute/workers.h"
#include "gpu/helper.h"
#include "match/view.h"
#include "picture/rewrite.h"

/* Starts as zeros but for the first four. The first failure sticks, and has sent its message. */
typedef struct VhPixels {
    const VmafHipMessages *messages;
    VhCpuLevel level;
    void *cuda_context;
    double timeout;

    int status;
    VhWorkers *workers; /* the engine's, once that has started */
    VhGpuHelper *gpu;
    /* On the host: as the helper's, and each input's RGB and alpha. */
    void *buffers[VH_HELPER_BUFFERS + 4];
    size_t sizes[VH_HELPER_BUFFERS + 4];
} VhPixels;

enum { VH_RGB_BUFFERS = VH_HELPER_BUFFERS, VH_ALPHA_BUFFERS = VH_RGB_BUFFERS + 2 };

typedef struct VhGridShape {
    int columns, rows;
    bool is_sparse; /* a few rows of each cell are enough */
} VhGridShape;

/* After a failure the cells are 0. `plane` is one of the view's, or a part of one. */
void vh_pixels_grid(VhPixels *pixels, const VhView *view, const VhSamples *plane, VhGridShape shape,
                    uint16_t *cells);

/* Gives planes of that format, which last until the buffer is used again. */
VhView vh_pixels_buffer(VhPixels *pixels, int buffer, const VmafHipFormat *format,
                        const VhView *like);

/* These write to a view from vh_pixels_buffer. */
void vh_pixels_copy(VhPixels *pixels, const VhView *from, const VhView *to);
void vh_pixels_recolour(VhPixels *pixels, const VhView *from, const VhRecolour *job);

/* Sends the message, and returns the status. */
int vh_pixels_lack_memory(VhPixels *pixels);

void vh_pixels_free(VhPixels *pixels);

#endif
