/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the option model to the request's models, and the features that they read. */
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "base/option_syntax.h"
#include "log/escape.h"
#include "request/request.h"

static int read_flag(VhRequest *request, const char *key, const char *value, bool *flag)
{
    *flag = !strcmp(value, "true");
    if (*flag || !strcmp(value, "false"))
        return 0;
    return vh_request_mistake(request, "model option %s must be true or false, not '%s'", key,
                              value);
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
static int override_option(VhRequest *request, VhRequestedModel *requested, const char *key,
                           json_t *value)
{
    const char *option = strchr(key, '.') + 1;
    const VhMetric *previous = NULL;
    VhText used = {0};
    bool found = false;
    int status = 0;
    for (int i = 0; i < requested->model->n_inputs && status == 0; i++) {
        const VhModelInput *input = &requested->model->inputs[i];
        const VhMetric *metric = vh_metric_providing(input->feature);
        if (metric && metric != previous)
            vh_text_list(&used, metric->name);
        previous = metric;
        if (!metric || !is_called(metric, key, option - 1 - key))
            continue;
        found = true;
        if (json_object_set_nocheck(input->options, option, value))
            status = vh_out_of_memory(&request->messages);
    }
    if (!found)
        status = vh_request_mistake(request,
                                    "option '%s' is for no feature of model '%s', which has: %s",
                                    key, requested->source, vh_text_string(&used));
    vh_text_free(&used);
    return status;
}

static int apply_setting(VhRequest *request, VhRequestedModel *requested, const char *key,
                         json_t *value)
{
    const char *text = json_string_value(value);
    if (!strcmp(key, "version") || !strcmp(key, "path") || !strcmp(key, "name"))
        return 0;
    if (!strcmp(key, "disable_clip"))
        return read_flag(request, key, text, &requested->model->disable_clip);
    if (!strcmp(key, "enable_transform"))
        return read_flag(request, key, text, &requested->model->enable_transform);
    if (strchr(key, '.'))
        return override_option(request, requested, key, value);
    return vh_request_mistake(
        request,
        "unknown model option '%s'. Known: version, path, name, disable_clip, "
        "enable_transform, FEATURE.OPTION",
        key);
}

static int apply_settings(VhRequest *request, VhRequestedModel *requested, json_t *entry)
{
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        const int status = apply_setting(request, requested, key, value);
        if (status < 0)
            return status;
    }
    if (requested->model->enable_transform && !requested->model->predictors[0].transform.present)
        vh_request_warn(request, "enable_transform does nothing: model '%s' has no transform",
                        requested->source);
    return 0;
}

int vh_request_add_input(VhRequest *request, const char *name, const VhModel *model, int index,
                         bool listed, VhFeature **feature)
{
    const VhModelInput *input = &model->inputs[index];
    const VhMetric *metric = vh_metric_providing(input->feature);
    if (!metric)
        return vh_fail(&request->messages, -EINVAL, "model '%s' reads the unknown feature '%s'",
                       name, input->feature);
    return vh_request_add_converted(request, metric, input->options, model->target, listed,
                                    feature);
}

static int add_inputs(VhRequest *request, VhRequestedModel *requested)
{
    for (int i = 0; i < requested->model->n_inputs; i++) {
        const int status = vh_request_add_input(request, requested->source, requested->model, i,
                                                false, &requested->features[i]);
        if (status < 0)
            return status;
        requested->features[i]->required |= requested->required;
    }
    return 0;
}

/* A default that this build lacks leaves requested->model NULL. */
static int load(VhRequest *request, VhRequestedModel *requested, bool embedded)
{
    if (!embedded)
        return vh_model_load_file(&requested->model, requested->source, &request->messages);
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &request->messages, true);
    const int status =
        vh_model_load_embedded(&requested->model, requested->source, &first_error.messages);
    if (status == -ENOENT && !requested->required) {
        vh_request_warn(request, "VMAF is left out: %s", vh_first_error_text(&first_error));
        return 0;
    }
    return status < 0 ? vh_fail(&request->messages, status, "%s", vh_first_error_text(&first_error))
                      : 0;
}

static int load_and_connect(VhRequest *request, VhRequestedModel *requested, bool embedded,
                            VhTarget target)
{
    const int status = load(request, requested, embedded);
    if (status < 0 || !requested->model)
        return status;
    if (!requested->model->target.lines)
        requested->model->target = target;
    return apply_settings(request, requested, requested->entry) ?: add_inputs(request, requested);
}

int vh_request_replace_model(VhRequest *request, VhRequestedModel *requested, const char *version,
                             VhTarget target)
{
    vh_model_free(&requested->model);
    free(requested->source);
    requested->source = strdup(version);
    return requested->source ? load_and_connect(request, requested, true, target)
                             : vh_out_of_memory(&request->messages);
}

static int read_entry(VhRequest *request, VhRequestedModel *requested, json_t *entry)
{
    const char *version = vh_option_in(entry, "version");
    const char *path = vh_option_in(entry, "path");
    if (!version && !path)
        return vh_fail(&request->messages, -EINVAL, "a model needs version=NAME or path=FILE");
    if (version && path &&
        vh_request_mistake(request, "a model has path=%s beside version", path) < 0)
        return -EINVAL;

    /* Mended now, so that two names cannot become one in the log. */
    VhText name = {0};
    vh_add_utf8(&name, vh_option_in(entry, "name") ? vh_option_in(entry, "name") : "vmaf");
    requested->name = vh_text_take(&name);
    requested->source = strdup(version ? vh_first_version(version, &requested->choice) : path);
    requested->entry = json_incref(entry);
    if (!requested->name || !requested->source)
        return vh_out_of_memory(&request->messages);
    return load_and_connect(request, requested, version != NULL, (VhTarget){0});
}

static int add_model(VhRequest *request, json_t *entry, bool required, bool from_preset)
{
    VhRequestedModel **link = &request->models;
    while (*link)
        link = &(*link)->next;
    *link = calloc(1, sizeof **link);
    if (!*link)
        return vh_out_of_memory(&request->messages);
    (*link)->required = required;
    (*link)->from_preset = from_preset;
    const int status = read_entry(request, *link, entry);
    if (!(*link)->model)
        vh_request_drop_model(link);
    return status;
}

int vh_request_add_models(VhRequest *request, const char *text, bool required, bool from_preset)
{
    json_t *entries;
    int status = vh_parse_option_list(&entries, text, "model", &request->messages);
    for (size_t i = 0; i < json_array_size(entries) && status == 0; i++)
        status = add_model(request, json_array_get(entries, i), required, from_preset);
    json_decref(entries);
    return status;
}
