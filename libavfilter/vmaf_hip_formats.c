/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A filter that offers lists lets FFmpeg convert one input to suit the other, or the output. So we
 * wait a round, look at what each input would be if nothing converted it, and ask for just that.
 */

#include "config_components.h"

#include "libavutil/avconfig.h"
#include "libavutil/pixdesc.h"

#include "filters.h"
#include "formats.h"
#include "version.h"
#include "video.h"
#include "vmaf_hip_formats.h"
#include "vmaf_hip_planes.h"
#include "vmaf_hip_still.h"
#include "vmaf_hip_upstream.h"

/* What vmaf_hip_rgb.c needs. */
#define CAN_CONVERT (CONFIG_SCALE_FILTER + CONFIG_FORMAT_FILTER == 2)

/* By chroma layout and depth: what an input is converted to, when it has to be. */
static const enum AVPixelFormat planar_formats[4][4] = {
    {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV420P16},
    {AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV422P16},
    {AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV444P16},
    {AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY10, AV_PIX_FMT_GRAY12, AV_PIX_FMT_GRAY16},
};

static bool has_flag(enum AVPixelFormat pix_fmt, uint64_t flags)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(pix_fmt);

    return desc && desc->flags & flags;
}

static bool is_rgb(enum AVPixelFormat pix_fmt)
{
    return has_flag(pix_fmt, AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_XYZ);
}

static bool describe_chroma(const AVPixFmtDescriptor *desc, VmafHipFormat *format)
{
    const AVComponentDescriptor *u = &desc->comp[1], *v = &desc->comp[2];

    if (desc->log2_chroma_w > 1 || desc->log2_chroma_h > desc->log2_chroma_w || u->plane != 1)
        return false;
    if (desc->log2_chroma_h)
        format->chroma = VMAFHIP_CHROMA_420;
    else
        format->chroma = desc->log2_chroma_w ? VMAFHIP_CHROMA_422 : VMAFHIP_CHROMA_444;
    if (v->plane == 1)
        format->packing = u->offset ? VMAFHIP_INTERLEAVED_VU : VMAFHIP_INTERLEAVED_UV;
    return true;
}

bool ff_vmaf_hip_describe_format(enum AVPixelFormat pix_fmt, VmafHipFormat *format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(pix_fmt);
    const AVComponentDescriptor *luma;

    if (!desc || is_rgb(pix_fmt) ||
        desc->flags & (AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT))
        return false;
    luma = &desc->comp[0];
    if (luma->depth < 8 || luma->depth > 16 || luma->step != (luma->depth > 8 ? 2 : 1))
        return false;
    if (luma->depth > 8 && has_flag(pix_fmt, AV_PIX_FMT_FLAG_BE) != AV_HAVE_BIGENDIAN)
        return false;

    *format = (VmafHipFormat){
        .depth = luma->depth,
        .shift = luma->shift,
        .chroma = VMAFHIP_CHROMA_NONE,
    };
    return desc->nb_components < 3 || describe_chroma(desc, format);
}

enum AVPixelFormat ff_vmaf_hip_planar_format(VmafHipChroma layout, int depth)
{
    return planar_formats[layout][FFMIN((depth - 7) / 2, 3)];
}

static bool is_accepted(enum AVPixelFormat pix_fmt)
{
    VmafHipFormat format;

    return has_flag(pix_fmt, AV_PIX_FMT_FLAG_HWACCEL) ||
           ff_vmaf_hip_describe_format(pix_fmt, &format);
}

static bool describe_colour_format(enum AVPixelFormat pix_fmt, VmafHipFormat *format)
{
    return ff_vmaf_hip_describe_format(pix_fmt, format) && format->chroma != VMAFHIP_CHROMA_NONE;
}

static enum AVPixelFormat closest_planar_format(enum AVPixelFormat pix_fmt)
{
    enum AVPixelFormat best = AV_PIX_FMT_NONE;

    for (size_t i = 0; i < FF_ARRAY_ELEMS(planar_formats); i++)
        for (size_t j = 0; j < FF_ARRAY_ELEMS(planar_formats[i]); j++)
            best = av_find_best_pix_fmt_of_2(best, planar_formats[i][j], pix_fmt, 0, NULL);
    return best;
}

/* One of the things that FFmpeg negotiates on a link. */
typedef struct Property {
    size_t offset;    /* of its list in AVFilterFormatsConfig */
    unsigned settled; /* a list no longer than this leaves no choice */
} Property;

