/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fits the request to the inputs' formats, and leaves out the defaults that cannot take them. */
#include <math.h>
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

static int set_up(VhRequest *request, VhFeature *feature)
{
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &request->messages, true);
    const int status =
        vh_instance_setup(feature->instance, &request->geometry, &first_error.messages);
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
    for (VhFeature **link = &request->features; *link;) {
        const VhFeature *feature = *link;
        if (feature->listed && feature->left_out)
            vh_request_warn(request, "%s is left out: %s", feature->instance->metric->name,
                            feature->left_out);
        if (feature->left_out ||
            !(feature->listed || feature == request->mapped || model_reading(request, feature)))
            vh_request_drop_feature(link);
        else
            link = &(*link)->next;
    }
}

/* A file does not say what it was trained on, but Netflix's names do. */
static void check_training(VhRequest *request, const VhRequestedModel *requested, bool hdr)
{
    const char *slash = strrchr(requested->source, '/');
    const char *name = slash ? slash + 1 : requested->source;
    if (hdr && !strcasestr(name, "hdr"))
        vh_request_warn(request,
                        "the video is HDR (PQ or HLG), but model '%s' was trained on SDR: "
                        "feature=name=cvvdp was made for HDR",
                        name);
    /* A preset prescribes its model for every size. */
    if (requested->from_preset || strncmp(name, "vmaf_", strlen("vmaf_")) != 0)
        return;
    const int trained = strstr(name, "_4k") || strstr(name, "_2160") ? 2160 : 1080;
    const double width = request->geometry.width[0];
    const double height = request->geometry.height[0];
    /* The lines of the 16:9 screen that it fills, so that letterbox and portrait count fairly. */
    const double lines = fmax(fmin(width, height), fmax(width, height) * 9 / 16);
    if (lines < 2 * trained && 2 * lines > trained)
        return;
    const char *other = trained == 2160 ? "version=vmaf_v0.6.1" : "version=vmaf_4k_v0.6.1";
    const bool other_suits =
        trained == 2160 ? lines > 540 && lines < 2160 : lines > 1080 && lines < 4320;
    vh_request_warn(request,
                    "model '%s' was trained for %dp, but the video is %.0fx%.0f: size=%.0fx%.0f "
                    "scales both inputs to that%s%s",
                    name, trained, width, height, 2 * fmax(round(width * trained / lines / 2), 1),
                    2 * fmax(round(height * trained / lines / 2), 1),
                    other_suits ? "; or use model=" : "", other_suits ? other : "");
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
    int status = vh_request_choose_geometry(request, inputs);
    if (status == 0)
        status = vh_request_choose_colour(request, inputs);
    for (VhFeature *feature = request->features; feature && status == 0; feature = feature->next)
        status = set_up(request, feature);
    if (status < 0)
        return status;
    drop_what_cannot_run(request);
    if (!request->features)
        return refuse_empty_request(request);
    for (const VhRequestedModel *requested = request->models; requested;
         requested = requested->next)
        check_training(request, requested, inputs->hdr);
    measure_reach(request);
    return vh_request_plan_conversion(request, inputs);
}
