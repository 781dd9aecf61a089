/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * FFmpeg gives each tile of an AVIF or HEIC picture a stream, and its alpha another. The demuxer
 * vmaf_hip_heif gives the whole picture. It claims no file by itself: a program calls this.
 */
#ifndef AVFORMAT_VMAF_HIP_HEIF_H
#define AVFORMAT_VMAF_HIP_HEIF_H

#include "libavutil/opt.h"

#include "vmaf_hip_streams.h"

/* The others are items: pictures, tiles, or an animation's poster frame. */
static inline int vmaf_hip_heif_count_tracks(const AVFormatContext *file)
{
    int count = 0;

    for (unsigned i = 0; i < file->nb_streams; i++)
        count += file->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
                 file->streams[i]->nb_frames > 1;
    return count;
}

static inline bool vmaf_hip_heif_has_parts(const AVFormatContext *file)
{
    const int n_tracks = vmaf_hip_heif_count_tracks(file);

    return vmaf_hip_is_heif(file) &&
           (n_tracks ? n_tracks > 1 : file->nb_streams > 1 || file->nb_stream_groups);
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
