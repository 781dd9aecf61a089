/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/nal.h"

#include <string.h>

enum { H264_IDR = 5, H264_SPS = 7, H264_PPS = 8, H264_LENGTH_BYTE = 4 };
enum { HEVC_IDR = 19, HEVC_IDR_N_LP = 20, HEVC_VPS = 32, HEVC_PPS = 34, HEVC_LENGTH_BYTE = 21 };
enum { NO_OUTPUT_OF_PRIOR_PICS = 0x40, SHORTEST_UNIT = 3 };

/* The bytes of the length before each unit, or 0 if there are start codes instead. */
static int length_size(const AVCodecParameters *p)
{
    const int at = p->codec_id == AV_CODEC_ID_H264 ? H264_LENGTH_BYTE : HEVC_LENGTH_BYTE;
    return p->extradata_size > at && (p->extradata[0] || p->extradata[1])
               ? (p->extradata[at] & 3) + 1
               : 0;
}

static const uint8_t *find_start_code(const uint8_t *from, const uint8_t *end)
{
    return memmem(from, end - from, "\0\0\1", 3) ?: end;
}

static bool is_known(const uint8_t *unit, const uint8_t *end, const AVCodecParameters *p)
{
    while (end > unit && !end[-1])
        end--;
    return p->extradata_size && memmem(p->extradata, p->extradata_size, unit, end - unit);
}

MediaNalInfo media_inspect_nal_units(const AVPacket *packet, const AVCodecParameters *p)
{
    const bool is_h264 = p->codec_id == AV_CODEC_ID_H264;
    const int n_length_bytes = length_size(p);
    const uint8_t *end = packet->data + packet->size;
    MediaNalInfo info = {0};
    for (const uint8_t *at = n_length_bytes ? packet->data : find_start_code(packet->data, end);
         end - at >= (n_length_bytes ?: 3) + SHORTEST_UNIT;) {
        const uint8_t *unit = at + (n_length_bytes ?: 3);
        const int type = is_h264 ? *unit & 31 : *unit >> 1 & 63;
        if (is_h264 ? type && type <= H264_IDR : type < HEVC_VPS) {
            info.is_idr = is_h264 ? type == H264_IDR
                                  : (type == HEVC_IDR || type == HEVC_IDR_N_LP) &&
                                        !(unit[2] & NO_OUTPUT_OF_PRIOR_PICS);
            break;
        }
        int64_t length = 0;
        while (n_length_bytes && at < unit)
            length = length << 8 | *at++;
        at = n_length_bytes ? unit + FFMIN(length, end - unit) : find_start_code(unit, end);
        if (is_h264 ? type == H264_SPS || type == H264_PPS : type <= HEVC_PPS)
            info.has_new_parameters |= !is_known(unit, at, p);
    }
    return info;
}
