/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "chunk/chunk.h"

static int damaged(const VhChunk *chunk, const char *part, const VmafHipMessages *messages)
{
    return vh_fail(messages, -EINVAL, "the chunk '%s' is damaged: its \"%s\" is missing or wrong",
                   chunk->path, part);
}

/* The member as a whole number from 0 to `most`, else -1. */
static int64_t whole(const json_t *object, const char *name, int64_t most)
{
    const json_t *value = json_object_get(object, name);
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number <= (double)most && number == floor(number) ? (int64_t)number : -1;
}

static int read_run(VhChunk *chunk, json_t *about, const VmafHipMessages *messages)
{
    VhChunkRun *run = &chunk->run;
    const char *title_id = json_string_value(json_object_get(about, "title_id"));
    *run = (VhChunkRun){
        .title_id = title_id ? title_id : "",
        .start_frame = whole(about, "start_frame", VH_MAX_FRAME),
        .end_frame = whole(about, "end_frame", VH_MAX_FRAME),
        .title_ended = json_is_true(json_object_get(about, "title_ended")),
        .assumed_length = whole(about, "assumed_length", VH_MAX_FRAME),
        .failed = !json_is_false(json_object_get(about, "failed")),
        .seconds = json_number_value(json_object_get(about, "seconds")),
    };
    chunk->settings = json_object_get(about, "settings");
    chunk->totals = json_object_get(about, "totals");
    chunk->pool = json_string_value(json_object_get(about, "pool"));
    chunk->table.frame_step = whole(chunk->settings, "n_subsample", UINT32_MAX);
    if (run->start_frame < 0 || run->end_frame <= run->start_frame || run->assumed_length < 0 ||
        !chunk->pool || chunk->table.frame_step < 1)
        return damaged(chunk, "chunk", messages);
    chunk->table.first_frame = vh_round_up(run->start_frame, chunk->table.frame_step);
    return 0;
}

int vh_chunk_add_columns(const VhChunk *chunk, VhTable *table, const VmafHipMessages *messages)
{
    const json_t *keys = json_object_get(chunk->settings, "keys");
    const json_t *sources =
        json_object_get(json_object_get(chunk->document, "chunk"), "model_sources");
    const size_t count = json_array_size(keys);
    for (size_t c = 0; c < count; c++) {
        const json_t *column = json_array_get(keys, c);
        const char *key = json_string_value(json_object_get(column, "key"));
        if (!key || !*key || vh_table_find(table, key) >= 0)
            return damaged(chunk, "keys", messages);
        if (vh_table_add_column(table, key) < 0)
            return vh_out_of_memory(messages);
        table->columns[c].line = (int)whole(column, "line", (int64_t)count - 1);
        table->columns[c].is_model = json_is_true(json_object_get(column, "model"));
        const char *source = json_string_value(json_object_get(sources, key));
        table->columns[c].source = source ? strdup(source) : NULL;
        if (source && !table->columns[c].source)
            return vh_out_of_memory(messages);
    }
    return count ? 0 : damaged(chunk, "keys", messages);
}

static bool read_score(const json_t *value, double *score)
{
    *score = json_is_number(value) ? json_number_value(value) : NAN;
    if (vh_json_is(value, "inf") || vh_json_is(value, "-inf"))
        *score = vh_json_is(value, "inf") ? INFINITY : -INFINITY;
    return !isnan(*score) || vh_json_is(value, "nan");
}

static bool read_frame(const json_t *frame, const VhTable *table, double *row)
{
    const json_t *metrics = json_object_get(frame, "metrics");
    read_score(json_object_get(frame, "pts_time"), &row[0]);
    for (int c = 0; c < table->n_columns; c++)
        if (!read_score(json_object_get(metrics, table->keys[c]), &row[1 + c]))
            return false;
    return whole(frame, "frameNum", VH_MAX_FRAME) == vh_table_frame(table, table->n_rows);
}

static int add_frame(VhChunk *chunk, const json_t *frame, const VmafHipMessages *messages)
{
    double *row = vh_table_next_row(&chunk->table);
    if (!row)
        return vh_out_of_memory(messages);
    if (!read_frame(frame, &chunk->table, row))
        return damaged(chunk, "frames", messages);
    vh_table_commit_row(&chunk->table);
    return 0;
}

