/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the options preset, model and feature to the request's features. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "base/option_syntax.h"
#include "base/system.h"
#include "request/preset.h"
#include "request/request.h"

static const char default_model[] = "version=vmaf_v0.6.1";
static const char default_features[] = "name=psnr_hvs|name=ssim";

static bool takes_number(const VhMetric *metric, const char *name)
{
    for (const VhOption *option = metric->options; option && option->name; option++)
        if (!strcmp(option->name, name) || (option->alias && !strcmp(option->alias, name)))
            return option->type == VH_OPTION_INT || option->type == VH_OPTION_DOUBLE;
    return false;
}

static int set_option(VhRequest *request, VhInstance *instance, const char *name, const char *value)
{
    /* libvmaf passes a number through a float and six digits, and its scores show that. */
    char rounded[32];
    double number;
    if (takes_number(instance->metric, name) && vh_parse_number(value, &number) &&
        fabs(number) <= FLT_MAX) {
        vh_snprintf(rounded, sizeof rounded, "%g", (float)number);
        value = rounded;
    }
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &request->messages, true);
    const int status = vh_instance_set(instance, name, value, &first_error.messages);
    if (status == -ENOENT)
        return vh_request_mistake(request, "%s", vh_first_error_text(&first_error));
    return status < 0 ? vh_fail(&request->messages, status, "%s", vh_first_error_text(&first_error))
                      : 0;
}

static int configure(VhRequest *request, VhFeature *feature, const VhMetric *metric,
                     json_t *options)
{
    feature->options = json_object();
    if (!feature->options || (options && json_object_update(feature->options, options)))
        return vh_out_of_memory(&request->messages);
    int status = vh_instance_create(&feature->instance, metric, &request->messages);
    const char *name;
    json_t *value;
    json_object_foreach(options, name, value)
    {
        if (status == 0)
            status = set_option(request, feature->instance, name, json_string_value(value));
    }
    return status;
}

/*
 * Gives the earlier feature that stands in for a new one, if any. Of two that would have the same
 * keys, libvmaf runs only the first. We run both where one is just a model's.
 */
static int find_stand_in(VhRequest *request, const VhFeature *new, VhFeature **found)
{
    for (*found = request->features; *found; *found = (*found)->next)
        if (vh_instance_same((*found)->instance, new->instance, false))
            return 0;
    for (*found = request->features; *found; *found = (*found)->next)
        if (vh_instance_same((*found)->instance, new->instance, true) &&
            (request->lenient || (new->listed && (*found)->listed)))
            return vh_request_mistake(request,
                                      "feature %s is asked for a second time, with other options "
                                      "but the same keys",
                                      new->instance->metric->name);
    return 0;
}

int vh_request_add_feature(VhRequest *request, const VhMetric *metric, json_t *options, bool listed,
                           VhFeature **feature)
{
    VhFeature *new = calloc(1, sizeof *new);
    if (!new)
        return vh_out_of_memory(&request->messages);
    new->listed = listed;
    *feature = NULL;
    int status = configure(request, new, metric, options);
    if (status == 0)
        status = find_stand_in(request, new, feature);
    if (status < 0 || *feature) {
        vh_request_drop_feature(&new);
    } else {
        VhFeature **link = &request->features;
        while (*link)
            link = &(*link)->next;
        *feature = *link = new;
    }
    if (status == 0)
        (*feature)->listed |= listed;
    return status;
}

static int refuse_feature(const VhRequest *request, const char *name)
{
    VhText known = {0};
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        if (!(*metric)->internal)
            vh_text_list(&known, (*metric)->name);
    if (name)
        vh_message(&request->messages, VMAFHIP_ERROR, "unknown feature '%s'. Known: %s", name,
                   vh_text_string(&known));
    else
        vh_message(&request->messages, VMAFHIP_ERROR, "a feature needs name=NAME. Known: %s",
                   vh_text_string(&known));
    vh_text_free(&known);
    return -EINVAL;
}

static int add_listed_feature(VhRequest *request, json_t *entry, bool required)
{
    const char *name = vh_option_in(entry, "name");
    const VhMetric *metric = name ? vh_metric_named(name) : NULL;
    if (!metric || metric->internal)
        return refuse_feature(request, name);
    json_object_del(entry, "name");
    VhFeature *feature;
    const int status = vh_request_add_feature(request, metric, entry, true, &feature);
    if (status == 0)
        feature->required |= required;
    return status;
}

static int add_features(VhRequest *request, const char *text, bool required)
{
    json_t *entries;
    int status = vh_parse_option_list(&entries, text, "feature", &request->messages);
    for (size_t i = 0; i < json_array_size(entries) && status == 0; i++)
        status = add_listed_feature(request, json_array_get(entries, i), required);
    json_decref(entries);
    return status;
}

static int choose_models(VhRequest *request, const char *given, const VhPreset *preset)
{
    if (!given && !preset)
        return vh_request_add_models(request, default_model, false, false);
    const bool turned_off = given && !*given;
    const int status =
        preset && !turned_off ? vh_request_add_models(request, preset->model, true, true) : 0;
    return status == 0 && given ? vh_request_add_models(request, given, true, false) : status;
}

static int choose_features(VhRequest *request, const VmafHipConfig *config, const VhPreset *preset)
{
    if (!config->model && !config->feature && !preset && !config->libvmaf_compatible)
        return add_features(request, default_features, false);
    const int status = preset ? add_features(request, preset->feature, true) : 0;
    return status == 0 && config->feature ? add_features(request, config->feature, true) : status;
}

int vh_request_parse(VhRequest *request, const VmafHipConfig *config)
{
    request->lenient = config->libvmaf_compatible;
    const VhPreset *preset = NULL;
    int status = 0;
    if (config->preset && *config->preset)
        status = vh_preset_find(&preset, config->preset, &request->messages);
    if (status == 0)
        status = choose_models(request, config->model, preset);
    if (status == 0)
        status = choose_features(request, config, preset);
    if (status == 0 && config->model && !request->features)
        return vh_fail(&request->messages, -EINVAL,
                       "nothing to score: model='' needs a feature, such as feature=name=psnr");
    return status;
}
