/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the filter, the ffmpeg program and vmaf-hip must all think alike of a file's streams. */
#ifndef AVFORMAT_VMAF_HIP_STREAMS_H
#define AVFORMAT_VMAF_HIP_STREAMS_H

#include <stdbool.h>
#include <string.h>

#include "libavutil/avstring.h"

#include "avformat.h"

/* The first video of the highest rank is scored. A poster frame may be a default stream too. */
static inline int vmaf_hip_stream_rank(const AVStream *stream)
{
    const bool moves =
        stream->nb_frames != 1 && !(stream->disposition & AV_DISPOSITION_STILL_IMAGE);

    return 2 * moves + !!(stream->disposition & AV_DISPOSITION_DEFAULT);
}

/* Its packets hold decoded frames, so their sizes say nothing. */
static inline bool vmaf_hip_is_joined_heif(const AVFormatContext *file)
{
    return !strcmp(file->iformat->name, "vmaf_hip_heif");
}

static inline bool vmaf_hip_is_heif(const AVFormatContext *file)
{
    const AVDictionaryEntry *brand = av_dict_get(file->metadata, "major_brand", NULL, 0);

    return brand && (av_match_name("mov", file->iformat->name) || vmaf_hip_is_joined_heif(file)) &&
           av_match_name(brand->value, "avif,avis,heic,heix,hevc,mif1,msf1");
}

/* Whether each frame is a picture file, of any codec. */
static inline bool vmaf_hip_is_image_sequence(const AVFormatContext *file)
{
    return av_strstart(file->iformat->name, "image2", NULL) || strstr(file->iformat->name, "_pipe");
}

static inline bool vmaf_hip_is_picture_container(const AVFormatContext *file)
{
    return vmaf_hip_is_heif(file) ||
           av_match_name(file->iformat->name, "apng,gif,jpegxl_anim,webp_anim");
}

#endif /* AVFORMAT_VMAF_HIP_STREAMS_H */
