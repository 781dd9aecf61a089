/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fits the request to the inputs' formats, and leaves out the defaults that cannot take them. */
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "request/request.h"

static const VhRequestedModel *model_reading(const VhRequest *request, const VhFeature *feature)
{
    for (const VhRequestedModel *requested = request->models; requested;
         requested = requested->next)
        for (int i = 0; i < requested->model->n_inputs; i++)
            if (requested->features[i] == feature)
                return requested;
    return NULL;
}

/* A colour metric reads an RGB input's own planes, whatever layout its YUV has. */
static void spare_chroma_of_rgb(const VhRequest *request, VhNeeds *needs)
{
    if (request->rgb_depths[VH_DISTORTED])
        needs->distorted_planes &= VH_LUMA;
    if (request->rgb_depths[VH_REFERENCE])
        needs->reference_planes &= VH_LUMA;
}

static int check_target(const VhRequest *request, VhTarget target, const VmafHipMessages *messages)
{
    const VhGeometry *geometry = &request->geometry;
    if (target.is_ictcp && request->no_ictcp.length)
        return vh_fail(messages, -ENOTSUP, "%s", request->no_ictcp.data);
    if (!vh_target_fits(target, geometry))
        return vh_fail(messages, -ENOTSUP,
                       "an HDR model takes no picture whose long side is more than %d times its "
                       "short one, and this is %dx%d",
                       VH_WIDEST_ICTCP, geometry->width[0], geometry->height[0]);
    return 0;
}

static int set_up(VhRequest *request, VhFeature *feature)
{
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &request->messages, true);
    const int status =
        check_target(request, feature->instance->target, &first_error.messages)
            ?: vh_instance_setup(feature->instance, &request->geometry, &first_error.messages);
    const char *cause = vh_first_error_text(&first_error);
    if (feature->instance->metric->sees_colour)
        spare_chroma_of_rgb(request, &feature->instance->needs);
    if (status == -ENOTSUP && !feature->required) {
        feature->left_out = strdup(cause);
        return feature->left_out ? 0 : vh_out_of_memory(&request->messages);
    }
    if (feature->instance->needs.advice)
        vh_request_warn(request, "%s", feature->instance->needs.advice);
    const VhRequestedModel *reader = model_reading(request, feature);
    if (status == -ENOTSUP && reader)
        return vh_fail(&request->messages, status, "model '%s' cannot score this video: %s",
                       reader->source, cause);
    return status < 0 ? vh_fail(&request->messages, status, "%s", cause) : 0;
}

static bool is_wanted(const VhRequest *request, const VhFeature *feature)
{
    return feature->listed || feature->is_kept || feature == request->mapped ||
           model_reading(request, feature);
}

static void drop_features(VhRequest *request)
{
    for (VhFeature **link = &request->features; *link;) {
        const VhFeature *feature = *link;
        if (feature->listed && feature->left_out)
            vh_request_warn(request, "%s is left out: %s", feature->instance->metric->name,
                            feature->left_out);
        if (feature->left_out || !is_wanted(request, feature))
            vh_request_drop_feature(link);
        else
            link = &(*link)->next;
    }
}

static void drop_what_cannot_run(VhRequest *request)
{
    for (VhRequestedModel **link = &request->models; *link;) {
        const char *cause = NULL;
        for (int i = 0; i < (*link)->model->n_inputs && !cause; i++)
            cause = (*link)->features[i]->left_out;
        if (cause) {
            vh_request_warn(request, "VMAF is left out: %s", cause);
            vh_request_drop_model(link);
        } else {
            link = &(*link)->next;
        }
    }
    drop_features(request);
}

/* A key belongs to the feature that sees the pictures as they are, or else to the first. */
static bool has_key_of_another(const VhRequest *request, const VhFeature *feature)
{
    bool is_earlier = true;
    for (const VhFeature *f = request->features; f; f = f->next) {
        is_earlier &= f != feature;
        if ((is_earlier || !f->instance->target.lines) &&
            !vh_same_target(f->instance->target, feature->instance->target) &&
            vh_instance_same(f->instance, feature->instance, true))
            return true;
    }
    return false;
}

static int settle_targets(VhRequest *request)
{
    VhTarget targets[VH_MAX_TARGETS];
    int count = 0;
    for (VhFeature *feature = request->features; feature; feature = feature->next) {
        VhInstance *instance = feature->instance;
        if (!instance->target.lines)
            continue;
        instance->names_target = has_key_of_another(request, feature);
        if (vh_find_target(targets, count, instance->target) >= 0)
            continue;
        if (count == VH_MAX_TARGETS)
            return vh_fail(&request->messages, -EINVAL,
                           "the models of a run can have at most %d conversion targets", count);
        targets[count++] = instance->target;
    }
    return 0;
}

bool vh_request_has_long_history(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (feature->instance->metric->has_long_history)
            return true;
    return false;
}

static void measure_reach(VhRequest *request)
{
    for (VhFeature *feature = request->features; feature; feature = feature->next) {
        const VhNeeds *needs = &feature->instance->needs;
        const int history = VH_MAX(needs->reference_history, needs->distorted_history);
        feature->index = request->n_features++;
        request->look_back = VH_MAX(request->look_back, needs->look_back);
        request->look_ahead = VH_MAX(request->look_ahead, needs->look_ahead);
        request->margin_before = VH_MAX(request->margin_before, needs->look_back + history);
        request->long_history = VH_MAX(request->long_history, needs->long_history);
    }
    request->margin_before = VH_MAX(request->margin_before, request->long_history);
}

static int refuse_empty_request(const VhRequest *request)
{
    VhText causes = {0};
    for (const char *cause = NULL; (cause = vh_text_next_item(&request->warnings, cause));)
        vh_text_printf(&causes, "; %s", cause);
    vh_message(&request->messages, VMAFHIP_ERROR, "nothing to score%s", vh_text_string(&causes));
    vh_text_free(&causes);
    return -ENOTSUP;
}

int vh_request_fit(VhRequest *request, const VmafHipInputs *inputs)
{
    int status = vh_request_choose_geometry(request, inputs)
                     ?: vh_request_count_hdr(request, inputs)
                     ?: vh_request_choose_models(request, inputs);
    if (status < 0)
        return status;
    drop_features(request);
    status = settle_targets(request) ?: vh_request_choose_colour(request, inputs);
    for (VhFeature *feature = request->features; feature && status == 0; feature = feature->next)
        status = set_up(request, feature);
    if (status < 0)
        return status;
    drop_what_cannot_run(request);
    if (!request->features)
        return refuse_empty_request(request);
    for (const VhRequestedModel *requested = request->models; requested;
         requested = requested->next)
        vh_request_advise(request, requested, inputs->hdr || request->n_hdr_inputs);
    measure_reach(request);
    return vh_request_plan_conversion(request, inputs);
}
