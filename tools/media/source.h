/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video as the user names it. This header needs none of FFmpeg's. */
#ifndef VH_TOOLS_MEDIA_SOURCE_H
#define VH_TOOLS_MEDIA_SOURCE_H

#include "base/text.h"

/* Its members are borrowed. */
typedef struct MediaSource {
    const char *location; /* what follows ffmpeg's -i */
    const VhText *flags;  /* the argv before it, or NULL */
    const char *filter;   /* a chain, or NULL */
} MediaSource;

/* What the start of the file tells about the video. */
typedef struct MediaInfo {
    int width, height, depth; /* as stored */
    double seconds;           /* NaN if it is not known */
    bool suits_hardware;      /* any GPU's decoder gives the pictures that software does */
    int pixel_format;         /* an AVPixelFormat */
    int rate[2];              /* frames in so many seconds; zeros if the file states none */
    bool is_picture;          /* its format is one for stills */
    char stream[24];          /* ffmpeg's specifier for it */
} MediaInfo;

/* The first video, for a file that has not been opened. */
static inline const char *media_stream_of(const MediaInfo *info)
{
    return *info->stream ? info->stream : "V:0";
}

/* Whether tools/media takes these input flags. The cause holds no secret. */
int media_check_flags(const VhText *flags, VhText *cause);

/* Adds the flags that stop FFmpeg from reading an existing file's name as a pattern. */
void media_add_literal_flags(VhText *flags, const char *location);

#endif
