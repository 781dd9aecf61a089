/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats json, chunk, and jsonl. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "log/writer.h"

/*
 * A chunk must give back the very score, so it spells infinities and NaN as strings. So must the
 * log that the Python package asks of the command.
 */
static void add_score(VhText *out, const VhLog *log, double score)
{
    char text[VH_NUMBER_SIZE];
    if (isfinite(score))
        vh_add_score(out, log, score);
    else if (log->format == VH_LOG_CHUNK || getenv("VMAF_HIP_SPELL_INFINITY"))
        vh_add_json_string(out, vh_format_score(text, score, true));
    else
        vh_text_add(out, "null");
}

static void add_short(VhText *out, double value)
{
    char text[VH_NUMBER_SIZE];
    vh_text_add(out, isfinite(value) ? vh_format_short(text, value) : "null");
}

static void begin_member(VhText *out, bool first, int indent, const char *name)
{
    vh_text_printf(out, "%s\n%*s", first ? "" : ",", indent, "");
    vh_add_json_string(out, name);
    vh_text_add(out, ": ");
}

/* Jansson refuses a string that is not UTF-8, as a driver's name for a device might be. */
static void add_value(VhText *out, const json_t *value)
{
    if (json_is_string(value))
        vh_add_json_string(out, json_string_value(value));
    else
        vh_json_add(out, value);
}

static void add_head(VhText *out, const VhLog *log)
{
    char fps[VH_NUMBER_SIZE];
    vh_text_add(out, "{\n  \"version\": ");
    vh_add_json_string(out, vh_log_text(log, VH_MEMBER_VERSION));
    begin_member(out, false, 2, "fps");
    vh_text_add(out, isfinite(log->fps) ? vh_format_fixed(fps, log->fps, 2) : "null");
    for (VhMember member = VH_MEMBER_BACKEND; member < VH_MEMBERS; member++) {
        if (log->members[member]) {
            begin_member(out, false, 2, vh_member_names[member]);
            add_value(out, log->members[member]);
        }
    }
    for (int i = 0; i < log->notes.count; i++) {
        begin_member(out, false, 2, log->notes.items[i].name);
        add_short(out, log->notes.items[i].value);
    }
    if (log->format == VH_LOG_CHUNK) {
        begin_member(out, false, 2, "chunk");
        vh_text_add(out, vh_text_string(&log->chunk));
    }
    vh_text_add(out, ",\n  \"frames\": [");
}

static void add_frame(VhText *out, const VhLog *log, const VhRow *row, const VhText *keys)
{
    vh_text_printf(out, "%s\n    {\n      \"frameNum\": %" PRId64,
                   row == vh_table_row(&log->table, 0) ? "" : ",", row->frame);
    if (log->table.has_reference_frames)
        vh_text_printf(out, ",\n      \"reference_frame\": %" PRId64, row->reference_frame);
    vh_text_add(out, ",\n      \"pts_time\": ");
    add_short(out, row->time);
    vh_text_add(out, ",\n      \"metrics\": {");
    const char *key = NULL;
    for (int k = 0, count = 0; (key = vh_text_next_item(keys, key)); k++) {
        if (vh_is_missing(row->scores[k]))
            continue;
        vh_text_add(out, count++ ? ",\n        " : "\n        ");
        vh_text_add(out, key);
        vh_text_add(out, ": ");
        add_score(out, log, row->scores[k]);
    }
    vh_text_add(out, "\n      }\n    }");
}

static void add_pooled(VhText *out, const VhLog *log)
{
    vh_text_add(out, ",\n  \"pooled_metrics\": {");
    for (int k = 0; k < log->table.n_columns; k++) {
        begin_member(out, k == 0, 4, log->table.keys[k]);
        vh_text_add(out, "{");
        const VhPooled pooled = vh_pooled_of(out, log, k);
        for (int p = 0; p < pooled.count; p++) {
            begin_member(out, p == 0, 6, pooled.poolings[p].name);
            add_score(out, log, pooled.scores[p]);
        }
        vh_text_add(out, "\n    }");
    }
    vh_text_add(out, "\n  }");
}

static void add_errors(VhText *out, const VhLog *log)
{
    const char *separator = "[";
    for (const char *error = NULL; (error = vh_text_next_item(&log->errors, error));) {
        vh_text_add(out, separator);
        vh_add_json_string(out, error);
        separator = ", ";
    }
    vh_text_add(out, "]");
}

/* `gap` comes before each item. */
static void add_warnings(VhText *out, VhWarnings warnings, const char *gap)
{
    for (int i = 0; i < warnings.count; i++) {
        vh_text_printf(out, "%s%s{\"code\": ", i ? "," : "[", gap);
        vh_add_json_string(out, warnings.items[i].code);
        vh_text_add(out, ", \"text\": ");
        vh_add_json_string(out, warnings.items[i].text);
        vh_text_add(out, "}");
    }
    vh_text_add(out, *gap ? "\n  ]" : "]");
}

static void add_tail(VhText *out, const VhLog *log)
{
    vh_text_add(out, "\n  ]");
    add_pooled(out, log);
    vh_text_add(out, ",\n  \"aggregate_metrics\": {");
    for (int i = 0; i < log->table.aggregates.count; i++) {
        begin_member(out, i == 0, 4, log->table.aggregates.items[i].name);
        add_score(out, log, log->table.aggregates.items[i].value);
    }
    vh_text_add(out, "\n  }");
    if (log->warnings.count) {
        begin_member(out, false, 2, "warnings");
        add_warnings(out, log->warnings, "\n    ");
    }
    if (log->errors.length) {
        begin_member(out, false, 2, "errors");
        add_errors(out, log);
    }
    vh_text_add(out, "\n}\n");
}

void vh_jsonl_line(VhText *line, const VhText *entry, const VhLog *log, int n_warnings)
{
    vh_text_append(line, entry->data, entry->length - strlen("}"));
    for (int i = 0; i < log->notes.count; i++) {
        vh_text_add(line, ",");
        vh_add_json_string(line, log->notes.items[i].name);
        vh_text_add(line, ":");
        add_short(line, log->notes.items[i].value);
    }
    for (VhMember member = VH_MEMBER_CONVERSION; member < VH_MEMBER_MATCH; member++) {
        if (log->members[member] && !log->table.n_rows) {
            vh_text_printf(line, ",\"%s\":", vh_member_names[member]);
            add_value(line, log->members[member]);
        }
    }
    if (n_warnings) {
        vh_text_add(line, ",\"warnings\":");
        add_warnings(line, (VhWarnings){log->warnings.items, .count = n_warnings}, "");
    }
    vh_text_add(line, "}\n");
}

static void add_last_line(VhText *out, const VhLog *log)
{
    const char *separator = "{";
    for (VhMember member = VH_MEMBER_MATCH; member < VH_MEMBERS; member++) {
        if (log->members[member]) {
            vh_text_printf(out, "%s\"%s\":", separator, vh_member_names[member]);
            add_value(out, log->members[member]);
            separator = ",";
        }
    }
    if (log->warnings.count) {
        vh_text_printf(out, "%s\"warnings\":", separator);
        add_warnings(out, log->warnings, "");
        separator = ",";
    }
    if (log->errors.length) {
        vh_text_printf(out, "%s\"errors\":", separator);
        add_errors(out, log);
        separator = ",";
    }
    if (*separator == ',')
        vh_text_add(out, "}\n");
}

const VhWriter vh_json_writer = {vh_add_json_string, add_head, add_frame, add_tail};
const VhWriter vh_jsonl_writer = {.tail = add_last_line};
