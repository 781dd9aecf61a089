/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From where one picture lies in the other to the whole pixels that both show. */
#ifndef VH_MATCH_EDGES_H
#define VH_MATCH_EDGES_H

#include "match/registration.h"

/* By side. The framings have their turns and sizes, and get their crops. */
void vh_round_edges(const VhFit *fit, VhFraming framings[2]);

/* These two are in pixels of the smaller picture. How far an encoder's noise may move an edge: */
double vh_coding_error(const VhFit *fit);

/* And how far apart the middles of the crops are by the fit. */
double vh_rounding_miss(const VhFit *fit, const VhFraming framings[2]);

/* What lies within black bars that have a sharp edge, to the pixel. */
VhArea vh_area_within_bars(VhPixels *pixels, const VhView *view);

/*
 * Takes black bars out of the crops where the other input shows a picture there. The views are of a
 * pair, and not yet framed.
 */
void vh_trim_bars(VhPixels *pixels, const VhView views[2], const VhFit *fit, VhFraming framings[2]);

#endif
