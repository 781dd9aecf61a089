/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As in libvmaf, every field ends with a comma, the last one too. */
#include <inttypes.h>
#include <stdio.h>

#include "log/writer.h"

/* A reader that looks columns up by name must still find the frame numbers. */
static void add_other_name_for_frame(VhText *out, const VhLog *log)
{
    char name[32];
    int number = 2;
    do
        (void)snprintf(name, sizeof name, "Frame_%d", number++);
    while (vh_table_find(&log->table, name) >= 0);
    vh_text_add(out, name);
}

static void add_head(VhText *out, const VhLog *log)
{
    vh_text_add(out, "Frame,");
    for (int k = 0; k < log->table.n_columns; k++) {
        if (strcmp(log->table.keys[k], "Frame") != 0)
            vh_add_csv_field(out, log->table.keys[k]);
        else
            add_other_name_for_frame(out, log);
        vh_text_add(out, ",");
    }
    vh_text_add(out, log->table.has_reference_frames ? "reference_frame,\n" : "\n");
}

static void add_frame(VhText *out, const VhLog *log, const VhRow *row, const VhText *keys)
{
    (void)keys;
    vh_text_printf(out, "%" PRId64 ",", row->frame);
    for (int k = 0; k < log->table.n_columns; k++) {
        if (!vh_is_missing(row->scores[k]))
            vh_add_score(out, log, row->scores[k]);
        vh_text_add(out, ",");
    }
    if (log->table.has_reference_frames)
        vh_text_printf(out, "%" PRId64 ",", row->reference_frame);
    vh_text_add(out, "\n");
}

const VhWriter vh_csv_writer = {.head = add_head, .frame = add_frame};
