/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One launch a scale. Only the next scale's source and the row sums go to device memory. */
#ifndef VH_METRICS_ADM_SCORE_KERNEL_H
#define VH_METRICS_ADM_SCORE_KERNEL_H

#include "metrics/adm/adm.h"
#include "metrics/common/adm/tile.h"

template <AdmSource SOURCE, typename SampleType, typename NextType> struct Wavelet {
    using Sample = SampleType;
    using Value = int32_t;
    using Next = NextType;
    static constexpr bool FINE = SOURCE <= ADM_FROM_16_BITS;
    int depth, across_shift;

    __device__ Value load(Sample sample) const
    {
        return sample;
    }
    __device__ Value down(bool high, Value a, Value b, Value c, Value d) const
    {
        return adm_down(SOURCE, depth, high, a, b, c, d);
    }
    __device__ Value across(bool high, Value a, Value b, Value c, Value d) const
    {
        return adm_across(FINE, across_shift, high, a, b, c, d);
    }
};

using Detail = int32_t[ADM_BANDS];
using Words = VhVector<uint32_t, ADM_RUN>;

/* One part in a thread's run. The masks are summed over the bands. */
struct Part {
    uint32_t size[ADM_RUN][ADM_BANDS];
    Words around, here;
};

VH_DEVICE void enhance(const Detail &t, const AdmGain &gain, bool whole_gain, Detail &restored)
{
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++)
        restored[band] = adm_enhance(restored[band], t[band], gain, whole_gain);
}

template <bool FINE>
VH_DEVICE void restore(const Detail &o, const Detail &t, const AdmGain &gain, Detail &restored)
{
    constexpr int H = ADM_HORIZONTAL, V = ADM_VERTICAL;
    const int angle = adm_screen_angle((float)o[H], (float)o[V], (float)t[H], (float)t[V]);
    bool aligned = angle == ADM_ALIGNED;
    if (__builtin_expect(angle == ADM_UNSURE, false))
        aligned = adm_aligned(o[H], o[V], t[H], t[V]);

    const uint32_t bits = adm_magnitude(o[0]) | adm_magnitude(o[1]) | adm_magnitude(o[2]);
    if (FINE && __builtin_expect(gain.whole && bits < ADM_SMALL, true)) {
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++)
            restored[band] = adm_restore_small(o[band], t[band], aligned ? (int)gain.whole : 1);
        return;
    }
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++)
        restored[band] = adm_restore(o[band], t[band]);
    if (aligned && gain.whole)
        enhance(t, gain, true, restored);
    else if (__builtin_expect(aligned, false))
        enhance(t, gain, false, restored);
}

/* Splits and weighs position i of the run. */
template <bool FINE>
VH_DEVICE void decouple(const AdmArgs &args, const AdmGain &gain, const Detail &original,
                        const Detail &distorted, int i, Part (&parts)[ADM_PARTS])
{
    Detail restored;
    restore<FINE>(original, distorted, gain, restored);
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++) {
        const int32_t added = (int32_t)((uint32_t)distorted[band] - (uint32_t)restored[band]);
#pragma unroll
        for (int p = 0; p < ADM_PARTS; p++) {
            const AdmWeighted weighted = adm_weigh(FINE, band, args.format.weight[band],
                                                   p == ADM_ADDED ? added : restored[band]);
            parts[p].size[i][band] = weighted.size;
            parts[p].around.at[i] += weighted.around;
            parts[p].here.at[i] += weighted.here;
        }
    }
    if (FINE)
        return;
    /* AMD's compiler would put off the sums, and keep all their terms in registers. */
#pragma unroll
    for (Part &part : parts) {
        part.around.at[i] = vh_opaque(part.around.at[i]);
        part.here.at[i] = vh_opaque(part.here.at[i]);
    }
}

/* The mask that a part lays on each position of the run. All threads must call it. */
VH_DEVICE Words mask_of(const Part &part, const Words (&around)[ADM_TILE_ROWS][ADM_TILE_RUNS],
                        const AdmPlace &place, int width)
{
    const Words above = around[VH_MAX(place.row - 1, 0)][place.run];
    const Words below = around[VH_MIN(place.row + 1, ADM_TILE_ROWS - 1)][place.run];
    uint32_t columns[ADM_RUN + 2];
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        columns[i + 1] = above.at[i] + part.around.at[i] + below.at[i];
    const uint32_t left = vh_group_read(columns[ADM_RUN], vh_group_lane() - 1);
    columns[0] = place.x ? left : columns[2];
    columns[ADM_RUN + 1] = vh_group_read(columns[1], vh_group_lane() + 1);

    Words mask;
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++) {
        const uint32_t right = place.x + i + 1 < width ? columns[i + 2] : columns[i + 1];
        mask.at[i] = columns[i] + columns[i + 1] + right - part.around.at[i] + part.here.at[i];
    }
    return mask;
}

template <bool FINE>
VH_DEVICE uint64_t visible_cubes(const AdmArgs &args, const Part &part, int band, const Words &mask,
                                 const bool (&scored)[ADM_RUN])
{
    int32_t visible[ADM_RUN], any = 0;
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++) {
        visible[i] = scored[i] ? adm_visible(FINE, band, part.size[i][band], mask.at[i]) : 0;
        any |= visible[i];
    }
    uint64_t sum = 0;
    if (any) {
#pragma unroll
        for (int i = 0; i < ADM_RUN; i++)
            sum += adm_visible_cube(visible[i], adm_square_shift(FINE, band),
                                    args.format.cube_shift[band]);
    }
    return sum;
}

