/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gates: the limits fail_below and fail_above on pooled scores. */
#ifndef VH_SCORES_GATES_H
#define VH_SCORES_GATES_H

#include "base/text.h"
#include "log/pooling.h"

typedef struct VhGate {
    bool is_ceiling; /* fail_above */
    char *key, *limit_text;
    double limit;
    VhPooling pooling;
    bool names_pooling; /* as KEY@POOL */
} VhGate;

/* Starts as zeros, and needs vh_gates_free even after a failure. */
typedef struct VhGates {
    VhGate *items;
    int count;
} VhGates;

/* Either text may be NULL. */
int vh_gates_parse(VhGates *gates, const char *below, const char *above, const VhPooling *pooling,
                   const VmafHipMessages *messages);
/* Checks the keys. One that the table lacks may be KEY@POOL, which then gets its own pooling. */
int vh_gates_resolve(VhGates *gates, const VhTable *table, const VmafHipMessages *messages);

/* "fail_above" or "fail_below". */
const char *vh_gate_option(bool is_ceiling);

/* NaN does not. */
bool vh_gate_passes(const VhGate *gate, double score);

/* Fills a buffer of VH_NUMBER_SIZE with a score that missed the gate, and returns it. */
char *vh_gate_score(char *text, const VhGate *gate, double score);

/* Adds an item to `missed` for each missed gate. */
int vh_gates_judge(const VhGates *gates, const VhTable *table, VhText *missed,
                   const VmafHipMessages *messages);

void vh_gates_free(VhGates *gates);

#endif
