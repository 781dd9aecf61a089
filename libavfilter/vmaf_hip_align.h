/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The align option: finds a constant offset between the inputs from their first frames. */
#ifndef AVFILTER_VMAF_HIP_ALIGN_H
#define AVFILTER_VMAF_HIP_ALIGN_H

#include "vmaf_hip_rung.h"

/* How many frames of each input must wait in the queue before the search. */
int ff_vmaf_hip_align_window(int max_offset);

/* Refuses a window that would take too much memory. */
int ff_vmaf_hip_align_check_memory(const VmafHipRung *rungs, int n_rungs, int max_offset);

/* Looks for the offset, gives it to the pairing, and prints and logs it. */
int ff_vmaf_hip_align(VmafHipRung *rung, int max_offset);

#endif /* AVFILTER_VMAF_HIP_ALIGN_H */
