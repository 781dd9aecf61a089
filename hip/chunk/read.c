/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "chunk/chunk.h"
#include "log/read.h"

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

static int read_run(VhChunk *chunk, const VmafHipMessages *messages)
{
    const json_t *about = chunk->about;
    VhChunkRun *run = &chunk->run;
    const char *title_id = json_string_value(json_object_get(about, "title_id"));
    *run = (VhChunkRun){
        .title_id = title_id ? title_id : "",
        .start_frame = whole(about, "start_frame", VH_MAX_FRAME),
        .end_frame = whole(about, "end_frame", VH_MAX_FRAME),
        .title_ended = json_is_true(json_object_get(about, "title_ended")),
        .assumed_length = whole(about, "assumed_length", VH_MAX_FRAME),
        .seams = {whole(about, "start_seam", VH_MAX_FRAME), whole(about, "end_seam", VH_MAX_FRAME)},
        .failed = !json_is_false(json_object_get(about, "failed")),
        .seconds = json_number_value(json_object_get(about, "seconds")),
    };
    chunk->settings = json_object_get(about, "settings");
    chunk->totals = json_object_get(about, "totals");
    chunk->pool = json_string_value(json_object_get(about, "pool"));
    chunk->log.table.frame_step = whole(chunk->settings, "n_subsample", UINT32_MAX);
    if (run->start_frame < 0 || run->end_frame <= run->start_frame || run->assumed_length < 0 ||
        !chunk->pool || chunk->log.table.frame_step < 1 || !chunk->log.members[VH_MEMBER_BACKEND] ||
        !chunk->log.members[VH_MEMBER_DEVICE])
        return damaged(chunk, "chunk", messages);
    return 0;
}

int vh_chunk_add_columns(const VhChunk *chunk, VhTable *table, const VmafHipMessages *messages)
{
    const json_t *keys = json_object_get(chunk->settings, "keys");
    const json_t *sources = json_object_get(chunk->about, "model_sources");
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

/* Every frame of the range must be there, with a score for every key. */
static bool has_all_frames(const VhChunk *chunk)
{
    const VhTable *table = &chunk->log.table;
    const json_t *keys = json_object_get(chunk->settings, "keys");
    int64_t frame = vh_round_up(chunk->run.start_frame, table->frame_step);
    for (int64_t row = 0; row < table->n_rows; row++, frame += table->frame_step)
        if (vh_table_row(table, row)->frame != frame)
            return false;
    for (size_t k = 0; k < json_array_size(keys); k++) {
        const int column =
            vh_table_find(table, vh_json_text(json_object_get(json_array_get(keys, k), "key")));
        for (int64_t row = 0; row < table->n_rows; row++)
            if (column < 0 || vh_is_missing(vh_table_score(table, row, column)))
                return false;
    }
    return frame == vh_round_up(chunk->run.end_frame, table->frame_step);
}

static int read_log(VhChunk *chunk, VhScanner *scanner, const VmafHipMessages *messages)
{
    FILE *file = vh_file_open(chunk->path);
    int error = file ? 0 : errno;
    if (file) {
        vh_scan_start(scanner, "", 0, file);
        vh_log_read_json(&chunk->log, scanner);
        error = ferror(file) ? errno : 0;
        (void)fclose(file);
    }
    if (error)
        return vh_fail(messages, -error, "cannot read the chunk '%s': %s", chunk->path,
                       strerror(error));
    const VhText *text = &chunk->log.chunk;
    if (scanner->fault.out_of_memory ||
        vh_json_parse(&chunk->about, vh_text_string(text), text->length, JSON_DECODE_INT_AS_REAL,
                      NULL) == -ENOMEM)
        return vh_out_of_memory(messages);
    return 0;
}

static int add_uncoded_warnings(VhChunk *chunk, const VmafHipMessages *messages)
{
    const json_t *uncoded = json_object_get(chunk->about, "warnings");
    for (size_t i = 0; i < json_array_size(uncoded); i++) {
        const char *text = json_string_value(json_array_get(uncoded, i));
        if (text)
            vh_warnings_add(&chunk->log.warnings,
                            strstr(text, "look misaligned") ? "misaligned" : VH_ADVICE, text);
    }
    return chunk->log.warnings.failed ? vh_out_of_memory(messages) : 0;
}

int vh_chunk_read(VhChunk *chunk, const char *path, const VmafHipMessages *messages)
{
    VhScanner scanner = {0};
    chunk->path = path;
    const int status = read_log(chunk, &scanner, messages);
    if (status < 0)
        return status;
    /* This comes first, since a later version's frames may look like a fault. */
    const int version = (int)whole(chunk->about, "format_version", INT32_MAX);
    if (chunk->about && (version < 1 || version > VH_CHUNK_VERSION))
        return vh_fail(messages, -EINVAL, "the chunk '%s' has format version %d; we read 1 to %d",
                       path, version, VH_CHUNK_VERSION);
    if (scanner.fault.expected)
        return vh_fail(messages, -EINVAL,
                       "'%s' is not a chunk log, or is cut short: line %" PRId64 ": expected %s",
                       path, scanner.line, scanner.fault.expected);
    if (!chunk->log.chunk.length)
        return vh_fail(messages, -EINVAL, "'%s' is not a chunk log: score with log_fmt=chunk",
                       path);
    if (read_run(chunk, messages) < 0)
        return -EINVAL;
    return has_all_frames(chunk) ? add_uncoded_warnings(chunk, messages)
                                 : damaged(chunk, "frames", messages);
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
    json_decref(chunk->about);
    vh_log_free(&chunk->log);
}
