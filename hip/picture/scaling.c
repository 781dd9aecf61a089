/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/scaling.h"

#include <stdlib.h>
#include <string.h>

bool vh_needs_scaling(const VmafHipFormat *format, const VhGeometry *target, unsigned planes)
{
    return format->width != target->width[0] || format->height != target->height[0] ||
           (planes > 1 && format->chroma != target->chroma);
}

static int add_axis(VhScaling *scaling, void **tables, const VhLayout *target, int chroma, int down,
                    const VhKernel *kernel)
{
    const VhLayout *source = &scaling->source;
    VhTaps taps;
    const int status = down ? vh_taps_make(&taps, kernel, source->rows[chroma],
                                           target->rows[chroma], VH_DOWN_BITS, 1)
                            : vh_taps_make(&taps, kernel, source->columns[chroma],
                                           target->columns[chroma], VH_ACROSS_BITS, VH_ACROSS_STEP);
    if (status < 0)
        return status;
    uint8_t *grown = realloc(*tables, scaling->size + taps.size);
    if (grown) {
        scaling->tables = *tables = grown;
        memcpy(grown + scaling->size, taps.first, taps.size);
        scaling->axes[chroma][down].first = scaling->size;
        scaling->axes[chroma][down].weights =
            scaling->size + ((uint8_t *)taps.weights - (uint8_t *)taps.first);
        scaling->axes[chroma][down].taps = taps.count;
        scaling->size += taps.size;
    }
    free(taps.first);
    return grown ? 0 : -ENOMEM;
}

int vh_scaling_make(VhScaling *scaling, void **tables, const VmafHipFormat *format,
                    const VhGeometry *target, unsigned planes, const VhKernel *kernel,
                    const VmafHipMessages *messages)
{
    *scaling = (VhScaling){0};
    *tables = NULL;
    if (!vh_needs_scaling(format, target, planes))
        return 0;
    const VhGeometry own =
        vh_geometry(format->width, format->height, format->depth, format->chroma);
    const VhLayout layout = vh_layout(target, planes);
    scaling->source = vh_layout(&own, planes);
    int status = 0;
    for (int axis = 0; axis < 4 && status == 0; axis++)
        if (layout.rows[axis / 2])
            status = add_axis(scaling, tables, &layout, axis / 2, axis % 2, kernel);
    if (status == -ERANGE)
        return vh_fail(messages, -EINVAL, "%dx%d and %dx%d are too far apart for scale=%s",
                       format->width, format->height, target->width[0], target->height[0],
                       kernel->name);
    return status < 0 ? vh_out_of_memory(messages) : 0;
}

static VhAxis axis_of(const VhScaling *scaling, bool chroma, bool down)
{
    return (VhAxis){
        .first = (const int32_t *)(scaling->tables + scaling->axes[chroma][down].first),
        .weights = (const int16_t *)(scaling->tables + scaling->axes[chroma][down].weights),
        .taps = scaling->axes[chroma][down].taps,
    };
}

VhScalePlane vh_scale_plane(const VhScaling *scaling, VhConversion source, const VhLayout *layout,
                            void *picture, int plane)
{
    return (VhScalePlane){
        .source = source,
        .to = (uint8_t *)picture + layout->offset[plane],
        .pitch = (ptrdiff_t)layout->pitch[plane],
        .columns = layout->columns[plane],
        .rows = layout->rows[plane],
        .source_depth = scaling->source.geometry.depth,
        .depth = layout->geometry.depth,
        .across = axis_of(scaling, plane, false),
        .down = axis_of(scaling, plane, true),
    };
}
