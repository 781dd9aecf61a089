/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The boxes are those of ISO/IEC 23008-12. */

#include <string.h>

#include "libavutil/mem.h"

#include "libavcodec/bytestream.h"

#include "avio_internal.h"
#include "vmaf_hip_heif_alpha.h"

#define HEADER_SIZE 8
#define MAX_BOX_SIZE (64 << 20)

/* Takes the next box from `boxes`. Returns its type, or 0 after the last. */
static uint32_t next_box(GetByteContext *boxes, GetByteContext *body)
{
    const uint32_t size = bytestream2_get_be32(boxes), type = bytestream2_get_le32(boxes);

    if (size < HEADER_SIZE || size - HEADER_SIZE > (uint32_t)bytestream2_get_bytes_left(boxes))
        return 0;
    bytestream2_init(body, boxes->buffer, (int)size - HEADER_SIZE);
    bytestream2_skip(boxes, size - HEADER_SIZE);
    return type;
}

/* The body of the first box of a type. It is empty if there is none. */
static GetByteContext find_box(GetByteContext boxes, uint32_t wanted)
{
    GetByteContext body;

    for (uint32_t type; (type = next_box(&boxes, &body));)
        if (type == wanted)
            return body;
    bytestream2_init(&body, boxes.buffer, 0);
    return body;
}

static uint32_t read_item_id(GetByteContext *body, uint32_t version_and_flags)
{
    return version_and_flags >> 24 ? bytestream2_get_be32(body) : bytestream2_get_be16(body);
}

static bool names_alpha(GetByteContext auxc)
{
    char urn[64] = "";

    bytestream2_skip(&auxc, 4);
    bytestream2_get_buffer(&auxc, (uint8_t *)urn, sizeof(urn) - 1);
    return !strcmp(urn, "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") ||
           !strcmp(urn, "urn:mpeg:hevc:2015:auxid:1") || !strcmp(urn, "urn:mpeg:avc:2015:auxid:1");
}

/* Properties count from 1. Returns 0 if none says that an item is alpha. */
static unsigned find_alpha_property(GetByteContext iprp)
{
    GetByteContext properties = find_box(iprp, MKTAG('i', 'p', 'c', 'o')), body;
    unsigned index = 1;

    for (uint32_t type; (type = next_box(&properties, &body)); index++)
        if (type == MKTAG('a', 'u', 'x', 'C') && names_alpha(body))
            return index;
    return 0;
}

static bool has_property(GetByteContext iprp, uint32_t item, unsigned property)
{
    GetByteContext ipma = find_box(iprp, MKTAG('i', 'p', 'm', 'a'));
    const uint32_t version_and_flags = bytestream2_get_be32(&ipma);

    bytestream2_skip(&ipma, 4);
    while (bytestream2_get_bytes_left(&ipma)) {
        const bool is_item = read_item_id(&ipma, version_and_flags) == item;

        for (unsigned count = bytestream2_get_byte(&ipma); count; count--) {
            const unsigned index = version_and_flags & 1 ? bytestream2_get_be16(&ipma) & 0x7fff
                                                         : bytestream2_get_byte(&ipma) & 0x7f;

            if (is_item && index == property)
                return true;
        }
    }
    return false;
}

static void search_meta(GetByteContext meta, int64_t picture, VmafHipHeifAlpha *alpha)
{
    const GetByteContext iprp = find_box(meta, MKTAG('i', 'p', 'r', 'p'));
    const unsigned property = find_alpha_property(iprp);
    GetByteContext iref = find_box(meta, MKTAG('i', 'r', 'e', 'f')), body;
    const uint32_t version_and_flags = bytestream2_get_be32(&iref);

    for (uint32_t type; property && (type = next_box(&iref, &body));) {
        const uint32_t from = read_item_id(&body, version_and_flags);

        bytestream2_skip(&body, 2);
        if (type == MKTAG('p', 'r', 'e', 'm') && from == picture)
            alpha->is_premultiplied = true;
        while (type == MKTAG('a', 'u', 'x', 'l') && bytestream2_get_bytes_left(&body))
            if (read_item_id(&body, version_and_flags) == picture && alpha->id < 0 &&
                has_property(iprp, from, property))
                alpha->id = from;
    }
}

