/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides whether scaling is plainly right for two inputs, and else says what could be. */
#ifndef VH_MATCH_SHAPES_H
#define VH_MATCH_SHAPES_H

#include "base/message.h"

/* Fails with -EINVAL unless they have one size, or one shape and may be scaled. */
int vh_check_shapes(const VmafHipInputs *inputs, bool scales, const VmafHipMessages *messages);

#endif