/* What the frames cannot be read without. Does nothing the second time. */
static int read_head(VhChunk *chunk, const VmafHipMessages *messages)
{
    json_t *about = json_object_get(chunk->document, "chunk");
    if (chunk->table.n_columns)
        return 0;
    if (!about)
        return vh_fail(messages, -EINVAL, "'%s' is not a chunk log: score with log_fmt=chunk",
                       chunk->path);
    const int version = (int)whole(about, "format_version", INT32_MAX);
    if (version < 1 || version > VH_CHUNK_VERSION)
        return vh_fail(messages, -EINVAL, "the chunk '%s' has format version %d; we read 1 to %d",
                       chunk->path, version, VH_CHUNK_VERSION);
    const int status = read_run(chunk, about, messages);
    return status < 0 ? status : vh_chunk_add_columns(chunk, &chunk->table, messages);
}

/* One at a time: as JSON values, all frames would take several times the size of the file. */
static int stream_frames(VhChunk *chunk, VhScanner *scanner, const VmafHipMessages *messages)
{
    int status = read_head(chunk, messages);
    for (int64_t i = 0; status == 0 && vh_scan_item(scanner, i); i++) {
        json_t *frame = vh_json_read(scanner);
        status = frame ? add_frame(chunk, frame, messages) : 0;
        json_decref(frame);
    }
    return status;
}

static int read_members(VhChunk *chunk, VhScanner *scanner, const VmafHipMessages *messages)
{
    int status = 0;
    for (int64_t i = 0; status == 0 && vh_scan_member(scanner, i); i++) {
        char *name = vh_text_take(&scanner->string);
        if (name && !strcmp(name, "frames") && json_object_get(chunk->document, "chunk"))
            status = stream_frames(chunk, scanner, messages);
        else if (!name || json_object_get(chunk->document, name))
            vh_scan_skip_value(scanner);
        else if (json_object_set_new_nocheck(chunk->document, name, vh_json_read(scanner)) &&
                 !scanner->expected)
            vh_scan_out_of_memory(scanner);
        if (!name)
            vh_scan_out_of_memory(scanner);
        free(name);
    }
    if (status == 0 && vh_scan_peek(scanner) != EOF)
        vh_scan_refuse(scanner, "the end of the file");
    return status;
}

static int read_document(VhChunk *chunk, const VmafHipMessages *messages)
{
    FILE *file = vh_file_open(chunk->path);
    int error = file ? 0 : errno, status = 0;
    VhScanner scanner = {0};
    if (file) {
        vh_scan_start(&scanner, file);
        status = read_members(chunk, &scanner, messages);
        error = ferror(file) ? errno : 0;
        vh_scan_free(&scanner);
        (void)fclose(file);
    }
    if (error)
        return vh_fail(messages, -error, "cannot read the chunk '%s': %s", chunk->path,
                       strerror(error));
    if (status < 0 || !scanner.expected)
        return status;
    if (scanner.out_of_memory)
        return vh_out_of_memory(messages);
    return vh_fail(messages, -EINVAL,
                   "'%s' is not a chunk log, or is cut short: line %" PRId64 ": expected %s",
                   chunk->path, scanner.line, scanner.expected);
}

static int read_warnings(VhChunk *chunk, const VmafHipMessages *messages)
{
    const json_t *uncoded = json_object_get(json_object_get(chunk->document, "chunk"), "warnings");
    for (size_t i = 0; i < json_array_size(uncoded); i++) {
        const char *text = json_string_value(json_array_get(uncoded, i));
        if (text)
            vh_warnings_add(&chunk->warnings,
                            strstr(text, "look misaligned") ? "misaligned" : VH_ADVICE, text);
    }
    const json_t *warnings = json_object_get(chunk->document, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *code = json_string_value(json_object_get(json_array_get(warnings, i), "code"));
        const char *text = json_string_value(json_object_get(json_array_get(warnings, i), "text"));
        if (!code || !text)
            return damaged(chunk, "warnings", messages);
        vh_warnings_add(&chunk->warnings, code, text);
    }
    return chunk->warnings.failed ? vh_out_of_memory(messages) : 0;
}

