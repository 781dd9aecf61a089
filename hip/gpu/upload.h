/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The upload helper: the only way for a picture to reach the device. Host frames are first copied
 * (vh_stage) to a port's pinned memory, so the device reads no caller's host frame unless that
 * is_pinned.
 */
#ifndef VH_GPU_UPLOAD_H
#define VH_GPU_UPLOAD_H

#include "gpu/device.h"
#include "picture/stage.h"

/* What one pair in flight needs. It is free again when the work that followed the upload is done.
 */
typedef struct VhUploadPort {
    void *pinned[2];
    VhEvent produced, uploaded;
} VhUploadPort;

int vh_upload_port_open(VhDevice *device, VhUploadPort *port, size_t staging_size);
void vh_upload_port_close(VhDevice *device, VhUploadPort *port);

/* All pictures come by one stream, so one buffer serves every frame that waits to be scaled. */
typedef struct VhUploader {
    VhStream stream;
    void *unscaled;
} VhUploader;

/*
 * Queues both transfers, whose `to` is device memory. Frames that are on_device are read until the
 * uploader's stream is drained.
 */
int vh_upload(VhDevice *device, const VhUploader *uploader, const VhUploadPort *port,
              const VhLayout *layout, const VhTransfer transfers[2]);

#endif
