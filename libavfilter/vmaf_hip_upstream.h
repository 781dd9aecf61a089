/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the filters before an input do to its pictures. */
#ifndef AVFILTER_VMAF_HIP_UPSTREAM_H
#define AVFILTER_VMAF_HIP_UPSTREAM_H

#include "avfilter.h"
#include "vmaf_hip_log.h"

/* Where a link's pictures come from, or NULL. `hops` ends the walk in a graph with a loop. */
AVFilterLink *ff_vmaf_hip_link_before(const AVFilterLink *link, unsigned hops);

/* The source filter from which a link's pictures come. */
const AVFilterContext *ff_vmaf_hip_source_of(const AVFilterLink *link);

/* Whether its pictures are RGB, or have been. */
bool ff_vmaf_hip_was_rgb(const AVFilterLink *link);

/* The matrix that FFmpeg's scaler uses for this tag. */
enum AVColorSpace ff_vmaf_hip_matrix_meant(enum AVColorSpace tag);

/* Raises the doubt "scaler" if one changes the scores. `role` is "distorted input" or the like. */
void ff_vmaf_hip_check_scalers(const AVFilterLink *input, const char *role, VmafHipLogContext *log);

/*
 * crop leaves hardware frames whole, and only sets their crop fields. Returns whether those of this
 * link's frames still say where to cut, or an error if a later filter has misread them.
 */
int ff_vmaf_hip_crop_fields_hold(const AVFilterLink *input, VmafHipLogContext *log);

#endif /* AVFILTER_VMAF_HIP_UPSTREAM_H */
