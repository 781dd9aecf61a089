/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the log formats share. */
#ifndef VH_LOG_WRITER_H
#define VH_LOG_WRITER_H

#include "log/escape.h"
#include "log/log.h"
#include "log/number.h"

typedef struct VhLogFrame {
    int64_t number;
    bool first;
    double time;
    const double *scores;
    const VhText *keys;       /* items, escaped */
    const int64_t *reference; /* its number, or NULL */
    const bool *absent;       /* by key, or NULL */
} VhLogFrame;

static inline bool vh_frame_has(const VhLogFrame *frame, int key)
{
    return !frame->absent || !frame->absent[key];
}

static inline int vh_poolings_of(const VhLog *log, int key)
{
    return log->unpooled && log->unpooled[key] ? 0 : log->n_poolings;
}

/* Any part may be NULL. */
typedef struct VhWriter {
    VhEscape *escape_key;
    void (*head)(VhText *out, const VhLog *log);
    void (*frame)(VhText *out, const VhLog *log, const VhLogFrame *frame);
    void (*tail)(VhText *out, const VhLog *log);
} VhWriter;

extern const VhWriter vh_xml_writer, vh_json_writer, vh_jsonl_writer, vh_csv_writer, vh_sub_writer;

static inline void vh_add_score(VhText *out, const VhLog *log, double score)
{
    char text[VH_NUMBER_SIZE];
    vh_text_add(out, vh_format_score(text, score, log->max_precision));
}

#endif