/* `path` has the types of the boxes on the way, with slashes between them. */
static GetByteContext descend(GetByteContext boxes, const char *path)
{
    for (; *path; path += path[4] ? 5 : 4)
        boxes = find_box(boxes, AV_RL32(path));
    return boxes;
}

static bool is_alpha_track(GetByteContext trak)
{
    enum { VISUAL_SAMPLE_ENTRY_SIZE = 78 };
    GetByteContext stsd = descend(trak, "mdia/minf/stbl/stsd"), entry;

    bytestream2_skip(&stsd, 8);
    if (!next_box(&stsd, &entry))
        return false;
    bytestream2_skip(&entry, VISUAL_SAMPLE_ENTRY_SIZE);
    return names_alpha(descend(entry, "auxi"));
}

static void search_moov(GetByteContext moov, int64_t *colour, VmafHipHeifAlpha *alpha)
{
    GetByteContext trak;

    for (uint32_t type; (type = next_box(&moov, &trak));) {
        GetByteContext tkhd = descend(trak, "tkhd"), auxl = descend(trak, "tref/auxl");
        GetByteContext prem = descend(trak, "tref/prem");

        if (type != MKTAG('t', 'r', 'a', 'k'))
            continue;
        alpha->is_premultiplied |= bytestream2_get_bytes_left(&prem) > 0;
        if (alpha->id < 0 && bytestream2_get_bytes_left(&auxl) && is_alpha_track(trak)) {
            /* Two times come first, whose size depends on the version. */
            bytestream2_skip(&tkhd, bytestream2_get_be32(&tkhd) >> 24 ? 16 : 8);
            alpha->id = bytestream2_get_be32(&tkhd);
            *colour = bytestream2_get_be32(&auxl);
        }
    }
}

/* Returns the size of what a box of the top level holds, and leaves the file there. */
static int64_t seek_to_box(AVIOContext *pb, uint32_t wanted)
{
    int64_t ret = avio_seek(pb, 0, SEEK_SET);

    while (ret >= 0) {
        int64_t size = (int64_t)avio_rb32(pb) - HEADER_SIZE;
        const uint32_t type = avio_rl32(pb);

        if (size == 1 - HEADER_SIZE)
            size = (int64_t)(avio_rb64(pb) - (uint64_t)2 * HEADER_SIZE);
        if (size < 0 || avio_feof(pb))
            return AVERROR_INVALIDDATA;
        if (type == wanted)
            return size <= MAX_BOX_SIZE ? size : AVERROR_INVALIDDATA;
        ret = avio_skip(pb, size);
    }
    return ret;
}

/* Free the bytes even if this fails. The body is then empty. */
static int read_box(AVIOContext *pb, uint32_t type, uint8_t **bytes, GetByteContext *body)
{
    const int size = (int)seek_to_box(pb, type);
    int ret;

    *bytes = size < 0 ? NULL : av_malloc(size);
    ret = size < 0 ? size : *bytes ? ffio_read_size(pb, *bytes, size) : AVERROR(ENOMEM);
    bytestream2_init(body, ret < 0 ? (const uint8_t *)"" : *bytes, ret < 0 ? 0 : size);
    return FFMIN(ret, 0);
}

int ff_vmaf_hip_heif_find_alpha(AVIOContext *pb, int64_t picture, VmafHipHeifAlpha *alpha)
{
    GetByteContext meta;
    uint8_t *bytes;
    const int ret = read_box(pb, MKTAG('m', 'e', 't', 'a'), &bytes, &meta);

    *alpha = (VmafHipHeifAlpha){.id = -1};
    bytestream2_skip(&meta, 4);
    search_meta(meta, picture, alpha);
    av_free(bytes);
    return ret;
}

int ff_vmaf_hip_heif_find_alpha_track(AVIOContext *pb, int64_t *colour, VmafHipHeifAlpha *alpha)
{
    GetByteContext moov;
    uint8_t *bytes;
    const int ret = read_box(pb, MKTAG('m', 'o', 'o', 'v'), &bytes, &moov);

    *alpha = (VmafHipHeifAlpha){.id = -1};
    *colour = -1;
    search_moov(moov, colour, alpha);
    av_free(bytes);
    return ret;
}
