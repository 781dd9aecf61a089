/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Scores a feed's first pair, and now and then a later one, on the CPU too. Both backends give the
 * same bits, so any difference is a fault of the GPU or its driver.
 */
#ifndef VH_ENGINE_CPU_CHECK_H
#define VH_ENGINE_CPU_CHECK_H

#include "engine/engine.h"

typedef struct VhCpuCheck VhCpuCheck;

/* Leaves *opened NULL if this engine is not to be checked. `config` must outlive the check. */
int vh_cpu_check_open(VhCpuCheck **opened, const VhEngineConfig *config, const VhEngine *engine);

/*
 * Call it for each pair that goes to the GPU. It copies the frames if it wants them. Returns 1 for
 * the one pair that the caller is to keep for vh_cpu_check_take_repeat.
 */
int vh_cpu_check_submit(VhCpuCheck *check, const VmafHipFrame *distorted,
                        const VmafHipFrame *reference, bool all);

/*
 * Call it with the GPU's complete records, in order. Returns 1 if they may be used, 0 if the CPU is
 * not done yet, and -EIO once there has been a difference.
 */
int vh_cpu_check_compare(VhCpuCheck *check, const VhRecords *records, bool wait);
const char *vh_cpu_check_difference(const VhCpuCheck *check);

int vh_cpu_check_flush(VhCpuCheck *check);

/*
 * A GPU may go wrong after the last sample, so at the end it scores the kept pair again, which
 * costs the CPU nothing. The check takes those records over, and may give -EIO.
 */
bool vh_cpu_check_wants_repeat(const VhCpuCheck *check);
int vh_cpu_check_take_repeat(VhCpuCheck *check, VhRecords *records);

void vh_cpu_check_close(VhCpuCheck *check);

#endif