template <bool FINE>
VH_DEVICE void store_terms(const AdmArgs &args, const AdmPlace &place, const Part &restored,
                           const Words &mask, const bool (&scored)[ADM_RUN],
                           const Detail (&original)[ADM_RUN])
{
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++) {
        uint32_t visible[ADM_BANDS];
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++)
            visible[band] = adm_visible(FINE, band, restored.size[i][band], mask.at[i]);
        const Detail &o = original[i];
        if (scored[i])
            *adm_term_at(&args, place.x + i, place.y) =
                adm_lost(adm_offered(FINE, &args.format, o[0], o[1], o[2]),
                         adm_all_bands(FINE, visible[0], visible[1], visible[2]));
    }
}

/* The extra run keeps the threads of add_row_sums on different banks. */
using RunSums = uint64_t[ADM_TILE_ROWS][ADM_SUMS][ADM_TILE_RUNS + 1];

VH_DEVICE void add_row_sums(const AdmArgs &args, const RunSums &sums, uint64_t *totals)
{
    const AdmBox crop = args.step.bands.crop;
    const int row = 1 + (int)(threadIdx.x / ADM_SUMS), which = (int)(threadIdx.x % ADM_SUMS);
    const int y = adm_tile_row_y(args.step.bands, row);
    if (row > ADM_TILE_STEP_Y || y < crop.top || y >= crop.bottom)
        return;
    uint64_t sum = 0;
#pragma unroll
    for (int run = 0; run < ADM_TILE_RUNS; run++)
        sum += sums[row][which][run];
    if (sum && (args.n_parts == ADM_PARTS || which / ADM_BANDS != ADM_ADDED))
        vh_atomic_add(&totals[(y - crop.top) * ADM_SUMS + which], sum);
}

struct Run {
    AdmPlace place;
    Detail original[ADM_RUN], distorted[ADM_RUN];
    bool scored[ADM_RUN];
};

struct Shared {
    Words around[ADM_PARTS][ADM_TILE_ROWS][ADM_TILE_RUNS];
    RunSums sums;
};

/* Adds the parts' sums for one gain limit to `totals`, with the original's that are in `shared`. */
template <bool FINE, bool MAP>
VH_DEVICE void score_parts(const AdmArgs &args, const AdmGain &gain, const Run &run, Shared &shared,
                           uint64_t *totals)
{
    const AdmPlace &place = run.place;
    Part parts[ADM_PARTS] = {};
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        decouple<FINE>(args, gain, run.original[i], run.distorted[i], i, parts);
#pragma unroll
    for (int p = 0; p < ADM_PARTS; p++)
        shared.around[p][place.row][place.run] = parts[p].around;
    __syncthreads();

#pragma unroll
    for (int p = 0; p < ADM_PARTS; p++) {
        const Words mask =
            mask_of(parts[1 - p], shared.around[1 - p], place, args.step.bands.width);
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++)
            shared.sums[place.row][p * ADM_BANDS + band][place.run] =
                visible_cubes<FINE>(args, parts[p], band, mask, run.scored);
        if (MAP && p == ADM_RESTORED)
            store_terms<FINE>(args, place, parts[p], mask, run.scored, run.original);
    }
    __syncthreads();
    add_row_sums(args, shared.sums, totals);
}

/* AMD has too few registers to keep all that the two gain limits have in common. */
VH_DEVICE void start_afresh(Detail (&details)[ADM_RUN])
{
#pragma unroll
    for (Detail &detail : details) {
#pragma unroll
        for (int32_t &value : detail)
            value = vh_opaque(value);
    }
}

template <typename W, AdmExtra EXTRA> VH_DEVICE void score_tile(const AdmArgs &args)
{
    __shared__ Shared shared;
    Run run = {adm_place(args.step.bands), {}, {}, {}};
    const AdmPlace &place = run.place;
    if (place.inside) {
        const W wavelet = {args.format.depth, args.format.across_shift};
        adm_transform(wavelet, args.step, ADM_REFERENCE, place, run.original);
        adm_transform(wavelet, args.step, ADM_DISTORTED, place, run.distorted);
    }
    if (!args.step.scored)
        return;

#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        run.scored[i] = adm_scores(args.step.bands.crop, place, i);
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++) {
        uint64_t sum = 0;
#pragma unroll
        for (int i = 0; i < ADM_RUN; i++)
            sum +=
                adm_original_cube(W::FINE, &args.format, run.scored[i] ? run.original[i][band] : 0);
        shared.sums[place.row][ADM_ORIGINAL * ADM_BANDS + band][place.run] = sum;
    }
    score_parts<W::FINE, EXTRA == ADM_WITH_MAP>(args, args.gain, run, shared, args.sums);
    if (EXTRA != ADM_FUSED)
        return;
    if (W::FINE) {
        start_afresh(run.original);
        start_afresh(run.distorted);
    }
    score_parts<W::FINE, false>(args, adm_gain(1), run, shared, args.fused_sums);
}

#endif
