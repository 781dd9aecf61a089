/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/cvvdp/sensitivity.h"

#include <math.h>

#define CALIBRATION_DECIBELS (-0.2797423303127289)

void vh_cvvdp_tabulate(CvvdpSensitivity table[CVVDP_LUMINANCES], double frequency,
                       const double gains[CVVDP_CHANNELS])
{
    /* Beyond the table, its last slope goes on. */
    const double place = log(frequency / 0.1) / log(64 / 0.1) * (CVVDP_FREQUENCIES - 1);
    const int entry = vh_clamp((int)place, 0, CVVDP_FREQUENCIES - 2);
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        for (int i = CVVDP_LUMINANCES - 1; i >= 0; i--) {
            const float *around = &vh_cvvdp_sensitivities[c][i][entry];
            const double decimal = around[0] + (place - entry) * (around[1] - around[0]);
            const float binary =
                (float)((decimal + CALIBRATION_DECIBELS / 20) * M_LN10 / M_LN2 + log2(gains[c]));
            table[i].at.at[c] = binary;
            table[i].rise.at[c] = table[VH_MIN(i + 1, CVVDP_LUMINANCES - 1)].at.at[c] - binary;
        }
    }
}

int vh_cvvdp_filter_reach(double frame_rate)
{
    return (int)ceil(frame_rate / 8);
}

/* The transient channel peaks at 5 Hz, and the others at 0. */
static double response_at(int channel, double hertz)
{
    static const double powers[CVVDP_CHANNELS] = {1.3314, 1.1196, 0.947901, 0.1898};
    static const double widths[CVVDP_CHANNELS] = {5.79336, 14.1255, 6.63661, 0.12314};
    double away = pow(hertz, powers[channel]);
    if (channel == CVVDP_TRANSIENT)
        away = pow(away - pow(5, powers[channel]), 2);
    return exp(-away / widths[channel]);
}

/* An inverse Fourier transform. As in the reference, its last term stands for half the rate. */
double vh_cvvdp_filter_weight(double frame_rate, int channel, int distance)
{
    const int reach = vh_cvvdp_filter_reach(frame_rate), n_taps = 2 * reach + 1;
    double sum = response_at(channel, 0);
    for (int k = 1; k <= reach; k++)
        sum += 2 * response_at(channel, frame_rate / 2 * k / reach) *
               cos(2 * M_PI * k * distance / n_taps);
    return sum / n_taps;
}
