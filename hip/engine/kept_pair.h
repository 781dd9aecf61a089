/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A copy of a pair in host memory, ready to be submitted again. */
#ifndef VH_ENGINE_KEPT_PAIR_H
#define VH_ENGINE_KEPT_PAIR_H

#include "engine/engine.h"

/* Starts as zeros. */
typedef struct VhKeptPair {
    VhTransfer parts[2][VH_PARTS]; /* by side */
    void *memory[2][VH_PARTS];
} VhKeptPair;

/* False if memory is short. Free it even then. */
bool vh_keep_pair(VhKeptPair *kept, const VhEngine *engine, VhTransfer parts[2][VH_PARTS]);
void vh_kept_pair_free(VhKeptPair *kept);

#endif
