/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters that a user puts on an input. */
#ifndef VH_TOOLS_MEDIA_CHAIN_H
#define VH_TOOLS_MEDIA_CHAIN_H

#include "base/text.h"

/* These take a frame at a time, so a seek does not change what they give. */
#define ONE_FRAME_FILTERS                                                                          \
    "scale, zscale, format, crop, pad, hflip, vflip, transpose, extractplanes, setparams, "        \
    "setrange, setsar, hwupload, hwupload_cuda, hwdownload, scale_cuda, scale_vaapi"

/* Adds a graph's part from [INDEX:V:0] to [inINDEX], with its semicolon. `chain` may be NULL. */
void media_add_chain(VhText *description, const char *chain, int index);

/*
 * Points to the first filter that is not in that list, or to where the text stops being a plain
 * chain. NULL if there is neither.
 */
const char *media_find_temporal_filter(const char *chain);

#endif
