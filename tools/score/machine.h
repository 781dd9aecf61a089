/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPUs and the memory that the batches can use. */
#ifndef VH_TOOLS_SCORE_MACHINE_H
#define VH_TOOLS_SCORE_MACHINE_H

#include "tools/score/ladder.h"

enum { MOST_GPUS = 16 };

/* Gives the GPUs that share this many rows, or a single one that leaves the choice to the filter.
 */
int choose_gpus(const ScoreOptions *options, int n_rows, Gpu gpus[MOST_GPUS]);

/* In bytes. A container may have less than its machine. */
double usable_memory(void);

#endif
