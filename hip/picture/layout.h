/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a picture's planes lie in one buffer, on the host and on the device alike. */
#ifndef VH_PICTURE_LAYOUT_H
#define VH_PICTURE_LAYOUT_H

#include "compute/job.h"

typedef struct VhLayout {
    VhGeometry geometry;
    int columns[3], rows[3]; /* as stored: odd chroma sizes round up */
    size_t pitch[3];
    size_t offset[4]; /* [3] is where a fourth plane would start */
    size_t size;
} VhLayout;

/* `planes` has bit p set for each plane that gets room. */
VhLayout vh_layout(const VhGeometry *geometry, unsigned planes);

VhPicture vh_layout_picture(const VhLayout *layout, const void *memory, unsigned planes);

/* A picture in the layout, as a caller would describe it. */
VmafHipFormat vh_layout_format(const VhLayout *layout);
void vh_layout_frame(const VhLayout *layout, const void *memory, VmafHipFrame *frame);

#endif
