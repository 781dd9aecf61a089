/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <math.h>

#include "libavutil/avstring.h"
#include "libavutil/pixdesc.h"

#include "vmaf_hip_formats.h"
#include "vmaf_hip_graph_text.h"
#include "vmaf_hip_shapes.h"

/* Encoders round a side to a multiple of 2 or 16, which changes the shape by up to this share. */
#define TOLERANCE 0.02

typedef struct Shape {
    int width, height;
    double pixel; /* a sample's width over its height */
} Shape;

typedef enum Misfit { FITS, PADDED, ROTATED, BARRED } Misfit;

typedef struct Remedy {
    const VmafHipRung *rungs;
    int n_rungs;
    VmafHipChain *chains; /* the reference's comes last */
    AVBPrint text;
} Remedy;

static Shape shape_of(const VmafHipInput *in)
{
    AVRational sar = in->link->sample_aspect_ratio;

    return (Shape){in->format.width, in->format.height,
                   sar.num > 0 && sar.den > 0 ? av_q2d(sar) : 1};
}

static double displayed(Shape shape)
{
    return shape.pixel * shape.width / shape.height;
}

static bool are_close(double a, double b)
{
    return FFMAX(a, b) <= (1 + TOLERANCE) * FFMIN(a, b);
}

static bool look_alike(Shape a, Shape b)
{
    return are_close((double)a.width / a.height, (double)b.width / b.height) ||
           are_close(displayed(a), displayed(b));
}

static bool same_size(Shape a, Shape b)
{
    return a.width == b.width && a.height == b.height;
}

static bool share_a_side(Shape a, Shape b)
{
    return a.width == b.width || a.height == b.height;
}

static Shape turned(Shape shape)
{
    return (Shape){shape.height, shape.width, 1 / shape.pixel};
}

static Misfit misfit_of(Shape ours, Shape theirs)
{
    if (same_size(ours, theirs))
        return FITS;
    if (share_a_side(ours, theirs) && are_close(ours.width, theirs.width) &&
        are_close(ours.height, theirs.height))
        return PADDED;
    if (look_alike(ours, theirs))
        return FITS;
    return look_alike(turned(ours), theirs) ? ROTATED : BARRED;
}

/* The middle of `whole` that has the shape of `other`. */
static Shape part_like(Shape whole, Shape other)
{
    double ratio = displayed(other) / displayed(whole);

    if (share_a_side(whole, other) && other.width <= whole.width && other.height <= whole.height)
        return (Shape){other.width, other.height, whole.pixel};
    if (ratio > 1)
        whole.height = 2 * (int)FFMAX(lrint(whole.height / ratio / 2), 1);
    else
        whole.width = 2 * (int)FFMAX(lrint(whole.width * ratio / 2), 1);
    return whole;
}

/* Bars fill a picture out to a screen's shape. */
static bool has_screen_shape(Shape shape)
{
    return are_close(displayed(shape), 16.0 / 9) || are_close(displayed(shape), 9.0 / 16);
}

static bool reference_has_surplus(Shape ours, Shape theirs)
{
    if (share_a_side(ours, theirs))
        return theirs.width >= ours.width && theirs.height >= ours.height;
    return has_screen_shape(theirs) || !has_screen_shape(ours);
}

static const VmafHipInput *input_of(const Remedy *r, int index)
{
    return index < r->n_rungs ? &r->rungs[index].distorted : r->rungs[0].pairing.reference;
}

static bool takes_part(const Remedy *r, int index)
{
    return !r->rungs[index].finished && ff_vmaf_hip_input_queued(input_of(r, index));
}

/* Whether colour metrics take an input as RGB, which the library does not scale. */
static bool stays_rgb(const Remedy *r, int index)
{
    return input_of(r, index)->rgb_depth && vmafhip_sees_colour(r->rungs[0].voice.scorer);
}

#define add(r, index, ...)                                                                         \
    av_strlcatf((r)->chains[index].filters, sizeof(VmafHipChain), __VA_ARGS__)

/* Before the first filter of ours on an input. */
static void bring_to_host(Remedy *r, int index)
{
    const VmafHipInput *in = input_of(r, index);

    if (in->device && !*r->chains[index].filters)
        add(r, index, "hwdownload,format=%s,", av_get_pix_fmt_name(in->sw_format));
}

