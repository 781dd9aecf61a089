/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/pictures.h"

#include <limits.h>
#include <string.h>

#include "libvmaf/messages.h"
#include "libvmaf/picture_pool.h"
#include "picture/format.h"
#include "picture/layout.h"

enum { ALL_PLANES = 7 };

_Static_assert(VMAF_PIX_FMT_YUV420P + VMAFHIP_CHROMA_NONE == VMAF_PIX_FMT_YUV400P,
               "both list the layouts in one order");

int vh_picture_format(VmafHipFormat *format, enum VmafPixelFormat layout, unsigned depth,
                      unsigned width, unsigned height, const VmafHipMessages *messages)
{
    if (layout < VMAF_PIX_FMT_YUV420P || layout > VMAF_PIX_FMT_YUV400P)
        return vh_fail(messages, -EINVAL, "there is no pixel format %d", (int)layout);
    *format = (VmafHipFormat){
        .width = (int)VH_MIN(width, INT_MAX),
        .height = (int)VH_MIN(height, INT_MAX),
        .depth = (int)VH_MIN(depth, INT_MAX),
        .chroma = (VmafHipChroma)(layout - VMAF_PIX_FMT_YUV420P),
    };
    return vh_check_format(format, "picture's", messages);
}

static VhLayout layout_of(const VmafHipFormat *format)
{
    const VhGeometry geometry =
        vh_geometry(format->width, format->height, format->depth, format->chroma);
    return vh_layout(&geometry, ALL_PLANES);
}

size_t vh_picture_size(const VmafHipFormat *format)
{
    return layout_of(format).size;
}

void vh_picture_wrap(VmafPicture *picture, const VmafHipFormat *format, VmafRef *buffer)
{
    const VhLayout layout = layout_of(format);
    buffer->n_users = 1;
    buffer->is_blank = false;
    *picture = (VmafPicture){
        .pix_fmt = (enum VmafPixelFormat)(VMAF_PIX_FMT_YUV420P + format->chroma),
        .bpc = format->depth,
        .ref = buffer,
        .priv = buffer,
    };
    for (int p = 0; p < layout.geometry.n_planes; p++) {
        picture->w[p] = format->width >> (p ? layout.geometry.chroma_shift_x : 0);
        picture->h[p] = format->height >> (p ? layout.geometry.chroma_shift_y : 0);
        picture->stride[p] = (ptrdiff_t)layout.pitch[p];
        picture->data[p] = (uint8_t *)buffer->memory + layout.offset[p];
    }
}

int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height)
{
    VmafHipFormat own;
    if (!picture)
        return vh_given_null();
    if (vh_picture_format(&own, format, depth, width, height, &vh_process_messages) < 0)
        return -EINVAL;
    VmafRef *buffer = vh_buffer_pool_take(vh_picture_size(&own));
    if (!buffer)
        return vh_out_of_memory(&vh_process_messages);
    vh_picture_wrap(picture, &own, buffer);
    return 0;
}

VmafHipFrame vh_picture_frame(const VmafPicture *picture)
{
    VmafHipFrame frame = {.on_device = picture->ref->kind == VH_MEMORY_DEVICE};
    for (int p = 0; p < 3; p++) {
        frame.data[p] = picture->data[p];
        frame.linesize[p] = picture->stride[p];
    }
    return frame;
}

static bool is_in_place(const VmafPicture *picture, const VhLayout *layout, int plane)
{
    return picture->ref->size == layout->size &&
           picture->data[plane] == (uint8_t *)picture->ref->memory + layout->offset[plane] &&
           picture->stride[plane] == (ptrdiff_t)layout->pitch[plane];
}

bool vh_picture_is_pinned(const VmafPicture *picture, const VmafHipFormat *format,
                          const VhPlace *place)
{
    const VhLayout layout = layout_of(format);
    bool is_pinned =
        picture->ref->kind == VH_MEMORY_PINNED && vh_same_place(&picture->ref->place, place);
    for (int p = 0; p < layout.geometry.n_planes; p++)
        is_pinned &= is_in_place(picture, &layout, p);
    return is_pinned;
}

void vh_picture_pad_chroma(const VmafPicture *picture, const VmafHipFormat *format)
{
    const VhLayout layout = layout_of(format);
    const size_t sample_size = format->depth > 8 ? 2 : 1;
    for (int p = 1; p < layout.geometry.n_planes; p++) {
        if (picture->ref->kind == VH_MEMORY_DEVICE || !is_in_place(picture, &layout, p))
            continue;
        const int columns = layout.geometry.width[p], rows = layout.geometry.height[p];
        const size_t pitch = layout.pitch[p];
        uint8_t *plane = picture->data[p];
        for (int y = 0; columns < layout.columns[p] && y < rows; y++) {
            uint8_t *last = plane + y * pitch + (columns - 1) * sample_size;
            memcpy(last + sample_size, last, sample_size);
        }
        if (rows < layout.rows[p])
            memcpy(plane + rows * pitch, plane + (rows - 1) * pitch, pitch);
    }
}

VmafPicture vh_picture_share(const VmafPicture *picture)
{
    picture->ref->n_users++;
    return *picture;
}

void vh_picture_release(VmafPicture *picture, VhWorkers *workers)
{
    VmafRef *buffer = picture->ref;
    *picture = (VmafPicture){0};
    if (--buffer->n_users)
        return;
    if (buffer->kind == VH_MEMORY_DEVICE)
        vh_picture_pool_put(buffer);
    else
        vh_buffer_pool_put(buffer, workers);
}

int vmaf_picture_unref(VmafPicture *picture)
{
    /* No message, since libaom unrefs every picture that vmaf_read_pictures has taken. */
    if (!picture || !picture->ref)
        return -EINVAL;
    vh_picture_pool_detach(picture->ref);
    vh_picture_release(picture, NULL);
    return 0;
}
