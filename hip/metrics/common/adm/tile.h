/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the kernels of adm and float_adm: a thread's place in its tile, and the wavelet there. */
#ifndef VH_METRICS_COMMON_ADM_TILE_H
#define VH_METRICS_COMMON_ADM_TILE_H

#include "compute/kernel.h"
#include "metrics/common/adm/step.h"

struct AdmPlace {
    int run, row; /* in the tile */
    int x, y;     /* of the run's start, in the bands. y can be one beyond either edge. */
    bool inside;  /* false: nothing reads this run */
    bool inner;   /* the row is this tile's own, not just a neighbour */
};

VH_DEVICE int adm_tile_row_y(const AdmBands &bands, int row)
{
    return bands.area.top + (int)blockIdx.y * ADM_TILE_STEP_Y + row - 1;
}

VH_DEVICE AdmPlace adm_place(const AdmBands &bands)
{
    const int run = (int)(threadIdx.x % ADM_TILE_RUNS), row = (int)(threadIdx.x / ADM_TILE_RUNS);
    const int x =
        adm_first_tile_column(bands.area) + (int)blockIdx.x * ADM_TILE_STEP_X + run * ADM_RUN;
    const int y = adm_tile_row_y(bands, row);
    const bool inside = x < bands.area.right && y <= bands.area.bottom;
    const bool inner = row > 0 && row <= ADM_TILE_STEP_Y && y < bands.area.bottom;
    return {run, row, x, y, inside, inner};
}

/* Whether position i of the run is in the box, and is this tile's to score. */
VH_DEVICE bool adm_scores(const AdmBox &box, const AdmPlace &place, int i)
{
    const int x = place.x + i, column = place.run * ADM_RUN + i;
    return place.inner && place.y >= box.top && place.y < box.bottom && x >= box.left &&
           x < box.right && (column > 0 || blockIdx.x == 0) && column <= ADM_TILE_STEP_X;
}

/* The source columns that a run reads: its own, and one more on each side. */
constexpr int ADM_SPAN = 2 * ADM_RUN + 2;

template <typename Wavelet, typename Value>
VH_DEVICE void adm_load_span(const Wavelet &wavelet, const VhPlane &source, int x, int y,
                             Value (&span)[ADM_SPAN])
{
    using Sample = typename Wavelet::Sample;
    constexpr int N = VH_MIN(2 * ADM_RUN, 16 / (int)sizeof(Sample));
    const Sample *row = (const Sample *)source.data + y * source.stride;
    span[0] = wavelet.load(row[x ? 2 * x - 1 : 1]);
#pragma unroll
    for (int at = 0; at < 2 * ADM_RUN; at += N) {
        const auto chunk = *(const VhVector<Sample, N> *)&row[2 * x + at];
#pragma unroll
        for (int i = 0; i < N; i++)
            span[1 + at + i] = wavelet.load(chunk.at[i]);
    }
    span[ADM_SPAN - 1] = wavelet.load(row[2 * (x + ADM_RUN)]);
}

/* Replaces the one or two columns beyond the source's right edge that the last position reads. */
template <typename Value> VH_DEVICE void adm_reflect_span(Value (&span)[ADM_SPAN], int edge)
{
#pragma unroll
    for (int i = 2; i < ADM_SPAN; i++) {
        /* Values first: a choice between addresses would put the span in scratch memory. */
        const Value own = span[i], last = span[i - 1], before_last = span[VH_MAX(i - 3, 0)];
        span[i] = i > 2 && i == edge + 1 ? before_last : (i == edge ? last : own);
    }
}

/*
 * One picture's detail in a run; also stores the next scale's source. A Wavelet has the types
 * Sample, Value and Next. load makes a Value of a Sample, and down and across filter four of them.
 */
template <typename Wavelet, typename Value = typename Wavelet::Value>
VH_DEVICE void adm_transform(const Wavelet &wavelet, const AdmStep &step, int picture,
                             const AdmPlace &place, Value (&detail)[ADM_RUN][ADM_BANDS])
{
    const VhPlane source = step.source[picture];
    const int y = vh_mirror_then_reflect(place.y, step.bands.height);
    Value rows[ADM_TAPS][ADM_SPAN], low[ADM_SPAN], high[ADM_SPAN];
#pragma unroll
    for (int tap = 0; tap < ADM_TAPS; tap++)
        adm_load_span(wavelet, source, place.x, adm_tap_position(y, tap, source.height), rows[tap]);
#pragma unroll
    for (int i = 0; i < ADM_SPAN; i++) {
        low[i] = wavelet.down(false, rows[0][i], rows[1][i], rows[2][i], rows[3][i]);
        high[i] = wavelet.down(true, rows[0][i], rows[1][i], rows[2][i], rows[3][i]);
    }
    const int edge = source.width - (2 * place.x - 1);
    if (edge < ADM_SPAN) {
        adm_reflect_span(low, edge);
        adm_reflect_span(high, edge);
    }

    using Next = typename Wavelet::Next;
    VhVector<Next, ADM_RUN> next;
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++) {
        const Value *l = &low[2 * i], *h = &high[2 * i];
        next.at[i] = (Next)wavelet.across(false, l[0], l[1], l[2], l[3]);
        detail[i][ADM_VERTICAL] = wavelet.across(true, l[0], l[1], l[2], l[3]);
        detail[i][ADM_HORIZONTAL] = wavelet.across(false, h[0], h[1], h[2], h[3]);
        detail[i][ADM_DIAGONAL] = wavelet.across(true, h[0], h[1], h[2], h[3]);
    }
    if (step.next[picture] && place.inner && place.run < ADM_TILE_RUNS - 1)
        *(decltype(next) *)((Next *)step.next[picture] + y * step.next_stride + place.x) = next;
}

#endif
