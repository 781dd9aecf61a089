/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and decodes the streams that the mov demuxer finds in a HEIF file. */
#ifndef AVFORMAT_VMAF_HIP_HEIF_PARTS_H
#define AVFORMAT_VMAF_HIP_HEIF_PARTS_H

#include "libavcodec/avcodec.h"

#include "avformat.h"

/* Opens the bytes of `s` anew. Several such contexts can share them, since each seeks to read. */
int ff_vmaf_hip_heif_open_parts(AVFormatContext *s, AVFormatContext **parts);

/* The one packet of a tile, or of a picture. */
int ff_vmaf_hip_heif_decode_item(AVFormatContext *s, const AVStream *stream, const AVPacket *packet,
                                 AVFrame *frame);

/* An animation's colours, or its alpha. Starts as zeros. */
typedef struct VmafHipHeifTrack {
    AVFormatContext *parts;
    const AVStream *stream;
    AVCodecContext *decoder;
    AVPacket *packet;
} VmafHipHeifTrack;

/* With an `id` of -1, the first. Close it even if this fails. */
int ff_vmaf_hip_heif_track_open(AVFormatContext *s, VmafHipHeifTrack *track, int64_t id);
int ff_vmaf_hip_heif_track_read(VmafHipHeifTrack *track, AVFrame *frame);
void ff_vmaf_hip_heif_track_close(VmafHipHeifTrack *track);

#endif /* AVFORMAT_VMAF_HIP_HEIF_PARTS_H */
