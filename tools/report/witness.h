/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Proves that two frames are a logged pair: scored again, they give the log's numbers. */
#ifndef VH_TOOLS_REPORT_WITNESS_H
#define VH_TOOLS_REPORT_WITNESS_H

#include "tools/report/entry.h"

typedef struct Witness {
    const char *key;    /* the shot's own */
    const char *metric; /* that gives it */
    const char *suffix; /* of the key, which spells the metric's options */
    const char *map;    /* a metric that runs beside it, perhaps with other options than it had */
} Witness;

/* False if no score of the shot can be had again from a few frames. */
bool choose_witness(Witness *witness, const Shot *shot, const char *map);

/* Adds the filter's list of features: the witness, and the map's metric if `given` has it. */
void add_features(VhText *list, const Witness *witness, const char *given);

/* How many earlier frames a metric reads. */
int history_of(const char *metric, double rate);

/* Judges a row of the new log, and says in `cause` how it differs. */
bool witness_agrees(const Witness *witness, const Shot *shot, const VhLog *log, int64_t row,
                    VhText *cause);

#endif
