/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/adjust.h"

#include "metrics/metric.h"
#include "picture/format.h"

static void point_to(VmafHipFrame *frame, const VhView *view, const VmafHipFormat *format,
                     int n_planes)
{
    for (int p = 0; p < 3; p++) {
        frame->data[p] = p < n_planes ? view->planes[p].data : NULL;
        frame->linesize[p] = view->planes[p].pitch;
    }
    if (format->packing == VMAFHIP_INTERLEAVED_VU)
        frame->data[1] = frame->data[2];
    frame->cuda_stream = view->stream;
}

/* Crops and turns RGB planes, or with VMAFHIP_CHROMA_NONE one of alpha. */
static VhView adjust_planes(VhMatch *m, int side, VhView view, VmafHipChroma chroma,
                            const VhAdjusted *adjusted)
{
    const VhFraming *framing = &m->findings.framings[side];
    const VmafHipFormat format = {adjusted->format.width, adjusted->format.height,
                                  m->rgb_depths[side], .chroma = chroma};
    const int buffers = chroma == VMAFHIP_CHROMA_NONE ? VH_ALPHA_BUFFERS : VH_RGB_BUFFERS;
    const VhView from = vh_view_framed(view, framing);
    if (!framing->turn)
        return from;
    const VhView to = vh_pixels_buffer(&m->pixels, buffers + side, &format, &from);
    vh_pixels_copy(&m->pixels, &from, &to);
    return to;
}

static void adjust_rgb(VhMatch *m, int side, const VmafHipFormat *own, VhAdjusted *adjusted)
{
    VmafHipFrame *frame = &adjusted->frame;
    const int depth = m->rgb_depths[side];
    const VhView rgb =
        adjust_planes(m, side, vh_view_of_rgb(own, frame, depth), VMAFHIP_CHROMA_444, adjusted);
    for (int p = 0; p < 3; p++) {
        frame->rgb[p] = rgb.planes[p].data;
        frame->rgb_linesize[p] = rgb.planes[p].pitch;
    }
    if (!frame->alpha)
        return;
    const VhView whole =
        vh_view_of(&(VmafHipFormat){own->width, own->height, depth, .chroma = VMAFHIP_CHROMA_NONE},
                   &(VmafHipFrame){.data = {frame->alpha}, .linesize = {frame->alpha_linesize}});
    const VhView alpha = adjust_planes(m, side, whole, VMAFHIP_CHROMA_NONE, adjusted);
    frame->alpha = alpha.planes[0].data;
    frame->alpha_linesize = alpha.planes[0].pitch;
}

/* Rungs that treat the reference differently must not take each other's upload of it. */
static uint64_t mark_id(uint64_t id, VhRect crop, VhColourChange change)
{
    const uint64_t mark = (uint64_t)crop.x << 48 | (uint64_t)crop.y << 32 |
                          (uint64_t)change.ranges[0] << 30 | change.matrices[0] << 26 |
                          change.matrices[1] << 22;
    return id ? id ^ mark * UINT64_C(0x9e3779b97f4a7c15) ^ 1ULL << 63 : 0;
}

/* Even a range that stays counts: it sets how much chroma a new matrix mixes into luma. */
static VhColourChange in_own_range(VhColourChange change, const VmafHipFrame *frame)
{
    if (!change.ranges[0])
        change.ranges[0] = change.ranges[1] = frame->tags.range;
    return change;
}

int vh_match_adjust(VhMatch *m, int side, const VmafHipFrame *frame, VhAdjusted *adjusted)
{
    const VhFraming *framing = &m->findings.framings[side];
    const VmafHipFormat *own = frame->format ? frame->format : &m->tracks[side].format;
    const bool is_due = !m->findings.colour_from ||
                        m->first_numbers[VH_DISTORTED] + m->n_pairs > m->findings.colour_from;
    const VhColourChange change =
        side == VH_REFERENCE && m->converts && is_due ? m->colour.change : (VhColourChange){0};
    const bool deepens = m->formats[side].depth > m->tracks[side].format.depth;
    const bool converts = vh_changes_colour(change) || deepens;
    *adjusted = (VhAdjusted){*frame, vh_framed_format(*own, framing), framing->turn || converts};
    if (!adjusted->is_copy && !vh_is_cropped(framing))
        return 0;
    const char *role = side == VH_REFERENCE ? "reference" : "distorted";
    if (vh_check_format(own, role, m->pixels.messages) < 0 ||
        vh_check_frame(frame, own, VH_LUMA, role, m->pixels.messages) < 0)
        return -EINVAL;
    VhView view = vh_view_framed(vh_view_of(own, frame), framing);
    const int n_planes = m->reads_chroma ? view.n_planes : 1;
    if (adjusted->is_copy) {
        adjusted->format.packing = VMAFHIP_PLANAR;
        adjusted->format.shift = deepens ? 0 : adjusted->format.shift;
        adjusted->format.depth = deepens ? m->formats[side].depth : adjusted->format.depth;
        const VhView copy = vh_pixels_buffer(&m->pixels, side, &adjusted->format, &view);
        if (converts) {
            vh_change_colour(&m->pixels, in_own_range(change, frame), &view, &copy, n_planes);
        } else {
            view.n_planes = n_planes;
            vh_pixels_copy(&m->pixels, &view, &copy);
        }
        view = copy;
    }
    if (m->rgb_depths[side] && frame->rgb[0])
        adjust_rgb(m, side, own, adjusted);
    point_to(&adjusted->frame, &view, &adjusted->format, n_planes);
    adjusted->frame.format = &adjusted->format;
    adjusted->frame.id = mark_id(frame->id, framing->crop, change);
    return m->pixels.status;
}
