/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A whole log: what a scorer holds, what the writers write, and what the readers fill. */
#ifndef VH_LOG_LOG_H
#define VH_LOG_LOG_H

#include "base/json.h"
#include "base/output_file.h"
#include "log/pooling.h"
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

/*
 * The top-level members that are JSON values, in the order of the JSON log. One that is added here
 * is written to json and jsonl, read back, and kept from being a note's name.
 */
typedef enum VhMember {
    VH_MEMBER_VERSION,
    VH_MEMBER_BACKEND,
    VH_MEMBER_DEVICE,
    /* From here on they describe the pictures: jsonl's first line has them, and chunks must agree.
     */
    VH_MEMBER_CONVERSION, /* what is scaled, in words */
    VH_MEMBER_COLOUR,     /* for each input, an object of strings and lists of strings */
    VH_MEMBER_MODELS,     /* by key: the version of each model that was chosen for the video */
    /* These may change until the run ends, so jsonl's last line has them. */
    VH_MEMBER_MATCH,  /* see log/matched.h */
    VH_MEMBER_EVENTS, /* a list of objects */
    VH_MEMBERS,
} VhMember;

extern const char *const vh_member_names[VH_MEMBERS];

/* Starts as zeros, and owns all that it holds. A reader leaves as it is what its format lacks. */
typedef struct VhLog {
    VhTable table;
    json_t *members[VH_MEMBERS]; /* NULL where it has none */
    int width, height;           /* as scored */
    double fps;
    VhNamedValues notes;
    VhWarnings warnings;
    VhText errors;        /* items: why the run failed, or else the gates that it missed */
    size_t doubts_length; /* of the last error, with its end, if it is about doubts; else 0 */
    VhText chunk;         /* the JSON value of the member "chunk" */

    /* For the writers. A percentile is a fifth pooled value. */
    VhLogFormat format;
    bool max_precision;
    VhPooling pooling;

    bool last_line_cut; /* the reader has left it out */
} VhLog;

/* "" if the log has no such string. */
static inline const char *vh_log_text(const VhLog *log, VhMember member)
{
    return vh_json_text(log->members[member]);
}

/* Takes ownership of `value`. Returns -ENOMEM if it is NULL. */
int vh_log_set(VhLog *log, VhMember member, json_t *value);

/* Sets the version to ours, and the backend and the device. */
int vh_log_set_machine(VhLog *log, const char *backend, const char *device);

/* False for the names that the logs themselves have at their top level. */
bool vh_can_name_note(const char *name);

void vh_log_free(VhLog *log);

/* The JSON entry of the row that has been begun as a line, with the log's first `n_warnings`. */
void vh_jsonl_line(VhText *line, const VhText *entry, const VhLog *log, int n_warnings);

/* Writes and closes the file. jsonl has its frames already, and gains only warnings and errors. */
int vh_log_write(const VhLog *log, VhOutputFile *file);

#endif
