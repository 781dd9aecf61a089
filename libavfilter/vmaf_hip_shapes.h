/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides whether scaling is plainly right for a ladder's inputs, and else shows what could be. */
#ifndef AVFILTER_VMAF_HIP_SHAPES_H
#define AVFILTER_VMAF_HIP_SHAPES_H

#include "vmaf_hip_rung.h"

/* Fails, with graphs to choose from, unless every rung has the reference's size or may be scaled.
 */
int ff_vmaf_hip_check_shapes(const VmafHipRung *rungs, int n_rungs, bool scales);

/* Shows the graph that gives every rung the reference's chroma layout. */
void ff_vmaf_hip_suggest_layouts(const VmafHipRung *rungs, int n_rungs, const VmafHipRung *refused);

/* Refuses RGB that would have to be scaled for a colour metric, with a graph that does so. */
int ff_vmaf_hip_check_rgb_sizes(const VmafHipRung *rungs, int n_rungs, const VmafHipConfig *config);

#endif /* AVFILTER_VMAF_HIP_SHAPES_H */