static const Property pixel_format = {offsetof(AVFilterFormatsConfig, formats), 1};
static const Property colour_space = {offsetof(AVFilterFormatsConfig, color_spaces), 1};
/* A source with no range tag also offers to call it limited. */
static const Property colour_range = {offsetof(AVFilterFormatsConfig, color_ranges), 2};

static AVFilterFormats **list_of(AVFilterFormatsConfig *cfg, const Property *property)
{
    return (AVFilterFormats **)((uint8_t *)cfg + property->offset);
}

static bool is_offered(AVFilterLink *link, const Property *property, int value)
{
    const AVFilterFormats *list = *list_of(&link->incfg, property);

    for (unsigned i = 0; list && i < list->nb_formats; i++)
        if (list->formats[i] == value)
            return true;
    return !list;
}

/* Some filters, such as extractplanes and this one, choose only once their inputs have. */
static bool upstream_has_chosen(const AVFilterContext *ctx)
{
    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        const AVFilterLink *link = ctx->inputs[i];

        for (unsigned hops = 0; link && link->src != ctx;
             link = ff_vmaf_hip_link_before(link, hops++))
            if (!link->incfg.formats)
                return false;
    }
    return true;
}

/* What arrives on a link if no scaler before it makes use of its freedom, or NULL if unknown. */
static const AVFilterFormats *native_list(AVFilterLink *link, const Property *property)
{
    AVFilterLink *upstream = link;

    for (unsigned hops = 0; upstream; upstream = ff_vmaf_hip_link_before(upstream, hops++)) {
        const AVFilterFormats *list = *list_of(&upstream->incfg, property);

        if (list && list->nb_formats && list->nb_formats <= property->settled)
            return is_offered(link, property, list->formats[0]) ? list : NULL;
    }
    return NULL;
}

static enum AVPixelFormat native_format(AVFilterLink *link)
{
    const AVFilterFormats *list = native_list(link, &pixel_format);

    return list ? list->formats[0] : AV_PIX_FMT_NONE;
}

/* Against RGB, or against a still in colour, a gray still is RGB. */
static bool stands_for_rgb(AVFilterLink *link, AVFilterLink *partner)
{
    enum AVPixelFormat other = native_format(partner);

    return CAN_CONVERT && ff_vmaf_hip_is_gray(native_format(link)) && ff_vmaf_hip_is_still(link) &&
           (is_rgb(other) || (other != AV_PIX_FMT_NONE && !ff_vmaf_hip_is_gray(other) &&
                              ff_vmaf_hip_is_still(partner)));
}

static enum AVPixelFormat meant_format(AVFilterLink *link, AVFilterLink *partner)
{
    enum AVPixelFormat own = native_format(link);

    return stands_for_rgb(link, partner)
               ? ff_vmaf_hip_planes_format(av_pix_fmt_desc_get(own)->comp[0].depth, false)
               : own;
}

/* A video's alpha counts only against a still, since many decoders and encoders drop it. */
static bool counts_alpha(AVFilterLink *link)
{
    AVFilterLink *reference = link->dst->inputs[link->dst->nb_inputs - 1];

    return ff_vmaf_hip_has_alpha(native_format(link)) &&
           (ff_vmaf_hip_is_still(reference) ||
            (ff_vmaf_hip_is_still(link) && !ff_vmaf_hip_has_alpha(native_format(reference))));
}

/* The format to ask of a link whose partner gets `other`. AV_PIX_FMT_NONE leaves it open. */
static enum AVPixelFormat choose_format(AVFilterLink *link, AVFilterLink *partner,
                                        enum AVPixelFormat other)
{
    enum AVPixelFormat own = meant_format(link, partner), common;
    VmafHipFormat ours, theirs;

    if (own != AV_PIX_FMT_NONE && !is_accepted(own))
        own = closest_planar_format(own);
    /* A yuvj format would overrule a scaler that was told to make limited range. */
    if (ff_fmt_is_forced_full_range(own) && describe_colour_format(own, &ours) &&
        !is_offered(link, &colour_range, AVCOL_RANGE_JPEG))
        own = ff_vmaf_hip_planar_format(ours.chroma, ours.depth);
    if (!describe_colour_format(other, &theirs))
        return own;

