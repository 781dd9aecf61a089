/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a decoded frame needs before a graph gets it. Failures are AVERRORs. */
#ifndef VH_TOOLS_MEDIA_FRAMES_H
#define VH_TOOLS_MEDIA_FRAMES_H

#include "tools/media/input.h"

/* The format that software decoding gives, for a hardware frame of 4:2:0. Else the frame's own. */
enum AVPixelFormat media_planar_format(const AVFrame *frame);

/* Whether software decoding would give the same picture as this hardware frame. */
bool media_equals_software(const AVFrame *frame, enum AVCodecID codec);

/* AV_PIX_FMT_NONE leaves the format to the device. */
int media_download(AVFrame *frame, enum AVPixelFormat format);

/* Into media_planar_format. */
int media_download_planar(AVFrame *frame);

/* Into a buffer of another AVHWFramesContext of its size and device. */
int media_copy_on_device(AVFrame *frame, AVBufferRef *frames);

static inline bool media_is_damaged(const AVFrame *frame)
{
    return frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
}

/* Crops it, and gives it the rotation and the aspect ratio that the input asks for. */
int media_shape_frame(AVFrame *frame, const MediaInput *input);

#endif
