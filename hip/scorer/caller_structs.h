/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A caller's structs may be from an earlier header, and so shorter than ours. These copy them into
 * ours, with zeros for the rest.
 *
 * For that to hold, a struct grows only at its end, by a multiple of 8 bytes, and ends in no
 * padding.
 */
#ifndef VH_SCORER_CALLER_STRUCTS_H
#define VH_SCORER_CALLER_STRUCTS_H

#include "base/message.h"

/* Those of the first release. */
extern const VmafHipSizes vh_first_sizes;

/* Copies the caller's sizes. -EINVAL if no header has them, and -ENOTSUP if a later one does. */
int vh_take_sizes(VmafHipSizes *own, const VmafHipSizes *given);

VmafHipFormat vh_take_format(const VmafHipFormat *given, const VmafHipSizes *sizes);
VmafHipFrame vh_take_frame(const VmafHipFrame *given, const VmafHipSizes *sizes);
VmafHipInputs vh_take_inputs(const VmafHipInputs *given, const VmafHipSizes *sizes);

/* These also check the sizes, and say why they fail where they can find the callback. */
int vh_take_config(VmafHipConfig *own, VmafHipSizes *own_sizes, const VmafHipConfig *given,
                   const VmafHipSizes *sizes);
int vh_take_merge(VmafHipMerge *own, const VmafHipMerge *given, const VmafHipSizes *sizes);

#endif
