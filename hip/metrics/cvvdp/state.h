/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_CVVDP_STATE_H
#define VH_METRICS_CVVDP_STATE_H

#include "metrics/cvvdp/display.h"
#include "metrics/metric.h"
#include "picture/light.h"

typedef struct CvvdpState {
    CvvdpDisplayOptions options;
    double fps;

    CvvdpDisplay display;
    CvvdpFilter video[2], image[2]; /* by side */
    CvvdpPyramid pyramid;
} CvvdpState;

/* A CPU task compares CVVDP_SUM_ROWS rows of so many columns. */
enum { CVVDP_TILE_COLUMNS = 240, CVVDP_LINE = CVVDP_TILE_COLUMNS + 16 };

/* Its lines begin CVVDP_BLUR_REACH columns before the tile. Rows are kept in a ring. */
typedef struct CvvdpLines {
    float doubled[3][CVVDP_PLANES][CVVDP_LINE]; /* coarse rows, at the fine width */
    float shared[CVVDP_CHANNELS][CVVDP_LINE];
    float blurred[CVVDP_BLUR_TAPS][CVVDP_CHANNELS][CVVDP_LINE];
    float differences[CVVDP_BLUR_REACH + 1][CVVDP_CHANNELS][CVVDP_LINE];
    float sums[CVVDP_CHANNELS][CVVDP_LINE];
} CvvdpLines;

static inline CvvdpShowArgs cvvdp_show_args(const CvvdpState *s, const VhJob *job, int side)
{
    return (CvvdpShowArgs){vh_signal_of(job, side), s->display.responses[side],
                           job->derived[side][0], s->pyramid.levels[0].stride};
}

static inline CvvdpPerceiveArgs cvvdp_perceive_args(const CvvdpState *s, const VhJob *job, int side,
                                                    CvvdpPicture picture)
{
    CvvdpPerceiveArgs args = {
        .filter = job->derived[side][1] ? s->video[side] : s->image[side],
        .picture = picture,
        .first_plane = side * CVVDP_CHANNELS,
        .results = job->results,
    };
    for (int pair = 0; pair < args.filter.n_pairs; pair++) {
        args.codes[pair][0] = job->derived[side][pair];
        args.codes[pair][1] = job->derived[side][2 * (args.filter.n_pairs - 1) - pair];
    }
    return args;
}

VH_CPU_DECLARE(VhDerive, vh_cvvdp_show_cpu);
VH_CPU_DECLARE(VhRun, vh_cvvdp_cpu);
typedef void CvvdpCompare(const VhJob *job, const CvvdpCompareArgs *pictures, int level);
VH_CPU_DECLARE(CvvdpCompare, vh_cvvdp_compare_cpu);

/* On a GPU, level 0 is made and compared in strips of so many rows, to save memory. */
enum { CVVDP_STRIP_ROWS = 15 * CVVDP_SUM_ROWS, CVVDP_STRIP_MARGIN = CVVDP_BLUR_REACH + 4 };
VhDerive vh_cvvdp_show_gpu;
VhRun vh_cvvdp_gpu;

/* The metric's steps from results to scores. */
typedef struct CvvdpRecord {
    double error;
    bool is_image;
} CvvdpRecord;
enum { CVVDP_TOTALS = 3 };
void vh_cvvdp_reduce(const void *state, const void *results, void *record, void *local);
void vh_cvvdp_finalize(const void *state, const VhWindow *window, double *outputs);
void vh_cvvdp_add_totals(const void *state, const void *record, VhTotal *totals);
void vh_cvvdp_aggregate(const void *state, const VhTotal *totals, double *aggregates);

#endif
