/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/layout.h"

VhLayout vh_layout(const VhGeometry *geometry, unsigned planes)
{
    VhLayout layout = {.geometry = *geometry, .offset = {(size_t)2 * VH_ROW_ALIGN}};
    const size_t sample_size = geometry->depth > 8 ? 2 : 1;
    for (int p = 0; p < 3; p++) {
        if (p < geometry->n_planes && planes >> p & 1) {
            layout.columns[p] =
                VH_DIV_UP(geometry->width[0], p ? 1 << geometry->chroma_shift_x : 1);
            layout.rows[p] = VH_DIV_UP(geometry->height[0], p ? 1 << geometry->chroma_shift_y : 1);
        }
        layout.pitch[p] = VH_ALIGN_UP(layout.columns[p] * sample_size, VH_ROW_ALIGN);
        layout.offset[p + 1] = layout.offset[p] + layout.pitch[p] * layout.rows[p];
    }
    layout.size = layout.offset[3] + VH_ROW_ALIGN;
    return layout;
}

VhPicture vh_layout_picture(const VhLayout *layout, const void *memory, unsigned planes)
{
    const VhGeometry *geometry = &layout->geometry;
    VhPicture picture = {0};
    for (int p = 0; p < geometry->n_planes; p++) {
        picture.plane[p] = (VhPlane){
            .data = planes >> p & 1 ? (const uint8_t *)memory + layout->offset[p] : NULL,
            .width = geometry->width[p],
            .height = geometry->height[p],
            .stride = (int)(layout->pitch[p] / (geometry->depth > 8 ? 2 : 1)),
        };
    }
    return picture;
}

VmafHipFormat vh_layout_format(const VhLayout *layout)
{
    const VhGeometry *geometry = &layout->geometry;
    return (VmafHipFormat){geometry->width[0], geometry->height[0], geometry->depth,
                           .chroma = geometry->chroma};
}

void vh_layout_frame(const VhLayout *layout, const void *memory, VmafHipFrame *frame)
{
    for (int p = 0; p < 3; p++) {
        frame->data[p] = (const uint8_t *)memory + layout->offset[p];
        frame->linesize[p] = (ptrdiff_t)layout->pitch[p];
    }
}
