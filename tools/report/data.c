/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/data.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "log/doubts.h"
#include "log/escape.h"
#include "log/matched.h"
#include "log/read.h"
#include "match/tags.h"
#include "tools/common/argv.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"
#include "tools/report/keys.h"
#include "tools/report/moments.h"
#include "tools/report/pools.h"
#include "tools/report/script_json.h"

static bool is_utf8(const char *string)
{
    VhText mended = {0};
    vh_add_utf8(&mended, string);
    const bool same = !strcmp(vh_text_string(&mended), string);
    vh_text_free(&mended);
    return same;
}

/* For the shell. Bytes that would not survive a page and a clipboard come from printf. */
static void add_shell_member(VhText *out, const char *name, const VhText *argv)
{
    VhText quoted = {0}, safe = {0};
    add_as_command(&quoted, argv);
    const bool is_text = is_utf8(vh_text_string(&quoted));
    for (const char *c = vh_text_string(&quoted); *c; c++) {
        const uint8_t byte = *c;
        if ((byte < ' ' && byte != '\n') || byte == 0x7f || (byte > 0x7f && !is_text))
            vh_text_printf(&safe, "'\"$(printf '\\%03o')\"'", byte);
        else
            vh_text_append(&safe, c, 1);
    }
    script_add_string_member(out, name, vh_text_string(&safe));
    out->failed |= argv->failed || quoted.failed || safe.failed;
    vh_text_free(&quoted);
    vh_text_free(&safe);
}

static void add_arg_member(VhText *out, const char *name, const char *arg)
{
    VhText argv = {0};
    argv_add(&argv, arg, NULL);
    add_shell_member(out, name, &argv);
    vh_text_free(&argv);
}

/* What shows a frame as matching took it: options for a scaler, and filters. */
static void add_adjustment(VhText *out, const VhFindings *findings, int side)
{
    const int end = side == VH_DISTORTED;
    const char *range = vh_range_name(findings->colour.ranges[end]),
               *matrix = vh_matrix_name(findings->colour.matrices[end]);
    VhText colour = {0}, framing = {0};
    if (range)
        vh_text_printf(&colour, ":in_range=%s", range);
    if (matrix)
        vh_text_printf(&colour, ":in_color_matrix=%s", matrix);
    report_add_framing(&framing, findings->framings[side]);
    script_add_string_member(out, "colour", vh_text_string(&colour));
    script_add_string_member(out, "framing", vh_text_string(&framing));
    out->failed |= colour.failed || framing.failed;
    vh_text_free(&colour);
    vh_text_free(&framing);
}

static void add_video(VhText *out, const char *role, const ReportEntry *entry, int side)
{
    const MediaSource *video = &entry->videos[side];
    vh_text_printf(out, "{\"role\":\"%s\",\"skipped\":%" PRId64 ",\"byTime\":%s", role,
                   entry->skipped[side], entry->by_time ? "true" : "false");
    add_adjustment(out, &entry->findings, side);
    VhText path = {0}, filter = {0}, flags = {0};
    if (video->location)
        add_public_name(&path, video->location);
    if (video->filter)
        add_public_text(&filter, video->filter);
    if (video->flags)
        add_public_flags(&flags, video->flags);
    add_arg_member(out, "path", path.data);
    add_arg_member(out, "filter", filter.data);
    add_shell_member(out, "flags", &flags);
    vh_text_free(&path);
    vh_text_free(&filter);
    vh_text_free(&flags);
    vh_text_add(out, "}");
}

/* Five bits a character, the lowest first. The upper half of the alphabet means that more follow.
 */
static void add_code(VhText *out, uint64_t code)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[16];
    size_t length = 0;
    for (; code >= 32; code /= 32)
        text[length++] = digits[32 + code % 32];
    text[length++] = digits[code];
    vh_text_append(out, text, length);
}

/* `field` is a column, or one of the VH_FIELDs. */
static double value_at(const VhTable *table, int64_t index, int field)
{
    const VhRow *row = vh_table_row(table, index);
    if (field >= 0 || field == VH_FIELD_TIME)
        return field >= 0 ? row->scores[field] : row->time;
    return (double)(field == VH_FIELD_FRAME ? row->frame : row->reference_frame);
}

