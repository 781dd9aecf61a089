/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

#include "filters.h"
#include "vmaf_hip_upstream.h"

AVFilterLink *ff_vmaf_hip_link_before(const AVFilterLink *link, unsigned hops)
{
    const AVFilterContext *src = link->src;

    if (hops >= src->graph->nb_filters || !src->nb_inputs)
        return NULL;
    return src->inputs[0]->type == AVMEDIA_TYPE_VIDEO ? src->inputs[0] : NULL;
}

const AVFilterContext *ff_vmaf_hip_source_of(const AVFilterLink *link)
{
    const AVFilterLink *before;

    for (unsigned hops = 0; (before = ff_vmaf_hip_link_before(link, hops)); hops++)
        link = before;
    return link->src;
}

enum AVColorSpace ff_vmaf_hip_matrix_meant(enum AVColorSpace tag)
{
    return tag == AVCOL_SPC_UNSPECIFIED || tag == AVCOL_SPC_SMPTE170M ? AVCOL_SPC_BT470BG : tag;
}

static bool comes_from(const AVFilterLink *link, const char *names)
{
    return av_match_name(link->src->filter->name, names);
}

static bool has_colour_matrix(const AVFilterLink *link)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(link->format);

    return desc->nb_components >= 3 && !(desc->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_XYZ));
}

static bool converts_matrix_unasked(const AVFilterLink *in, const AVFilterLink *out)
{
    int64_t asked;

    return comes_from(out, "scale") &&
           ff_vmaf_hip_matrix_meant(in->colorspace) != ff_vmaf_hip_matrix_meant(out->colorspace) &&
           has_colour_matrix(in) && has_colour_matrix(out) &&
           av_opt_get_int(out->src, "out_color_matrix", AV_OPT_SEARCH_CHILDREN, &asked) >= 0 &&
           (asked < 0 || asked == AVCOL_SPC_UNSPECIFIED);
}

static bool resizes(const AVFilterLink *in, const AVFilterLink *out)
{
    return in->w != out->w || in->h != out->h;
}

static bool carries_rgb(const AVFilterLink *link)
{
    return av_pix_fmt_desc_get(link->format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

bool ff_vmaf_hip_was_rgb(const AVFilterLink *link)
{
    for (unsigned hops = 0; link && !carries_rgb(link); hops++)
        link = ff_vmaf_hip_link_before(link, hops);
    return link;
}

/* Only the last scaler counts, and none whose format the user has set. */
static void check_way_of_rgb(const AVFilterLink *out, const char *role, VmafHipLogContext *log)
{
    const AVFilterLink *in;

    for (unsigned hops = 0; (in = ff_vmaf_hip_link_before(out, hops)) && !comes_from(out, "scale");
         hops++, out = in)
        if (comes_from(out, "format"))
            return;
    if (!in || !carries_rgb(in))
        return;
    if (carries_rgb(out))
        ff_vmaf_hip_warn(log, "advice",
                         "The %s is scaled as RGB for the colour metrics, and only then becomes "
                         "YUV for any others. Those may score it a little otherwise than they do "
                         "alone. Put format=%s after the scaler, and both runs agree.",
                         role, av_get_pix_fmt_name(out->format));
    else
        ff_vmaf_hip_warn(log, "advice",
                         "The %s was RGB, but reaches the colour metrics as %s, with the tags "
                         "that the log shows. To keep it RGB, put format=gbrp on it, and use only "
                         "filters that take RGB.",
                         role, av_get_pix_fmt_name(out->format));
}

void ff_vmaf_hip_check_scalers(const AVFilterLink *input, const char *role, VmafHipLogContext *log)
{
    const AVFilterLink *out = input, *in;

    if (vmafhip_sees_colour(log->scorer))
        check_way_of_rgb(input, role, log);
    for (unsigned hops = 0; (in = ff_vmaf_hip_link_before(out, hops)); hops++, out = in) {
        /* Another filter on the same pictures, such as psnr, can force that. */
        if (converts_matrix_unasked(in, out))
            ff_vmaf_hip_warn(log, "scaler",
                             "%s converts the colour matrix from %s to %s to suit another filter, "
                             "which changes the scores. To keep the samples, give both inputs one "
                             "tag with setparams=colorspace=%s.",
                             out->src->name, av_color_space_name(in->colorspace),
                             av_color_space_name(out->colorspace),
                             av_color_space_name(in->colorspace));
        if (comes_from(out, "scale_cuda") && resizes(in, out))
            ff_vmaf_hip_warn(
                log, "scaler",
                "scale_cuda changes the size of the %s, and gives VMAF up to 10 points "
                "lower than FFmpeg's scale does. Leave it out, and let this filter "
                "scale; size=%dx%d scales both inputs.",
                role, out->w, out->h);
    }
}

static bool is_hardware_crop(const AVFilterLink *out)
{
    return comes_from(out, "crop") &&
           av_pix_fmt_desc_get(out->format)->flags & AV_PIX_FMT_FLAG_HWACCEL;
}

/* It scales only what lies within the crop fields, but then passes those on. */
static bool uses_up_crop_fields(const AVFilterLink *in, const AVFilterLink *out)
{
    return comes_from(out, "scale_cuda") &&
           ff_filter_link((AVFilterLink *)in)->hw_frames_ctx->data !=
               ff_filter_link((AVFilterLink *)out)->hw_frames_ctx->data;
}

int ff_vmaf_hip_crop_fields_hold(const AVFilterLink *input, VmafHipLogContext *log)
{
    const AVFilterLink *out = input, *in;
    const char *misreader = NULL; /* the filter after this point that moves the picture */
    bool spent = false, cropped_later = false, cropped_before = false;

    for (unsigned hops = 0; (in = ff_vmaf_hip_link_before(out, hops)); hops++, out = in) {
        if (is_hardware_crop(out) && misreader)
            return ff_vmaf_hip_fail(log, AVERROR(EINVAL),
                                    "Input %d is cropped while on the GPU, by crop or by its "
                                    "container, and FFmpeg's %s then takes it for the whole "
                                    "picture. Crop once and last, or leave out "
                                    "-hwaccel_output_format.",
                                    FF_INLINK_IDX(input), misreader);
        if (is_hardware_crop(out))
            *(spent ? &cropped_before : &cropped_later) = true;
        if (uses_up_crop_fields(in, out)) {
            spent = true;
            /* A later crop adds to the stale fields. */
            misreader = cropped_later ? "crop" : NULL;
        } else if (resizes(in, out) || comes_from(out, "crop,hflip,vflip,transpose,rotate")) {
            misreader = out->src->filter->name;
        }
    }
    return !spent || (cropped_later && !cropped_before);
}
