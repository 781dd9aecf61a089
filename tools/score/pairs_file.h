/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the table of --pairs, as a spreadsheet saves it or a person types it. */
#ifndef VH_TOOLS_SCORE_PAIRS_FILE_H
#define VH_TOOLS_SCORE_PAIRS_FILE_H

#include "tools/score/rows.h"

/* Says why if it fails. */
int read_pairs_file(Rows *rows, const char *path);

#endif
