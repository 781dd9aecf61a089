/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the bands' sums to a frame's error, and from errors to just-objectionable differences. */
#include <math.h>

#include "metrics/cvvdp/state.h"

enum { TOTAL_FRAMES, TOTAL_SQUARES, TOTAL_OF_IMAGE };
#define TOTAL_UNIT 0x1p-52

static double soft_power(double value, double power)
{
    return pow(value + CVVDP_EPSILON, power) - pow(CVVDP_EPSILON, power);
}

static double mean_background(CvvdpPicture picture, int side)
{
    double sum = 0;
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            sum += cvvdp_background(*cvvdp_at(picture, x, y, side * CVVDP_CHANNELS));
    return sum / (picture.width * picture.height);
}

/* The baseband is so small that the host compares it. Nothing masks it. */
static void sum_baseband(const CvvdpLevel *level, CvvdpPicture picture, double *sums)
{
    const double backgrounds[2] = {mean_background(picture, 0), mean_background(picture, 1)};
    const double place = cvvdp_luminance_place((float)backgrounds[VH_REFERENCE]);
    const CvvdpSensitivity *entry = &level->sensitivity[(int)place];
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const double sensitivity = exp2(entry->at.at[c] + (place - (int)place) * entry->rise.at[c]);
        sums[c] = 0;
        for (int y = 0; y < picture.height; y++) {
            const float *distorted = cvvdp_at(picture, 0, y, c);
            const float *reference = cvvdp_at(picture, 0, y, CVVDP_CHANNELS + c);
            for (int x = 0; x < picture.width; x++) {
                const double visible =
                    sensitivity * fabs(fmin(distorted[x] / backgrounds[VH_DISTORTED], 1000) -
                                       fmin(reference[x] / backgrounds[VH_REFERENCE], 1000));
                sums[c] += visible * (visible + 2 * CVVDP_EPSILON);
            }
        }
    }
}

void vh_cvvdp_reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const CvvdpPyramid *pyramid = &((const CvvdpState *)state)->pyramid;
    const CvvdpCompareArgs args = {.pyramid = pyramid, .results = (CvvdpResults *)results};
    const int last = pyramid->n_bands;
    double baseband[CVVDP_CHANNELS], all_channels = 0;
    sum_baseband(&pyramid->levels[last], cvvdp_picture(&args, last), baseband);
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        double all_bands = 0;
        for (int i = 0; i <= last; i++) {
            const double area = (double)pyramid->levels[i].width * pyramid->levels[i].height;
            const double sum = i < last
                                   ? vh_fixed_sum_value(&args.results->sums[i][c], CVVDP_SUM_UNIT)
                                   : baseband[c];
            const double weight = cvvdp_weight(c, i == last);
            all_bands += soft_power(weight * soft_power(sum / area, 0.5), 4);
        }
        all_channels += soft_power(soft_power(all_bands, 0.25), 4);
    }
    *(CvvdpRecord *)record =
        (CvvdpRecord){soft_power(all_channels, 0.25), args.results->n_pairs == 1};
}

/* Only a faulty GPU's record comes near these limits. */
static VhTotal to_total(double value)
{
    return (VhTotal)fmin(fmax(value / TOTAL_UNIT, 0), 0x1p127);
}

void vh_cvvdp_add_totals(const void *state, const void *record, VhTotal *totals)
{
    (void)state;
    const CvvdpRecord *frame = record;
    totals[TOTAL_FRAMES]++;
    if (frame->is_image)
        totals[TOTAL_OF_IMAGE] += to_total(frame->error);
    else
        totals[TOTAL_SQUARES] += to_total(soft_power(frame->error, 2));
}

void vh_cvvdp_aggregate(const void *state, const VhTotal *totals, double *aggregates)
{
    (void)state;
    const double mean_square =
        (double)totals[TOTAL_SQUARES] * TOTAL_UNIT / (double)totals[TOTAL_FRAMES];
    /* One of the two is 0. */
    const double error = soft_power(mean_square, 0.5) +
                         0.577918291091919 * (double)totals[TOTAL_OF_IMAGE] * TOTAL_UNIT;
    /* The curve is a straight line up to 0.1. */
    aggregates[0] = 10 - 0.0439569391310215 * error * pow(fmax(error, 0.1), 0.9302042722702026 - 1);
}

void vh_cvvdp_finalize(const void *state, const VhWindow *window, double *outputs)
{
    VhTotal totals[CVVDP_TOTALS] = {0};
    vh_cvvdp_add_totals(state, vh_window_at(window, 0), totals);
    vh_cvvdp_aggregate(state, totals, outputs);
}