/* The largest power of ten, up to `scale`, with which every code is exact in JavaScript. */
static double fitting_scale(const VhTable *table, int field, double scale)
{
    for (int64_t i = 0; i < table->n_rows; i++)
        for (const double size = fabs(value_at(table, i, field));
             isfinite(size) && size * scale > 0x1p50;)
            scale /= 10;
    return scale;
}

/*
 * Values become whole numbers of 1 / scale, and each is stored as its difference from the last.
 * Code 0 is a gap, and codes 1, 2, 3, 4... are the differences 0, -1, 1, -2...
 */
static void add_packed(VhText *out, const VhTable *table, int field, double finest_scale)
{
    const double scale = fitting_scale(table, field, finest_scale);
    vh_text_printf(out, "{\"scale\":%.17g,\"codes\":\"", scale);
    int64_t last = 0;
    for (int64_t i = 0; i < table->n_rows; i++) {
        const double value = value_at(table, i, field);
        if (!isfinite(value)) {
            add_code(out, 0);
            continue;
        }
        const int64_t difference = llround(value * scale) - last;
        add_code(out, difference < 0 ? -2 * difference : 2 * difference + 1);
        last += difference;
    }
    vh_text_add(out, "\"}");
}

void report_add_about(VhText *out, const char *key)
{
    const VhKeyMeaning *meaning = vh_key_meaning(key, NULL);
    vh_text_printf(out, "{\"sense\":%d,\"rank\":%d", meaning->sense, meaning->rank);
    script_add_string_member(out, "key", key);
    script_add_string_member(out, "meaning", meaning->text);
    vh_text_add(out, "}");
}

static void add_findings(VhText *out, const VhTable *table, int column)
{
    double pooled[N_POOLS];
    Moment moments[MOST_MOMENTS];
    out->failed |= pool_column(pooled, table, column) < 0;
    vh_text_printf(out, ",\"gaps\":%" PRId64 ",\"pooled\":{", table->columns[column].sums.n_gaps);
    for (int p = 0; p < N_POOLS; p++) {
        vh_text_printf(out, "%s\"%s\":", p ? "," : "", report_pools[p].name);
        script_add_number(out, pooled[p]);
    }
    const int count = find_moments(moments, table, column, pooled[POOL_MEDIAN]);
    out->failed |= count < 0;
    vh_text_add(out, "},\"moments\":[");
    for (int i = 0; i < count; i++)
        vh_text_printf(out, "%s{\"row\":%" PRId64 ",\"first\":%" PRId64 ",\"last\":%" PRId64 "}",
                       i ? "," : "", moments[i].worst, moments[i].first, moments[i].last);
    vh_text_add(out, "]");
}

static void add_series(VhText *out, const VhTable *table)
{
    const double six_decimals = 1e6;
    vh_text_add(out, ",\n\"frames\":");
    add_packed(out, table, VH_FIELD_FRAME, 1);
    vh_text_add(out, ",\n\"times\":");
    add_packed(out, table, VH_FIELD_TIME, six_decimals);
    if (table->has_reference_frames) {
        vh_text_add(out, ",\n\"referenceFrames\":");
        add_packed(out, table, VH_FIELD_REFERENCE, 1);
    }
    vh_text_add(out, ",\"series\":[");
    for (int c = 0; c < table->n_columns; c++) {
        vh_text_add(out, c == 0 ? "\n{\"about\":" : ",\n{\"about\":");
        report_add_about(out, table->keys[c]);
        add_findings(out, table, c);
        vh_text_add(out, ",\"scores\":");
        add_packed(out, table, c, six_decimals);
        vh_text_add(out, "}");
    }
    vh_text_add(out, "]");
}

static void add_aggregates(VhText *out, const VhNamedValues *aggregates)
{
    vh_text_add(out, ",\"aggregates\":[");
    for (int i = 0; i < aggregates->count; i++) {
        vh_text_add(out, i ? ",[" : "[");
        script_add_string(out, aggregates->items[i].name);
        vh_text_add(out, ",");
        script_add_number(out, aggregates->items[i].value);
        vh_text_add(out, "]");
    }
    vh_text_add(out, "]");
}

static void add_errors(VhText *out, const VhText *errors)
{
    const char *separator = "";
    vh_text_add(out, ",\"errors\":[");
    for (const char *error = NULL; (error = vh_text_next_item(errors, error)); separator = ",") {
        vh_text_add(out, separator);
        script_add_string(out, error);
    }
    vh_text_add(out, "]");
}

