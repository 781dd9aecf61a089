/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rate against quality: the convex hull of some encodes, and the BD-rate between two sets. */
#ifndef VH_SCORES_CURVES_H
#define VH_SCORES_CURVES_H

#include <stdbool.h>

typedef struct VhPoint {
    double rate, quality; /* higher quality is better */
    int id;               /* the index of its encode */
} VhPoint;

/* The encodes of one reference and group make a curve. */
typedef struct VhEncode {
    const char *reference, *group;
    double rate, quality; /* it is no point unless the rate is above 0 and the quality finite */
} VhEncode;

/* The index of the first encode of the same curve. */
int vh_first_of_curve(const VhEncode *encodes, int place);

/* Gives the points of the curve that starts at `first`, by rising rate. Returns how many. */
int vh_gather_curve(const VhEncode *encodes, int count, int first, VhPoint *points);

/* Of sorted points, keeps those on the rising part of the upper hull. Returns how many. */
int vh_keep_hull(VhPoint *points, int count);

/*
 * Where VMAF saturates, AOM's test conditions drop the sorted points from the first dip after a
 * score of 99.5 or more, and any that repeats such a score. Returns how many are left.
 */
int vh_drop_saturated(VhPoint *points, int count);

/* Codec test conditions take four or more. */
enum { VH_LEAST_POINTS = 4 };

/* Whether rate and quality both rise from each sorted point to the next. */
bool vh_curve_rises(const VhPoint *points, int count);

/*
 * How much more rate `test` needs for the same quality, in percent: the mean gap between monotone
 * cubics (PCHIP) through the logarithms of the rates. Both curves must rise, and have two points
 * or more. NaN if their qualities do not overlap.
 */
double vh_bd_rate(const VhPoint *anchor, int n_anchor, const VhPoint *test, int n_test);

#endif
