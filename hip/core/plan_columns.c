/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each value its place, and the table its columns, in libvmaf's order. */
#include <stdlib.h>
#include <string.h>

#include "core/plan.h"

static int connect_inputs(const VhPlan *plan, VhPlannedModel *planned)
{
    for (int i = 0; i < planned->model->n_inputs; i++) {
        const char *wanted = planned->model->inputs[i].feature;
        const VhFeature *feature = planned->features[i];
        const VhNeeds *needs = &feature->instance->needs;
        int output = 0;
        while (output < needs->n_outputs &&
               !(needs->outputs[output].feature && !strcmp(needs->outputs[output].feature, wanted)))
            output++;
        if (output == needs->n_outputs)
            return vh_fail(&plan->messages, -EINVAL,
                           "model '%s' reads '%s', which %s does not give with these options",
                           planned->source, wanted, feature->instance->metric->name);
        planned->inputs[i] = feature->first_value + output;
    }
    return 0;
}

static int place_values(VhPlan *plan)
{
    for (VhFeature *feature = plan->features; feature; feature = feature->next) {
        feature->first_value = plan->n_values;
        plan->n_values += feature->instance->needs.n_outputs;
    }
    for (VhPlannedModel *planned = plan->models; planned; planned = planned->next) {
        planned->first_value = plan->n_values;
        plan->n_values += vh_model_outputs(planned->model);
        if (connect_inputs(plan, planned) < 0)
            return -EINVAL;
    }
    if (!plan->n_values)
        return vh_fail(&plan->messages, -EINVAL, "nothing to score: the features have no output");
    plan->values = calloc(plan->n_values, sizeof *plan->values);
    plan->column_values = calloc(plan->n_values, sizeof *plan->column_values);
    return plan->values && plan->column_values ? 0 : vh_out_of_memory(&plan->messages);
}

static int add_column(VhPlan *plan, VhTable *table, const char *key, int value)
{
    plan->column_values[table->n_columns] = value;
    return vh_table_add_column(table, key);
}

static const VhFeature *owner_of(const VhPlan *plan, int value)
{
    const VhFeature *feature = plan->features;
    while (feature->next && feature->next->first_value <= value)
        feature = feature->next;
    return feature;
}

static int add_output(VhPlan *plan, VhTable *table, const VhFeature *feature, int output)
{
    const char *key = feature->instance->keys[output];
    const int value = feature->first_value + output;
    const int taken = vh_table_find(table, key);
    if (taken < 0)
        return add_column(plan, table, key, value);
    /* What was asked for by name goes before what only a model reads. */
    if (feature->listed && !owner_of(plan, plan->column_values[taken])->listed)
        plan->column_values[taken] = value;
    else
        vh_plan_warn(plan, "two features give the key %s; the log has the first one's", key);
    return 0;
}

static int add_feature_columns(VhPlan *plan, VhTable *table, unsigned late)
{
    for (const VhFeature *feature = plan->features; feature; feature = feature->next) {
        const VhNeeds *needs = &feature->instance->needs;
        for (int i = 0; i < needs->n_outputs; i++)
            if ((needs->outputs[i].flags & VH_OUTPUT_LATE) == late &&
                add_output(plan, table, feature, i) < 0)
                return -ENOMEM;
    }
    return 0;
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

static void assign_closing_lines(const VhPlan *plan, VhTable *table)
{
    for (int c = 0; c < table->n_columns; c++) {
        const VhFeature *feature = owner_of(plan, plan->column_values[c]);
        const VhInstance *instance = feature->instance;
        if (feature->listed)
            table->columns[c].line = vh_table_find(table, instance->keys[main_output(instance)]);
    }
}

static const char *model_key(const VhPlannedModel *planned, int output, VhText *key)
{
    vh_text_clear(key);
    vh_text_add(key, planned->name);
    vh_model_add_suffix(planned->model, output, key);
    return vh_text_string(key);
}

static bool has_free_keys(const VhPlannedModel *planned, const VhTable *table, VhText *key)
{
    for (int i = 0; i < vh_model_outputs(planned->model); i++)
        if (vh_table_find(table, model_key(planned, i, key)) >= 0 && !key->failed)
            return false;
    return true;
}

/* Given two models of one name, libvmaf prints the first one's score twice. */
static int make_name_unique(VhPlan *plan, VhPlannedModel *planned, const VhTable *table,
                            VhText *key)
{
    if (has_free_keys(planned, table, key))
        return 0;
    char *given = planned->name;
    planned->name = NULL;
    for (int n = 2; n == 2 || (planned->name && !has_free_keys(planned, table, key)); n++) {
        VhText name = {0};
        vh_text_printf(&name, "%s_%d", given, n);
        free(planned->name);
        planned->name = vh_text_take(&name);
    }
    if (planned->name)
        vh_plan_warn(plan, "the key %s is taken, so model '%s' is logged as %s; name= sets another",
                     given, planned->source, planned->name);
    free(given);
    return planned->name ? 0 : -ENOMEM;
}

static int add_model_columns(VhPlan *plan, VhTable *table, VhPlannedModel *planned)
{
    VhText key = {0};
    const int first = table->n_columns;
    int status = make_name_unique(plan, planned, table, &key);
    for (int i = 0; status == 0 && i < vh_model_outputs(planned->model); i++)
        status = add_column(plan, table, model_key(planned, i, &key), planned->first_value + i);
    if (key.failed)
        status = -ENOMEM;
    if (status == 0) {
        table->columns[first].line = first;
        table->columns[first].is_model = true;
    }
    vh_text_free(&key);
    return status;
}

int vh_plan_lay_out(VhPlan *plan, VhTable *table)
{
    int status = place_values(plan);
    if (status < 0)
        return status;
    status = add_feature_columns(plan, table, 0);
    if (status == 0)
        status = add_feature_columns(plan, table, VH_OUTPUT_LATE);
    assign_closing_lines(plan, table);
    for (VhPlannedModel *planned = plan->models; planned && status == 0; planned = planned->next)
        status = add_model_columns(plan, table, planned);
    return status < 0 || plan->warnings.failed ? vh_out_of_memory(&plan->messages) : 0;
}
