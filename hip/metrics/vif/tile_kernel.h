/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * VIF's filters on a GPU. A block walks down its columns tile by tile. First
 * each thread filters one column of the tile into shared memory, then eight pixels of one row.
 *
 * The filters are symmetric, so two values are added before each multiplication. For that sum to
 * fit 32 bits, the tile holds a product's mean less 2^15 times the two factors' means, plus an
 * offset: that is a product of centred samples. The second pass, being linear, can undo it.
 */
#ifndef VH_METRICS_VIF_TILE_KERNEL_H
#define VH_METRICS_VIF_TILE_KERNEL_H

#include "compute/kernel.h"
#include "metrics/vif/vif.h"

constexpr int RUN = VIF_RUN; /* a thread's outputs in either direction */
constexpr int SPAN = RUN + 2 * VIF_MAX_RADIUS;
/* With this padding, the rows of a tile start in different memory banks. */
constexpr int PITCH = VIF_THREADS + 4;

using Span = uint32_t[SPAN];
using Run = uint32_t[RUN];
using Quad = VhVector<uint32_t, 4>;

/* Filtered vertically. In `means` and `next`, the reference is the low half. */
struct alignas(Quad) Tile {
    uint32_t means[RUN][PITCH];
    uint32_t products[3][RUN][PITCH];
    uint32_t next[RUN / 2][PITCH];
};

/* The picture's rows that a block reads, mirrored at the borders. */
struct alignas(Quad) SourceRows {
    uint32_t at[VIF_MAX_BLOCK_ROWS + 2 * VIF_MAX_RADIUS];
};

/* Left to itself, the compiler regroups such products, and then multiplies 64 bits by 32. */
VH_DEVICE uint64_t long_product(uint32_t a, uint32_t b)
{
#ifdef __NVPTX__
    uint64_t product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
#else
    return (uint64_t)a * b;
#endif
}

/* The unscaled sum for output `i` of a run. */
template <int SCALE> VH_DEVICE uint32_t weigh(const Span &span, int i, uint32_t sum)
{
    const uint32_t *centre = span + VIF_MAX_RADIUS + i;
    sum += vif_weight(SCALE, 0) * centre[0];
#pragma unroll
    for (int offset = 1; offset <= vif_radius(SCALE); offset++)
        sum += vif_weight(SCALE, offset) * (centre[-offset] + centre[offset]);
    return sum;
}

/* Likewise in 64 bits. Without PAIRED, the values may be too large to add two. */
template <int SCALE, bool PAIRED>
VH_DEVICE uint64_t weigh_long(const Span &span, int i, uint64_t sum)
{
    const uint32_t *centre = span + VIF_MAX_RADIUS + i;
    sum += (uint64_t)vif_weight(SCALE, 0) * centre[0];
#pragma unroll
    for (int offset = 1; offset <= vif_radius(SCALE); offset++) {
        const uint32_t weight = vif_weight(SCALE, offset);
        if (PAIRED)
            sum += (uint64_t)weight * (centre[-offset] + centre[offset]);
        else
            sum =
                sum + long_product(centre[-offset], weight) + long_product(centre[offset], weight);
    }
    return sum;
}

/* Both planes' values. */
struct Both {
    Span reference, distorted;
};

/* 16-bit samples are centred on zero, so that their products take 31 bits. */
constexpr uint32_t CENTRE = 1 << 15;

/* What makes the least product of centred samples 0. */
template <bool SQUARE> constexpr uint32_t PRODUCT_BIAS = SQUARE ? 0 : (1U << 30) - CENTRE;

/* With these, the tile's products are less than 2^31, except mixed 16-bit ones. */
template <bool WIDE, bool SQUARE>
constexpr uint32_t TILE_OFFSET =
    WIDE || SQUARE ? PRODUCT_BIAS<SQUARE> + (1U << 30) + CENTRE : (1U << 31) - 4 * CENTRE;

/* The rounded mean is in the high half of a 16-bit column's sum, and one byte lower at 8 bits. */
template <int SCALE, bool WIDE> VH_DEVICE uint32_t column_sum(const Span &samples, int i)
{
    return weigh<SCALE>(samples, i, WIDE ? (CENTRE << 16) + VIF_HALF : VIF_HALF >> 8);
}

template <bool WIDE> VH_DEVICE uint32_t pack_means(uint32_t low_sum, uint32_t high_sum)
{
    return vh_pick_bytes(low_sum, high_sum, WIDE ? 0x7632 : 0x6521);
}

/* The words from `first` on. Unused ones are never loaded. */
VH_DEVICE void load_span(const uint32_t *first, Span &words)
{
#pragma unroll
    for (int i = 0; i < SPAN; i += 4) {
        const Quad quad = *(const Quad *)(first + i);
        __builtin_memcpy(words + i, quad.at, sizeof quad);
    }
}

template <int SCALE, bool WIDE>
VH_DEVICE void load_column(const VifArgs &args, VhPlane plane, int x, const Span &rows,
                           Span &samples)
{
    constexpr int SIZE = WIDE ? 2 : 1;
    const uint32_t to_16_bits = SCALE == 0 ? 1U << (16 - args.depth) : 1;
    const char *column = (const char *)plane.data + x * SIZE;
#pragma unroll
    for (int i = 0; i < SPAN; i++) {
        const uint32_t sample =
            vh_sample(column + long_product(rows[i], plane.stride * SIZE), 0, WIDE);
        samples[i] = WIDE ? sample * to_16_bits - CENTRE : sample;
    }
}

