/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf_read_pictures: checks a pair, and hands it to each extraction. */
#include "base/clock.h"
#include "libvmaf/colour.h"
#include "libvmaf/context.h"
#include "picture/format.h"

static void *context_of(const VmafPicture *picture)
{
    return picture->ref->kind == VH_MEMORY_DEVICE ? picture->ref->place.cuda_context : NULL;
}

static const char *describe(char text[64], const VmafHipFormat *format, const void *cuda_context)
{
    static const char *const layouts[] = {"4:2:0", "4:2:2", "4:4:4", "4:0:0"};
    vh_snprintf(text, 64, "%dx%d %s of %d bits%s", format->width, format->height,
                layouts[format->chroma], format->depth, cuda_context ? " on a GPU" : "");
    return text;
}

/* As in libvmaf, an HDR model brings inputs of any two formats to its own. */
static bool converts_for_all(const VmafContext *context)
{
    for (const VhFeature *f = context->wanted.features; f; f = f->next)
        if (!f->instance->target.is_ictcp)
            return false;
    return context->wanted.features;
}

/* The first pair sets the formats. */
static int check_picture(VmafContext *context, const VmafPicture *picture, int side)
{
    static const char *const roles[] = {[VH_DISTORTED] = "distorted", [VH_REFERENCE] = "reference"};
    const int like = converts_for_all(context) ? side : VH_REFERENCE;
    VmafHipFormat format;
    if (!picture->ref)
        return vh_fail(&context->messages, -EINVAL,
                       "the %s picture is not allocated, or has been read or unreferenced",
                       roles[side]);
    if (vh_picture_format(&format, picture->pix_fmt, picture->bpc, picture->w[0], picture->h[0],
                          &context->messages) < 0)
        return -EINVAL;
    if (!context->n_pairs && !context->extractions) {
        context->formats[side] = format;
        if (side == VH_REFERENCE)
            context->pictures_context = context_of(picture);
    }
    if (vh_same_format(&format, &context->formats[like]) &&
        vh_same_format(&format, &context->formats[side]) &&
        context_of(picture) == context->pictures_context)
        return 0;
    char own[64], expected[64];
    return vh_fail(&context->messages, -EINVAL,
                   "the %s picture is %s, but the first %s picture is %s", roles[side],
                   describe(own, &format, context_of(picture)), roles[like],
                   describe(expected, &context->formats[like], context->pictures_context));
}

static int check_index(VmafContext *context, unsigned index)
{
    const VhMetric *temporal = NULL;
    for (const VhExtraction *x = context->extractions; x; x = x->next) {
        if (vh_extraction_has_read(x, index))
            return vh_fail(&context->messages, -EINVAL, "a pair has been read at index %u already",
                           index);
        temporal = temporal ? temporal : x->temporal;
    }
    if (temporal && index != context->last_index + 1)
        vh_message(&context->messages, VMAFHIP_WARNING,
                   "the pictures do not come in the order of their indices. As in libvmaf, %s "
                   "compares each with the one that was read before, so its scores may be wrong.",
                   temporal->name);
    return vh_context_check_index(context, index);
}

static void state_colour(const VmafContext *context, const json_t *tags)
{
    VhText text = {0};
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)tags, name, value)
    {
        if (json_is_string(value))
            vh_text_printf(&text, "%s%s=%s", text.length ? ":" : "", name,
                           json_string_value(value));
    }
    vh_message(&context->messages, VMAFHIP_INFO,
               "pictures have no colour tags, so they are taken for %s. VMAF_HIP_COLOUR "
               "sets others.",
               vh_text_string(&text));
    vh_text_free(&text);
}

/* Reports what had to be guessed, because libvmaf's API cannot pass it. */
static void state_guesses(VmafContext *context, VhExtraction *x)
{
    vh_context_give_advice(context, &x->request);
    if (x->request.colour && (*context->settings.colour || !vh_request_has_hdr_model(&x->request)))
        state_colour(context, json_object_get(x->request.colour, "reference"));
    for (const VhFeature *f = x->request.features; f; f = f->next) {
        const VhMetric *metric = f->instance->metric;
        const VhNeeds *needs = &f->instance->needs;
        if (metric->needs_rate && !x->settings.frame_rate && !json_object_get(f->options, "fps"))
            vh_message(&context->messages, VMAFHIP_WARNING,
                       "pictures have no frame rate, so %s takes it for a low one. "
                       "VMAF_HIP_FRAME_RATE sets it.",
                       metric->name);
        if (context->pictures_context &&
            context->formats[VH_REFERENCE].chroma != VMAFHIP_CHROMA_NONE &&
            ((needs->reference_planes | needs->distorted_planes) & VH_CHROMA))
            vh_message(&context->messages, VMAFHIP_WARNING,
                       "%s reads chroma, which FFmpeg's own libvmaf_cuda filter does not hand "
                       "over. With that filter, only scores of luma are right.",
                       metric->name);
    }
}

static int read_colour(const VmafContext *context, const VmafPicture *picture,
                       char tags[VH_COLOUR_TAGS_SIZE])
{
    if (!vh_colour_is_whole(&picture->color))
        return vh_fail(&context->messages, -EINVAL,
                       "an HDR model needs the pictures' colour. Set all of VmafPicture.color, or "
                       "else VMAF_HIP_COLOUR=transfer=pq.");
    vh_colour_tags(tags, &picture->color);
    return 0;
}

