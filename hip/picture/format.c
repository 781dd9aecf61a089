/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/format.h"

#include "compute/job.h"

int vh_check_format(const VmafHipFormat *format, const char *role, const VmafHipMessages *messages)
{
    if (format->width < 1 || format->height < 1 || format->width > VMAFHIP_MAX_SIDE ||
        format->height > VMAFHIP_MAX_SIDE)
        return vh_fail(messages, -EINVAL, "the %s video is %dx%d; a side must be 1 to %d pixels",
                       role, format->width, format->height, VMAFHIP_MAX_SIDE);
    if (format->depth < 8 || format->depth > 16)
        return vh_fail(messages, -EINVAL, "the %s video has %d bits; it must have 8 to 16", role,
                       format->depth);
    const int spare_bits = format->depth > 8 ? 16 - format->depth : 0;
    if (format->shift < 0 || format->shift > spare_bits ||
        (unsigned)format->chroma > VMAFHIP_CHROMA_NONE ||
        (unsigned)format->packing > VMAFHIP_INTERLEAVED_VU)
        return vh_fail(messages, -EINVAL, "the %s video has an invalid shift, chroma or packing",
                       role);
    return 0;
}

int vh_check_frame(const VmafHipFrame *frame, const VmafHipFormat *format, unsigned planes,
                   const char *role, const VmafHipMessages *messages)
{
    const VhGeometry geometry =
        vh_geometry(format->width, format->height, format->depth, format->chroma);
    for (int p = 0; p < 3; p++) {
        const bool interleaved = p && format->packing != VMAFHIP_PLANAR;
        const int source = interleaved ? 1 : p;
        const int columns = planes >> p & 1 ? geometry.width[p] : 0;
        const ptrdiff_t row = (ptrdiff_t)columns << (interleaved + (format->depth > 8));
        const ptrdiff_t linesize = frame->linesize[source];
        if (row && !frame->data[source])
            return vh_fail(messages, -EINVAL, "data[%d] of the %s frame is NULL", source, role);
        if (geometry.height[p] > 1 && linesize > -row && linesize < row)
            return vh_fail(messages, -EINVAL,
                           "linesize[%d] of the %s frame is %td, but a row has %td bytes", source,
                           role, linesize, row);
    }
    return 0;
}

bool vh_same_format(const VmafHipFormat *a, const VmafHipFormat *b)
{
    return a->width == b->width && a->height == b->height && a->depth == b->depth &&
           a->shift == b->shift && a->chroma == b->chroma && a->packing == b->packing;
}
