/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How sensitive each channel is: to spatial frequencies, and over time. */
#ifndef VH_METRICS_CVVDP_SENSITIVITY_H
#define VH_METRICS_CVVDP_SENSITIVITY_H

#include "metrics/cvvdp/cvvdp.h"

/* They rise by equal factors from 0.1 to 64 cycles a degree. */
enum { CVVDP_FREQUENCIES = 32 };
extern const float vh_cvvdp_sensitivities[CVVDP_CHANNELS][CVVDP_LUMINANCES][CVVDP_FREQUENCIES];

/* At one frequency, and times each channel's gain. */
void vh_cvvdp_tabulate(CvvdpSensitivity table[CVVDP_LUMINANCES], double frequency,
                       const double gains[CVVDP_CHANNELS]);

/* The filter spans a quarter of a second: the middle frame, and this many to each side. */
int vh_cvvdp_filter_reach(double frame_rate);
/* Its weight for a frame at that distance from the middle. */
double vh_cvvdp_filter_weight(double frame_rate, int channel, int distance);

#endif
