/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/gates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "base/option_syntax.h"
#include "log/number.h"
#include "scores/closing_lines.h"

enum { N_WORST_FRAMES = 3 };

const char *vh_gate_option(bool is_ceiling)
{
    return is_ceiling ? "fail_above" : "fail_below";
}

static int add_gate(VhGates *gates, const VhGate *defaults, const char *key, const char *limit,
                    const VmafHipMessages *messages)
{
    VhGate *items = realloc(gates->items, (gates->count + 1) * sizeof *items);
    if (!items)
        return vh_out_of_memory(messages);
    gates->items = items;
    VhGate *gate = &items[gates->count++];
    *gate = *defaults;
    gate->key = strdup(key);
    gate->limit_text = strdup(limit);
    if (!gate->key || !gate->limit_text)
        return vh_out_of_memory(messages);
    if (!vh_parse_number(limit, &gate->limit))
        return vh_fail(messages, -EINVAL, "%s: the limit for %s must be a number, not '%s'",
                       vh_gate_option(gate->is_ceiling), key, limit);
    return 0;
}

static int add_gates(VhGates *gates, const VhGate *defaults, const char *text,
                     const VmafHipMessages *messages)
{
    json_t *entries;
    int status = vh_parse_option_list(&entries, text ? text : "",
                                      vh_gate_option(defaults->is_ceiling), messages);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *key;
        json_t *limit;
        json_object_foreach(entry, key, limit)
        {
            if (status == 0)
                status = add_gate(gates, defaults, key, json_string_value(limit), messages);
        }
    }
    json_decref(entries);
    return status;
}

int vh_gates_parse(VhGates *gates, const char *below, const char *above, const VhPooling *pooling,
                   const VmafHipMessages *messages)
{
    const VhGate floor = {.pooling = *pooling};
    const VhGate ceiling = {.is_ceiling = true, .pooling = *pooling};
    const int status = add_gates(gates, &floor, below, messages);
    return status < 0 ? status : add_gates(gates, &ceiling, above, messages);
}

static int resolve(VhGate *gate, const VhTable *table, const VmafHipMessages *messages)
{
    char *at = strrchr(gate->key, '@');
    if (at && vh_table_find(table, gate->key) < 0) {
        *at = '\0';
        gate->names_pooling = true;
        if (vh_pooling_parse(&gate->pooling, at + 1, messages) < 0)
            return -EINVAL;
        if (vh_table_find(table, gate->key) < 0 && vh_values_find(&table->aggregates, gate->key))
            return vh_fail(messages, -EINVAL,
                           "%s is one score for the whole video, so it has no %s", gate->key,
                           gate->pooling.name);
    }
    double score;
    return vh_pool_key(&gate->pooling, table, gate->key, &score, messages);
}

int vh_gates_resolve(VhGates *gates, const VhTable *table, const VmafHipMessages *messages)
{
    VhFirstError first_error;
    vh_first_error_watch(&first_error, messages, true);
    for (int i = 0; i < gates->count; i++) {
        const int status = resolve(&gates->items[i], table, &first_error.messages);
        if (status < 0)
            return vh_fail(messages, status, "%s: %s", vh_gate_option(gates->items[i].is_ceiling),
                           vh_first_error_text(&first_error));
    }
    return 0;
}

static void add_worst_frames(const VhTable *table, int column, bool highest, VhText *text)
{
    int64_t rows[N_WORST_FRAMES];
    const int count = vh_table_worst(table, column, highest, N_WORST_FRAMES, rows);
    for (int i = 0; i < count; i++) {
        vh_text_add(text, i ? ", " : "; worst frames: ");
        vh_describe_frame(text, table, rows[i], column);
    }
}

bool vh_gate_passes(const VhGate *gate, double score)
{
    return gate->is_ceiling ? score <= gate->limit : score >= gate->limit;
}

char *vh_gate_score(char *text, const VhGate *gate, double score)
{
    /* Six decimals may not show on which side of the limit it is. */
    return vh_format_score(text, score, fabs(score - gate->limit) < 1e-6);
}

static int judge(const VhGate *gate, const VhTable *table, VhText *missed,
                 const VmafHipMessages *messages)
{
    double score;
    const int column = vh_table_find(table, gate->key);
    const bool pools = gate->names_pooling || !vh_find_aggregate(table, gate->key, &score);
    if (pools && vh_pool(table, column, VH_SKIP_IDENTICAL, &gate->pooling, 1, &score) < 0)
        return vh_out_of_memory(messages);
    /* As in libvmaf, min and max may pass over a NaN. A gate must not. */
    if (pools && table->columns[column].sums.n_nans)
        score = NAN;
    if (vh_gate_passes(gate, score))
        return 0;

    char text[VH_NUMBER_SIZE];
    vh_gate_score(text, gate, score);
    vh_text_printf(missed, "%s: %s is %s (%s", vh_gate_option(gate->is_ceiling), gate->key, text,
                   pools ? gate->pooling.name : "aggregate");
    vh_describe_left_out(missed, pools ? vh_frames_skipped(table, column, VH_SKIP_IDENTICAL) : 0);
    vh_text_printf(missed, "), and the limit is %s", gate->limit_text);
    if (column >= 0)
        add_worst_frames(table, column, gate->is_ceiling, missed);
    vh_text_end_item(missed);
    return 0;
}

int vh_gates_judge(const VhGates *gates, const VhTable *table, VhText *missed,
                   const VmafHipMessages *messages)
{
    int status = 0;
    for (int i = 0; i < gates->count && status == 0; i++)
        status = judge(&gates->items[i], table, missed, messages);
    return status;
}

void vh_gates_free(VhGates *gates)
{
    for (int i = 0; i < gates->count; i++) {
        free(gates->items[i].key);
        free(gates->items[i].limit_text);
    }
    free(gates->items);
}
