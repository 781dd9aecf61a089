/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The devices that decode. Inputs that share one share its context, so their frames stay on it. */
#ifndef VH_TOOLS_MEDIA_DEVICES_H
#define VH_TOOLS_MEDIA_DEVICES_H

#include <stdatomic.h>

#include "base/thread.h"
#include "tools/media/flags.h"

/* Starts as {VH_LOCK_INIT}. Any thread may open a device. */
typedef struct MediaDevices {
    VhLock lock;
    struct MediaDevice *first;
} MediaDevices;

/* AV_HWDEVICE_TYPE_NONE for NULL. */
enum AVHWDeviceType media_device_type(const AVBufferRef *device);

/* A decoder that can use such a device, or else the usual one, or NULL. */
const AVCodec *media_find_decoder(enum AVCodecID id, enum AVHWDeviceType type);

/* Makes the context for a stream, which the caller opens and frees. See media_watch_decoder. */
int media_prepare_codec(AVCodecContext **context, const AVCodec *codec,
                        const AVCodecParameters *parameters, AVRational time_base,
                        atomic_bool *warned);

/* Opens it on first use, and keeps it. `name` may be "". */
int media_find_device(const AVBufferRef **found, MediaDevices *devices, enum AVHWDeviceType type,
                      const char *name);

/* Sets the codec's hw_device_ctx. With -hwaccel auto, finding no device is no failure. */
int media_attach_device(AVCodecContext *codec, MediaDevices *devices, const MediaFlags *flags);

/* Leaves it empty, and ready for use. */
void media_devices_close(MediaDevices *devices);

#endif
