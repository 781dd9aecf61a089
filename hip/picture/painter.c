/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/painter.h"

static bool has_colours(VmafHipMapStyle style)
{
    return style == VMAFHIP_MAP_HEAT || style == VMAFHIP_MAP_OVERLAY;
}

VhCanvas vh_canvas(const VhGeometry *geometry, VmafHipMapStyle style)
{
    VhCanvas canvas = {style, .n_planes = has_colours(style) ? 3 : 1};
    const size_t sample_size = style == VMAFHIP_MAP_FLOAT ? sizeof(float) : 1;
    for (int p = 0; p < canvas.n_planes; p++) {
        const int shrink = p ? 2 : 1;
        canvas.offset[p] = canvas.size;
        canvas.pitch[p] =
            VH_ALIGN_UP(VH_DIV_UP(geometry->width[0], shrink) * sample_size, VH_ROW_ALIGN);
        canvas.size += canvas.pitch[p] * VH_DIV_UP(geometry->height[0], shrink);
    }
    return canvas;
}

VhPaintArgs vh_paint_args(const VhJob *job, const VhCanvas *canvas, void *pixels)
{
    VhPaintArgs args = {
        .recipe = job->constants,
        .terms = job->terms,
        .luma = job->distorted[0].plane[0],
        .depth = job->geometry->depth,
        .pitch = (int)canvas->pitch[0],
        .chroma_pitch = (int)canvas->pitch[1],
        .floats = canvas->style == VMAFHIP_MAP_FLOAT,
        .colours = has_colours(canvas->style),
        .overlay = canvas->style == VMAFHIP_MAP_OVERLAY,
    };
    for (int p = 0; p < canvas->n_planes; p++)
        args.planes[p] = (uint8_t *)pixels + canvas->offset[p];
    return args;
}

void vh_paint_gpu(const VhJob *job, const VhCanvas *canvas, void *pixels)
{
    const VhPaintArgs args = vh_paint_args(job, canvas, pixels);
    const VhDim grid = {VH_DIV_UP(args.luma.width, 4 * VH_PAINT_THREADS_X),
                        VH_DIV_UP(args.luma.height, 2 * VH_PAINT_THREADS_Y), 1};
    vh_launch_from(job, "paint", "paint_map", grid,
                   (VhDim){VH_PAINT_THREADS_X, VH_PAINT_THREADS_Y, 1}, &args, sizeof args);
}
