/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/closing_lines.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "log/number.h"
#include "scores/keys.h"

void vh_describe_frame(VhText *text, const VhTable *table, int64_t row, int column)
{
    char number[VH_NUMBER_SIZE];
    const VhRow *values = vh_table_row(table, row);
    vh_text_printf(text, "%" PRId64, values->frame);
    if (isfinite(values->time))
        vh_text_printf(text, " at %s s", vh_format_short(number, values->time));
    vh_text_printf(text, " (%s %s)", table->keys[column],
                   vh_format_fixed(number, values->scores[column], 6));
}

void vh_describe_left_out(VhText *text, int64_t count)
{
    if (count)
        vh_text_printf(text, " without %" PRId64 " identical frame%s", count, count > 1 ? "s" : "");
}

static void add_pooled(VhText *text, const VhTable *table, const VhPooling *pooling, int column)
{
    char number[VH_NUMBER_SIZE];
    double score;
    if (!vh_find_aggregate(table, table->keys[column], &score))
        text->failed |= vh_pool(table, column, VH_SKIP_IDENTICAL, pooling, 1, &score) < 0;
    vh_text_add(text, vh_format_fixed(number, score, 6));
}

/* An aggregate leaves no frame out. */
static int64_t left_out(const VhTable *table, int column)
{
    const bool pools = !vh_values_find(&table->aggregates, table->keys[column]);
    return pools ? vh_frames_skipped(table, column, VH_SKIP_IDENTICAL) : 0;
}

/* Programs parse "VMAF score: N" up to its line's end, so the name has a line of its own. */
static void name_model(VhText *lines, const VhTable *table, int column)
{
    int n_models = 0;
    for (int c = 0; c < table->n_columns; c++)
        n_models += table->columns[c].is_model;
    if (n_models < 2)
        return;
    vh_text_printf(lines, "Model %s", table->keys[column]);
    if (table->columns[column].source)
        vh_text_printf(lines, " (%s)", table->columns[column].source);
    vh_text_add(lines, ":");
    vh_text_end_item(lines);
}

static void add_score_line(VhText *lines, const VhTable *table, const VhPooling *pooling, int head)
{
    if (table->columns[head].is_model)
        name_model(lines, table, head);
    vh_text_printf(lines, "%s score: ", table->columns[head].is_model ? "VMAF" : table->keys[head]);
    add_pooled(lines, table, pooling, head);
    vh_describe_left_out(lines, left_out(table, head));
    bool any = false;
    for (int c = 0; c < table->n_columns; c++) {
        if (c == head || table->columns[c].line != head)
            continue;
        vh_text_printf(lines, "%s%s ", any ? ", " : " (", table->keys[c]);
        add_pooled(lines, table, pooling, c);
        if (left_out(table, c) != left_out(table, head))
            vh_describe_left_out(lines, left_out(table, c));
        any = true;
    }
    vh_text_add(lines, any ? ")" : "");
    vh_text_end_item(lines);
}

static void add_worst_line(VhText *lines, const VhTable *table, int column)
{
    int64_t row;
    if (!vh_table_worst(table, column, vh_sense_of(table, table->keys[column]) == VH_HIGH_IS_BAD, 1,
                        &row))
        return;
    vh_text_add(lines, "Worst frame: ");
    vh_describe_frame(lines, table, row, column);
    vh_text_end_item(lines);
}

int vh_send_closing_lines(const VhTable *table, const VhPooling *pooling,
                          const VmafHipMessages *messages)
{
    VhText lines = {0};
    int judge = -1;
    for (int models = 1; models >= 0; models--) {
        for (int c = 0; c < table->n_columns; c++) {
            if (table->columns[c].line != c || table->columns[c].is_model != models)
                continue;
            add_score_line(&lines, table, pooling, c);
            if (judge < 0 && vh_sense_of(table, table->keys[c]) != VH_NOT_A_QUALITY)
                judge = c;
        }
    }
    if (judge >= 0)
        add_worst_line(&lines, table, judge);
    if (vh_values_find(&table->aggregates, VH_DROPPED)) {
        vh_text_printf(&lines, "Paired by content: %.0f dropped and %.0f repeated frame(s)",
                       vh_values_find(&table->aggregates, VH_DROPPED)->value,
                       vh_values_find(&table->aggregates, VH_REPEATED)->value);
        vh_text_end_item(&lines);
    }
    const int status = lines.failed ? vh_out_of_memory(messages) : 0;
    for (const char *line = NULL; status == 0 && (line = vh_text_next_item(&lines, line));)
        vh_message(messages, VMAFHIP_INFO, "%s", line);
    vh_text_free(&lines);
    return status;
}

void vh_send_partial_scores(const VhTable *table, const VhPooling *pooling,
                            const VmafHipMessages *messages)
{
    VhText scores = {0};
    for (int c = 0; c < table->n_columns; c++) {
        if (table->columns[c].line != c)
            continue;
        vh_text_list(&scores, table->keys[c]);
        vh_text_add(&scores, " ");
        add_pooled(&scores, table, pooling, c);
    }
    if (table->n_rows && !scores.failed)
        vh_message(messages, VMAFHIP_WARNING,
                   "the run failed; the %s of its %" PRId64 " scored frames is: %s", pooling->name,
                   table->n_rows, vh_text_string(&scores));
    vh_text_free(&scores);
}