bool report_is_fatal(const char *code)
{
    return vh_weight_of(code, 0) == VH_FAILS_THE_RUN;
}

static void add_warnings(VhText *out, const VhWarnings *warnings)
{
    vh_text_add(out, ",\"warnings\":[");
    for (int i = 0; i < warnings->count; i++) {
        vh_text_add(out, i ? ",{\"code\":" : "{\"code\":");
        script_add_string(out, warnings->items[i].code);
        script_add_string_member(out, "text", warnings->items[i].text);
        vh_text_add(out, report_is_fatal(warnings->items[i].code) ? ",\"isFatal\":true}" : "}");
    }
    vh_text_add(out, "]");
}

static bool is_count(double number, double least)
{
    return number >= least && number < 1e15 && number == floor(number);
}

/* Leaves out one that makes no sense. */
static void add_event(VhText *out, json_t *event, int *count)
{
    double frame, frames;
    const json_t *kind = json_object_get(event, "kind");
    const bool is_freeze = vh_json_is(kind, "freeze");
    if (json_unpack(event, "{sFsF}", "frameNum", &frame, "frames", &frames) < 0 ||
        !is_count(frame, 0) || !is_count(frames, 1) || !(is_freeze || vh_json_is(kind, "drop")))
        return;
    VhText words = {0};
    vh_describe_event(&words, event);
    vh_text_printf(out, "%s{\"first\":%.0f,\"last\":%.0f", (*count)++ ? "," : "", frame,
                   is_freeze ? frame + frames - 1 : frame);
    script_add_string_member(out, "text", vh_text_string(&words));
    vh_text_add(out, "}");
    out->failed |= words.failed;
    vh_text_free(&words);
}

void report_add_matching(VhText *out, json_t *match, const json_t *events)
{
    VhText words = {0};
    VhFindings findings;
    if (report_read_match(&findings, match))
        vh_describe_match(&words, match);
    vh_text_add(out, "{\"events\":[");
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        add_event(out, json_array_get(events, i), &count);
    vh_text_add(out, "]");
    script_add_string_member(out, "text", vh_text_string(&words));
    vh_text_add(out, "}");
    out->failed |= words.failed;
    vh_text_free(&words);
}

void report_add_data(VhText *out, const VhLog *log, const ReportEntry *entry)
{
    vh_text_printf(out, "{\"count\":%" PRId64 ",\"lastLineCut\":%s", log->table.n_rows,
                   log->last_line_cut ? "true" : "false");
    script_add_string_member(out, "label", entry->label);
    add_arg_member(out, "ffmpeg", entry->ffmpeg ? entry->ffmpeg : "ffmpeg");
    vh_text_add(out, ",\"videos\":[");
    add_video(out, "distorted", entry, VH_DISTORTED);
    vh_text_add(out, ",");
    add_video(out, "reference", entry, VH_REFERENCE);
    vh_text_add(out, "]");
    for (VhMember member = 0; member <= VH_MEMBER_CONVERSION; member++)
        script_add_string_member(out, vh_member_names[member], vh_log_text(log, member));
    vh_text_add(out, ",\"models\":");
    if (log->members[VH_MEMBER_MODELS])
        script_add_value(out, log->members[VH_MEMBER_MODELS]);
    else
        vh_text_add(out, "{}");
    script_add_number_member(out, "alignOffset", vh_values_get(&log->notes, "align_offset", NAN));
    script_add_number_member(out, "unscoredFrames", vh_values_get(&log->notes, VH_UNSCORED, 0));
    script_add_number_member(out, "colourFrom", (double)entry->findings.colour_from);
    vh_text_add(out, ",\"matching\":");
    report_add_matching(out, log->members[VH_MEMBER_MATCH], log->members[VH_MEMBER_EVENTS]);
    if (json_is_array(entry->segments)) {
        vh_text_add(out, ",\n\"segments\":");
        script_add_value(out, entry->segments);
    }
    add_errors(out, &log->errors);
    add_warnings(out, &log->warnings);
    add_aggregates(out, &log->table.aggregates);
    add_series(out, &log->table);
    vh_text_add(out, "}");
}
