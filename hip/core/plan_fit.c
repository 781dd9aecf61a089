/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fits the plan to the inputs' formats, and leaves out the defaults that cannot take them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/plan.h"
#include "core/trap.h"

static const char *const chroma_names[] = {"4:2:0", "4:2:2", "4:4:4", "gray"};

static int check_format(const VmafHipFormat *format, const char *role,
                        const VmafHipMessages *messages)
{
    if (format->width < 1 || format->height < 1 || format->width > VMAFHIP_MAX_SIDE ||
        format->height > VMAFHIP_MAX_SIDE)
        return vh_fail(messages, -EINVAL, "the %s video is %dx%d; a side must be 1 to %d pixels",
                       role, format->width, format->height, VMAFHIP_MAX_SIDE);
    if (format->depth < 8 || format->depth > 16)
        return vh_fail(messages, -EINVAL, "the %s video has %d bits; it must have 8 to 16", role,
                       format->depth);
    const int spare_bits = format->depth > 8 ? 16 - format->depth : 0;
    if (format->shift < 0 || format->shift > spare_bits ||
        (unsigned)format->chroma > VMAFHIP_CHROMA_NONE ||
        (unsigned)format->packing > VMAFHIP_INTERLEAVED_VU)
        return vh_fail(messages, -EINVAL, "the %s video has an invalid shift, chroma or packing",
                       role);
    return 0;
}

static int choose_geometry(VhPlan *plan, const VmafHipFormat *distorted,
                           const VmafHipFormat *reference)
{
    if (check_format(distorted, "distorted", &plan->messages) < 0 ||
        check_format(reference, "reference", &plan->messages) < 0)
        return -EINVAL;
    if (distorted->width != reference->width || distorted->height != reference->height)
        return vh_fail(&plan->messages, -EINVAL,
                       "the distorted video is %dx%d, but the reference is %dx%d", distorted->width,
                       distorted->height, reference->width, reference->height);
    /* Against gray, a metric must not quietly skip the chroma that the other input has. */
    const VmafHipChroma chroma =
        reference->chroma == VMAFHIP_CHROMA_NONE ? distorted->chroma : reference->chroma;
    const int depth = distorted->depth > reference->depth ? distorted->depth : reference->depth;
    plan->geometry = vh_geometry(reference->width, reference->height, depth, chroma);
    return 0;
}

static const VhPlannedModel *model_reading(const VhPlan *plan, const VhFeature *feature)
{
    for (const VhPlannedModel *planned = plan->models; planned; planned = planned->next)
        for (int i = 0; i < planned->model->n_inputs; i++)
            if (planned->features[i] == feature)
                return planned;
    return NULL;
}

static int set_up(VhPlan *plan, VhFeature *feature)
{
    VhTrap trap;
    vh_trap_set(&trap, &plan->messages, true);
    const int status = vh_instance_setup(feature->instance, &plan->geometry, &trap.messages);
    const char *cause = vh_trap_error(&trap);
    if (status == -ENOTSUP && !feature->required) {
        feature->left_out = strdup(cause);
        return feature->left_out ? 0 : vh_out_of_memory(&plan->messages);
    }
    const VhPlannedModel *reader = model_reading(plan, feature);
    if (status == -ENOTSUP && reader)
        return vh_fail(&plan->messages, status, "model '%s' cannot score this video: %s",
                       reader->source, cause);
    return status < 0 ? vh_fail(&plan->messages, status, "%s", cause) : 0;
}

static void drop_what_cannot_run(VhPlan *plan)
{
    for (VhPlannedModel **link = &plan->models; *link;) {
        const char *cause = NULL;
        for (int i = 0; i < (*link)->model->n_inputs && !cause; i++)
            cause = (*link)->features[i]->left_out;
        if (cause) {
            vh_plan_warn(plan, "VMAF is left out: %s", cause);
            vh_plan_drop_model(link);
        } else {
            link = &(*link)->next;
        }
    }
    for (VhFeature **link = &plan->features; *link;) {
        const VhFeature *feature = *link;
        if (feature->listed && feature->left_out)
            vh_plan_warn(plan, "%s is left out: %s", feature->instance->metric->name,
                         feature->left_out);
        if (feature->left_out || !(feature->listed || model_reading(plan, feature)))
            vh_plan_drop_feature(link);
        else
            link = &(*link)->next;
    }
}

