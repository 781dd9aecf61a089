/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/resemblance.h"

#include <math.h>

/* The poorest encode still has the mean of each of so many blocks about right. */
enum { COLUMNS = 16, ROWS = 9, BLOCKS = COLUMNS * ROWS };
/* An encoder may flatten shapes that are fainter than 6 steps of 8 bits. */
#define LEAST_VARIANCE 36.0
/* No encoder turns a picture round, so that shows in shapes of a single step. */
#define FAINT_VARIANCE 1.0
/* Blocks keep little of the variance of noise, and most of that of shapes. */
#define LEAST_SHARE 0.25
/* Where the reference explains all but this share of the cells' variance, all is well. */
#define PLAINLY_SAME 0.05

typedef struct Sketch {
    double at[BLOCKS]; /* less their mean */
    double variance;
} Sketch;

static Sketch sketch_of(const VhSignature *signature)
{
    const int side = signature->columns / COLUMNS;
    Sketch sketch = {0};
    for (int b = 0; b < BLOCKS; b++) {
        const uint16_t *corner =
            signature->cells + (ptrdiff_t)side * (b / COLUMNS * signature->columns + b % COLUMNS);
        int sum = 0;
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                sum += corner[y * signature->columns + x];
        sketch.at[b] = (double)sum / (side * side * VH_CELLS_A_STEP) - signature->mean;
        sketch.variance += sketch.at[b] * sketch.at[b] / BLOCKS;
    }
    return sketch;
}

static bool has_shapes(const Sketch *sketch, const VhSignature *signature)
{
    return sketch->variance > LEAST_VARIANCE &&
           sketch->variance > LEAST_SHARE * signature->variance;
}

/* Where nearly all blocks agree, the rest are a logo or a subtitle. */
static bool differ_by_an_overlay(const Sketch *ours, const Sketch *theirs, double offset)
{
    const double tolerance = 3 + sqrt(theirs->variance) / 8;
    int count = 0;
    for (int b = 0; b < BLOCKS; b++)
        count += fabs(ours->at[b] - theirs->at[b] + offset) > tolerance;
    return count <= BLOCKS / 8;
}

typedef struct Products {
    double ours, theirs, both;
} Products;

static void add_product(Products *sums, double ours, double theirs)
{
    sums->ours += ours * ours;
    sums->theirs += theirs * theirs;
    sums->both += ours * theirs;
}

static double correlation(Products sums)
{
    return sums.both > 0 ? sums.both / sqrt(sums.ours * sums.theirs) : 0;
}

static double levels_agree(const Sketch *ours, const Sketch *theirs, bool flip, bool mirror)
{
    Products sums = {0};
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            add_product(
                &sums, ours->at[y * COLUMNS + x],
                theirs->at[(flip ? ROWS - 1 - y : y) * COLUMNS + (mirror ? COLUMNS - 1 - x : x)]);
    return correlation(sums);
}

/* Two videos may both be bright above and dark below, but their edges lie elsewhere. */
static double edges_agree(const Sketch *ours, const Sketch *theirs)
{
    Products sums = {0};
    for (int b = 0; b < BLOCKS; b++) {
        if (b % COLUMNS)
            add_product(&sums, ours->at[b] - ours->at[b - 1], theirs->at[b] - theirs->at[b - 1]);
        if (b >= COLUMNS)
            add_product(&sums, ours->at[b] - ours->at[b - COLUMNS],
                        theirs->at[b] - theirs->at[b - COLUMNS]);
    }
    return correlation(sums);
}

VhResemblance vh_resemblance(const VhSignature *distorted, const VhSignature *reference)
{
    if (vh_mismatch(distorted, reference, vh_covariance(distorted, reference)) <
        PLAINLY_SAME * distorted->variance)
        return VH_SAME_PICTURE;
    const Sketch ours = sketch_of(distorted), theirs = sketch_of(reference);
    const double levels = levels_agree(&ours, &theirs, false, false);
    for (VhResemblance turn = VH_UPSIDE_DOWN; turn <= VH_TURNED_ROUND; turn++) {
        const double turned =
            levels_agree(&ours, &theirs, turn != VH_MIRRORED, turn != VH_UPSIDE_DOWN);
        if (theirs.variance > FAINT_VARIANCE && turned > 0.9 &&
            1 - levels > 0.01 + 5 * (1 - turned))
            return turn;
    }
    if (!has_shapes(&ours, distorted) && !has_shapes(&theirs, reference))
        return VH_CANNOT_TELL;
    if (differ_by_an_overlay(&ours, &theirs, distorted->mean - reference->mean))
        return has_shapes(&theirs, reference) && levels > 0.3 ? VH_SAME_PICTURE : VH_CANNOT_TELL;
    const bool same = levels > 0.9 || (levels > 0.65 && edges_agree(&ours, &theirs) > 0.45);
    return same ? VH_SAME_PICTURE : VH_OTHER_PICTURE;
}