/* `pair` has the program's own structs. */
static int start_waiting_features(VmafContext *context, VmafPicture *const pair[2], unsigned index)
{
    char tags[2][VH_COLOUR_TAGS_SIZE];
    const char *given = context->settings.colour;
    const bool reads_tags = !*given && vh_request_has_hdr_model(&context->wanted);
    for (int side = 0; side < 2 && reads_tags; side++)
        if (read_colour(context, pair[side], tags[side]) < 0)
            return -EINVAL;
    const VmafHipInputs inputs = {
        .distorted = context->formats[VH_DISTORTED],
        .reference = context->formats[VH_REFERENCE],
        .distorted_colour = reads_tags ? tags[VH_DISTORTED] : given,
        .reference_colour = reads_tags ? tags[VH_REFERENCE] : given,
        .frame_rate = context->settings.frame_rate,
        .cuda_context = context->pictures_context,
    };
    VhExtraction *x;
    int status = vh_extraction_create(&x, *context->waiting, &inputs, pair[VH_REFERENCE]->ref,
                                      &context->settings, &context->messages);
    if (status < 0)
        return status;
    if (x->temporal && index > 0) {
        status = vh_fail(&context->messages, -EINVAL,
                         "%s looks back in time, so it must start at index 0, not at %u",
                         x->temporal->name, index);
        vh_extraction_destroy(x);
        return status;
    }
    VhExtraction **end = &context->extractions;
    while (*end)
        end = &(*end)->next;
    *end = x;
    while (*context->waiting)
        context->waiting = &(*context->waiting)->next;
    state_guesses(context, x);
    if (vh_sources_add_outputs(&context->sources, x) < 0)
        context->failure = vh_out_of_memory(&context->messages);
    return context->failure;
}

static VhWorkers *workers_of(const VmafContext *context)
{
    return context->extractions ? vh_extraction_workers(context->extractions) : NULL;
}

/*
 * An extraction may keep a picture for long, and reads the chroma that libvmaf's lack at odd sizes.
 * So it gets a copy of a program's own planes.
 */
static int hold_picture(VmafPicture *held, const VmafPicture *picture, const VmafHipFormat *format)
{
    if (!picture->ref->memory)
        return vh_picture_copy(held, picture, format);
    vh_picture_assign(held, picture);
    vh_picture_pad_chroma(held, format);
    *held = vh_picture_share(held);
    return 0;
}

static int extract(VmafContext *context, VmafPicture *const pair[2], unsigned index)
{
    VmafPicture held[2] = {0};
    int status = 0;
    for (int side = 0; side < 2 && status == 0; side++)
        status = hold_picture(&held[side], pair[side], &context->formats[side]);
    for (VhExtraction *x = context->extractions; x && status == 0; x = x->next)
        status = context->failure = vh_extraction_read(x, held, index);
    for (int side = 0; side < 2 && held[side].ref; side++)
        vh_picture_release(&held[side], workers_of(context));
    return status;
}

static int read_pair(VmafContext *context, VmafPicture *const pair[2], unsigned index)
{
    int status = check_picture(context, pair[VH_REFERENCE], VH_REFERENCE);
    if (status == 0)
        status = check_picture(context, pair[VH_DISTORTED], VH_DISTORTED);
    if (status == 0)
        status = check_index(context, index);
    if (status == 0 && *context->waiting)
        status = start_waiting_features(context, pair, index);
    if (status < 0)
        return status;
    if (!context->n_pairs)
        context->start_time = vh_seconds();
    status = extract(context, pair, index);
    if (status < 0)
        return status;
    context->n_pairs++;
    context->last_index = index;
    context->end = VH_MAX(context->end, index + 1);
    return 0;
}

static void take_picture(const VmafContext *context, VmafPicture *picture)
{
    vh_picture_pool_detach(picture->ref);
    vh_picture_release(picture, workers_of(context));
}

static int flush(VmafContext *context)
{
    /* libvmaf allows a flush without any pair, but only if it runs with threads. */
    if (!context->n_pairs && *context->waiting && !context->settings.n_threads)
        return vh_fail(&context->messages, -EINVAL, "there is nothing to flush: no pair was read");
    for (VhExtraction *x = context->extractions; x && !context->failure; x = x->next)
        context->failure = vh_extraction_flush(x, &context->aggregates);
    context->is_flushed = !context->failure;
    context->end_time = vh_seconds();
    return context->failure;
}

int vmaf_read_pictures(VmafContext *context, VmafPicture *reference, VmafPicture *distorted,
                       unsigned index)
{
    if (!context || !reference != !distorted)
        return vh_given_null();
    vh_lock(&context->lock);
    int status = context->failure;
    if (context->is_flushed)
        status = vh_fail(&context->messages, -EINVAL, "the context has been flushed already");
    if (status < 0 || !reference)
        return vh_context_unlock(context, status < 0 ? status : flush(context));

    VmafPicture *const pair[2] = {[VH_DISTORTED] = distorted, [VH_REFERENCE] = reference};
    status = read_pair(context, pair, index);
    if (status == 0) {
        /* The same picture may be passed for both sides. */
        if (distorted->ref != reference->ref)
            take_picture(context, distorted);
        take_picture(context, reference);
        vh_picture_assign(distorted, &(VmafPicture){0});
    }
    return vh_context_unlock(context, status);
}
