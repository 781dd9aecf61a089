/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run's scores and their outputs: the log, the gates and the closing lines. */
#ifndef VH_SCORES_SCORESHEET_H
#define VH_SCORES_SCORESHEET_H

#include "log/doubts.h"
#include "log/entry.h"
#include "log/log.h"
#include "scores/gates.h"

typedef struct VhScoresheet {
    VmafHipMessages messages;
    bool strict, names_flags;
    VhAllowed allowed;
    bool format_is_default;
    VhGates gates;
    VhEntry entry; /* of the last frame */
    /* The owner fills in the table's columns, the size, speed, members, notes and chunk. */
    VhLog log;
    int n_warnings_written; /* to jsonl */
    char *log_path;
    VhOutputFile *file;
} VhScoresheet;

/* Checks pool, gates and log format. Starts as zeros, and needs vh_scoresheet_free in any case. */
int vh_scoresheet_configure(VhScoresheet *sheet, const VmafHipConfig *config, VhText *warnings);

/* Once the columns and the aggregates' names are there. `log_path` may be NULL. */
int vh_scoresheet_open(VhScoresheet *sheet, const char *log_path);

/* Commits the table's next row, which the caller has filled, and makes its entry. */
int vh_scoresheet_add_row(VhScoresheet *sheet);

/* The doubts that do not count. */
VhAllowed vh_scoresheet_allowed(const VhScoresheet *sheet);

/*
 * Writes the log, then sends the closing lines and the missed gates, of which the doubts are one.
 * `failure` is NULL, or why the run stopped early: then the log records that. There are no closing
 * lines then, or if a doubt says that the scores are wrong.
 */
int vh_scoresheet_conclude(VhScoresheet *sheet, const char *failure);

void vh_scoresheet_free(VhScoresheet *sheet);

#endif
