/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a placement that one pair suggests precise, from several of the frames that are held. */
#ifndef VH_MATCH_REFINE_H
#define VH_MATCH_REFINE_H

#include "match/probe.h"

/* Gives the plain placement, or the one that black bars suggest, if that fits about as well. */
VhProbe vh_refine(const VhProber *prober, const VhProbe *found);

#endif