int vh_chunk_read(VhChunk *chunk, const char *path, const VmafHipMessages *messages)
{
    chunk->path = path;
    chunk->document = json_object();
    int status = chunk->document ? read_document(chunk, messages) : vh_out_of_memory(messages);
    if (status == 0)
        status = read_head(chunk, messages);
    /* They are here only if some tool has moved them ahead of the head. */
    const json_t *frames = json_object_get(chunk->document, "frames");
    for (size_t i = 0; status == 0 && i < json_array_size(frames); i++)
        status = add_frame(chunk, json_array_get(frames, i), messages);
    json_object_del(chunk->document, "frames");
    if (status < 0)
        return status;

    const VhTable *table = &chunk->table;
    if (vh_table_frame(table, table->n_rows) !=
        vh_round_up(chunk->run.end_frame, table->frame_step))
        return damaged(chunk, "frames", messages);
    chunk->backend = json_string_value(json_object_get(chunk->document, "backend"));
    chunk->device = json_string_value(json_object_get(chunk->document, "device"));
    if (!chunk->backend || !chunk->device)
        return damaged(chunk, "chunk", messages);
    return read_warnings(chunk, messages);
}

static int restore_feature(const VhChunk *chunk, const json_t *described, VhRequest *request)
{
    const char *name = json_string_value(json_object_get(described, "name"));
    const VhMetric *metric = name ? vh_metric_named(name) : NULL;
    json_t *options = json_object_get(described, "options");
    bool valid = metric && metric->aggregate && json_is_object(options);
    const char *option;
    json_t *value;
    json_object_foreach(options, option, value) valid &= json_is_string(value);
    if (!valid)
        return damaged(chunk, "features", &request->messages);
    VhFeature *feature;
    const int status = vh_request_add_feature(request, metric, options, true, &feature);
    if (status == 0)
        feature->required = true;
    return status;
}

int vh_chunk_restore_request(const VhChunk *chunk, VhRequest *request)
{
    const json_t *features = json_object_get(chunk->settings, "features");
    const int chroma = (int)whole(chunk->settings, "chroma", VMAFHIP_CHROMA_NONE);
    const VmafHipFormat format = {
        .width = (int)whole(chunk->settings, "width", VMAFHIP_MAX_SIDE),
        .height = (int)whole(chunk->settings, "height", VMAFHIP_MAX_SIDE),
        .depth = (int)whole(chunk->settings, "depth", 16),
    };
    if (format.width < 1 || format.height < 1 || format.depth < 8 || chroma < 0)
        return damaged(chunk, "settings", &request->messages);
    request->geometry =
        vh_geometry(format.width, format.height, format.depth, (VmafHipChroma)chroma);
    /* The run may have been lenient about an option, too. */
    request->lenient = true;
    int status = 0;
    for (size_t i = 0; i < json_array_size(chunk->totals) && status == 0; i++)
        if (json_array_size(json_array_get(chunk->totals, i)))
            status = restore_feature(chunk, json_array_get(features, i), request);
    if (status < 0 || !request->features)
        return status;
    const VmafHipInputs inputs = {
        .distorted = format,
        .reference = format,
        .frame_rate = json_number_value(json_object_get(chunk->settings, "frame_rate")),
    };
    return vh_request_fit(request, &inputs);
}

static bool add_feature_totals(VhFeature *feature, const json_t *totals)
{
    if (json_array_size(totals) != (size_t)feature->instance->needs.n_totals)
        return false;
    for (size_t i = 0; i < json_array_size(totals); i++) {
        const char *digits = json_string_value(json_array_get(totals, i));
        if (!digits || !*digits || digits[strspn(digits, "0123456789")])
            return false;
        VhTotal total = 0;
        for (; *digits; digits++)
            total = 10 * total + (*digits - '0');
        feature->totals[i] += total;
    }
    return true;
}

int vh_chunk_add_totals(const VhChunk *chunk, VhRequest *request)
{
    VhFeature *feature = request->features;
    for (size_t i = 0; i < json_array_size(chunk->totals); i++) {
        const json_t *totals = json_array_get(chunk->totals, i);
        if (!json_array_size(totals))
            continue;
        if (!feature || !add_feature_totals(feature, totals))
            return damaged(chunk, "totals", &request->messages);
        feature = feature->next;
    }
    return feature ? damaged(chunk, "totals", &request->messages) : 0;
}

void vh_chunk_free(VhChunk *chunk)
{
    json_decref(chunk->document);
    vh_warnings_free(&chunk->warnings);
    vh_table_free(&chunk->table);
}
