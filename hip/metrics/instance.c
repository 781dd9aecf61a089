/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/instance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/memory.h"

enum { TEXT_SIZE = 1024 };

static int count_options(const VhMetric *metric)
{
    int count = 0;
    while (metric->options && metric->options[count].name)
        count++;
    return count;
}

static void *field_of(const VhInstance *instance, const VhOption *option)
{
    return (char *)instance->state + option->offset;
}

static const char *text_of(const VhInstance *instance, const VhOption *option)
{
    const char *text = *(const char **)field_of(instance, option);
    return text ? text : "";
}

static double number_of(const VhInstance *instance, const VhOption *option)
{
    const void *field = field_of(instance, option);
    if (option->type == VH_OPTION_BOOL)
        return *(const bool *)field;
    return option->type == VH_OPTION_INT ? *(const int *)field : *(const double *)field;
}

static void set_number(VhInstance *instance, const VhOption *option, double value)
{
    void *field = field_of(instance, option);
    if (option->type == VH_OPTION_BOOL)
        *(bool *)field = value != 0;
    else if (option->type == VH_OPTION_INT)
        *(int *)field = (int)value;
    else
        *(double *)field = value;
}

int vh_instance_create(VhInstance **created, const VhMetric *metric,
                       const VmafHipMessages *messages)
{
    VhInstance *instance = *created = calloc(1, sizeof *instance);
    if (!instance)
        return vh_out_of_memory(messages);
    const int n_options = count_options(metric);
    instance->metric = metric;
    instance->state = vh_alloc_aligned(metric->state_size);
    if (instance->state)
        memset(instance->state, 0, metric->state_size);
    instance->strings = (char **)calloc(n_options + 1, sizeof *instance->strings);
    if (!instance->state || !instance->strings) {
        vh_instance_destroy(created);
        return vh_out_of_memory(messages);
    }
    for (int i = 0; i < n_options; i++) {
        const VhOption *option = &metric->options[i];
        if (option->type == VH_OPTION_STRING)
            *(const char **)field_of(instance, option) = option->initial_text;
        else
            set_number(instance, option, option->initial);
    }
    return 0;
}

static int unknown_option(const VhMetric *metric, const char *name, const VmafHipMessages *messages)
{
    char known[TEXT_SIZE] = "none";
    for (int i = 0, used = 0; i < count_options(metric) && used < TEXT_SIZE; i++) {
        used += vh_snprintf(known + used, TEXT_SIZE - used, "%s%s", i ? ", " : "",
                            metric->options[i].name);
    }
    return vh_fail(messages, -ENOENT, "%s has no option '%s'. Its options: %s", metric->name, name,
                   known);
}

static int parse_number(VhInstance *instance, const VhOption *option, const char *text,
                        const VmafHipMessages *messages)
{
    const char *metric = instance->metric->name;
    if (option->type == VH_OPTION_BOOL) {
        const bool yes = !strcmp(text, "true") || !strcmp(text, "1");
        if (!yes && strcmp(text, "false") != 0 && strcmp(text, "0") != 0) {
            return vh_fail(messages, -EINVAL, "%s: %s must be true or false, not '%s'", metric,
                           option->name, text);
        }
        set_number(instance, option, yes);
        return 0;
    }
    char *end;
    const double value = vh_strtod(text, &end);
    const bool whole = option->type == VH_OPTION_INT;
    if (end == text || *end || !(value >= option->min && value <= option->max) ||
        (whole && value != trunc(value))) {
        return vh_fail(messages, -EINVAL, "%s: %s must be a %snumber from %g to %g, not '%s'",
                       metric, option->name, whole ? "whole " : "", option->min, option->max, text);
    }
    set_number(instance, option, value);
    return 0;
}

int vh_instance_set(VhInstance *instance, const char *name, const char *value,
                    const VmafHipMessages *messages)
{
    const VhOption *option = vh_metric_option(instance->metric, name);
    if (!option)
        return unknown_option(instance->metric, name, messages);
    if (option->type != VH_OPTION_STRING)
        return parse_number(instance, option, value, messages);
    char *copy = strdup(value), **string = &instance->strings[option - instance->metric->options];
    if (!copy)
        return vh_out_of_memory(messages);
    free(*string);
    *(const char **)field_of(instance, option) = *string = copy;
    return 0;
}

bool vh_instance_same(const VhInstance *a, const VhInstance *b, bool keys_only)
{
    if (a->metric != b->metric || (!keys_only && !vh_same_target(a->target, b->target)))
        return false;
    for (int i = 0; i < count_options(a->metric); i++) {
        const VhOption *option = &a->metric->options[i];
        const bool same = option->type == VH_OPTION_STRING
                              ? !strcmp(text_of(a, option), text_of(b, option))
                              : number_of(a, option) == number_of(b, option);
        if (!same && (option->in_key || !keys_only))
            return false;
    }
    return true;
}

