/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <string.h>

#include "log/writer.h"

static void add_value(VhText *out, const VhLog *log, double score)
{
    vh_text_add(out, "=\"");
    vh_add_score(out, log, score);
    vh_text_add(out, "\" ");
}

static void add_word(VhText *out, const json_t *value)
{
    char number[VH_NUMBER_SIZE];
    vh_add_xml_text(out, json_is_number(value) ? vh_format_short(number, json_number_value(value))
                                               : vh_json_text(value));
}

/* The items of a list, or the values of an object, are parted by spaces. */
static void add_words(VhText *out, json_t *value)
{
    const char *name, *separator = "";
    json_t *item;
    add_word(out, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        vh_text_add(out, i ? " " : "");
        add_word(out, json_array_get(value, i));
    }
    json_object_foreach(value, name, item)
    {
        vh_text_add(out, separator);
        add_word(out, item);
        separator = " ";
    }
}

static void add_attributes(VhText *out, json_t *object)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
    {
        if (strcmp(name, "frameNum") != 0)
            vh_add_xml_name(out, name);
        else
            vh_text_add(out, name);
        vh_text_add(out, "=\"");
        add_words(out, value);
        vh_text_add(out, "\" ");
    }
    vh_text_add(out, "/>\n");
}

static void add_members(VhText *out, const VhLog *log)
{
    const char *role, *key;
    json_t *tags, *version, *events = log->members[VH_MEMBER_EVENTS];
    json_object_foreach(log->members[VH_MEMBER_COLOUR], role, tags)
    {
        vh_text_add(out, "  <colour input=\"");
        vh_add_xml_text(out, role);
        vh_text_add(out, "\" ");
        add_attributes(out, tags);
    }
    json_object_foreach(log->members[VH_MEMBER_MODELS], key, version)
    {
        vh_text_add(out, "  <model name=\"");
        vh_add_xml_text(out, key);
        vh_text_add(out, "\" version=\"");
        add_word(out, version);
        vh_text_add(out, "\" />\n");
    }
    if (log->members[VH_MEMBER_MATCH]) {
        vh_text_add(out, "  <match ");
        add_attributes(out, log->members[VH_MEMBER_MATCH]);
    }
    for (size_t i = 0; i < json_array_size(events); i++) {
        vh_text_add(out, "  <event ");
        add_attributes(out, json_array_get(events, i));
    }
}

static void add_head(VhText *out, const VhLog *log)
{
    char number[VH_NUMBER_SIZE];
    vh_text_add(out, "<VMAF version=\"");
    vh_add_xml_text(out, vh_log_text(log, VH_MEMBER_VERSION));
    vh_text_add(out, "\">\n");
    vh_text_printf(out, "  <params qualityWidth=\"%d\" qualityHeight=\"%d\" />\n", log->width,
                   log->height);
    vh_text_printf(out, "  <fyi fps=\"%.2f\" ", log->fps);
    for (int i = 0; i < log->notes.count; i++) {
        vh_add_xml_name(out, log->notes.items[i].name);
        vh_text_printf(out, "=\"%s\" ", vh_format_short(number, log->notes.items[i].value));
    }
    if (log->members[VH_MEMBER_CONVERSION]) {
        vh_text_add(out, "conversion=\"");
        vh_add_xml_text(out, vh_log_text(log, VH_MEMBER_CONVERSION));
        vh_text_add(out, "\" ");
    }
    vh_text_add(out, "/>\n");
    add_members(out, log);
    vh_text_add(out, "  <frames>\n");
}

static void add_frame(VhText *out, const VhLog *log, const VhRow *row, const VhText *keys)
{
    vh_text_printf(out, "    <frame frameNum=\"%" PRId64 "\" ", row->frame);
    if (log->table.has_reference_frames)
        vh_text_printf(out, "reference_frame=\"%" PRId64 "\" ", row->reference_frame);
    const char *key = NULL;
    for (int k = 0; (key = vh_text_next_item(keys, key)); k++) {
        if (vh_is_missing(row->scores[k]))
            continue;
        vh_text_add(out, key);
        add_value(out, log, row->scores[k]);
    }
    vh_text_add(out, "/>\n");
}

static void add_pooled(VhText *out, const VhLog *log)
{
    vh_text_add(out, "  <pooled_metrics>\n");
    for (int k = 0; k < log->table.n_columns; k++) {
        vh_text_add(out, "    <metric name=\"");
        vh_add_xml_text(out, log->table.keys[k]);
        vh_text_add(out, "\" ");
        const VhPooled pooled = vh_pooled_of(out, log, k);
        for (int p = 0; p < pooled.count; p++) {
            vh_add_xml_name(out, pooled.poolings[p].name);
            add_value(out, log, pooled.scores[p]);
        }
        vh_text_add(out, "/>\n");
    }
    vh_text_add(out, "  </pooled_metrics>\n");
}

static void add_tail(VhText *out, const VhLog *log)
{
    vh_text_add(out, "  </frames>\n");
    add_pooled(out, log);
    vh_text_add(out, "  <aggregate_metrics ");
    for (int i = 0; i < log->table.aggregates.count; i++) {
        vh_add_xml_name(out, log->table.aggregates.items[i].name);
        add_value(out, log, log->table.aggregates.items[i].value);
    }
    vh_text_add(out, "/>\n");
    for (int i = 0; i < log->warnings.count; i++) {
        vh_text_add(out, "  <warning code=\"");
        vh_add_xml_text(out, log->warnings.items[i].code);
        vh_text_add(out, "\">");
        vh_add_xml_text(out, log->warnings.items[i].text);
        vh_text_add(out, "</warning>\n");
    }
    for (const char *error = NULL; (error = vh_text_next_item(&log->errors, error));) {
        vh_text_add(out, "  <error>");
        vh_add_xml_text(out, error);
        vh_text_add(out, "</error>\n");
    }
    vh_text_add(out, "</VMAF>\n");
}

const VhWriter vh_xml_writer = {vh_add_xml_name, add_head, add_frame, add_tail};
