/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/upload.h"

int vh_upload_port_open(VhDevice *device, VhUploadPort *port, size_t staging_size)
{
    for (int side = 0; side < 2; side++)
        port->pinned[side] = vh_pinned_alloc(device, staging_size);
    port->produced = vh_event_create(device);
    port->uploaded = vh_event_create(device);
    return device->status;
}

void vh_upload_port_close(VhDevice *device, VhUploadPort *port)
{
    for (int side = 0; side < 2; side++)
        vh_pinned_free(device, port->pinned[side]);
    vh_event_destroy(device, port->produced);
    vh_event_destroy(device, port->uploaded);
    *port = (VhUploadPort){0};
}

static void send_staged(VhDevice *device, VhStream stream, const VhLayout *layout,
                        const VhTransfer *transfer, uint8_t *pinned)
{
    const int plane = transfer->planes & 1 ? 0 : 1;
    const size_t first = layout->offset[plane];
    const size_t end = layout->offset[transfer->planes > 1 ? 3 : 1];
    void *from = transfer->is_pinned ? (void *)transfer->frame.data[plane] : pinned + first;
    VH_GPU(device, upload, (uint8_t *)transfer->to + first, from, end - first, stream);
}

static void import_frame(VhDevice *device, VhStream stream, const VhLayout *layout,
                         const VhTransfer *transfer)
{
    const VhDim block = {VH_IMPORT_THREADS_X, VH_IMPORT_THREADS_Y, 1};
    for (int p = 0; p < 3; p++) {
        if (!(transfer->planes >> p & 1))
            continue;
        const VhConversion plane = vh_conversion(transfer, layout, p);
        const VhDim grid = {VH_DIV_UP(plane.columns, VH_IMPORT_THREADS_X * VH_IMPORT_SAMPLES),
                            VH_DIV_UP(plane.rows, VH_IMPORT_THREADS_Y), 1};
        vh_device_launch(device, stream, "import", "import_plane", grid, block, &plane);
    }
}

static void scale_frame(VhDevice *device, VhStream stream, const VhLayout *layout,
                        const VhTransfer *unscaled, void *picture)
{
    for (int p = 0; p < 3; p++) {
        if (!(unscaled->planes >> p & 1))
            continue;
        const VhConversion source = vh_conversion(unscaled, &unscaled->scaling.source, p);
        const VhScalePlane plane = vh_scale_plane(&unscaled->scaling, source, layout, picture, p);
        const VhDim grid = {VH_DIV_UP(plane.columns, VH_SCALE_COLUMNS),
                            VH_DIV_UP(plane.rows, VH_SCALE_ROWS), 1};
        vh_device_launch(device, stream, "scale", "scale_plane", grid,
                         (VhDim){VH_SCALE_THREADS, 1, 1}, &plane);
    }
}

int vh_upload(VhDevice *device, const VhUploader *uploader, const VhUploadPort *port,
              const VhLayout *layout, const VhTransfer transfers[2])
{
    for (int side = 0; side < 2; side++) {
        VhTransfer transfer = transfers[side];
        const VhLayout *travelling = vh_travel_layout(&transfer, layout);
        if (!transfer.planes)
            continue;
        if (transfer.scaling.size)
            transfer.to = uploader->unscaled;
        if (transfer.frame.on_device) {
            vh_stream_follow(device, uploader->stream, transfer.frame.cuda_stream, port->produced);
            import_frame(device, uploader->stream, travelling, &transfer);
        } else {
            send_staged(device, uploader->stream, travelling, &transfer, port->pinned[side]);
        }
        if (transfer.scaling.size)
            scale_frame(device, uploader->stream, layout, &transfer, transfers[side].to);
    }
    return device->status;
}
