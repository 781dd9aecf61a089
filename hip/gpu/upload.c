/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/upload.h"

#include <string.h>

int vh_uploader_open(VhDevice *device, VhUploader *uploader)
{
    /* High priority, so that a new frame does not queue behind other frames' kernels. */
    uploader->stream = vh_stream_create(device, true);
    uploader->handover = vh_event_create(device);
    return device->status;
}

void vh_uploader_drain(VhDevice *device, const VhUploader *uploader)
{
    vh_stream_drain(device, uploader->pcie);
    vh_stream_drain(device, uploader->stream);
}

void vh_uploader_close(VhDevice *device, VhUploader *uploader)
{
    vh_device_free(device, uploader->unscaled);
    vh_event_destroy(device, uploader->handover);
    vh_stream_destroy(device, uploader->stream);
    vh_stream_destroy(device, uploader->pcie);
    *uploader = (VhUploader){0};
}

/* Small copies from pageable memory are reported lost on gfx1100 and gfx1101. */
void *vh_upload_table(VhDevice *device, const VhUploader *uploader, const void *table, size_t size)
{
    void *copy = vh_device_alloc(device, size), *pinned = vh_pinned_alloc(device, size);
    if (pinned)
        VH_GPU(device, upload, copy, memcpy(pinned, table, size), size, uploader->stream);
    vh_stream_drain(device, uploader->stream);
    vh_pinned_free(device, pinned);
    return copy;
}

int vh_upload_packed(VhDevice *device, VhUploader *uploader, const VhPackedFrames *packed,
                     void *landing)
{
    const size_t size = (size_t)atomic_load(&packed->n_lines) * VH_LINE;
    if (!size)
        return device->status;
    /* Created on first use, since streams beyond the hardware's few queues block one another. */
    if (!uploader->pcie)
        uploader->pcie = vh_stream_create(device, true);
    VH_GPU(device, upload, landing, packed->memory, size, uploader->pcie);
    return vh_stream_follow(device, uploader->stream, uploader->pcie, uploader->handover);
}

static void unpack_frame(VhDevice *device, VhStream stream, const VhLayout *layout,
                         const VhTransfer *transfer, const void *landing)
{
    const bool wide = layout->geometry.depth > 8;
    VhUnpackArgs args = {.packed = landing};
    VhDim grid = {0};
    for (int p = 0; p < 3; p++) {
        const VhTiledPlane plane = args.planes[p] = vh_tiled_plane(transfer, layout, p);
        grid.x = VH_MAX(grid.x, (unsigned)VH_DIV_UP(plane.tiles_across, VH_LINE_ENTRIES));
        grid.y = VH_MAX(grid.y, (unsigned)VH_DIV_UP(plane.rows, vh_tile_rows(wide)));
        grid.z = plane.rows ? p + 1U : grid.z;
    }
    vh_device_launch(device, stream, "unpack", wide ? "unpack_16" : "unpack_8", grid,
                     (VhDim){VH_UNPACK_THREADS, 1, 1}, &args);
}

static void send_pinned(VhDevice *device, VhStream stream, const VhLayout *layout,
                        const VhTransfer *transfer)
{
    const int plane = transfer->planes & 1 ? 0 : 1;
    const size_t first = layout->offset[plane];
    const size_t end = layout->offset[transfer->planes > 1 ? 3 : 1];
    VH_GPU(device, upload, (uint8_t *)transfer->to + first, (void *)transfer->frame.data[plane],
           end - first, stream);
}

static void import_frame(VhDevice *device, VhStream stream, const VhLayout *layout,
                         const VhTransfer *transfer)
{
    const VhDim block = {VH_IMPORT_THREADS_X, VH_IMPORT_THREADS_Y, 1};
    for (int p = 0; p < 3; p++) {
        if (!(transfer->planes >> p & 1))
            continue;
        const VhConversion plane = vh_conversion(transfer, layout, p);
        vh_device_launch(device, stream, "import", "import_plane", vh_import_grid(&plane), block,
                         &plane);
    }
}

static void scale_frame(VhDevice *device, VhStream stream, const VhLayout *layout,
                        const VhTransfer *unscaled, void *picture)
{
    for (int p = 0; p < 3; p++) {
        if (!((unscaled->planes & ~unscaled->left_unscaled) >> p & 1))
            continue;
        const VhConversion source = vh_conversion(unscaled, &unscaled->scaling.source, p);
        const VhScalePlane plane = vh_scale_plane(&unscaled->scaling, source, layout, picture, p);
        vh_device_launch(device, stream, "scale", "scale_plane", vh_scale_grid(&plane),
                         (VhDim){VH_SCALE_THREADS, 1, 1}, &plane);
    }
}

int vh_upload(VhDevice *device, const VhUploader *uploader, const void *landing,
              const VhLayout *layout, const VhTransfer transfers[2])
{
    for (int side = 0; side < 2; side++) {
        VhTransfer transfer = transfers[side];
        const VhLayout *uploaded = vh_upload_layout(&transfer, layout);
        if (!transfer.planes)
            continue;
        if (transfer.scaling.size)
            transfer.to = transfer.unscaled ? transfer.unscaled : uploader->unscaled;
        if (transfer.frame.on_device) {
            vh_stream_follow(device, uploader->stream, transfer.frame.cuda_stream,
                             uploader->handover);
            import_frame(device, uploader->stream, uploaded, &transfer);
        } else if (transfer.is_pinned) {
            send_pinned(device, uploader->stream, uploaded, &transfer);
        } else {
            unpack_frame(device, uploader->stream, uploaded, &transfer, landing);
        }
        if (transfer.scaling.size)
            scale_frame(device, uploader->stream, layout, &transfer, transfers[side].to);
    }
    return device->status;
}
