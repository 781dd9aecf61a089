/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fits a frame of the distorted video to one of the reference, from coarse to fine. */
#ifndef VH_MATCH_PROBE_H
#define VH_MATCH_PROBE_H

#include "match/registration.h"
#include "match/track.h"

/* A pair of frames that the tracks hold, with their signatures. */
typedef struct VhProbe {
    int64_t numbers[2]; /* by side */
    VhFit fit;
} VhProbe;

typedef struct VhProber {
    VhPixels *pixels;
    const VhTrack *tracks;
} VhProber;

/* The whole frame, turned. */
VhView vh_probe_view(const VhProber *prober, const VhProbe *probe, int side);

/* The lengths of the longer side at which pictures are compared. */
enum { VH_COARSE = 128, VH_MEDIUM = 256, VH_FINE = 1024 };
enum { VH_ITERATIONS = 10 };

/*
 * Refines its placement at sizes from `first` up to `last`, or until it is known to the pixel. With
 * no iterations, it just measures it.
 */
void vh_probe_fit(const VhProber *prober, VhProbe *probe, int first, int last, int n_iterations);

/* Moves it to the reference frame that suits its placement best. */
void vh_probe_find_frame(const VhProber *prober, VhProbe *probe);

/* Then to a neighbour, as long as that fits better. */
void vh_probe_climb(const VhProber *prober, VhProbe *probe, int n_iterations);

/* A pixel of the smaller picture, as a share of the reference. */
double vh_probe_pixel(const VhProber *prober, const VhFit *fit, int axis);

/* Spreads the numbers over the detailed frames from `first` up to `end`. Returns how many. */
int vh_probe_choose_frames(const VhProber *prober, int64_t first, int64_t end, int most,
                           int64_t *numbers);

/* The mean square of a signature's gradient, along the axis where that is less. */
double vh_detail(const VhSignature *signature);

/* Below this, a frame is flat. */
#define VH_LEAST_DETAIL 1.0

#endif
