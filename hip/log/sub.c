/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* MicroDVD subtitles, to show the scores over the video. */
#include <inttypes.h>

#include "log/writer.h"

static void add_frame(VhText *out, const VhLog *log, const VhRow *row, const VhText *keys)
{
    vh_text_printf(out, "{%" PRId64 "}{%" PRId64 "}frame: %" PRId64 "|", row->frame, row->frame + 1,
                   row->frame);
    const char *key = NULL;
    for (int k = 0; (key = vh_text_next_item(keys, key)); k++) {
        if (vh_is_missing(row->scores[k]))
            continue;
        vh_text_add(out, key);
        vh_text_add(out, ": ");
        vh_add_score(out, log, row->scores[k]);
        vh_text_add(out, "|");
    }
    vh_text_add(out, "\n");
}

const VhWriter vh_sub_writer = {.escape_key = vh_add_subtitle_text, .frame = add_frame};
