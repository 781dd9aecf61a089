/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Packs stills for the page: the worst region as PNG, and the whole frame as JPEG. */
#ifndef VH_TOOLS_REPORT_PACKING_H
#define VH_TOOLS_REPORT_PACKING_H

#include "tools/report/stills.h"

/*
 * Adds members of the type Still in page/viewer.js, in at most `share` bytes, or fails with a
 * `cause`. `plan` starts as 0, and carries from one call to the next how much had to be given up.
 */
int pack_stills(VhText *out, const Stills *stills, const Studio *studio, size_t share, int *plan,
                VhText *cause);

/* The colours of a map's levels, as a list of red, green and blue in turn. */
void add_palette(VhText *out);

#endif