static int check_chroma(const VhPlan *plan, const VmafHipInputs *inputs)
{
    if (inputs->distorted.chroma == inputs->reference.chroma)
        return 0;
    for (const VhFeature *feature = plan->features; feature; feature = feature->next) {
        const VhNeeds *needs = &feature->instance->needs;
        if ((needs->reference_planes | needs->distorted_planes) & VH_CHROMA)
            return vh_fail(&plan->messages, -EDOM,
                           "%s reads chroma, but the distorted video is %s and the reference is %s",
                           feature->instance->metric->name, chroma_names[inputs->distorted.chroma],
                           chroma_names[inputs->reference.chroma]);
    }
    return 0;
}

/* A file does not say what it was trained on, but Netflix's names do. */
static void check_training(VhPlan *plan, const VhPlannedModel *planned, bool hdr)
{
    const char *slash = strrchr(planned->source, '/');
    const char *name = slash ? slash + 1 : planned->source;
    if (hdr && !strcasestr(name, "hdr"))
        vh_plan_warn(plan, "the video is HDR (PQ or HLG), but model '%s' was trained on SDR", name);
    /* A preset prescribes its model for every size. */
    if (planned->from_preset || strncmp(name, "vmaf_", strlen("vmaf_")) != 0)
        return;
    const int trained = strstr(name, "_4k") || strstr(name, "_2160") ? 2160 : 1080;
    const double width = plan->geometry.width[0];
    const double height = plan->geometry.height[0];
    /* The lines of the 16:9 screen that it fills, so that letterbox and portrait count fairly. */
    const double lines = fmax(fmin(width, height), fmax(width, height) * 9 / 16);
    if (lines >= 2 * trained || 2 * lines <= trained)
        vh_plan_warn(
            plan,
            "model '%s' was trained for %dp, but the video is %.0fx%.0f: scale both inputs "
            "to %dp, or choose a model for this size",
            name, trained, width, height, trained);
}

static int add_guard(VhPlan *plan)
{
    const int status =
        vh_plan_add_feature(plan, vh_metric_named("thumbnail"), NULL, false, &plan->thumbnails);
    if (status < 0)
        return status;
    plan->thumbnails->required = true;
    return set_up(plan, plan->thumbnails);
}

static int list_instances(VhPlan *plan)
{
    for (VhFeature *feature = plan->features; feature; feature = feature->next)
        feature->index = plan->n_instances++;
    plan->instances = (VhInstance **)calloc(plan->n_instances, sizeof(VhInstance *));
    if (!plan->instances)
        return vh_out_of_memory(&plan->messages);
    for (const VhFeature *feature = plan->features; feature; feature = feature->next) {
        const VhNeeds *needs = &feature->instance->needs;
        plan->instances[feature->index] = feature->instance;
        if (feature == plan->thumbnails)
            continue;
        const int history = VH_MAX(needs->reference_history, needs->distorted_history);
        plan->look_back = VH_MAX(plan->look_back, needs->look_back);
        plan->look_ahead = VH_MAX(plan->look_ahead, needs->look_ahead);
        plan->margin_before = VH_MAX(plan->margin_before, needs->look_back + history);
    }
    return 0;
}

static int refuse_empty_plan(const VhPlan *plan)
{
    VhText causes = {0};
    for (const char *cause = NULL; (cause = vh_text_next_item(&plan->warnings, cause));)
        vh_text_printf(&causes, "; %s", cause);
    vh_message(&plan->messages, VMAFHIP_ERROR, "nothing to score%s", vh_text_string(&causes));
    vh_text_free(&causes);
    return -ENOTSUP;
}

int vh_plan_fit(VhPlan *plan, const VmafHipInputs *inputs, bool guard)
{
    int status = choose_geometry(plan, &inputs->distorted, &inputs->reference);
    for (VhFeature *feature = plan->features; feature && status == 0; feature = feature->next)
        status = set_up(plan, feature);
    if (status < 0)
        return status;
    drop_what_cannot_run(plan);
    if (!plan->features)
        return refuse_empty_plan(plan);
    for (const VhPlannedModel *planned = plan->models; planned; planned = planned->next)
        check_training(plan, planned, inputs->hdr);
    status = check_chroma(plan, inputs);
    if (status == 0 && guard)
        status = add_guard(plan);
    return status < 0 ? status : list_instances(plan);
}
