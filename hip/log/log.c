/* SPDX-License-Identifier: LGPL-2.1-or-later */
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

bool vh_can_name_note(const char *name)
{
    static const char *const taken[] = {
        "version", "fps",      "backend",        "device",
        "chunk",   "frames",   "pooled_metrics", "aggregate_metrics",
        "errors",  "warnings", "conversion",     "colour",
    };
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        if (!strcmp(name, taken[i]))
            return false;
    return *name != '\0';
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
    for (int k = 0; k < log->n_keys && writer->escape_key; k++) {
        writer->escape_key(&keys, log->keys[k]);
        vh_text_end_item(&keys);
    }
    int status = keys.failed ? -ENOMEM : 0;
    for (int64_t i = 0; i < log->n_frames && status == 0; i++) {
        const double *row = log->rows + i * (1 + log->n_keys);
        const VhLogFrame frame = {
            .number =
                log->frame_numbers ? log->frame_numbers[i] : log->first_frame + i * log->frame_step,
            .first = i == 0,
            .time = row[0],
            .scores = row + 1,
            .keys = &keys,
            .reference = log->reference_frames ? &log->reference_frames[i] : NULL,
            .absent = log->absent ? log->absent + i * log->n_keys : NULL,
        };
        writer->frame(out, log, &frame);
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