template <int SCALE, bool WIDE, bool SQUARE>
VH_DEVICE void filter_product(const Span &a, const Span &b, uint32_t (&rows)[RUN][PITCH])
{
    Span products;
#pragma unroll
    for (int i = 0; i < SPAN; i++)
        products[i] = a[i] * b[i] + (WIDE ? PRODUCT_BIAS<SQUARE> : 0);
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const uint32_t sum_a = column_sum<SCALE, WIDE>(a, i);
        const uint32_t sum_b = column_sum<SCALE, WIDE>(b, i);
        if (WIDE) { /* centring took away the means before they were rounded */
            const uint32_t start = ((sum_a & 0xffff) + (sum_b & 0xffff)) * CENTRE + VIF_HALF;
            rows[i][threadIdx.x] = (uint32_t)(weigh_long<SCALE, true>(products, i, start) >> 16);
        } else {
            const uint32_t start =
                TILE_OFFSET<WIDE, SQUARE> - ((sum_a >> 8) + (sum_b >> 8)) * CENTRE;
            rows[i][threadIdx.x] = weigh<SCALE>(products, i, start);
        }
    }
}

/* Every STEP-th row's means. */
template <int SCALE, bool WIDE, int STEP>
VH_DEVICE void filter_means(const Both &samples, uint32_t (&rows)[RUN / STEP][PITCH])
{
    if constexpr (SCALE < VIF_SCALES) {
#pragma unroll
        for (int i = 0; i < RUN; i += STEP)
            rows[i / STEP][threadIdx.x] =
                pack_means<WIDE>(column_sum<SCALE, WIDE>(samples.reference, i),
                                 column_sum<SCALE, WIDE>(samples.distorted, i));
    }
}

template <int SCALE, bool WIDE>
VH_DEVICE void filter_column(const VifArgs &args, int left, const uint32_t *first_row, Tile &tile)
{
    const int x = vh_mirror(left - VIF_MAX_RADIUS + (int)threadIdx.x, args.reference.width);
    Span rows;
    load_span(first_row, rows);
    Both samples;
    load_column<SCALE, WIDE>(args, args.reference, x, rows, samples.reference);
    load_column<SCALE, WIDE>(args, args.distorted, x, rows, samples.distorted);
    if (SCALE == 0 && !args.sums) {
        filter_means<SCALE + 1, WIDE, 2>(samples, tile.next);
        return;
    }
    filter_means<SCALE, WIDE, 1>(samples, tile.means);
    filter_means<SCALE + 1, WIDE, 2>(samples, tile.next);
    filter_product<SCALE, WIDE, false>(samples.reference, samples.distorted, tile.products[2]);
    filter_product<SCALE, WIDE, true>(samples.reference, samples.reference, tile.products[0]);
    filter_product<SCALE, WIDE, true>(samples.distorted, samples.distorted, tile.products[1]);
}

VH_DEVICE Both load_means(const uint32_t *row, int column)
{
    Span words;
    load_span(row + column, words);
    Both means;
#pragma unroll
    for (int i = 0; i < SPAN; i++) {
        means.reference[i] = words[i] & 0xffff;
        means.distorted[i] = words[i] >> 16;
    }
    return means;
}

template <int SCALE, bool WIDE, bool SQUARE>
VH_DEVICE void covary(const uint32_t *row, int column, const Run &mean_a, const Run &mean_b,
                      int (&covariances)[RUN])
{
    Span products;
    load_span(row + column, products);
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const uint64_t means = SQUARE ? 0 : ((uint64_t)mean_a[i] + mean_b[i]) * CENTRE;
        const uint64_t sum = weigh_long < SCALE, SQUARE || !WIDE > (products, i, means + VIF_HALF);
        const uint32_t product =
            (uint32_t)(sum >> 16) + (SQUARE ? mean_a[i] : 0) - TILE_OFFSET<WIDE, SQUARE>;
        covariances[i] = vif_covariance(product, mean_a[i], mean_b[i]);
    }
}

/* Gives a run's means too. It leaves out the shared variances. */
template <int SCALE, bool WIDE>
VH_DEVICE void find_variances(const Tile &tile, int row, int column, Run &reference, Run &distorted,
                              VifPixels &pixels)
{
    const Both means = load_means(tile.means[row], column);
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        reference[i] = weigh<SCALE>(means.reference, i, 0);
        distorted[i] = weigh<SCALE>(means.distorted, i, 0);
    }
    covary<SCALE, WIDE, true>(tile.products[0][row], column, reference, reference,
                              pixels.reference);
    covary<SCALE, WIDE, true>(tile.products[1][row], column, distorted, distorted,
                              pixels.distorted);
}

/* Calls visit(left, top, tile) for each of the block's tiles, once it is filtered vertically. */
template <int SCALE, bool WIDE, typename Visit>
VH_DEVICE void walk_tiles(const VifArgs &args, Visit visit)
{
    __shared__ Tile tile;
    __shared__ SourceRows rows;
    const int left = (int)blockIdx.x * VIF_BLOCK_COLUMNS;
    const int first = (int)blockIdx.y * args.block_rows;
    const int end = VH_MIN(first + args.block_rows, args.reference.height);
    if (threadIdx.x < VH_COUNT(rows.at))
        rows.at[threadIdx.x] =
            vh_mirror(first - VIF_MAX_RADIUS + (int)threadIdx.x, args.reference.height);
#pragma unroll 1
    for (int top = first; top < end; top += RUN) {
        __syncthreads();
        filter_column<SCALE, WIDE>(args, left, rows.at + (top - first), tile);
        __syncthreads();
        visit(left, top, tile);
    }
}

#endif
