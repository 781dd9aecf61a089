/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The request's bookkeeping, and its part in each frame. */
#include "request/request.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int vh_request_mistake(VhRequest *request, const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (!request->lenient)
        return vh_fail(&request->messages, -EINVAL, "%s", text);
    vh_request_warn(request, "ignored, as libvmaf does: %s", text);
    return 0;
}

int vh_request_open_files(const VhRequest *request, bool is_later_rung)
{
    int status = 0;
    for (const VhFeature *f = request->features; f && status == 0; f = f->next)
        if (f->instance->metric->open_files)
            status = f->instance->metric->open_files(f->instance->state, is_later_rung,
                                                     &request->messages);
    return status;
}

void vh_request_predict(const VhRequest *request, int n_columns, double *scores)
{
    for (const VhRequestedModel *requested = request->models; requested;
         requested = requested->next) {
        double inputs[VH_MAX_MODEL_INPUTS];
        for (int i = 0; i < requested->model->n_inputs; i++)
            inputs[i] = request->values[requested->inputs[i]];
        vh_model_predict(requested->model, inputs, request->values + requested->first_value);
    }
    for (int c = 0; c < n_columns; c++)
        scores[c] = request->values[request->column_values[c]];
}

bool vh_request_add_totals(VhRequest *request, void *const *records)
{
    bool changed = false;
    for (VhFeature *f = request->features; f; f = f->next) {
        if (f->instance->needs.n_totals && records[f->index]) {
            f->instance->metric->add_totals(f->instance->state, records[f->index], f->totals);
            changed = true;
        }
    }
    return changed;
}

int vh_request_aggregate(const VhRequest *request, VhNamedValues *aggregates)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next) {
        const VhInstance *instance = feature->instance;
        double values[VH_MAX_AGGREGATES] = {0};
        if (instance->needs.n_aggregates)
            instance->metric->aggregate(instance->state, feature->totals, values);
        for (int i = 0; i < instance->needs.n_aggregates; i++)
            if (vh_values_set(aggregates, instance->needs.aggregates[i], values[i]) < 0)
                return vh_out_of_memory(&request->messages);
    }
    return 0;
}

int vh_request_configure_engine(VhRequest *request, const VmafHipInputs *inputs,
                                VhEngineConfig *config)
{
    request->instances = (VhInstance **)calloc(request->n_features + 1, sizeof(VhInstance *));
    if (!request->instances)
        return vh_out_of_memory(&request->messages);
    for (const VhFeature *f = request->features; f; f = f->next)
        request->instances[f->index] = f->instance;
    config->instances = request->instances;
    config->n_instances = request->n_features;
    config->mapped = request->mapped ? request->mapped->instance : NULL;
    config->checks_gpu = true;
    config->geometry = request->geometry;
    memcpy(config->sample_colours, request->sample_colours, sizeof config->sample_colours);
    config->kernel = request->kernel;
    memcpy(config->rgb_depths, request->rgb_depths, sizeof config->rgb_depths);
    config->distorted = inputs->distorted;
    config->reference = inputs->reference;
    config->cuda_context = inputs->cuda_context;
    return 0;
}

static int name_chosen_models(const VhRequest *request, json_t **names)
{
    for (const VhRequestedModel *m = request->models; m; m = m->next) {
        if (m->is_chosen && !*names)
            *names = json_object();
        if (m->is_chosen && vh_json_set_string(*names, m->name, m->source) < 0)
            return -ENOMEM;
    }
    return 0;
}

int vh_request_describe(const VhRequest *request, VhLog *log)
{
    log->width = request->geometry.width[0];
    log->height = request->geometry.height[0];
    log->members[VH_MEMBER_COLOUR] = json_incref(request->colour);
    if (name_chosen_models(request, &log->members[VH_MEMBER_MODELS]) < 0 ||
        (request->conversion.data &&
         vh_log_set(log, VH_MEMBER_CONVERSION, json_string(request->conversion.data)) < 0))
        return vh_out_of_memory(&request->messages);
    return vh_request_aggregate(request, &log->table.aggregates);
}

void vh_request_drop_feature(VhFeature **link)
{
    VhFeature *feature = *link;
    *link = feature->next;
    vh_instance_destroy(&feature->instance);
    json_decref(feature->options);
    free(feature->left_out);
    free(feature);
}

void vh_request_drop_model(VhRequestedModel **link)
{
    VhRequestedModel *requested = *link;
    *link = requested->next;
    vh_model_free(&requested->model);
    json_decref(requested->entry);
    free(requested->name);
    free(requested->source);
    free(requested);
}

void vh_request_free(VhRequest *request)
{
    while (request->models)
        vh_request_drop_model(&request->models);
    while (request->features)
        vh_request_drop_feature(&request->features);
    vh_text_free(&request->warnings);
    vh_text_free(&request->conversion);
    vh_text_free(&request->choices);
    vh_text_free(&request->no_ictcp);
    json_decref(request->colour);
    free((void *)request->instances);
    free(request->values);
    free(request->column_values);
}