static bool is_initial(const VhInstance *instance, const VhOption *option)
{
    if (option->type != VH_OPTION_STRING)
        return number_of(instance, option) == option->initial;
    return !strcmp(text_of(instance, option), option->initial_text ? option->initial_text : "");
}

void vh_instance_describe(const VhInstance *instance, VhText *options)
{
    for (const VhOption *option = instance->metric->options; option && option->name; option++) {
        if (option->adds_outputs || is_initial(instance, option))
            continue;
        vh_text_printf(options, "%s%s=", options->length ? ":" : "", option->name);
        if (option->type == VH_OPTION_STRING)
            vh_text_add(options, text_of(instance, option));
        else
            vh_text_printf(options, "%g", number_of(instance, option));
    }
}

/* The changed in_key option whose name sorts first after `name`. */
static const VhOption *next_in_key(const VhInstance *instance, const char *name)
{
    const VhOption *next = NULL;
    for (int i = 0; i < count_options(instance->metric); i++) {
        const VhOption *option = &instance->metric->options[i];
        if (option->in_key && !is_initial(instance, option) && strcmp(option->name, name) > 0 &&
            (!next || strcmp(option->name, next->name) < 0))
            next = option;
    }
    return next;
}

void vh_instance_key_suffix(const VhInstance *instance, char suffix[VH_KEY_SUFFIX_SIZE])
{
    suffix[0] = '\0';
    for (const VhOption *option = next_in_key(instance, ""); option;
         option = next_in_key(instance, option->name)) {
        const char *name = option->alias ? option->alias : option->name;
        char *end = suffix + strlen(suffix);
        const size_t room = suffix + VH_KEY_SUFFIX_SIZE - end;
        if (option->type == VH_OPTION_BOOL)
            vh_snprintf(end, room, "_%s", name);
        else if (option->type == VH_OPTION_STRING)
            vh_snprintf(end, room, "_%s_%s", name, text_of(instance, option));
        else if (option->type == VH_OPTION_INT)
            vh_snprintf(end, room, "_%s_%d", name, (int)number_of(instance, option));
        else
            vh_snprintf(end, room, "_%s_%g", name, number_of(instance, option));
    }
    char last[VH_TARGET_SUFFIX_SIZE];
    if (instance->names_target)
        vh_snprintf(suffix + strlen(suffix), VH_KEY_SUFFIX_SIZE - strlen(suffix), "%s",
                    vh_target_suffix(last, instance->target));
}

int vh_instance_setup(VhInstance *instance, const VhGeometry *geometry,
                      const VmafHipMessages *messages)
{
    char suffix[VH_KEY_SUFFIX_SIZE];
    vh_instance_key_suffix(instance, suffix);
    VhNeeds *needs = &instance->needs;
    const VhGeometry seen = vh_target_geometry(instance->target, geometry);
    const int status = instance->metric->setup(instance->state, &seen, needs, messages);
    if (status)
        return status;
    if (!needs->record_size)
        needs->record_size = VH_MAX(needs->n_outputs, 1) * sizeof(double);
    for (int i = 0; i < needs->n_outputs; i++) {
        const VhOutput *output = &needs->outputs[i];
        const size_t size = strlen(output->key) + strlen(suffix) + 1;
        instance->keys[i] = malloc(size);
        if (!instance->keys[i])
            return vh_out_of_memory(messages);
        vh_snprintf(instance->keys[i], size, "%s%s", output->key,
                    output->flags & VH_OUTPUT_PLAIN_KEY ? "" : suffix);
    }
    return 0;
}

void vh_instance_outputs(const VhInstance *instance, const VhWindow *window, double *outputs)
{
    if (instance->metric->finalize)
        instance->metric->finalize(instance->state, window, outputs);
    else
        memcpy(outputs, vh_window_at(window, 0), instance->needs.n_outputs * sizeof *outputs);
}

void vh_instance_destroy(VhInstance **destroyed)
{
    VhInstance *instance = *destroyed;
    if (!instance)
        return;
    if (instance->state && instance->metric->release)
        instance->metric->release(instance->state);
    for (int i = 0; instance->strings && i < count_options(instance->metric); i++)
        free(instance->strings[i]);
    for (int i = 0; i < VH_MAX_OUTPUTS; i++)
        free(instance->keys[i]);
    free((void *)instance->strings);
    free(instance->state);
    free(instance);
    *destroyed = NULL;
}
