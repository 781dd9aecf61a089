/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "libavutil/avconfig.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "vmaf_hip_heif_canvas.h"

static bool adds_alpha(const AVPixFmtDescriptor *to, const AVPixFmtDescriptor *from)
{
    const int depth = to->comp[0].depth;
    const uint64_t flags = AV_PIX_FMT_FLAG_ALPHA | (from->flags & ~AV_PIX_FMT_FLAG_BE) |
                           (AV_HAVE_BIGENDIAN && depth > 8 ? AV_PIX_FMT_FLAG_BE : 0);

    return to->flags == flags && to->nb_components == from->nb_components + 1 &&
           to->log2_chroma_w == from->log2_chroma_w && to->log2_chroma_h == from->log2_chroma_h &&
           depth >= from->comp[0].depth;
}

/* It may be deeper: gray of 10 bits and 4:2:0 of 12 have no format with alpha. */
static enum AVPixelFormat format_with_alpha(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *best = NULL;

    for (const AVPixFmtDescriptor *desc = NULL; (desc = av_pix_fmt_desc_next(desc));)
        if (adds_alpha(desc, av_pix_fmt_desc_get(format)) &&
            (!best || desc->comp[0].depth < best->comp[0].depth))
            best = desc;
    return best ? av_pix_fmt_desc_get_id(best) : AV_PIX_FMT_NONE;
}

int ff_vmaf_hip_canvas_init(AVFrame *canvas, const AVFrame *tile, bool with_alpha)
{
    int ret = av_frame_copy_props(canvas, tile);

    canvas->format = with_alpha ? format_with_alpha(tile->format) : tile->format;
    if (ret >= 0)
        ret = canvas->format == AV_PIX_FMT_NONE ? AVERROR_PATCHWELCOME
                                                : av_frame_get_buffer(canvas, 0);
    for (int i = 0; ret >= 0 && canvas->buf[i]; i++)
        memset(canvas->buf[i]->data, 0, canvas->buf[i]->size);
    return ret;
}

/* Takes the samples from `black` to `black + span` to those from 0 to `peak`. */
static void stretch(uint16_t *samples, int count, int black, int span, int peak)
{
    for (int i = 0; span != peak && i < count; i++)
        samples[i] = ((int64_t)av_clip(samples[i] - black, 0, span) * peak + span / 2) / span;
}

static void change_depth(uint16_t *samples, int count, const AVFrame *tile, int depth,
                         bool is_chroma, bool is_alpha)
{
    const int own = av_pix_fmt_desc_get(tile->format)->comp[0].depth;
    const bool is_limited = tile->color_range != AVCOL_RANGE_JPEG;

    if (is_alpha && is_limited)
        stretch(samples, count, 16 << (own - 8), 219 << (own - 8), (1 << depth) - 1);
    else if (!is_limited && !is_chroma)
        stretch(samples, count, 0, (1 << own) - 1, (1 << depth) - 1);
    else
        for (int i = 0; i < count; i++)
            samples[i] <<= depth - own;
}

static void paste_component(AVFrame *canvas, int to, const AVFrame *tile, int from, int x, int y,
                            uint16_t *row)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(canvas->format);
    const bool is_chroma = from && !(desc->flags & AV_PIX_FMT_FLAG_RGB);
    const int across = is_chroma ? desc->log2_chroma_w : 0;
    const int down = is_chroma ? desc->log2_chroma_h : 0;
    const int left = FFMAX(x, 0) >> across, top = FFMAX(y, 0) >> down;
    const int right = AV_CEIL_RSHIFT(canvas->width, across);
    const int bottom = AV_CEIL_RSHIFT(canvas->height, down);
    const int count = FFMIN(right, (x >> across) + AV_CEIL_RSHIFT(tile->width, across)) - left;
    const int end = FFMIN(bottom, (y >> down) + AV_CEIL_RSHIFT(tile->height, down));
    const AVComponentDescriptor *comp = &desc->comp[to];

    for (int line = top; count > 0 && line < end; line++) {
        uint8_t *samples = canvas->data[comp->plane] + comp->offset +
                           (ptrdiff_t)line * canvas->linesize[comp->plane] +
                           (ptrdiff_t)left * comp->step;

        av_read_image_line(row, (const uint8_t **)tile->data, tile->linesize,
                           av_pix_fmt_desc_get(tile->format), left - (x >> across),
                           line - (y >> down), from, count, 0);
        change_depth(row, count, tile, comp->depth, is_chroma, to != from);
        for (int i = 0; i < count; i++, samples += comp->step) {
            if (comp->depth > 8)
                *(uint16_t *)samples = row[i];
            else
                *samples = row[i];
        }
    }
}

static bool fits(const AVPixFmtDescriptor *tile, const AVPixFmtDescriptor *canvas)
{
    return tile == canvas || adds_alpha(canvas, tile);
}

int ff_vmaf_hip_canvas_paste(AVFrame *canvas, const AVFrame *tile, int x, int y, bool as_alpha)
{
    const AVPixFmtDescriptor *ours = av_pix_fmt_desc_get(canvas->format);
    const AVPixFmtDescriptor *theirs = av_pix_fmt_desc_get(tile->format);
    uint16_t *row;

    if (!as_alpha && !fits(theirs, ours))
        return AVERROR_PATCHWELCOME;
    if (x >= canvas->width || y >= canvas->height || x <= -tile->width || y <= -tile->height)
        return 0;
    row = av_malloc_array(tile->width, sizeof(*row));
    if (!row)
        return AVERROR(ENOMEM);
    for (int c = 0; c < (as_alpha ? 1 : theirs->nb_components); c++)
        paste_component(canvas, as_alpha ? ours->nb_components - 1 : c, tile, c, x, y, row);
    av_free(row);
    return 0;
}