/* Padding lies at the right and the bottom, and bars on both sides. */
static void add_crop(Remedy *r, int index, Shape whole, Shape part, bool stays_on_device)
{
    if (same_size(whole, part))
        return;
    if (!stays_on_device)
        bring_to_host(r, index);
    add(r, index, "crop=%d:%d%s%s,", part.width, part.height,
        misfit_of(part, whole) == PADDED ? ":0:0" : "",
        (part.width | part.height) & 1 ? ":exact=1" : "");
}

/* A scaler drops the tag by which gray is RGB, so gray is told its curve. */
static void add_rgb_scale(Remedy *r, int index, Shape target)
{
    const VmafHipInput *in = input_of(r, index);
    enum AVPixelFormat format = ff_vmaf_hip_planar_rgb(in->link->format);

    add(r, index, "scale=%d:%d:flags=bicubic,", target.width, target.height);
    if (format == AV_PIX_FMT_NONE && input_of(r, r->n_rungs)->format.chroma != VMAFHIP_CHROMA_NONE)
        format = in->rgb_depth > 8 ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_GBRP;
    if (format != AV_PIX_FMT_NONE)
        add(r, index, "format=%s,", av_get_pix_fmt_name(format));
    else if (ff_vmaf_hip_input_peek(in, in->first)->color_trc == AVCOL_TRC_UNSPECIFIED)
        add(r, index, "setparams=color_trc=iec61966-2-1,");
}

/* Gives a rung of this shape the target's size, and the reference's layout without losing bits. */
static void add_scale(Remedy *r, int index, Shape shape, Shape target, bool for_layout)
{
    const VmafHipFormat *ours = &input_of(r, index)->format,
                        *theirs = &input_of(r, r->n_rungs)->format;

    if (!same_size(shape, target) && stays_rgb(r, index)) {
        add_rgb_scale(r, index, target);
        return;
    }
    if (same_size(shape, target) && (!for_layout || ours->chroma == theirs->chroma))
        return;
    bring_to_host(r, index);
    if (!same_size(shape, target))
        add(r, index, "scale=%d:%d:flags=bicubic,", target.width, target.height);
    add(r, index, "format=%s,",
        av_get_pix_fmt_name(
            ff_vmaf_hip_planar_format(theirs->chroma, FFMAX(ours->depth, theirs->depth))));
}

/* Rungs share the reference, so it loses what any of them lacks. */
static Shape crop_reference(Remedy *r)
{
    Shape whole = shape_of(input_of(r, r->n_rungs)), kept = whole;

    for (int i = 0; i < r->n_rungs; i++) {
        Shape ours = shape_of(input_of(r, i));
        Misfit misfit = misfit_of(ours, whole);

        if (takes_part(r, i) && (misfit == PADDED || misfit == BARRED) &&
            reference_has_surplus(ours, whole)) {
            kept.width = FFMIN(kept.width, part_like(whole, ours).width);
            kept.height = FFMIN(kept.height, part_like(whole, ours).height);
        }
    }
    add_crop(r, r->n_rungs, whole, kept, true);
    return kept;
}

static void mend_shapes(Remedy *r, bool scales)
{
    Shape whole = shape_of(input_of(r, r->n_rungs)), target = crop_reference(r);

    for (int i = 0; i < r->n_rungs; i++) {
        Shape ours = shape_of(input_of(r, i)), part;

        if (!takes_part(r, i))
            continue;
        if (misfit_of(ours, whole) == ROTATED) {
            bring_to_host(r, i);
            add(r, i, "transpose=cclock,");
            ours = turned(ours);
        }
        part = misfit_of(ours, target) == FITS ? ours : part_like(ours, target);
        add_crop(r, i, ours, part, scales && misfit_of(part, target) == FITS);
        if (!scales || stays_rgb(r, i) || misfit_of(part, target) != FITS)
            add_scale(r, i, part, target, !scales);
    }
}

static void stretch(Remedy *r, bool scales)
{
    Shape target = shape_of(input_of(r, r->n_rungs));

    for (int i = 0; i < r->n_rungs; i++) {
        Shape ours = shape_of(input_of(r, i));

        if (takes_part(r, i) && (!scales || stays_rgb(r, i) || misfit_of(ours, target) != FITS))
            add_scale(r, i, ours, target, !scales);
    }
}

/* Adds the chains so far as a graph that ends its line, and forgets them. */
static void show(Remedy *r, const char *introduction)
{
    av_bprintf(&r->text, "%s: ", introduction);
    ff_vmaf_hip_spell_graph(&r->text, r->rungs[0].ctx, r->chains);
    for (int i = 0; i <= r->n_rungs; i++)
        *r->chains[i].filters = '\0';
}

