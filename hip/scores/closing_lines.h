/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lines that end a run. */
#ifndef VH_SCORES_CLOSING_LINES_H
#define VH_SCORES_CLOSING_LINES_H

#include "base/text.h"
#include "log/pooling.h"

int vh_send_closing_lines(const VhTable *table, const VhPooling *pooling,
                          const VmafHipMessages *messages);

/* After a failure. It is worded so that no parser takes it for the whole video's score. */
void vh_send_partial_scores(const VhTable *table, const VhPooling *pooling,
                            const VmafHipMessages *messages);

/* Adds " without 2 identical frames", unless the count is 0. */
void vh_describe_left_out(VhText *text, int64_t count);

/* Adds "12 at 0.480 s (vmaf 71.234567)". */
void vh_describe_frame(VhText *text, const VhTable *table, int64_t row, int column);

#endif
