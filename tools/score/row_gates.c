/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/row_gates.h"

#include <string.h>

#include "base/first_error.h"
#include "base/option_syntax.h"
#include "tools/common/console.h"

static const char *const columns[2] = {"fail_below", "fail_above"};

static bool has_gate_on(const char *gates, const char *key, size_t length)
{
    for (const char *at = gates; (at = memmem(at, strlen(at), key, length)); at++)
        if (at[length] == '=' && (at == gates || strchr("|: ", at[-1])))
            return true;
    return false;
}

static void join_gates(VhText *all, const ScoreOptions *o, const char *own, int side)
{
    double limit;
    if (own && vh_parse_number(own, &limit))
        vh_text_printf(all, "%s=", o->keys.keys[o->first_key]);
    vh_text_add(all, own ? own : "");
    VhText common = {0};
    for (const char *gate = vh_text_string(&o->given_gates[side]); *gate; gate += *gate == '|') {
        const size_t length = strcspn(gate, "|");
        if (memchr(gate, ':', length) ||
            !has_gate_on(vh_text_string(all), gate, strcspn(gate, "=")))
            vh_text_printf(&common, "%s%.*s", all->length + common.length ? "|" : "", (int)length,
                           gate);
        gate += length;
    }
    vh_text_add(all, vh_text_string(&common));
    all->failed |= common.failed;
    vh_text_free(&common);
}

/* `gates` needs vh_gates_free in any case. */
static int read_gates(VhGates *gates, const ScoreOptions *o, const Row *row, const VhTable *table,
                      const VmafHipMessages *messages)
{
    const int status =
        vh_gates_parse(gates, row->gates[0].data, row->gates[1].data, &o->pooling, messages);
    return status < 0 ? status : vh_gates_resolve(gates, table, messages);
}

int choose_row_gates(const ScoreOptions *o, Rows *rows)
{
    bool any = false;
    for (const Row *row = rows->items; row < rows->items + rows->count; row++)
        any |=
            vh_option_in(row->encode.own, columns[0]) || vh_option_in(row->encode.own, columns[1]);
    for (Row *row = rows->items; any && row < rows->items + rows->count; row++) {
        VhGates gates = {0};
        row->has_own_gates = true;
        for (int side = 0; side < 2; side++)
            join_gates(&row->gates[side], o, vh_option_in(row->encode.own, columns[side]), side);
        const bool is_wrong =
            row->gates[0].failed || row->gates[1].failed ||
            segment_gates_take(&row->segment_gates, &row->gates[0], &row->gates[1]) < 0 ||
            segments_check(o->segmenting, &row->segment_gates, &o->keys,
                           vh_option_in(o->given, "n_subsample")) < 0 ||
            read_gates(&gates, o, row, &o->keys, &console) < 0;
        vh_gates_free(&gates);
        if (is_wrong)
            return vh_fail(&console, -EINVAL, "'%s': the gates of %s cannot be used", o->pairs,
                           row->encode.name);
    }
    return 0;
}

static bool has_error(const Row *row, const char *text)
{
    for (const char *error = NULL; (error = vh_text_next_item(&row->errors, error));)
        if (!strcmp(error, text))
            return true;
    return false;
}

int judge_row_gates(const ScoreOptions *o, Row *row, const VhTable *table)
{
    VhGates gates = {0};
    VhText missed = {0};
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &(VmafHipMessages){0}, true);
    int status = read_gates(&gates, o, row, table, &first_error.messages);
    if (status == 0)
        status = vh_gates_judge(&gates, table, &missed, &first_error.messages);
    if (status < 0)
        row_add_error(row, "%s", vh_first_error_text(&first_error));
    for (const char *text = NULL; (text = vh_text_next_item(&missed, text));)
        if (!has_error(row, text))
            row_add_error(row, "%s", text);
    status = missed.failed || row->errors.failed ? -ENOMEM : 0;
    vh_text_free(&missed);
    vh_gates_free(&gates);
    return status;
}
