/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * FFmpeg gives each tile of an AVIF or HEIC picture a stream, and its alpha another. The demuxer
 * vmaf_hip_heif gives the whole picture. It claims no file by itself: a program calls this.
 */
#ifndef AVFORMAT_VMAF_HIP_HEIF_H
#define AVFORMAT_VMAF_HIP_HEIF_H

#include <stdbool.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/opt.h"

#include "avformat.h"

static inline bool vmaf_hip_heif_has_parts(const AVFormatContext *file)
{
    const AVDictionaryEntry *brand = av_dict_get(file->metadata, "major_brand", NULL, 0);

    for (unsigned i = 0; i < file->nb_streams; i++)
        if (file->streams[i]->nb_frames > 1)
            return false;
    return (file->nb_streams > 1 || file->nb_stream_groups) && brand &&
           av_match_name("mov", file->iformat->name) &&
           av_match_name(brand->value, "avif,heic,heix,mif1");
}

/*
 * After avformat_open_input: replaces a picture of several streams by the whole one, and leaves any
 * other file as it is. After a failure the file is closed, and *file is NULL.
 */
static inline int vmaf_hip_heif_reopen(AVFormatContext **file)
{
    const AVInputFormat *format = av_find_input_format("vmaf_hip_heif");
    AVFormatContext *parts = *file;
    int ret;

    if (!format || !vmaf_hip_heif_has_parts(parts))
        return 0;
    *file = avformat_alloc_context();
    ret = *file ? av_opt_copy(*file, parts) : AVERROR(ENOMEM);
    if (ret >= 0) {
        (*file)->interrupt_callback = parts->interrupt_callback;
        (*file)->pb = parts->pb;
        ret = avformat_open_input(file, parts->url, format, NULL);
    }
    if (ret >= 0) {
        /* The new context takes over the duty to close the bytes' source. */
        (*file)->flags = parts->flags;
        parts->flags |= AVFMT_FLAG_CUSTOM_IO;
    } else {
        avformat_close_input(file);
    }
    avformat_close_input(&parts);
    return ret;
}

#endif /* AVFORMAT_VMAF_HIP_HEIF_H */
