/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The plan's bookkeeping, and its part in each frame. */
#include "core/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int vh_plan_mistake(VhPlan *plan, const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (!plan->lenient)
        return vh_fail(&plan->messages, -EINVAL, "%s", text);
    vh_plan_warn(plan, "ignored, as libvmaf does: %s", text);
    return 0;
}

void vh_plan_predict(const VhPlan *plan, int n_columns, double *scores)
{
    for (const VhPlannedModel *planned = plan->models; planned; planned = planned->next) {
        double inputs[VH_MAX_MODEL_INPUTS];
        for (int i = 0; i < planned->model->n_inputs; i++)
            inputs[i] = plan->values[planned->inputs[i]];
        vh_model_predict(planned->model, inputs, plan->values + planned->first_value);
    }
    for (int c = 0; c < n_columns; c++)
        scores[c] = plan->values[plan->column_values[c]];
}

int vh_plan_aggregate(const VhPlan *plan, VhNamedValues *aggregates)
{
    for (const VhFeature *feature = plan->features; feature; feature = feature->next) {
        const VhInstance *instance = feature->instance;
        double values[VH_MAX_AGGREGATES] = {0};
        if (instance->needs.n_aggregates)
            instance->metric->aggregate(instance->state, feature->totals, values);
        for (int i = 0; i < instance->needs.n_aggregates; i++)
            if (vh_values_set(aggregates, instance->needs.aggregates[i], values[i]) < 0)
                return vh_out_of_memory(&plan->messages);
    }
    return 0;
}

void vh_plan_drop_feature(VhFeature **link)
{
    VhFeature *feature = *link;
    *link = feature->next;
    vh_instance_destroy(&feature->instance);
    json_decref(feature->options);
    free(feature->left_out);
    free(feature);
}

void vh_plan_drop_model(VhPlannedModel **link)
{
    VhPlannedModel *planned = *link;
    *link = planned->next;
    vh_model_free(&planned->model);
    free(planned->name);
    free(planned->source);
    free(planned);
}

void vh_plan_free(VhPlan *plan)
{
    while (plan->models)
        vh_plan_drop_model(&plan->models);
    while (plan->features)
        vh_plan_drop_feature(&plan->features);
    vh_text_free(&plan->warnings);
    free((void *)plan->instances);
    free(plan->values);
    free(plan->column_values);
}
