/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the NAL units at the start of an H.264 or HEVC packet say about decoding from there. */
#ifndef VH_TOOLS_MEDIA_NAL_H
#define VH_TOOLS_MEDIA_NAL_H

#include <libavcodec/avcodec.h>
#include <stdbool.h>

typedef struct MediaNalInfo {
    bool has_new_parameters; /* a parameter set that the extradata lacks */
    bool is_idr;             /* and it lets all earlier pictures out */
} MediaNalInfo;

MediaNalInfo media_inspect_nal_units(const AVPacket *packet, const AVCodecParameters *parameters);

#endif
