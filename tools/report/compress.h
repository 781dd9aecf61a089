/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compresses pictures for the page: the worst region as PNG, and the whole frame as JPEG. */
#ifndef VH_TOOLS_REPORT_COMPRESS_H
#define VH_TOOLS_REPORT_COMPRESS_H

#include "tools/report/extract.h"

/*
 * Adds members of the type Still in page/viewer.js, in at most `share` bytes, or fails with a
 * `cause`. `better` gets those of the last try that did not fit, if there was one.
 */
int compress_pictures(VhText *out, VhText *better, const Pictures *pictures, size_t share,
                      VhText *cause);

/* The colours of a map's levels, as a list of red, green and blue in turn. */
void add_palette(VhText *out);

#endif
