/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame on which a HEIF picture's decoded tiles and alpha are put together. */
#ifndef AVFORMAT_VMAF_HIP_HEIF_CANVAS_H
#define AVFORMAT_VMAF_HIP_HEIF_CANVAS_H

#include <stdbool.h>

#include "libavutil/frame.h"

/* Gives a frame that has its size the format and the properties of a tile, and zeros as samples. */
int ff_vmaf_hip_canvas_init(AVFrame *canvas, const AVFrame *tile, bool with_alpha);

/* Copies what lies within the canvas of a tile that starts at x and y. */
int ff_vmaf_hip_canvas_paste(AVFrame *canvas, const AVFrame *tile, int x, int y, bool as_alpha);

#endif /* AVFORMAT_VMAF_HIP_HEIF_CANVAS_H */
