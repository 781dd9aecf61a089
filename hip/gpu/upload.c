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

/* The table goes there and back. Its complement shows that the way back was not lost. */
static bool try_table(VhDevice *device, VhStream stream, void *copy, uint8_t *pinned,
                      const uint8_t *table, size_t size)
{
    uint8_t *back = pinned + size;
    for (size_t i = 0; i < size; i++)
        back[i] = (uint8_t)~table[i];
    VH_GPU(device, upload, copy, memcpy(pinned, table, size), size, stream);
    VH_GPU(device, download, back, copy, size, stream);
    vh_stream_drain(device, stream);
    return device->status || !memcmp(back, table, size);
}

/* Small copies from pageable memory are reported lost on gfx1100 and gfx1101. */
void *vh_upload_table(VhDevice *device, const VhUploader *uploader, const void *table, size_t size)
{
    void *copy = vh_device_alloc(device, size), *pinned = vh_pinned_alloc(device, 2 * size);
    for (int tries = 1; pinned && !try_table(device, uploader->stream, copy, pinned, table, size);
         tries++)
        if (tries == VH_MOST_TRIES)
            vh_give_up(device);
    vh_pinned_free(device, pinned);
    return copy;
}

static void copy_to_device(VhDevice *device, VhUploader *uploader, void *to, void *from,
                           size_t size)
{
    /* Created on first use, since streams beyond the hardware's few queues block one another. */
    if (!uploader->pcie)
        uploader->pcie = vh_stream_create(device, true);
    VH_GPU(device, upload, to, from, size, uploader->pcie);
    vh_stream_follow(device, uploader->stream, uploader->pcie, uploader->handover);
}

static void send_packed(VhDevice *device, VhUploader *uploader, const VhUpload *upload)
{
    const VhPackedFrames *packed = upload->packed;
    const size_t size = (size_t)atomic_load(&packed->n_lines) * VH_LINE;
    if (!size)
        return;
    const uint32_t serial = vh_stamp(packed->memory + size, VH_LINE);
    copy_to_device(device, uploader, upload->landing, packed->memory, size + VH_LINE);
    upload->proof->expected.checksum += atomic_load(&packed->checksum) + serial;
    vh_add_checksum(device, uploader->stream, upload->proof, upload->landing, NULL, size + VH_LINE);
}

static void unpack_frame(VhDevice *device, VhStream stream, const VhUpload *upload,
                         const VhLayout *layout, const VhTransfer *transfer)
{
    const bool wide = layout->geometry.depth > 8;
    VhProof *proof = upload->proof;
    VhUnpackArgs args = {upload->landing, .tally = proof->tally, proof->expected.checksum};
    VhDim grid = {0};
    for (int p = 0; p < 3; p++) {
        const VhTiledPlane plane = args.planes[p] = vh_tiled_plane(transfer, layout, p);
        grid.x = VH_MAX(grid.x, (unsigned)VH_DIV_UP(plane.tiles_across, VH_LINE_ENTRIES));
        grid.y = VH_MAX(grid.y, (unsigned)VH_DIV_UP(plane.rows, vh_tile_rows(wide)));
        grid.z = plane.rows ? p + 1U : grid.z;
    }
    vh_device_launch(device, stream, proof, "unpack", wide ? "unpack_16" : "unpack_8", grid,
                     (VhDim){VH_UNPACK_THREADS, 1, 1}, &args);
}

/* The host never reads these samples, so only the stamp in the padding before them is added up. */
static void send_pinned(VhDevice *device, VhUploader *uploader, VhProof *proof,
                        const VhLayout *layout, const VhTransfer *transfer)
{
    const size_t first = layout->offset[0] - VH_ROW_ALIGN;
    const size_t end = layout->offset[transfer->planes > 1 ? 3 : 1];
    uint8_t *from = (uint8_t *)transfer->frame.data[0] - VH_ROW_ALIGN;
    uint8_t *to = (uint8_t *)transfer->to + first;
    copy_to_device(device, uploader, to, from, end - first);
    proof->expected.checksum += vh_checksum(from, VH_ROW_ALIGN);
    vh_add_checksum(device, uploader->stream, proof, to, NULL, VH_ROW_ALIGN);
}

static void import_frame(VhDevice *device, VhStream stream, VhProof *proof, const VhLayout *layout,
                         const VhTransfer *transfer)
{
    const VhDim block = {VH_IMPORT_THREADS_X, VH_IMPORT_THREADS_Y, 1};
    for (int p = 0; p < 3; p++) {
        if (!(transfer->planes >> p & 1))
            continue;
        const VhConversion plane = vh_conversion(transfer, layout, p);
        vh_device_launch(device, stream, proof, "import", "import_plane", vh_import_grid(&plane),
                         block, &plane);
    }
}

static void scale_frame(VhDevice *device, VhStream stream, VhProof *proof, const VhLayout *layout,
                        const VhTransfer *unscaled, void *picture)
{
    for (int p = 0; p < 3; p++) {
        if (!((unscaled->planes & ~unscaled->left_unscaled) >> p & 1))
            continue;
        const VhConversion source = vh_conversion(unscaled, &unscaled->scaling.source, p);
        const VhScalePlane plane = vh_scale_plane(&unscaled->scaling, source, layout, picture, p);
        vh_device_launch(device, stream, proof, "scale", "scale_plane", vh_scale_grid(&plane),
                         (VhDim){VH_SCALE_THREADS, 1, 1}, &plane);
    }
}

static void upload_part(VhDevice *device, VhUploader *uploader, const VhUpload *upload, int part)
{
    const VhLayout *layout = &upload->layouts[part];
    for (int side = 0; side < 2; side++) {
        VhTransfer transfer = upload->transfers[part][side];
        const VhLayout *uploaded = vh_upload_layout(&transfer, layout);
        if (!transfer.planes)
            continue;
        if (transfer.scaling.size)
            transfer.to = transfer.unscaled ? transfer.unscaled : uploader->unscaled;
        if (transfer.frame.on_device) {
            vh_stream_follow(device, uploader->stream, transfer.frame.cuda_stream,
                             uploader->handover);
            import_frame(device, uploader->stream, upload->proof, uploaded, &transfer);
        } else if (transfer.is_pinned) {
            send_pinned(device, uploader, upload->proof, uploaded, &transfer);
        } else {
            unpack_frame(device, uploader->stream, upload, uploaded, &transfer);
        }
        if (transfer.scaling.size)
            scale_frame(device, uploader->stream, upload->proof, layout, &transfer,
                        upload->transfers[part][side].to);
    }
}

int vh_upload(VhDevice *device, VhUploader *uploader, const VhUpload *upload)
{
    send_packed(device, uploader, upload);
    for (int part = 0; part < upload->n_parts; part++)
        upload_part(device, uploader, upload, part);
    return device->status;
}
