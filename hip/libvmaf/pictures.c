/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/pictures.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/proof.h"
#include "libvmaf/messages.h"
#include "libvmaf/picture_pool.h"
#include "picture/format.h"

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

VhLayout vh_picture_layout(const VmafHipFormat *format)
{
    const VhGeometry geometry =
        vh_geometry(format->width, format->height, format->depth, format->chroma);
    return vh_layout(&geometry, ALL_PLANES);
}

size_t vh_picture_size(const VmafHipFormat *format)
{
    return vh_picture_layout(format).size;
}

void vh_picture_assign(VmafPicture *to, const VmafPicture *from)
{
    memcpy(to, from, offsetof(VmafPicture, color));
}

/* It has no planes yet. */
static VmafPicture first_reference(const VmafHipFormat *format, VmafRef *buffer)
{
    const VhGeometry geometry = vh_picture_layout(format).geometry;
    VmafPicture picture = {
        .pix_fmt = (enum VmafPixelFormat)(VMAF_PIX_FMT_YUV420P + format->chroma),
        .bpc = format->depth,
        .ref = buffer,
        .priv = buffer,
    };
    buffer->n_users = 1;
    for (int p = 0; p < geometry.n_planes; p++) {
        picture.w[p] = format->width >> (p ? geometry.chroma_shift_x : 0);
        picture.h[p] = format->height >> (p ? geometry.chroma_shift_y : 0);
    }
    return picture;
}

void vh_picture_of_buffer(VmafPicture *picture, const VmafHipFormat *format, VmafRef *buffer)
{
    const VhLayout layout = vh_picture_layout(format);
    VmafPicture own = first_reference(format, buffer);
    buffer->is_blank = false;
    /* Now, since several engines may later read it at once. */
    if (buffer->kind == VH_MEMORY_PINNED)
        vh_stamp((uint8_t *)buffer->memory + layout.offset[0] - VH_ROW_ALIGN, VH_ROW_ALIGN);
    for (int p = 0; p < layout.geometry.n_planes; p++) {
        own.stride[p] = (ptrdiff_t)layout.pitch[p];
        own.data[p] = (uint8_t *)buffer->memory + layout.offset[p];
    }
    vh_picture_assign(picture, &own);
}

int vmaf_picture_wrap(VmafPicture *picture, VmafPictureWrapped planes)
{
    VmafHipFormat format;
    if (!picture)
        return vh_given_null();
    if (vh_picture_format(&format, planes.pix_fmt, planes.bpc, planes.w, planes.h,
                          &vh_process_messages) < 0)
        return -EINVAL;
    VmafRef *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return vh_out_of_memory(&vh_process_messages);
    buffer->kind = VH_MEMORY_PLAIN;
    buffer->wrapped = planes;
    VmafPicture own = first_reference(&format, buffer);
    memcpy((void *)own.data, (const void *)planes.data, sizeof own.data);
    memcpy(own.stride, planes.stride, sizeof own.stride);
    vh_picture_assign(picture, &own);
    return 0;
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
    vh_picture_of_buffer(picture, &own, buffer);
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
    const VhLayout layout = vh_picture_layout(format);
    bool is_pinned =
        picture->ref->kind == VH_MEMORY_PINNED && vh_same_place(&picture->ref->place, place);
    for (int p = 0; p < layout.geometry.n_planes; p++)
        is_pinned &= is_in_place(picture, &layout, p);
    return is_pinned;
}

void vh_picture_pad_chroma(const VmafPicture *picture, const VmafHipFormat *format)
{
    const VhLayout layout = vh_picture_layout(format);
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

/* A program that scores only luma may have given no chroma, which then stays 0. */
int vh_picture_copy(VmafPicture *copy, const VmafPicture *picture, const VmafHipFormat *format)
{
    if (!picture->ref || picture->ref->kind == VH_MEMORY_DEVICE)
        return vh_fail(&vh_process_messages, -EINVAL, "the picture is not in the host's memory");
    const VmafHipFrame frame = vh_picture_frame(picture);
    const bool has_chroma = frame.data[1] || frame.data[2];
    const int status = vh_check_frame(&frame, format, has_chroma ? ALL_PLANES : 1, "program's",
                                      &vh_process_messages)
                           ?: vmaf_picture_alloc(copy, picture->pix_fmt, picture->bpc,
                                                 picture->w[0], picture->h[0]);
    if (status < 0)
        return status;
    for (int p = 0; p < 3 && picture->data[p]; p++)
        for (ptrdiff_t y = 0; y < copy->h[p]; y++)
            memcpy((uint8_t *)copy->data[p] + y * copy->stride[p],
                   (const uint8_t *)picture->data[p] + y * picture->stride[p],
                   (size_t)copy->w[p] << (format->depth > 8));
    vh_picture_pad_chroma(copy, format);
    return 0;
}

VmafPicture vh_picture_share(const VmafPicture *picture)
{
    picture->ref->n_users++;
    return *picture;
}

void vh_picture_release(VmafPicture *picture, VhWorkers *workers)
{
    VmafRef *buffer = picture->ref;
    const bool is_last = !--buffer->n_users;
    if (is_last && buffer->wrapped.release_picture)
        buffer->wrapped.release_picture(picture, buffer->wrapped.cookie);
    vh_picture_assign(picture, &(VmafPicture){0});
    if (!is_last)
        return;
    if (!buffer->memory)
        free(buffer);
    else if (buffer->kind == VH_MEMORY_DEVICE)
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
