/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the loops and kernels of adm and float_adm have in common. At each of four scales, a wavelet
 * splits both pictures into three bands of detail and the next scale's half-size source. The
 * distorted detail is split again, into what it restores of the reference and what it adds. Each of
 * the two masks the other, and what stays visible is cubed and summed.
 */
#ifndef VH_METRICS_COMMON_ADM_STEP_H
#define VH_METRICS_COMMON_ADM_STEP_H

#include "compute/portable.h"

enum { ADM_SCALES = 4, ADM_TAPS = 4 };
enum { ADM_REFERENCE, ADM_DISTORTED, ADM_PICTURES };
enum { ADM_HORIZONTAL, ADM_VERTICAL, ADM_DIAGONAL, ADM_BANDS };

/* A row has a sum for each band of the two parts and of the reference's own detail. */
enum { ADM_RESTORED, ADM_ADDED, ADM_ORIGINAL, ADM_KINDS };
enum { ADM_PARTS = 2, ADM_SUMS = ADM_KINDS * ADM_BANDS };

/* The square of the cosine of one degree. */
#define ADM_ALIGNED_COSINE_SQUARED 0.99969541350954794F

typedef struct AdmBox {
    int left, top, right, bottom;
} AdmBox;

typedef struct AdmBands {
    int width, height;
    AdmBox crop; /* what is scored: all but a tenth on each side */
    AdmBox area; /* what is computed: that, its neighbours, and what later scales read */
} AdmBands;

/* One scale of one frame. */
typedef struct AdmStep {
    VhPlane source[ADM_PICTURES];
    void *next[ADM_PICTURES]; /* NULL at the last scale */
    int next_stride;
    AdmBands bands;
    bool scored; /* false: only `next` is wanted */
} AdmStep;

/* Tap 0 to 3 of the wavelet at band position `at`, in a source row or column of this size. */
VH_INLINE int adm_tap_position(int at, int tap, int size)
{
    return vh_mirror_then_reflect(2 * at - 1 + tap, size);
}

/*
 * A GPU block takes a tile of band positions, and a thread a run of them in one row. Tiles overlap,
 * since masking reads the neighbours of a position.
 */
enum {
    ADM_RUN = 4,
    ADM_TILE_RUNS = 16,
    ADM_TILE_ROWS = 16,
    ADM_THREADS = ADM_TILE_RUNS * ADM_TILE_ROWS,
    ADM_TILE_STEP_X = (ADM_TILE_RUNS - 1) * ADM_RUN,
    ADM_TILE_STEP_Y = ADM_TILE_ROWS - 2,
};

VH_INLINE int adm_first_tile_column(AdmBox area)
{
    return area.left / ADM_RUN * ADM_RUN;
}

#endif
