/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the log formats share. */
#ifndef VH_LOG_WRITER_H
#define VH_LOG_WRITER_H

#include "log/escape.h"
#include "log/log.h"
#include "log/number.h"

typedef struct VhPooled {
    int count;
    VhPooling poolings[VH_POOLING_PERCENTILE + 1];
    double scores[VH_POOLING_PERCENTILE + 1];
} VhPooled;

/* The pooled values that a log gives for a column. If memory is short, `out` fails. */
VhPooled vh_pooled_of(VhText *out, const VhLog *log, int column);

/* Any part may be NULL. `keys` has the escaped keys as items. */
typedef struct VhWriter {
    VhEscape *escape_key;
    void (*head)(VhText *out, const VhLog *log);
    void (*frame)(VhText *out, const VhLog *log, const VhRow *row, const VhText *keys);
    void (*tail)(VhText *out, const VhLog *log);
} VhWriter;

extern const VhWriter vh_xml_writer, vh_json_writer, vh_jsonl_writer, vh_csv_writer, vh_sub_writer;

static inline void vh_add_score(VhText *out, const VhLog *log, double score)
{
    char text[VH_NUMBER_SIZE];
    vh_text_add(out, vh_format_score(text, score, log->max_precision));
}

#endif