static void say(Remedy *r, VmafHipVoice *voice)
{
    ff_vmaf_hip_say(voice, VMAFHIP_ERROR, "%s", r->text.str);
    av_bprint_finalize(&r->text, NULL);
}

int ff_vmaf_hip_check_shapes(const VmafHipRung *rungs, int n_rungs, bool scales)
{
    static const char *const causes[] = {
        [PADDED] = "So few lines are padding, and scaling would shift the picture. Crop them",
        [ROTATED] =
            "One looks rotated. Turn it back, with transpose=clock if this is the wrong way",
        [BARRED] =
            "So do the shapes, and scaling would stretch the picture. If one has black bars, "
            "crop them",
    };
    VmafHipChain chains[VMAF_HIP_MAX_RUNGS + 1] = {0};
    Remedy r = {rungs, n_rungs, chains};
    Shape theirs = shape_of(input_of(&r, n_rungs));
    const VmafHipRung *refused = NULL;
    Misfit misfit = FITS;

    for (int i = 0; i < n_rungs && misfit == FITS; i++) {
        Shape ours = shape_of(input_of(&r, i));

        if (!takes_part(&r, i) || same_size(ours, theirs))
            continue;
        misfit = misfit_of(ours, theirs);
        if (misfit != FITS || (!scales && !refused))
            refused = &rungs[i];
    }
    if (!refused)
        return 0;
    av_bprint_init(&r.text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&r.text, "The sizes differ: the distorted input is %dx%d and the reference %dx%d. ",
               refused->distorted.format.width, refused->distorted.format.height, theirs.width,
               theirs.height);
    if (misfit != FITS) {
        mend_shapes(&r, scales);
        show(&r, causes[misfit]);
    }
    stretch(&r, scales);
    show(&r, misfit == FITS ? "Scale it" : "\nOnly if the encode really was stretched, scale it");
    say(&r, refused->distorted.voice);
    return AVERROR(EINVAL);
}

int ff_vmaf_hip_check_rgb_sizes(const VmafHipRung *rungs, int n_rungs, const VmafHipConfig *config)
{
    VmafHipChain chains[VMAF_HIP_MAX_RUNGS + 1] = {0};
    Remedy r = {rungs, n_rungs, chains};
    Shape target =
        config->width ? (Shape){config->width, config->height} : shape_of(input_of(&r, n_rungs));
    const VmafHipInput *refused = NULL;

    for (int i = 0; i <= n_rungs && !refused; i++)
        if ((i == n_rungs || takes_part(&r, i)) && stays_rgb(&r, i) &&
            !same_size(shape_of(input_of(&r, i)), target))
            refused = input_of(&r, i);
    if (!refused)
        return 0;
    for (int i = 0; i <= n_rungs; i++) {
        /* `size` may have another shape, and then no input can be left to the library. */
        bool left = !stays_rgb(&r, i) && misfit_of(shape_of(input_of(&r, i)), target) == FITS;

        if ((i == n_rungs || takes_part(&r, i)) && !left)
            add_scale(&r, i, shape_of(input_of(&r, i)), target, false);
    }
    av_bprint_init(&r.text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&r.text,
               "RGB is not scaled for colour metrics: the %s is %dx%d, and must be %dx%d. ",
               refused == input_of(&r, n_rungs) ? "reference" : "distorted input",
               refused->format.width, refused->format.height, target.width, target.height);
    show(&r, "Scale it");
    say(&r, refused->voice);
    return AVERROR(EINVAL);
}

void ff_vmaf_hip_suggest_layouts(const VmafHipRung *rungs, int n_rungs, const VmafHipRung *refused)
{
    VmafHipChain chains[VMAF_HIP_MAX_RUNGS + 1] = {0};
    Remedy r = {rungs, n_rungs, chains};

    for (int i = 0; i < n_rungs; i++)
        if (takes_part(&r, i))
            add_scale(&r, i, (Shape){0}, (Shape){0}, true);
    av_bprint_init(&r.text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&r.text,
               "The chroma layouts differ: the distorted input is %s and the reference %s. ",
               av_get_pix_fmt_name(refused->distorted.sw_format),
               av_get_pix_fmt_name(input_of(&r, n_rungs)->sw_format));
    show(&r, "Convert it");
    say(&r, refused->distorted.voice);
}
