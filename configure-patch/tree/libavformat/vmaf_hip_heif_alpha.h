/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a HEIF picture's alpha, which the mov demuxer does not tell from a depth map. */
#ifndef AVFORMAT_VMAF_HIP_HEIF_ALPHA_H
#define AVFORMAT_VMAF_HIP_HEIF_ALPHA_H

#include <stdbool.h>

#include "avio.h"

typedef struct VmafHipHeifAlpha {
    int64_t id; /* of its item or its track; -1 if there is none */
    bool is_premultiplied;
} VmafHipHeifAlpha;

/* Reads the file from its start. `picture` is an item's ID. */
int ff_vmaf_hip_heif_find_alpha(AVIOContext *pb, int64_t picture, VmafHipHeifAlpha *alpha);

/* The same for an animation. It also gives the ID of the track that has this alpha, or -1. */
int ff_vmaf_hip_heif_find_alpha_track(AVIOContext *pb, int64_t *colour, VmafHipHeifAlpha *alpha);

#endif /* AVFORMAT_VMAF_HIP_HEIF_ALPHA_H */
