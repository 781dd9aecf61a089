/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Spells out the graph that a filter is in, with more filters on its inputs, ready to be pasted.
 */
#ifndef AVFILTER_VMAF_HIP_GRAPH_TEXT_H
#define AVFILTER_VMAF_HIP_GRAPH_TEXT_H

#include "libavutil/bprint.h"

#include "avfilter.h"

typedef struct VmafHipChain {
    char filters[192]; /* each ends with a comma */
} VmafHipChain;

/* `added` has a chain for each of the filter's inputs. */
void ff_vmaf_hip_spell_graph(AVBPrint *text, AVFilterContext *ctx, const VmafHipChain *added);

#endif /* AVFILTER_VMAF_HIP_GRAPH_TEXT_H */