    common = ff_vmaf_hip_planar_format(theirs.chroma, theirs.depth);
    if (is_rgb(meant_format(link, partner)))
        return common;
    if (!is_offered(link, &pixel_format, common))
        return own;
    /* A scaler goes straight to the partner's format, as for libvmaf, unless that loses bits. */
    if (own == AV_PIX_FMT_NONE)
        return common;
    if (describe_colour_format(own, &ours) && ours.depth <= theirs.depth &&
        (ours.depth != theirs.depth || ours.chroma != theirs.chroma))
        return common;
    return own;
}

/* libvmaf's filter converts the reference to the distorted input's layout, and gray to colour. */
static bool match_chroma(enum AVPixelFormat *distorted, enum AVPixelFormat *reference)
{
    VmafHipFormat ours, theirs;

    if (!ff_vmaf_hip_describe_format(*distorted, &ours) ||
        !ff_vmaf_hip_describe_format(*reference, &theirs) || ours.chroma == theirs.chroma)
        return false;
    if (ours.chroma == VMAFHIP_CHROMA_NONE)
        *distorted = ff_vmaf_hip_planar_format(theirs.chroma, FFMAX(ours.depth, theirs.depth));
    else
        *reference = ff_vmaf_hip_planar_format(ours.chroma, FFMAX(ours.depth, theirs.depth));
    return true;
}

/* It settles on the distorted input's format, unless only that input comes from a scaler. */
static bool libvmaf_would_dither(AVFilterLink *distorted, AVFilterLink *reference)
{
    enum AVPixelFormat ours = native_format(distorted), theirs = native_format(reference);
    int surplus;

    if (ours == AV_PIX_FMT_NONE || theirs == AV_PIX_FMT_NONE || is_rgb(ours) != is_rgb(theirs) ||
        has_flag(ours, AV_PIX_FMT_FLAG_HWACCEL) || has_flag(theirs, AV_PIX_FMT_FLAG_HWACCEL))
        return false;
    surplus = av_pix_fmt_desc_get(theirs)->comp[0].depth - av_pix_fmt_desc_get(ours)->comp[0].depth;
    if (distorted->incfg.formats->nb_formats > 1 && reference->incfg.formats->nb_formats == 1)
        return surplus < 0;
    return surplus > 0;
}

/* Gives a list to an input and to its output, if it has one. */
static int set_list(AVFilterFormats *list, const Property *property, AVFilterFormatsConfig *in,
                    AVFilterFormatsConfig *out)
{
    int ret = ff_formats_ref(list, list_of(in, property));

    return ret < 0 || !out ? ret : ff_formats_ref(list, list_of(out, property));
}

static AVFilterFormats *accepted_formats(void)
{
    AVFilterFormats *list = NULL;

    for (enum AVPixelFormat pix_fmt = 0; av_pix_fmt_desc_get(pix_fmt); pix_fmt++)
        if (is_accepted(pix_fmt) && ff_add_format(&list, pix_fmt) < 0)
            return NULL;
    return list;
}

/* A link keeps its own colour tag. RGB, and a source that takes any tag, get the partner's. */
static const AVFilterFormats *tags_for(AVFilterLink *link, AVFilterLink *partner,
                                       const Property *property)
{
    const AVFilterFormats *native = NULL;

    if (!is_rgb(meant_format(link, partner)))
        native = native_list(link, property);
    if (!native && !is_rgb(meant_format(partner, link)))
        native = native_list(partner, property);
    return native;
}

static AVFilterFormats *choose_tags(AVFilterLink *link, AVFilterLink *partner,
                                    const Property *property, AVFilterFormats *(*all)(void))
{
    const AVFilterFormats *native = tags_for(link, partner, property);
    AVFilterFormats *list = NULL;

    if (!native)
        return all();
    for (unsigned i = 0; i < native->nb_formats; i++)
        if (ff_add_format(&list, native->formats[i]) < 0)
            return NULL;
    return list;
}

static AVFilterFormats *no_space(void)
{
    return ff_make_formats_list_singleton(AVCOL_SPC_UNSPECIFIED);
}

static AVFilterFormats *no_range(void)
{
    return ff_make_formats_list_singleton(AVCOL_RANGE_UNSPECIFIED);
}

