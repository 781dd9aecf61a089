/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels' side of window.h. */
#ifndef VH_METRICS_COMMON_SSIM_WINDOW_KERNEL_H
#define VH_METRICS_COMMON_SSIM_WINDOW_KERNEL_H

#include "compute/kernel.h"
#include "metrics/common/ssim/window.h"

constexpr int VH_SSIM_THREAD_LIMIT = VH_ROOM_FOR(3, VH_SSIM_THREADS);

/* The moments of a few rows. Four of the five come in one load. */
struct VhSsimStage {
    static constexpr int COLUMNS = VH_SSIM_THREADS + VH_SSIM_MARGIN;
    VhVector<float, 4> first[VH_SSIM_STAGE_ROWS][COLUMNS];
    float last[VH_SSIM_STAGE_ROWS][COLUMNS];
};

/* Places beyond the picture get its edge, and reach no result. */
template <int SAMPLE_SIZE>
VH_DEVICE void vh_ssim_fill(VhSsimStage &stage, const VhFloatSource (&sources)[2], int left,
                            int top)
{
    constexpr int PLACES = VH_SSIM_STAGE_ROWS * VhSsimStage::COLUMNS;
    const VhFloatSource reference = vh_plain_source(sources[0], SAMPLE_SIZE);
    const VhFloatSource distorted = vh_plain_source(sources[1], SAMPLE_SIZE);
#pragma unroll
    for (int i = 0; i < VH_DIV_UP(PLACES, VH_SSIM_THREADS); i++) {
        /* Whole rows first, then the margins of all. */
        const int thread = (int)threadIdx.x;
        const bool margin = i >= VH_SSIM_STAGE_ROWS;
        const int row = margin ? thread % VH_SSIM_STAGE_ROWS : i;
        const int column =
            margin ? VH_SSIM_THREADS + VH_MIN(thread / VH_SSIM_STAGE_ROWS, VH_SSIM_MARGIN - 1)
                   : thread;
        const int x = VH_MIN(left + column, reference.plane.width - 1);
        const int y = VH_MIN(top + row, reference.plane.height - 1);
        float moments[VH_SSIM_MOMENTS];
        vh_ssim_moments(vh_source_at(&reference, x, y), vh_source_at(&distorted, x, y), moments);
        if (margin && thread >= VH_SSIM_STAGE_ROWS * VH_SSIM_MARGIN)
            continue;
        stage.first[row][column] = {{moments[0], moments[1], moments[2], moments[3]}};
        stage.last[row][column] = moments[4];
    }
}

/*
 * Filters one row across, and adds it to the 11 windows that it is part of, so that each product
 * serves two of them. The window that this completes goes to `means`.
 */
template <bool RINGING>
VH_DEVICE void vh_ssim_filter(const VhSsimStage &stage, int row,
                              double (&open)[VH_SSIM_MOMENTS][VH_SSIM_MARGIN],
                              float (&means)[VH_SSIM_MOMENTS])
{
    const auto add = [](double sum, float value, int tap, int moment) {
        const bool square = moment == VH_SSIM_RR || moment == VH_SSIM_DD;
        return vh_add_product(sum, value, vh_ssim_weight(tap), RINGING && !square);
    };
    double across[VH_SSIM_MOMENTS] = {};
#pragma unroll
    for (int tap = 0; tap < VH_SSIM_TAPS; tap++) {
        const VhVector<float, 4> first = stage.first[row][threadIdx.x + tap];
        const float last = stage.last[row][threadIdx.x + tap];
#pragma unroll
        for (int m = 0; m < VH_SSIM_MOMENTS; m++)
            across[m] = add(across[m], m < 4 ? first.at[m] : last, tap, m);
    }
#pragma unroll
    for (int m = 0; m < VH_SSIM_MOMENTS; m++) {
        const float value = (float)across[m];
        means[m] = (float)add(open[m][VH_SSIM_MARGIN - 1], value, VH_SSIM_MARGIN, m);
#pragma unroll
        for (int tap = VH_SSIM_MARGIN - 1; tap >= 0; tap--)
            open[m][tap] = add(tap ? open[m][tap - 1] : 0, value, tap, m);
    }
}

/*
 * A thread moves down one column of windows. The grid has the blocks of one level or more. RINGING
 * says that shrinking can have made pixels negative.
 */
template <bool RINGING> VH_DEVICE void vh_ssim_score(const VhSsimArgs &args)
{
    __shared__ VhSsimStage stage;
    const VhSsimPyramid &pyramid = *args.pyramid;
    const int number = args.first_block + (int)blockIdx.x;
    int index = pyramid.n_levels - 1;
    while (number < pyramid.levels[index].first_block)
        index--;
    const VhSsimLevel level = pyramid.levels[index];
    const VhFloatSource sources[2] = {vh_ssim_source(&args, index, 0),
                                      vh_ssim_source(&args, index, 1)};
    const int block = number - level.first_block;
    const int across = VH_DIV_UP(level.width - VH_SSIM_MARGIN, VH_SSIM_THREADS);
    const int left = block % across * VH_SSIM_THREADS;
    const int top = block / across * level.block_rows;
    const int end = VH_MIN(top + level.block_rows + VH_SSIM_MARGIN, level.height);
    const bool inside = left + (int)threadIdx.x < level.width - VH_SSIM_MARGIN;

    double open[VH_SSIM_MOMENTS][VH_SSIM_MARGIN] = {};
    float means[VH_SSIM_MOMENTS] = {};
    uint64_t sums[VH_SSIM_TERMS] = {};
    for (int first = top; first < end; first += VH_SSIM_STAGE_ROWS) {
        __syncthreads();
        if (sources[0].sample_size == 1)
            vh_ssim_fill<1>(stage, sources, left, first);
        else if (sources[0].sample_size == 2)
            vh_ssim_fill<2>(stage, sources, left, first);
        else
            vh_ssim_fill<4>(stage, sources, left, first);
        __syncthreads();
        const int rows = inside ? VH_MIN(end - first, (int)VH_SSIM_STAGE_ROWS) : 0;
#pragma nounroll
        for (int row = 0; row < rows; row++) {
            /* A row late: a branch in the middle of the filter would cost 60 registers. */
            if (first + row > top + VH_SSIM_MARGIN)
                vh_ssim_add_terms(means, sums);
            vh_ssim_filter<RINGING>(stage, row, open, means);
        }
    }
    if (inside)
        vh_ssim_add_terms(means, sums);
    constexpr int N = 2 * VH_SSIM_TERMS;
    uint64_t halves[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        halves[i] = vh_fixed_sum(sums[i / 2]).halves[i % 2];
    vh_block_add<VH_SSIM_THREADS>((uint64_t *)&args.sums[index], halves);
    if (args.fused_sums)
        vh_block_add<VH_SSIM_THREADS>((uint64_t *)args.fused_sums, halves);
}

#endif
