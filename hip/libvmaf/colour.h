/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colour tags that pictures have after libvmaf 3.2. */
#ifndef VH_LIBVMAF_COLOUR_H
#define VH_LIBVMAF_COLOUR_H

#include "compute/colour.h"
#include "libvmaf/api.h"

/* Whether each of the four has a known value. The others need that. */
bool vh_colour_is_whole(const VmafColor *colour);

VhColour vh_colour_meaning(const VmafColor *colour);

/* As VmafHipInputs has them. */
enum { VH_COLOUR_TAGS_SIZE = 96 };
void vh_colour_tags(char tags[VH_COLOUR_TAGS_SIZE], const VmafColor *colour);

#endif