/* With `alone`, a link that is free to choose does not take the tags of another rung. */
static int set_tags(AVFilterLink *link, AVFilterLink *partner, bool alone,
                    AVFilterFormatsConfig *in, AVFilterFormatsConfig *out)
{
    int ret =
        set_list(choose_tags(link, partner, &colour_space, alone ? no_space : ff_all_color_spaces),
                 &colour_space, in, out);

    if (ret < 0)
        return ret;
#if LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(11, 8, 100)
    ret = set_list(ff_all_alpha_modes(),
                   &(Property){.offset = offsetof(AVFilterFormatsConfig, alpha_modes)}, in, out);
    if (ret < 0)
        return ret;
#endif
#ifdef VMAF_HIP_CHROMA_LOCATIONS
    /* With one list for all links, a scaler would move one input's chroma to suit the other. */
    ret =
        set_list(ff_all_chroma_locations(),
                 &(Property){.offset = offsetof(AVFilterFormatsConfig, chroma_locations)}, in, out);
    if (ret < 0)
        return ret;
#endif
    return set_list(
        choose_tags(link, partner, &colour_range, alone ? no_range : ff_all_color_ranges),
        &colour_range, in, out);
}

/* Whether the reference would be converted in the same way for either of two rungs. */
static bool convert_alike(AVFilterLink *reference, AVFilterLink *const rungs[2])
{
    enum AVPixelFormat formats[2];
    enum AVColorSpace matrices[2];
    bool full[2];

    for (int i = 0; i < 2; i++) {
        const AVFilterFormats *spaces = tags_for(reference, rungs[i], &colour_space);
        const AVFilterFormats *ranges = tags_for(reference, rungs[i], &colour_range);

        formats[i] = choose_format(reference, rungs[i], native_format(rungs[i]));
        matrices[i] = ff_vmaf_hip_matrix_meant(spaces ? spaces->formats[0] : AVCOL_SPC_UNSPECIFIED);
        full[i] = ranges && ranges->formats[0] == AVCOL_RANGE_JPEG;
    }
    return formats[0] == formats[1] && matrices[0] == matrices[1] && full[0] == full[1];
}

/* Gray is taken too, since a scaler would drop the tag by which a PNG says that it is RGB. */
static bool can_stay_rgb(AVFilterLink *link)
{
    enum AVPixelFormat own = native_format(link);
    const AVFilterFormats *spaces = link->incfg.color_spaces, *ranges = link->incfg.color_ranges;

    if (!CAN_CONVERT || own == AV_PIX_FMT_NONE || has_flag(own, AV_PIX_FMT_FLAG_XYZ))
        return false;
    if (counts_alpha(link) || (ff_vmaf_hip_is_gray(own) && ff_vmaf_hip_is_still(link)))
        return true;
    if (is_accepted(own))
        return false;
    /* A scaler that was given a matrix or a range is meant to make YUV. */
    if (link->incfg.formats->nb_formats > 1 &&
        ((spaces && spaces->nb_formats == 1) || (ranges && ranges->nb_formats == 1)))
        return false;
    return is_rgb(own) || av_pix_fmt_desc_get(own)->nb_components < 3;
}

static VmafHipTarget target_for(AVFilterLink *link, AVFilterLink *partner,
                                enum AVPixelFormat pix_fmt)
{
    const AVFilterFormats *spaces = tags_for(link, partner, &colour_space);
    const AVFilterFormats *ranges = tags_for(link, partner, &colour_range);

    return (VmafHipTarget){true, pix_fmt, spaces ? spaces->formats[0] : AVCOL_SPC_UNSPECIFIED,
                           ranges ? ranges->formats[0] : AVCOL_RANGE_UNSPECIFIED,
                           counts_alpha(link)};
}

bool ff_vmaf_hip_same_target(const VmafHipTarget *a, const VmafHipTarget *b)
{
    return a->format == b->format && a->colorspace == b->colorspace && a->range == b->range;
}

/* Whether the metrics need more of an input than the YUV that FFmpeg would make of it. */
static bool needs_own_format(AVFilterLink *link, AVFilterLink *partner,
                             const VmafHipNegotiation *negotiation)
{
    return counts_alpha(link) || stands_for_rgb(link, partner) ||
           (negotiation->sees_colour && !is_accepted(native_format(link)));
}

/*
 * Returns whether we convert an RGB reference for each rung, as a run of its own would. Behind a
 * scaler we cannot, since that would scale in another format.
 */
