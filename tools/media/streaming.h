/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Stands between a demuxer and the files that it opens. It shows HLS and DASH one rendition of a
 * manifest, and notices the segments that they would silently skip.
 */
#ifndef VH_TOOLS_MEDIA_STREAMING_H
#define VH_TOOLS_MEDIA_STREAMING_H

#include <libavformat/avformat.h>

#include "tools/media/manifest.h"

typedef struct MediaStreaming {
    Manifest manifest;
    int rendition; /* the one that is read */
    bool is_manifest, needs_every_segment;
    VhText refusal; /* of the manifest */
    VhText missing; /* the URL that failed, until it is opened after all */
    int missing_status;
    int64_t missing_start; /* of its byte range, or -1 */
    bool has_skipped, holds_lock;
    int (*open)(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **);
} MediaStreaming;

/* As avformat_open_input. With a `rendition` of -1 it reads the best, and may skip segments. */
int media_streaming_open(MediaStreaming *streaming, int rendition, AVFormatContext **file,
                         const char *location, const AVInputFormat *format, AVDictionary **options);

/* Fails if the manifest was refused or a segment is missing, and adds the cause. */
int media_streaming_check(const MediaStreaming *streaming, bool at_end, VhText *cause);

void media_streaming_free(MediaStreaming *streaming);

#endif
