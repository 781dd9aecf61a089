/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/data.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "log/escape.h"
#include "scores/pooling.h"
#include "tools/common/quote.h"

/* JSON leaves '<' as it is, with which a name could end the <script> element. */
static void add_string(VhText *out, const char *string)
{
    VhText json = {0};
    vh_add_json_string(&json, string);
    for (const char *c = vh_text_string(&json); *c; c++) {
        if (*c == '<')
            vh_text_add(out, "\\u003c");
        else
            vh_text_append(out, c, 1);
    }
    out->failed |= json.failed;
    vh_text_free(&json);
}

static void add_string_member(VhText *out, const char *name, const char *string)
{
    vh_text_printf(out, ",\"%s\":", name);
    add_string(out, string);
}

static void add_number(VhText *out, double value)
{
    if (isfinite(value))
        vh_text_printf(out, "%.17g", value);
    else
        vh_text_add(out, "null");
}

static void add_number_member(VhText *out, const char *name, double value)
{
    vh_text_printf(out, ",\"%s\":", name);
    add_number(out, value);
}

static bool is_utf8(const char *string)
{
    VhText mended = {0};
    vh_add_utf8(&mended, string);
    const bool same = !strcmp(vh_text_string(&mended), string);
    vh_text_free(&mended);
    return same;
}

/* As a word for the shell. Bytes that would not survive a page and a clipboard come from printf. */
static void add_video_member(VhText *out, const char *name, const char *path)
{
    if (!path)
        return;
    VhText url = {0}, quoted = {0}, word = {0};
    add_ffmpeg_path(&url, path);
    quote_for_shell(&quoted, vh_text_string(&url));
    const bool is_text = is_utf8(path);
    for (const char *c = vh_text_string(&quoted); *c; c++) {
        const uint8_t byte = *c;
        if ((byte < ' ' && byte != '\n') || byte == 0x7f || (byte > 0x7f && !is_text))
            vh_text_printf(&word, "'\"$(printf '\\%03o')\"'", byte);
        else
            vh_text_append(&word, c, 1);
    }
    add_string_member(out, name, vh_text_string(&word));
    out->failed |= url.failed || quoted.failed || word.failed;
    vh_text_free(&url);
    vh_text_free(&quoted);
    vh_text_free(&word);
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

/* The largest power of ten, up to `scale`, with which every code is exact in JavaScript. */
static double fitting_scale(const double *values, int64_t count, double scale)
{
    for (int64_t i = 0; i < count; i++)
        while (isfinite(values[i]) && fabs(values[i]) * scale > 0x1p50)
            scale /= 10;
    return scale;
}

/*
 * Values become whole numbers of 1 / scale, and each is stored as its difference from the last.
 * Code 0 is a gap, and codes 1, 2, 3, 4... are the differences 0, -1, 1, -2...
 */
static void add_packed(VhText *out, const double *values, int64_t count, double finest_scale)
{
    const double scale = fitting_scale(values, count, finest_scale);
    vh_text_printf(out, "{\"scale\":%.17g,\"codes\":\"", scale);
    int64_t last = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            add_code(out, 0);
            continue;
        }
        const int64_t difference = llround(values[i] * scale) - last;
        add_code(out, difference < 0 ? -2 * difference : 2 * difference + 1);
        last += difference;
    }
    vh_text_add(out, "\"}");
}

static void add_pools(VhText *out, double *scores, int64_t count)
{
    static const struct {
        const char *name;
        double percent;
    } ranks[] = {{"min", 0},     {"perc1", 1},   {"perc5", 5}, {"median", 50},
                 {"perc95", 95}, {"perc99", 99}, {"max", 100}};
    double sum = 0, inverse_sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += scores[i];
        inverse_sum += 1 / (scores[i] + 1);
    }
    vh_text_add(out, "\"mean\":");
    add_number(out, sum / (double)count);
    add_number_member(out, "harmonic_mean", (double)count / inverse_sum - 1);
    vh_sort_scores(scores, count);
    for (size_t r = 0; r < sizeof ranks / sizeof *ranks; r++)
        add_number_member(out, ranks[r].name,
                          vh_percentile_of_sorted(scores, count, ranks[r].percent));
}

