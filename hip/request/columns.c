/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each value its place, and the table its columns, in libvmaf's order. */
#include <stdlib.h>
#include <string.h>

#include "request/request.h"

static int connect_inputs(const VhRequest *request, VhRequestedModel *requested)
{
    for (int i = 0; i < requested->model->n_inputs; i++) {
        const char *wanted = requested->model->inputs[i].feature;
        const VhFeature *feature = requested->features[i];
        const VhNeeds *needs = &feature->instance->needs;
        int output = 0;
        while (output < needs->n_outputs &&
               !(needs->outputs[output].feature && !strcmp(needs->outputs[output].feature, wanted)))
            output++;
        if (output == needs->n_outputs)
            return vh_fail(&request->messages, -EINVAL,
                           "model '%s' reads '%s', which %s does not give with these options",
                           requested->source, wanted, feature->instance->metric->name);
        requested->inputs[i] = feature->first_value + output;
    }
    return 0;
}

static int place_values(VhRequest *request)
{
    for (VhFeature *feature = request->features; feature; feature = feature->next) {
        feature->first_value = request->n_values;
        request->n_values += feature->instance->needs.n_outputs;
    }
    for (VhRequestedModel *requested = request->models; requested; requested = requested->next) {
        requested->first_value = request->n_values;
        request->n_values += vh_model_outputs(requested->model);
        if (connect_inputs(request, requested) < 0)
            return -EINVAL;
    }
    if (!request->n_values)
        return vh_fail(&request->messages, -EINVAL,
                       "nothing to score: the features have no output");
    request->values = calloc(request->n_values, sizeof *request->values);
    request->column_values = calloc(request->n_values, sizeof *request->column_values);
    return request->values && request->column_values ? 0 : vh_out_of_memory(&request->messages);
}

static int add_column(VhRequest *request, VhTable *table, const char *key, int value)
{
    request->column_values[table->n_columns] = value;
    return vh_table_add_column(table, key);
}

const VhFeature *vh_request_feature_of(const VhRequest *request, int value)
{
    const VhFeature *feature = request->features;
    while (feature->next && feature->next->first_value <= value)
        feature = feature->next;
    return feature;
}

static int add_output(VhRequest *request, VhTable *table, const VhFeature *feature, int output)
{
    const char *key = feature->instance->keys[output];
    const int value = feature->first_value + output;
    const int taken = vh_table_find(table, key);
    if (taken < 0)
        return add_column(request, table, key, value);
    /* What was asked for by name goes before what only a model reads. */
    if (feature->listed && !vh_request_feature_of(request, request->column_values[taken])->listed)
        request->column_values[taken] = value;
    else
        vh_request_warn(request, VH_KEY_TAKEN, key);
    return 0;
}

bool vh_request_next_output(const VhRequest *request, VhOutputCursor *at)
{
    if (!at->feature)
        *at = (VhOutputCursor){request->features, -1, false};
    while (at->feature) {
        const VhNeeds *needs = &at->feature->instance->needs;
        while (++at->output < needs->n_outputs)
            if (at->late == !!(needs->outputs[at->output].flags & VH_OUTPUT_LATE))
                return true;
        *at = (VhOutputCursor){at->feature->next, -1, at->late};
        if (!at->feature && !at->late)
            *at = (VhOutputCursor){request->features, -1, true};
    }
    return false;
}

/* The output that is named after the metric, else the first that a model can read, else the first.
 */
static int main_output(const VhInstance *instance)
{
    for (int i = 0; i < instance->needs.n_outputs; i++)
        if (!strcmp(instance->needs.outputs[i].key, instance->metric->name))
            return i;
    for (int i = 0; i < instance->needs.n_outputs; i++)
        if (instance->needs.outputs[i].feature)
            return i;
    return 0;
}

static void assign_closing_lines(const VhRequest *request, VhTable *table)
{
    for (int c = 0; c < table->n_columns; c++) {
        const VhFeature *feature = vh_request_feature_of(request, request->column_values[c]);
        const VhInstance *instance = feature->instance;
        if (feature->listed)
            table->columns[c].line = vh_table_find(table, instance->keys[main_output(instance)]);
    }
}

static const char *model_key(const VhRequestedModel *requested, int output, VhText *key)
{
    vh_text_clear(key);
    vh_text_add(key, requested->name);
    vh_model_add_suffix(requested->model, output, key);
    return vh_text_string(key);
}

static bool has_free_keys(const VhRequestedModel *requested, const VhTable *table, VhText *key)
{
    for (int i = 0; i < vh_model_outputs(requested->model); i++)
        if (vh_table_find(table, model_key(requested, i, key)) >= 0 && !key->failed)
            return false;
    return !table->has_reference_frames || strcmp(requested->name, "reference_frame") != 0;
}

/* Given two models of one name, libvmaf prints the first one's score twice. */
static int make_name_unique(VhRequest *request, VhRequestedModel *requested, const VhTable *table,
                            VhText *key)
{
    if (has_free_keys(requested, table, key))
        return 0;
    char *given = requested->name;
    requested->name = NULL;
    for (int n = 2; n == 2 || (requested->name && !has_free_keys(requested, table, key)); n++) {
        VhText name = {0};
        vh_text_printf(&name, "%s_%d", given, n);
        free(requested->name);
        requested->name = vh_text_take(&name);
    }
    if (requested->name)
        vh_request_warn(request,
                        "the key %s is taken, so model '%s' is logged as %s; name= sets another",
                        given, requested->source, requested->name);
    free(given);
    return requested->name ? 0 : -ENOMEM;
}

static int add_model_columns(VhRequest *request, VhTable *table, VhRequestedModel *requested)
{
    VhText key = {0};
    const int first = table->n_columns;
    int status = make_name_unique(request, requested, table, &key);
    for (int i = 0; status == 0 && i < vh_model_outputs(requested->model); i++)
        status =
            add_column(request, table, model_key(requested, i, &key), requested->first_value + i);
    if (key.failed)
        status = -ENOMEM;
    if (status == 0) {
        table->columns[first].line = first;
        table->columns[first].is_model = true;
        table->columns[first].source = strdup(requested->source);
        status = table->columns[first].source ? 0 : -ENOMEM;
    }
    vh_text_free(&key);
    return status;
}

int vh_request_lay_out(VhRequest *request, VhTable *table)
{
    int status = place_values(request);
    if (status < 0)
        return status;
    for (VhOutputCursor at = {0}; status == 0 && vh_request_next_output(request, &at);)
        status = add_output(request, table, at.feature, at.output);
    assign_closing_lines(request, table);
    for (VhRequestedModel *requested = request->models; requested && status == 0;
         requested = requested->next)
        status = add_model_columns(request, table, requested);
    return status < 0 || request->warnings.failed || request->choices.failed
               ? vh_out_of_memory(&request->messages)
               : 0;
}
