/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The display that both videos are seen on, and from where. */
#ifndef VH_METRICS_CVVDP_DISPLAY_H
#define VH_METRICS_CVVDP_DISPLAY_H

#include "base/message.h"
#include "metrics/cvvdp/cvvdp.h"

/* Numbers that are negative or 0 leave the named display's own, but `ambient` may be 0. */
typedef struct CvvdpDisplayOptions {
    const char *display, *resolution; /* or NULL */
    double size, distance, peak, contrast, ambient;
} CvvdpDisplayOptions;

typedef struct CvvdpDisplay {
    double pixels_a_degree;
    double peak, black; /* in cd/m2: the light of a share of 1, and what is added to all light */
    CvvdpResponse responses[2]; /* by side */
    double to_opponents[2][3][3];
    char mismatch[192]; /* a warning if it is not made for the videos, else empty */
} CvvdpDisplay;

int vh_cvvdp_choose_display(CvvdpDisplay *display, const CvvdpDisplayOptions *options,
                            const VhColour colours[2], const VmafHipMessages *messages);

#endif