/* JSON's null does not tell infinity from NaN, so gaps are counted and not pooled. */
static void add_pooled(VhText *out, const double *values, int64_t count)
{
    double *scores = malloc(count * sizeof *scores);
    if (!scores) {
        out->failed = true;
        return;
    }
    int64_t n_scores = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            scores[n_scores++] = values[i];
    vh_text_printf(out, ",\"gaps\":%" PRId64 ",\"pooled\":{", count - n_scores);
    if (n_scores)
        add_pools(out, scores, n_scores);
    vh_text_add(out, "}");
    free(scores);
}

static void add_series(VhText *out, const ReportLog *log)
{
    const double six_decimals = 1e6;
    vh_text_add(out, ",\n\"frames\":");
    add_packed(out, log->columns[COLUMN_FRAME].values, log->n_frames, 1);
    vh_text_add(out, ",\n\"times\":");
    add_packed(out, log->columns[COLUMN_TIME].values, log->n_frames, six_decimals);
    if (isfinite(log->columns[COLUMN_REFERENCE].values[0])) {
        vh_text_add(out, ",\n\"referenceFrames\":");
        add_packed(out, log->columns[COLUMN_REFERENCE].values, log->n_frames, 1);
    }
    vh_text_add(out, ",\"series\":[");
    for (int c = COLUMN_FIRST_SCORE; c < log->n_columns; c++) {
        vh_text_add(out, c == COLUMN_FIRST_SCORE ? "\n{\"key\":" : ",\n{\"key\":");
        add_string(out, log->columns[c].key);
        add_pooled(out, log->columns[c].values, log->n_frames);
        vh_text_add(out, ",\"scores\":");
        add_packed(out, log->columns[c].values, log->n_frames, six_decimals);
        vh_text_add(out, "}");
    }
    vh_text_add(out, "]");
}

static void add_aggregates(VhText *out, const VhNamedValues *aggregates)
{
    vh_text_add(out, ",\"aggregates\":[");
    for (int i = 0; i < aggregates->count; i++) {
        vh_text_add(out, i ? ",[" : "[");
        add_string(out, aggregates->items[i].name);
        vh_text_add(out, ",");
        add_number(out, aggregates->items[i].value);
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
        add_string(out, error);
    }
    vh_text_add(out, "]");
}

static void add_warnings(VhText *out, const VhWarnings *warnings)
{
    vh_text_add(out, ",\"warnings\":[");
    for (int i = 0; i < warnings->count; i++) {
        vh_text_add(out, i ? ",{\"code\":" : "{\"code\":");
        add_string(out, warnings->items[i].code);
        add_string_member(out, "text", warnings->items[i].text);
        vh_text_add(out, "}");
    }
    vh_text_add(out, "]");
}

void report_add_data(VhText *out, const ReportLog *log, const ReportNames *names)
{
    vh_text_printf(out, "{\"count\":%" PRId64 ",\"lastLineCut\":%s", log->n_frames,
                   log->last_line_cut ? "true" : "false");
    add_string_member(out, "label", names->label);
    add_video_member(out, "distorted", names->distorted);
    add_video_member(out, "reference", names->reference);
    add_string_member(out, "version", vh_text_string(&log->version));
    add_string_member(out, "backend", vh_text_string(&log->backend));
    add_string_member(out, "device", vh_text_string(&log->device));
    add_number_member(out, "alignOffset", log->align_offset);
    add_number_member(out, "unscoredFrames", log->unscored_frames);
    add_errors(out, &log->errors);
    add_warnings(out, &log->warnings);
    add_aggregates(out, &log->aggregates);
    add_series(out, log);
    vh_text_add(out, "}");
}
