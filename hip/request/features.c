/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds a feature to the request, unless it has an equivalent one. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/first_error.h"
#include "base/option_syntax.h"
#include "request/request.h"

static bool takes_number(const VhMetric *metric, const char *name)
{
    const VhOption *option = vh_metric_option(metric, name);
    return option && (option->type == VH_OPTION_INT || option->type == VH_OPTION_DOUBLE);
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
 * Gives the earlier feature that is equivalent to a new one, if any. Of two that would have the
 * same keys, libvmaf runs only the first. We run both where one is just a model's.
 */
static int find_equivalent(VhRequest *request, const VhFeature *new, VhFeature **found)
{
    for (*found = request->features; *found; *found = (*found)->next)
        if (vh_instance_same((*found)->instance, new->instance, false))
            return 0;
    for (*found = request->features; *found; *found = (*found)->next)
        if (vh_instance_same((*found)->instance, new->instance, true) &&
            vh_same_target((*found)->instance->target, new->instance->target) &&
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
    return vh_request_add_converted(request, metric, options, (VhTarget){0}, listed, feature);
}

int vh_request_add_converted(VhRequest *request, const VhMetric *metric, json_t *options,
                             VhTarget target, bool listed, VhFeature **feature)
{
    VhFeature *new = calloc(1, sizeof *new);
    if (!new)
        return vh_out_of_memory(&request->messages);
    new->listed = listed;
    *feature = NULL;
    int status = configure(request, new, metric, options);
    if (status == 0) {
        new->instance->target = target;
        status = find_equivalent(request, new, feature);
    }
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
