/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The upload helper: the only way for a picture to reach the device. Host frames are first packed
 * into a parcel in pinned memory, so the device reads no caller's host frame unless that is_pinned.
 */
#ifndef VH_GPU_UPLOAD_H
#define VH_GPU_UPLOAD_H

#include "gpu/device.h"
#include "picture/parcel.h"

/*
 * All pictures are made on one stream, so one buffer serves every frame that waits to be scaled.
 * Parcels have a stream of their own, so that the link never waits for a kernel.
 */
typedef struct VhUploader {
    VhStream link, stream;
    VhEvent handover;
    void *unscaled;
} VhUploader;

int vh_uploader_open(VhDevice *device, VhUploader *uploader);
void vh_uploader_drain(VhDevice *device, const VhUploader *uploader);
void vh_uploader_close(VhDevice *device, VhUploader *uploader);

/* Queues a copy to `landing`. Nothing that is queued already may use that device memory. */
int vh_upload_parcel(VhDevice *device, VhUploader *uploader, const VhParcel *parcel, void *landing);

/*
 * Queues both transfers, whose `to` is device memory, behind their parcel. Frames that are
 * on_device are read until the uploader's stream is drained.
 */
int vh_upload(VhDevice *device, const VhUploader *uploader, const void *landing,
              const VhLayout *layout, const VhTransfer transfers[2]);

#endif
