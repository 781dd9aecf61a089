/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A block goes down its tile a few rows at a time. First each thread filters one column, from
 * registers into shared memory. Then each filters across for four neighbouring pixels.
 */
#ifndef VH_METRICS_SSIM_TILE_KERNEL_H
#define VH_METRICS_SSIM_TILE_KERNEL_H

#include "metrics/common/estimates.h"
#include "metrics/common/registers.h"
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

/* Each channel of a few rows of a column, two rows to a word. */
template <bool wide> struct Rows {
    uint32_t at[Columns<wide>::CHANNELS][STEP_ROWS / 2];
};

/* Of this thread's column. Loading the nearest sample and masking it is cheaper than a branch. */
template <bool wide> VH_DEVICE Rows<wide> load_rows(const SsimArgs &args, int top)
{
    const int x = (int)(blockIdx.x * SSIM_TILE_WIDTH + threadIdx.x) - SSIM_REACH;
    const unsigned column = vh_clamp(x, 0, args.reference.width - 1);
    const uint32_t column_mask = (int)column == x ? UINT32_MAX : 0;
    uint32_t reference[STEP_ROWS], distorted[STEP_ROWS];
#pragma unroll
    for (int i = 0; i < STEP_ROWS; i++) {
        const unsigned row = VH_MIN((unsigned)(top + i), (unsigned)args.reference.height - 1);
        const uint32_t mask = (int)row == top + i ? column_mask : 0;
        reference[i] =
            vh_sample(args.reference.data, row * args.reference.stride + column, wide) & mask;
        distorted[i] =
            vh_sample(args.distorted.data, row * args.distorted.stride + column, wide) & mask;
    }
    Rows<wide> rows;
#pragma unroll
    for (int c = 0; c < Columns<wide>::CHANNELS; c++) {
        const bool is_high = c >= SSIM_PRODUCT_HIGH;
        const auto whole = [&](int i) { return ssim_whole_channel(c, reference[i], distorted[i]); };
#pragma unroll
        for (int i = 0; i < STEP_ROWS; i += 2)
            rows.at[c][i / 2] = vh_pick_bytes(whole(i), whole(i + 1), is_high ? 0x7632 : 0x5410);
    }
    return rows;
}

/* 0 for a tap beyond the window. */
VH_DEVICE uint32_t weight_of_tap(int tap)
{
    uint32_t impulse[SSIM_TAPS];
#pragma unroll
    for (int i = 0; i < SSIM_TAPS; i++)
        impulse[i] = i == tap;
    return ssim_filter(impulse);
}

template <bool wide>
VH_DEVICE void filter_down(const Rows<wide> &upper, const Rows<wide> &lower, Columns<wide> &columns)
{
#pragma unroll
    for (int c = 0; c < columns.CHANNELS; c++) {
#pragma unroll
        for (int i = 0; i < STEP_ROWS; i++) {
            uint32_t sum = 0;
#pragma unroll
            for (int tap = -(i % 2); tap < SSIM_TAPS; tap += 2) {
                const int row = i + tap;
                sum = vh_dot2_low((row < HALO ? upper : lower).at[c][row % HALO / 2],
                                  weight_of_tap(tap) | weight_of_tap(tap + 1) << 8, sum);
            }
            columns.at[i][c][threadIdx.x / QUAD].at[threadIdx.x % QUAD] = sum;
        }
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
    x = vh_right_now(x); /* or the columns' weights would be kept in registers throughout */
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

    Rows<wide> upper = load_rows<wide>(args, top - SSIM_REACH);
    uint64_t loss = 0;
#pragma nounroll
    for (int y = top; y < bottom; y += STEP_ROWS) {
        const Rows<wide> lower = load_rows<wide>(args, y + SSIM_REACH);
        __syncthreads(); /* the last step may still be reading */
        filter_down(upper, lower, columns);
        upper = lower;
        __syncthreads();
        const int n_rows = has_quad ? VH_MIN(STEP_ROWS, bottom - y) : 0;
#pragma nounroll
        for (int row = (int)(threadIdx.x / VH_GROUP); row < n_rows; row += SSIM_THREADS / VH_GROUP)
            loss += quad_loss<wide, mode>(args, columns, row, x, y + row);
    }
    vh_block_add<SSIM_THREADS>(args.loss->halves, vh_fixed_sum(loss).halves);
}

#endif
