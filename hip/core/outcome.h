/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run's scores and what becomes of them: the log, the gates and the closing lines. */
#ifndef VH_CORE_OUTCOME_H
#define VH_CORE_OUTCOME_H

#include "core/pool.h"
#include "report/entry.h"
#include "runtime/json.h"

typedef struct VhOutcome {
    VmafHipMessages messages;
    VhPool pool;
    json_t *gates[2]; /* the entries of fail_below, then of fail_above */
    VhTable table;
    VhEntry entry; /* of the last frame */
    /* The owner fills in the size, speed, backend, aggregates, notes and chunk. */
    VhLog log;
    char *log_path;
    VhOutputFile *file;
} VhOutcome;

/* Checks pool, gates and log format. Starts as zeros, and needs vh_outcome_free in any case. */
int vh_outcome_configure(VhOutcome *outcome, const VmafHipConfig *config, VhText *warnings);

/* Once the columns and the aggregates' names are there. `log_path` may be NULL. */
int vh_outcome_open(VhOutcome *outcome, const char *log_path);

/* Commits the table's next row, which the caller has filled, and makes its entry. */
int vh_outcome_add_row(VhOutcome *outcome);

/*
 * Writes the log, then sends the closing lines and the missed gates. `failure` is NULL, or why the
 * run stopped early: then the log records that, and there are no closing lines.
 */
int vh_outcome_conclude(VhOutcome *outcome, const char *failure);

/* The pooled score of a column, or an aggregate. */
int vh_outcome_score(const VhOutcome *outcome, const char *key, const VhPool *pool, double *score,
                     const VmafHipMessages *messages);

void vh_outcome_free(VhOutcome *outcome);

#endif
