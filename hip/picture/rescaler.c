/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/rescaler.h"

#include "base/memory.h"
#include "picture/format.h"

static int prepare(VhRescaler *r, const VmafHipFormat *format, const VhLayout *layout,
                   const VhKernel *kernel, const VmafHipMessages *messages)
{
    unsigned planes = 0;
    for (int p = 0; p < 3; p++)
        planes |= (unsigned)(layout->offset[p + 1] > layout->offset[p]) << p;
    if (format->depth > layout->geometry.depth ||
        (planes > 1 && format->chroma == VMAFHIP_CHROMA_NONE) ||
        (kernel->kind == VH_NO_SCALING && vh_needs_scaling(format, &layout->geometry, planes)))
        return vh_fail(messages, -EINVAL,
                       "a video changed to %dx%d at %d bits in mid-stream, which cannot be brought "
                       "to the format of the earlier frames. Put scale and format on it.",
                       format->width, format->height, format->depth);
    vh_rescaler_free(r);
    const int status = vh_scaling_make(&r->scaling, &r->tables, format, &layout->geometry, planes,
                                       kernel, messages);
    if (status < 0)
        return status;
    r->pixels = vh_alloc_aligned(layout->size);
    if (!r->pixels)
        return vh_out_of_memory(messages);
    r->from = *format;
    return 0;
}

int vh_rescale(VhRescaler *r, VhTransfer *transfer, const VhLayout *layout, const VhKernel *kernel,
               VhWorkers *workers, VhCpuLevel level, const VmafHipMessages *messages)
{
    const int status = vh_same_format(&r->from, &transfer->format)
                           ? 0
                           : prepare(r, &transfer->format, layout, kernel, messages);
    if (status < 0)
        return status;
    transfer->scaling = r->scaling;
    transfer->to = r->pixels;
    vh_stage(workers, level, layout, (VhTransfer[2]){*transfer});
    transfer->scaling = (VhScaling){0};
    transfer->format = vh_layout_format(layout);
    vh_layout_frame(layout, r->pixels, &transfer->frame);
    return 0;
}

void vh_rescaler_free(VhRescaler *r)
{
    free(r->tables);
    free(r->pixels);
    *r = (VhRescaler){0};
}
