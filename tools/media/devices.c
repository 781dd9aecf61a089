/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/devices.h"

typedef struct MediaDevice {
    struct MediaDevice *next;
    AVBufferRef *context;
    enum AVHWDeviceType type;
    char name[];
} MediaDevice;

const AVCodec *media_hardware_decoder(const MediaFlags *flags, enum AVCodecID id)
{
    const enum AVHWDeviceType type = av_hwdevice_find_type_by_name(flags->hwaccel);
    const AVCodecHWConfig *config;
    void *state = NULL;
    for (const AVCodec *codec; type && (codec = av_codec_iterate(&state));)
        for (int i = 0; codec->id == id && (config = avcodec_get_hw_config(codec, i)); i++)
            if (av_codec_is_decoder(codec) && config->device_type == type)
                return codec;
    return avcodec_find_decoder(id);
}

static int find_or_open(MediaDevice **found, MediaDevices *devices, enum AVHWDeviceType type,
                        const char *name)
{
    for (*found = devices->first; *found; *found = (*found)->next)
        if ((*found)->type == type && !strcmp((*found)->name, name))
            return 0;
    MediaDevice *device = av_malloc(sizeof *device + strlen(name) + 1);
    const int status =
        device ? av_hwdevice_ctx_create(&device->context, type, *name ? name : NULL, NULL, 0)
               : AVERROR(ENOMEM);
    if (status < 0) {
        av_free(device);
        return status;
    }
    device->next = devices->first;
    device->type = type;
    memcpy(device->name, name, strlen(name) + 1);
    *found = devices->first = device;
    return 0;
}

int media_attach_device(AVCodecContext *codec, MediaDevices *devices, const MediaFlags *flags)
{
    const enum AVHWDeviceType type = av_hwdevice_find_type_by_name(flags->hwaccel);
    const char *name = flags->hwaccel_device ? flags->hwaccel_device : "";
    const AVCodecHWConfig *config;
    MediaDevice *device = NULL;
    vh_lock(&devices->lock);
    const int status = type ? find_or_open(&device, devices, type, name) : 0;
    for (int i = 0; !type && !device && (config = avcodec_get_hw_config(codec->codec, i)); i++)
        find_or_open(&device, devices, config->device_type, name);
    vh_unlock(&devices->lock);
    return device ? av_buffer_replace(&codec->hw_device_ctx, device->context) : status;
}

void media_devices_close(MediaDevices *devices)
{
    for (MediaDevice *device; (device = devices->first); av_free(device)) {
        devices->first = device->next;
        av_buffer_unref(&device->context);
    }
}
