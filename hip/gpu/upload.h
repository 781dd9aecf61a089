/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The only way for anything to reach the device. Host frames are first packed into pinned memory,
 * so the device reads a caller's host frame only if that is_pinned.
 */
#ifndef VH_GPU_UPLOAD_H
#define VH_GPU_UPLOAD_H

#include "gpu/proof.h"
#include "picture/packed_frames.h"

/*
 * All pictures are made on one stream, so one buffer serves every frame that waits to be scaled.
 * Host frames are copied on a stream of their own, so that PCIe never waits for a kernel.
 */
typedef struct VhUploader {
    VhStream pcie, stream;
    VhEvent handover;
    void *unscaled;
} VhUploader;

int vh_uploader_open(VhDevice *device, VhUploader *uploader);
void vh_uploader_drain(VhDevice *device, const VhUploader *uploader);
void vh_uploader_close(VhDevice *device, VhUploader *uploader);

/* Returns a copy in device memory, which the caller frees, also after a failure. */
void *vh_upload_table(VhDevice *device, const VhUploader *uploader, const void *table, size_t size);

/* A pair on its way to the device. The transfers' `to` is device memory. */
typedef struct VhUpload {
    const VhPackedFrames *packed;
    void *landing; /* device memory for those, which nothing that is queued already may use */
    const VhLayout *layouts;
    const VhTransfer (*transfers)[2]; /* by part and side */
    int n_parts;
    VhProof *proof;
} VhUpload;

/* Frames that are on_device or pinned are read until the uploader's stream is drained. */
int vh_upload(VhDevice *device, VhUploader *uploader, const VhUpload *upload);

#endif
