/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the options preset, model and feature to the request's features. */
#include "base/option_syntax.h"
#include "request/preset.h"
#include "request/request.h"

static const char default_model[] = "version=default";
static const char libvmaf_model[] = "version=vmaf_v0.6.1";
static const char default_features[] = "name=psnr_hvs|name=ssim";

const VhMetric *vh_request_find_metric(const VhRequest *request, const char *name)
{
    const VhMetric *found = name ? vh_metric_named(name) : NULL;
    if (found && !found->internal)
        return found;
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
    return NULL;
}

static int add_listed_feature(VhRequest *request, json_t *entry, bool required)
{
    const VhMetric *metric = vh_request_find_metric(request, vh_option_in(entry, "name"));
    if (!metric)
        return -EINVAL;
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
        return vh_request_add_models(request, request->lenient ? libvmaf_model : default_model,
                                     false, false);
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
    request->names_flags = config->names_flags;
    const VhPreset *preset = NULL;
    int status = vh_request_parse_scaling(request, config);
    if (status == 0 && config->preset && *config->preset)
        status = vh_preset_find(&preset, config->preset, &request->messages);
    if (status == 0)
        status = choose_models(request, config->model, preset);
    if (status == 0)
        status = choose_features(request, config, preset);
    if (status == 0)
        status = vh_request_choose_map(request, config);
    if (status == 0 && config->model && !request->features)
        return vh_fail(&request->messages, -EINVAL,
                       "nothing to score: model='' needs a feature, such as feature=name=psnr");
    return status;
}
