/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* As in libvmaf, every field ends with a comma, the last one too. */
#include <inttypes.h>
#include <stdio.h>

#include "log/writer.h"

static bool has_key(const VhLog *log, const char *key)
{
    for (int k = 0; k < log->n_keys; k++)
        if (!strcmp(log->keys[k], key))
            return true;
    return false;
}

/* A reader that looks columns up by name must still find the frame numbers. */
static void add_other_name_for_frame(VhText *out, const VhLog *log)
{
    char name[32];
    int number = 2;
    do
        (void)snprintf(name, sizeof name, "Frame_%d", number++);
    while (has_key(log, name));
    vh_text_add(out, name);
}

static void add_head(VhText *out, const VhLog *log)
{
    vh_text_add(out, "Frame,");
    for (int k = 0; k < log->n_keys; k++) {
        if (strcmp(log->keys[k], "Frame") != 0)
            vh_add_csv_field(out, log->keys[k]);
        else
            add_other_name_for_frame(out, log);
        vh_text_add(out, ",");
    }
    vh_text_add(out, log->reference_frames ? "reference_frame,\n" : "\n");
}

static void add_frame(VhText *out, const VhLog *log, const VhLogFrame *frame)
{
    vh_text_printf(out, "%" PRId64 ",", frame->number);
    for (int k = 0; k < log->n_keys; k++) {
        if (vh_frame_has(frame, k))
            vh_add_score(out, log, frame->scores[k]);
        vh_text_add(out, ",");
    }
    if (frame->reference)
        vh_text_printf(out, "%" PRId64 ",", *frame->reference);
    vh_text_add(out, "\n");
}

const VhWriter vh_csv_writer = {.head = add_head, .frame = add_frame};
