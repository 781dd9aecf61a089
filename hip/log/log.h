/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The log writers. */
#ifndef VH_LOG_LOG_H
#define VH_LOG_LOG_H

#include "base/json.h"
#include "base/output_file.h"
#include "log/named_values.h"
#include "log/warnings.h"

typedef enum VhLogFormat {
    VH_LOG_XML,
    VH_LOG_JSON,
    VH_LOG_CSV,
    VH_LOG_SUB,
    VH_LOG_JSONL,
    VH_LOG_CHUNK,
    VH_LOG_FORMATS,
} VhLogFormat;

extern const char *const vh_log_format_names[VH_LOG_FORMATS];

extern const VhOutputKind vh_log_kind;

/* The format that a file's extension names, or VH_LOG_FORMATS. */
VhLogFormat vh_log_format_of_path(const char *path);

/* All that a log can hold. It owns nothing. */
typedef struct VhLog {
    VhLogFormat format;
    bool max_precision;
    int width, height;
    double fps;
    const char *backend, *device;
    const char *conversion; /* NULL if nothing is scaled */
    json_t *colour;         /* NULL, or for each input an object of strings and lists of strings */

    int n_keys;
    const char *const *keys;
    int64_t n_frames, first_frame, frame_step;
    const double *rows;              /* for each frame: its time, then a score for each key */
    const int64_t *reference_frames; /* for each frame, or NULL */
    const int64_t *frame_numbers;    /* likewise, in place of first_frame and frame_step */
    const bool *absent;              /* for each frame and key: it has no score; or NULL */

    int n_poolings;
    const char *const *pooling_names;
    const double *pooled; /* for each key, a score for each pooling */
    const bool *unpooled; /* for each key: it has none of those; or NULL */

    VhNamedValues aggregates, notes;
    VhWarnings warnings;
    const VhText *errors; /* items */
    const char *chunk;    /* VH_LOG_CHUNK: the JSON value of the member "chunk" */
} VhLog;

/* False for the names that the logs themselves have at their top level. */
bool vh_can_name_note(const char *name);

/* A frame's JSON entry as a line, with the notes, conversion, colour and warnings of `facts`. */
void vh_jsonl_line(VhText *line, const VhText *entry, const VhLog *facts);

/* Writes and closes the file. jsonl has its frames already, and gains only warnings and errors. */
int vh_log_write(const VhLog *log, VhOutputFile *file);

#endif
