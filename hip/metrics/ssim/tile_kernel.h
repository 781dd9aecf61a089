/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A block goes down its tile a few rows at a time. First each thread filters one column, from
 * registers into shared memory. Then each filters across for four neighbouring pixels.
 */
#ifndef VH_METRICS_SSIM_TILE_KERNEL_H
#define VH_METRICS_SSIM_TILE_KERNEL_H

#include "metrics/common/reciprocal.h"
#include "metrics/ssim/fast_loss.h"

constexpr int HALO = 2 * SSIM_REACH, STEP_ROWS = 8, QUAD = 4;
using Quad = VhVector<uint32_t, QUAD>;
static_assert(SSIM_THREADS == VH_GROUP * QUAD, "a group takes a row");

/* How a kernel finds the losses. MAP is PLAIN, and stores each one. */
enum Mode { FAST, PLAIN, MAP };

template <bool wide> struct Columns {
    static constexpr int CHANNELS = wide ? SSIM_MAX_CHANNELS : SSIM_PRODUCT_HIGH;
    Quad at[STEP_ROWS][CHANNELS][VH_GROUP];
};

struct Samples {
    uint32_t reference, distorted;
};

/* Of this thread's column. Loading the nearest sample and masking it is cheaper than a branch. */
template <bool wide> VH_DEVICE void load_rows(const SsimArgs &args, int top, Samples *rows)
{
    const int x = (int)(blockIdx.x * SSIM_TILE_WIDTH + threadIdx.x) - SSIM_REACH;
    const unsigned column = vh_clamp(x, 0, args.reference.width - 1);
    const uint32_t column_mask = (int)column == x ? UINT32_MAX : 0;
#pragma unroll
    for (int i = 0; i < STEP_ROWS; i++) {
        const unsigned row = VH_MIN((unsigned)(top + i), (unsigned)args.reference.height - 1);
        const uint32_t mask = (int)row == top + i ? column_mask : 0;
        rows[i] = {
            vh_sample(args.reference.data, row * args.reference.stride + column, wide) & mask,
            vh_sample(args.distorted.data, row * args.distorted.stride + column, wide) & mask};
    }
}

template <bool wide> VH_DEVICE void filter_down(const Samples *rows, Columns<wide> &columns)
{
#pragma unroll
    for (int c = 0; c < columns.CHANNELS; c++) {
        uint32_t window[HALO + STEP_ROWS];
#pragma unroll
        for (int i = 0; i < HALO + STEP_ROWS; i++)
            window[i] = ssim_channel(c, rows[i].reference, rows[i].distorted, wide);
#pragma unroll
        for (int i = 0; i < STEP_ROWS; i++)
            columns.at[i][c][threadIdx.x / QUAD].at[threadIdx.x % QUAD] = ssim_filter(&window[i]);
    }
}

/* For four whole windows. False if only ssim_loss can tell. */
template <bool wide>
VH_DEVICE bool find_fast_loss(const SsimArgs &args, const uint32_t (&sums)[QUAD][SSIM_MAX_CHANNELS],
                              uint64_t &loss)
{
    double similarities[QUAD];
    bool is_known = true, is_high = true;
    loss = 0;
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        const SsimFraction fraction = ssim_fraction(sums[i], args.fast_stabilisers, wide);
        const float reciprocal = vh_rough_reciprocal(ssim_to_float(fraction.denominator));
        is_known &= ssim_fast_divide(fraction, reciprocal, &similarities[i]);
        is_high &= ssim_is_at_least_half(similarities[i]);
        loss += ssim_loss_of_high(similarities[i]);
    }
    if (__builtin_expect(!is_high, false)) {
        loss = 0;
#pragma unroll
        for (const double similarity : similarities)
            loss += ssim_loss_of_any(similarity);
    }
    return is_known;
}

/* Leaves out pixels beyond the picture's right edge. */
template <bool wide, Mode mode>
VH_DEVICE uint64_t quad_loss(const SsimArgs &args, const Columns<wide> &columns, int row, int x,
                             int y)
{
    uint32_t sums[QUAD][SSIM_MAX_CHANNELS] = {};
#pragma unroll
    for (int c = 0; c < columns.CHANNELS; c++) {
        uint32_t window[HALO + QUAD];
#pragma unroll
        for (int i = 0; i < HALO + QUAD; i += QUAD) {
            const Quad quad = columns.at[row][c][vh_group_lane() + i / QUAD];
            __builtin_memcpy(&window[i], &quad, sizeof quad);
        }
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            sums[i][c] = ssim_filter(&window[i]);
    }

    const int width = args.reference.width, height = args.reference.height;
    uint64_t loss = 0;
    const auto add_pixel = [&](int i, double weight) __attribute__((always_inline)) {
        const uint64_t own = ssim_loss(sums[i], weight, args.stabilisers, wide);
        if (mode == MAP)
            ssim_store_term(&args, x + i, y, own);
        loss += own;
    };
    const bool is_whole = x >= SSIM_REACH && x + QUAD + SSIM_REACH <= width && y >= SSIM_REACH &&
                          y + SSIM_REACH < height;
    if (mode == FAST) {
        if (uint64_t found; is_whole && find_fast_loss<wide>(args, sums, found))
            return found;
    } else if (is_whole) {
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            add_pixel(i, SSIM_WHOLE_WEIGHT);
        return loss;
    }
    const uint32_t row_weight = ssim_line_weight(y, height);
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        if (x + i < width)
            add_pixel(i, ssim_line_weight(x + i, width) * row_weight);
    return loss;
}

template <bool wide, Mode mode> VH_DEVICE void add_tile(const SsimArgs &args)
{
    static_assert(STEP_ROWS == HALO, "one load fills the halo");
    __shared__ Columns<wide> columns;
    const int top = (int)blockIdx.y * SSIM_TILE_HEIGHT;
    const int bottom = VH_MIN(top + SSIM_TILE_HEIGHT, args.reference.height);
    const int x = (int)(blockIdx.x * SSIM_TILE_WIDTH + vh_group_lane() * QUAD);
    const bool has_quad = vh_group_lane() * QUAD < SSIM_TILE_WIDTH && x < args.reference.width;

    Samples rows[HALO + STEP_ROWS];
    load_rows<wide>(args, top - SSIM_REACH, &rows[HALO]);
    uint64_t loss = 0;
#pragma nounroll
    for (int y = top; y < bottom; y += STEP_ROWS) {
#pragma unroll
        for (int i = 0; i < HALO; i++)
            rows[i] = rows[STEP_ROWS + i];
        load_rows<wide>(args, y + SSIM_REACH, &rows[HALO]);
        __syncthreads(); /* the last step may still be reading */
        filter_down(rows, columns);
        __syncthreads();
        const int n_rows = has_quad ? VH_MIN(STEP_ROWS, bottom - y) : 0;
#pragma nounroll
        for (int row = (int)(threadIdx.x / VH_GROUP); row < n_rows; row += SSIM_THREADS / VH_GROUP)
            loss += quad_loss<wide, mode>(args, columns, row, x, y + row);
    }
    vh_block_add<SSIM_THREADS>(args.loss->halves, vh_fixed_sum(loss).halves);
}

#endif
