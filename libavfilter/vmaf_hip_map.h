/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The map outputs, which follow the others: their format, their size and their frames. */
#ifndef AVFILTER_VMAF_HIP_MAP_H
#define AVFILTER_VMAF_HIP_MAP_H

#include <vmafhip.h>

#include "avfilter.h"

int ff_vmaf_hip_map_set_formats(VmafHipMapStyle style, AVFilterFormatsConfig *cfg);

/* `width` and `height` are those of the option size, or 0. */
void ff_vmaf_hip_map_config(AVFilterLink *outlink, AVFilterLink *distorted,
                            const AVFilterLink *reference, int width, int height);

/* Gives the map the shape in which a reference of this size is displayed. */
void ff_vmaf_hip_map_set_shape(AVFilterLink *outlink, AVRational pixel, int width, int height);

/* Sends on the map that the scorer has just given, with the times and the metadata of `scored`. */
int ff_vmaf_hip_map_send(AVFilterLink *outlink, VmafHip *scorer, const VmafHipScores *scores,
                         const AVFrame *scored);

#endif /* AVFILTER_VMAF_HIP_MAP_H */
