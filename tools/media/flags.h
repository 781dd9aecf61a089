/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input's flags, with the meaning that they have for ffmpeg. */
#ifndef VH_TOOLS_MEDIA_FLAGS_H
#define VH_TOOLS_MEDIA_FLAGS_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "tools/media/source.h"

enum { CROP_NONE, CROP_ALL, CROP_CODEC, CROP_CONTAINER };

/* Times are in microseconds. Those that are not given are AV_NOPTS_VALUE. */
typedef struct MediaFlags {
    const AVClass *class;
    char *format;
    int64_t start, duration, end, offset, timeout;
    AVRational rate; /* 0/0 if it is not given */
    char *hwaccel, *hwaccel_device;
    enum AVPixelFormat hwaccel_format;
    int cropping, autorotate;
    int rendition;   /* of a manifest, or -1 */
    double rotation; /* NaN if it is not given, as the flips are -1 */
    int hflip, vflip;
    AVDictionary *format_options, *codec_options;
} MediaFlags;

/* `argv` may be NULL. Free the flags even if this fails. */
int media_flags_parse(MediaFlags *flags, const VhText *argv, VhText *cause);
void media_flags_free(MediaFlags *flags);

static inline bool media_flags_set_rotation(const MediaFlags *flags)
{
    return !isnan(flags->rotation) || flags->hflip >= 0 || flags->vflip >= 0;
}

#endif
