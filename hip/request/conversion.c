/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size and the layout in which the metrics see both inputs, and what it takes to get there. */
#include "picture/format.h"
#include "picture/scaling.h"
#include "request/request.h"

static const char *const chroma_names[] = {"4:2:0", "4:2:2", "4:4:4", "gray"};

int vh_request_parse_scaling(VhRequest *request, const VmafHipConfig *config)
{
    const bool has_size = config->width || config->height;
    const VmafHipFormat sized = {config->width, config->height, .depth = 8};
    request->width = config->width;
    request->height = config->height;
    if (has_size && vh_check_format(&sized, "scaled", &request->messages) < 0)
        return -EINVAL;
    const char *word = has_size && !config->scale ? "bicubic" : config->scale;
    const int status = vh_kernel_parse(&request->kernel, word, &request->messages);
    if (status == 0 && has_size && request->kernel.kind == VH_NO_SCALING)
        return vh_fail(&request->messages, -EINVAL, "size needs scaling, but scale is off");
    return status;
}

int vh_request_choose_geometry(VhRequest *request, const VmafHipInputs *inputs)
{
    const VmafHipFormat *distorted = &inputs->distorted, *reference = &inputs->reference;
    if (vh_check_format(distorted, "distorted", &request->messages) < 0 ||
        vh_check_format(reference, "reference", &request->messages) < 0)
        return -EINVAL;
    if (request->kernel.kind == VH_NO_SCALING &&
        (distorted->width != reference->width || distorted->height != reference->height))
        return vh_fail(&request->messages, -EINVAL,
                       "the distorted video is %dx%d, but the reference is %dx%d", distorted->width,
                       distorted->height, reference->width, reference->height);
    /* Against gray, a metric must not quietly skip the chroma that the other input has. */
    const VmafHipChroma chroma =
        reference->chroma == VMAFHIP_CHROMA_NONE ? distorted->chroma : reference->chroma;
    request->geometry = vh_geometry(request->width ? request->width : reference->width,
                                    request->width ? request->height : reference->height,
                                    VH_MAX(distorted->depth, reference->depth), chroma);
    return 0;
}

/* By FFmpeg's name for the planar format, so that the packing makes no difference to a log. */
static void name_format(VhText *text, VmafHipChroma chroma, int depth)
{
    static const char *const names[] = {"yuv420p", "yuv422p", "yuv444p", "gray"};
    vh_text_add(text, names[chroma]);
    if (depth > 8)
        vh_text_printf(text, "%dle", depth);
}

static void describe(VhText *text, int width, int height, VmafHipChroma chroma, int depth)
{
    vh_text_printf(text, " %dx%d ", width, height);
    name_format(text, chroma, depth);
}

static void describe_scaling(VhRequest *request, const char *role, const VmafHipFormat *format,
                             bool reads_chroma)
{
    const VhGeometry *target = &request->geometry;
    VhText *text = &request->conversion;
    if (!vh_needs_scaling(format, target, reads_chroma ? VH_CHROMA : VH_LUMA))
        return;
    vh_text_printf(text, "%s%s", text->length ? "; " : "", role);
    describe(text, format->width, format->height, format->chroma, format->depth);
    vh_text_add(text, " to");
    describe(text, target->width[0], target->height[0],
             reads_chroma ? target->chroma : format->chroma, target->depth);
    vh_text_printf(text, ", %s", request->kernel.name);
}

/* The conversion to ICtCp takes any layout. */
static const VhFeature *chroma_reader(const VhRequest *request, int side)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next) {
        const VhInstance *instance = feature->instance;
        if (!instance->target.is_ictcp &&
            vh_planes_needed(&instance->needs, side, true) & VH_CHROMA)
            return feature;
    }
    return NULL;
}

static bool has_plain_feature(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (!feature->instance->target.lines && !feature->is_kept)
            return true;
    return false;
}

static void describe_target(VhRequest *request, const VhRequestedModel *requested)
{
    const VhTarget target = requested->model->target;
    const VhGeometry shown = vh_target_geometry(target, &request->geometry);
    VhText *text = &request->conversion;
    for (const VhRequestedModel *other = request->models; other != requested; other = other->next)
        if (vh_same_target(other->model->target, target))
            return;
    vh_text_printf(text, "%sfor the %dp %smodel, both to", text->length ? "; " : "", target.lines,
                   target.is_ictcp ? "HDR " : "");
    describe(text, shown.width[0], shown.height[0], shown.chroma, shown.depth);
    vh_text_printf(text, ", %s",
                   target.is_ictcp ? "ICtCp" : vh_kernel_or_bicubic(&request->kernel)->name);
}

static int refuse_layouts(const VhRequest *request, const VhFeature *reader,
                          const VmafHipInputs *inputs)
{
    VhText format = {0};
    const VmafHipChroma ours = inputs->distorted.chroma, theirs = inputs->reference.chroma;
    name_format(&format, theirs, request->geometry.depth);
    vh_message(&request->messages, VMAFHIP_ERROR,
               "%s reads chroma, but the distorted video is %s and the reference is %s. Put "
               "format=%s on the distorted input.",
               reader->instance->metric->name, chroma_names[ours], chroma_names[theirs],
               vh_text_string(&format));
    vh_text_free(&format);
    return -EDOM;
}

int vh_request_plan_conversion(VhRequest *request, const VmafHipInputs *inputs)
{
    const VmafHipChroma ours = inputs->distorted.chroma, theirs = inputs->reference.chroma;
    const VhFeature *readers[2] = {chroma_reader(request, VH_DISTORTED),
                                   chroma_reader(request, VH_REFERENCE)};
    /* Only an input whose layout is not the metrics' can be at fault. */
    const VhFeature *reader = readers[theirs == VMAFHIP_CHROMA_NONE ? VH_REFERENCE : VH_DISTORTED];
    const bool has_gray = ours == VMAFHIP_CHROMA_NONE || theirs == VMAFHIP_CHROMA_NONE;
    if (reader && ours != theirs && (has_gray || request->kernel.kind == VH_NO_SCALING))
        return refuse_layouts(request, reader, inputs);
    if (has_plain_feature(request)) {
        describe_scaling(request, "distorted", &inputs->distorted, readers[VH_DISTORTED]);
        describe_scaling(request, "reference", &inputs->reference, readers[VH_REFERENCE]);
    }
    for (const VhRequestedModel *model = request->models; model; model = model->next)
        if (model->model->target.lines)
            describe_target(request, model);
    return request->conversion.failed ? vh_out_of_memory(&request->messages) : 0;
}
