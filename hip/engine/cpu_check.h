/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Scores a feed's first pair, and now and then a later one, on the CPU too. Both backends give the
 * same bits, so any difference is a fault of the GPU or its driver.
 */
#ifndef VH_ENGINE_CPU_CHECK_H
#define VH_ENGINE_CPU_CHECK_H

#include "base/text.h"
#include "engine/engine.h"

typedef struct VhCpuCheck VhCpuCheck;

/* Leaves *opened NULL if this engine is not to be checked. `config` must outlive the check. */
int vh_cpu_check_open(VhCpuCheck **opened, const VhEngineConfig *config, const VhEngine *engine);

/* Call it for each pair that goes to the GPU. It copies the frames if it wants them. */
int vh_cpu_check_submit(VhCpuCheck *check, const VmafHipFrame *distorted,
                        const VmafHipFrame *reference, bool all);

/*
 * Call it with the GPU's complete records, in order. Returns 1 if they may be used, and 0 if the
 * CPU is not done yet. With -EIO, `difference` says what is wrong.
 */
int vh_cpu_check_compare(VhCpuCheck *check, const VhRecords *records, bool wait,
                         VhText *difference);

int vh_cpu_check_flush(VhCpuCheck *check);
void vh_cpu_check_close(VhCpuCheck *check);

#endif