static bool plan_for_each_rung(const AVFilterContext *ctx, VmafHipNegotiation *negotiation)
{
    AVFilterLink *reference = ctx->inputs[ctx->nb_inputs - 1];
    bool can = can_stay_rgb(reference) &&
               (negotiation->sees_colour || ff_vmaf_hip_is_gray(native_format(reference)) ||
                counts_alpha(reference) || reference->incfg.formats->nb_formats == 1);
    bool differs = false;

    for (unsigned i = 0; i + 1 < ctx->nb_inputs; i++) {
        bool alike = convert_alike(reference, (AVFilterLink *[]){ctx->inputs[0], ctx->inputs[i]});

        differs |= !alike;
        negotiation->differs_alone[i] = !alike && !can;
        negotiation->own_targets[i] =
            target_for(reference, ctx->inputs[i],
                       choose_format(reference, ctx->inputs[i], native_format(ctx->inputs[i])));
        negotiation->own_targets[i].is_set = !alike && can;
    }
    return differs && can;
}

/* In mid-stream the library takes a new size or chroma layout, but no new depth or kind of colour.
 */
static enum AVPixelFormat continue_format(enum AVPixelFormat earlier, enum AVPixelFormat wanted)
{
    const AVPixFmtDescriptor *before = av_pix_fmt_desc_get(earlier),
                             *now = av_pix_fmt_desc_get(wanted);

    if (!now || (before->flags | now->flags) & AV_PIX_FMT_FLAG_HWACCEL)
        return wanted;
    return before->comp[0].depth < now->comp[0].depth || is_rgb(earlier) || is_rgb(wanted) ||
                   (before->nb_components < 3) != (now->nb_components < 3)
               ? earlier
               : wanted;
}

/* All the links that are left open share one list, so that they agree. */
static AVFilterFormats *list_for(enum AVPixelFormat pix_fmt, AVFilterFormats **open)
{
    if (pix_fmt != AV_PIX_FMT_NONE)
        return ff_make_formats_list_singleton(pix_fmt);
    if (!*open)
        *open = accepted_formats();
    return *open;
}

int ff_vmaf_hip_query_formats(const AVFilterContext *ctx, VmafHipNegotiation *negotiation,
                              AVFilterFormatsConfig **cfg_in, AVFilterFormatsConfig **cfg_out)
{
    AVFilterLink *reference = ctx->inputs[ctx->nb_inputs - 1];
    AVFilterFormats *open = NULL;
    enum AVPixelFormat reference_format;
    bool converts_for_each;

    negotiation->postponed = !negotiation->postponed || !upstream_has_chosen(ctx);
    if (negotiation->postponed)
        return AVERROR(EAGAIN);

    negotiation->libvmaf_would_dither = libvmaf_would_dither(ctx->inputs[0], reference);
    reference_format = choose_format(reference, ctx->inputs[0], native_format(ctx->inputs[0]));
    converts_for_each = plan_for_each_rung(ctx, negotiation);
    for (unsigned i = 0; i < ctx->nb_inputs; i++) {
        AVFilterLink *link = ctx->inputs[i];
        AVFilterFormatsConfig *out = link == reference ? NULL : cfg_out[i];
        AVFilterLink *partner = out ? reference : ctx->inputs[0];
        enum AVPixelFormat pix_fmt =
            out ? choose_format(link, partner, reference_format) : reference_format;
        int ret;

        /* A scaler before this rung goes to the format that the reference has for it. */
        if (out && converts_for_each)
            pix_fmt = choose_format(link, partner, negotiation->own_targets[i].format);
        if (out && negotiation->match_chroma)
            negotiation->chroma_converted = match_chroma(&pix_fmt, &reference_format);
        if ((needs_own_format(link, partner, negotiation) || (!out && converts_for_each)) &&
            can_stay_rgb(link)) {
            negotiation->targets[i] = target_for(link, partner, pix_fmt);
            pix_fmt = native_format(link);
        }
        if (negotiation->has_earlier)
            pix_fmt = continue_format(negotiation->earlier[i], pix_fmt);
        ret = set_list(list_for(pix_fmt, &open), &pixel_format, cfg_in[i], out);
        if (ret < 0)
            return ret;
        ret = set_tags(link, partner, converts_for_each && is_accepted(pix_fmt), cfg_in[i], out);
        if (ret < 0)
            return ret;
    }
    return 0;
}
