/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The devices that decode. Inputs that share one share its context, so their frames stay on it. */
#ifndef VH_TOOLS_MEDIA_DEVICES_H
#define VH_TOOLS_MEDIA_DEVICES_H

#include "base/thread.h"
#include "tools/media/flags.h"

/* Starts as {VH_LOCK_INIT}. Any thread may open a device. */
typedef struct MediaDevices {
    VhLock lock;
    struct MediaDevice *first;
} MediaDevices;

/* A decoder that can use the -hwaccel of the flags, or else the usual one, or NULL. */
const AVCodec *media_hardware_decoder(const MediaFlags *flags, enum AVCodecID id);

/* Sets the codec's hw_device_ctx. With -hwaccel auto, finding no device is no failure. */
int media_attach_device(AVCodecContext *codec, MediaDevices *devices, const MediaFlags *flags);

/* Leaves it empty, and ready for use. */
void media_devices_close(MediaDevices *devices);

#endif
