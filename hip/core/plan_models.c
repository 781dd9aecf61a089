/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the option model to the plan's models, and the features that they read. */
#include <stdlib.h>
#include <string.h>

#include "core/plan.h"
#include "core/settings.h"
#include "core/trap.h"
#include "report/escape.h"

static int read_flag(VhPlan *plan, const char *key, const char *value, bool *flag)
{
    *flag = !strcmp(value, "true");
    if (*flag || !strcmp(value, "false"))
        return 0;
    return vh_plan_mistake(plan, "model option %s must be true or false, not '%s'", key, value);
}

static bool is_called(const VhMetric *metric, const char *name, size_t length)
{
    const char *const names[] = {metric->name, metric->alias};
    for (int i = 0; i < 2; i++)
        if (names[i] && strlen(names[i]) == length && !memcmp(names[i], name, length))
            return true;
    return false;
}

/* `key` is FEATURE.OPTION. */
static int override_option(VhPlan *plan, VhPlannedModel *planned, const char *key, json_t *value)
{
    const char *option = strchr(key, '.') + 1;
    const VhMetric *previous = NULL;
    VhText used = {0};
    bool found = false;
    int status = 0;
    for (int i = 0; i < planned->model->n_inputs && status == 0; i++) {
        const VhModelInput *input = &planned->model->inputs[i];
        const VhMetric *metric = vh_metric_providing(input->feature);
        if (metric && metric != previous)
            vh_text_list(&used, metric->name);
        previous = metric;
        if (!metric || !is_called(metric, key, option - 1 - key))
            continue;
        found = true;
        if (json_object_set_nocheck(input->options, option, value))
            status = vh_out_of_memory(&plan->messages);
    }
    if (!found)
        status = vh_plan_mistake(plan, "option '%s' is for no feature of model '%s', which has: %s",
                                 key, planned->source, vh_text_string(&used));
    vh_text_free(&used);
    return status;
}

static int apply_setting(VhPlan *plan, VhPlannedModel *planned, const char *key, json_t *value)
{
    const char *text = json_string_value(value);
    if (!strcmp(key, "version") || !strcmp(key, "path") || !strcmp(key, "name"))
        return 0;
    if (!strcmp(key, "disable_clip"))
        return read_flag(plan, key, text, &planned->model->disable_clip);
    if (!strcmp(key, "enable_transform"))
        return read_flag(plan, key, text, &planned->model->enable_transform);
    if (strchr(key, '.'))
        return override_option(plan, planned, key, value);
    return vh_plan_mistake(plan,
                           "unknown model option '%s'. Known: version, path, name, disable_clip, "
                           "enable_transform, FEATURE.OPTION",
                           key);
}

static int apply_settings(VhPlan *plan, VhPlannedModel *planned, json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        const int status = apply_setting(plan, planned, key, value);
        if (status < 0)
            return status;
    }
    if (planned->model->enable_transform && !planned->model->predictors[0].transform.present)
        vh_plan_warn(plan, "enable_transform does nothing: model '%s' has no transform",
                     planned->source);
    return 0;
}

static int add_inputs(VhPlan *plan, VhPlannedModel *planned)
{
    for (int i = 0; i < planned->model->n_inputs; i++) {
        const VhModelInput *input = &planned->model->inputs[i];
        const VhMetric *metric = vh_metric_providing(input->feature);
        if (!metric)
            return vh_fail(&plan->messages, -EINVAL, "model '%s' reads the unknown feature '%s'",
                           planned->source, input->feature);
        const int status =
            vh_plan_add_feature(plan, metric, input->options, false, &planned->features[i]);
        if (status < 0)
            return status;
        planned->features[i]->required |= planned->required;
    }
    return 0;
}

/* A default that this build lacks leaves planned->model NULL. */
static int load(VhPlan *plan, VhPlannedModel *planned, bool embedded)
{
    if (!embedded)
        return vh_model_load_file(&planned->model, planned->source, &plan->messages);
    VhTrap trap;
    vh_trap_set(&trap, &plan->messages, true);
    const int status = vh_model_load_embedded(&planned->model, planned->source, &trap.messages);
    if (status == -ENOENT && !planned->required) {
        vh_plan_warn(plan, "VMAF is left out: %s", vh_trap_error(&trap));
        return 0;
    }
    return status < 0 ? vh_fail(&plan->messages, status, "%s", vh_trap_error(&trap)) : 0;
}

static int read_entry(VhPlan *plan, VhPlannedModel *planned, json_t *entry)
{
    const char *version = vh_setting(entry, "version");
    const char *path = vh_setting(entry, "path");
    if (!version && !path)
        return vh_fail(&plan->messages, -EINVAL, "a model needs version=NAME or path=FILE");
    if (version && path && vh_plan_mistake(plan, "a model has path=%s beside version", path) < 0)
        return -EINVAL;

    /* Mended now, so that two names cannot become one in the log. */
    VhText name = {0};
    vh_add_utf8(&name, vh_setting(entry, "name") ? vh_setting(entry, "name") : "vmaf");
    planned->name = vh_text_take(&name);
    planned->source = strdup(version ? version : path);
    if (!planned->name || !planned->source)
        return vh_out_of_memory(&plan->messages);

    int status = load(plan, planned, version != NULL);
    if (status < 0 || !planned->model)
        return status;
    status = apply_settings(plan, planned, entry);
    return status < 0 ? status : add_inputs(plan, planned);
}

static int add_model(VhPlan *plan, json_t *entry, bool required, bool from_preset)
{
    VhPlannedModel **link = &plan->models;
    while (*link)
        link = &(*link)->next;
    *link = calloc(1, sizeof **link);
    if (!*link)
        return vh_out_of_memory(&plan->messages);
    (*link)->required = required;
    (*link)->from_preset = from_preset;
    const int status = read_entry(plan, *link, entry);
    if (!(*link)->model)
        vh_plan_drop_model(link);
    return status;
}

int vh_plan_add_models(VhPlan *plan, const char *text, bool required, bool from_preset)
{
    json_t *entries;
    int status = vh_settings_parse(&entries, text, "model", &plan->messages);
    for (size_t i = 0; i < json_array_size(entries) && status == 0; i++)
        status = add_model(plan, json_array_get(entries, i), required, from_preset);
    json_decref(entries);
    return status;
}
