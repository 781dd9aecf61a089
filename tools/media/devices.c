/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/devices.h"

#include "tools/media/messages.h"

typedef struct MediaDevice {
    struct MediaDevice *next;
    AVBufferRef *context;
    enum AVHWDeviceType type;
    char name[];
} MediaDevice;

enum AVHWDeviceType media_device_type(const AVBufferRef *device)
{
    return device ? ((const AVHWDeviceContext *)device->data)->type : AV_HWDEVICE_TYPE_NONE;
}

const AVCodec *media_find_decoder(enum AVCodecID id, enum AVHWDeviceType type)
{
    const AVCodecHWConfig *config;
    void *state = NULL;
    for (const AVCodec *codec; type && (codec = av_codec_iterate(&state));)
        for (int i = 0; codec->id == id && (config = avcodec_get_hw_config(codec, i)); i++)
            if (av_codec_is_decoder(codec) && config->device_type == type)
                return codec;
    return avcodec_find_decoder(id);
}

int media_prepare_codec(AVCodecContext **context, const AVCodec *codec,
                        const AVCodecParameters *parameters, AVRational time_base,
                        atomic_bool *warned)
{
    *context = avcodec_alloc_context3(codec);
    if (!*context)
        return AVERROR(ENOMEM);
    (*context)->pkt_timebase = time_base;
    (*context)->thread_count = 0;
    (*context)->apply_cropping = 0;
    media_watch_decoder(*context, warned);
    return avcodec_parameters_to_context(*context, parameters);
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

int media_find_device(const AVBufferRef **found, MediaDevices *devices, enum AVHWDeviceType type,
                      const char *name)
{
    MediaDevice *device;
    vh_lock(&devices->lock);
    const int status = find_or_open(&device, devices, type, name);
    vh_unlock(&devices->lock);
    *found = device ? device->context : NULL;
    return status;
}

int media_attach_device(AVCodecContext *codec, MediaDevices *devices, const MediaFlags *flags)
{
    const enum AVHWDeviceType type = av_hwdevice_find_type_by_name(flags->hwaccel);
    const char *name = flags->hwaccel_device ? flags->hwaccel_device : "";
    const AVCodecHWConfig *config;
    const AVBufferRef *device = NULL;
    const int status = type ? media_find_device(&device, devices, type, name) : 0;
    for (int i = 0; !type && !device && (config = avcodec_get_hw_config(codec->codec, i)); i++)
        media_find_device(&device, devices, config->device_type, name);
    return device ? av_buffer_replace(&codec->hw_device_ctx, device) : status;
}

void media_devices_close(MediaDevices *devices)
{
    for (MediaDevice *device; (device = devices->first); av_free(device)) {
        devices->first = device->next;
        av_buffer_unref(&device->context);
    }
}
