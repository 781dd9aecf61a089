/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the writer of a log's format. */
#include <string.h>
#include <strings.h>

#include "log/writer.h"

enum { WRITE_SIZE = 1 << 16 };

const char *const vh_log_format_names[VH_LOG_FORMATS] = {
    [VH_LOG_XML] = "xml", [VH_LOG_JSON] = "json",   [VH_LOG_CSV] = "csv",
    [VH_LOG_SUB] = "sub", [VH_LOG_JSONL] = "jsonl", [VH_LOG_CHUNK] = "chunk",
};

static const VhWriter *const writers[VH_LOG_FORMATS] = {
    [VH_LOG_XML] = &vh_xml_writer,     [VH_LOG_JSON] = &vh_json_writer,
    [VH_LOG_CSV] = &vh_csv_writer,     [VH_LOG_SUB] = &vh_sub_writer,
    [VH_LOG_JSONL] = &vh_jsonl_writer, [VH_LOG_CHUNK] = &vh_json_writer,
};

VhLogFormat vh_log_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (VhLogFormat format = VH_LOG_XML; dot && format < VH_LOG_CHUNK; format++)
        if (!strcasecmp(dot + 1, vh_log_format_names[format]))
            return format;
    return VH_LOG_FORMATS;
}

VhPooled vh_pooled_of(VhText *out, const VhLog *log, int column)
{
    VhPooled pooled = {0};
    if (log->table.columns[column].is_unpooled)
        return pooled;
    for (VhPoolingKind kind = 0; kind < VH_POOLING_PERCENTILE; kind++)
        pooled.poolings[pooled.count++] = vh_pooling_of_kind(kind);
    if (log->pooling.kind == VH_POOLING_PERCENTILE)
        pooled.poolings[pooled.count++] = log->pooling;
    out->failed |= vh_pool(&log->table, column, VH_SKIP_NONE, pooled.poolings, pooled.count,
                           pooled.scores) < 0;
    return pooled;
}

static int drain(VhText *out, VhOutputFile *file)
{
    const int status = out->failed ? -ENOMEM : vh_output_write(file, out->data, out->length);
    vh_text_clear(out);
    return status;
}

static int write_frames(VhText *out, const VhLog *log, VhOutputFile *file)
{
    const VhWriter *writer = writers[log->format];
    VhText keys = {0};
    for (int k = 0; k < log->table.n_columns && writer->escape_key; k++) {
        writer->escape_key(&keys, log->table.keys[k]);
        vh_text_end_item(&keys);
    }
    int status = keys.failed ? -ENOMEM : 0;
    for (int64_t i = 0; i < log->table.n_rows && status == 0; i++) {
        writer->frame(out, log, vh_table_row(&log->table, i), &keys);
        if (out->length >= WRITE_SIZE)
            status = drain(out, file);
    }
    vh_text_free(&keys);
    return status;
}

static int write_log(VhOutputFile *file, const void *context)
{
    const VhLog *log = context;
    const VhWriter *writer = writers[log->format];
    VhText out = {0};
    if (writer->head)
        writer->head(&out, log);
    int status = writer->frame ? write_frames(&out, log, file) : 0;
    if (writer->tail)
        writer->tail(&out, log);
    if (status == 0)
        status = drain(&out, file);
    vh_text_free(&out);
    return status;
}

int vh_log_write(const VhLog *log, VhOutputFile *file)
{
    return vh_output_complete(file, write_log, log);
}
