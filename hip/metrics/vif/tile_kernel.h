/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * VIF's filters on a GPU. A block walks down its columns tile by tile. First
 * each thread filters one column of the tile into shared memory, then eight pixels of one row.
 *
 * The filters are symmetric, so two values are added before each multiplication. For that sum to
 * fit 32 bits, the tile holds a product's mean less 2^15 times the two factors' means, plus an
 * offset: that is a product of centred samples. The second pass, being linear, can undo it.
 *
 * So that two blocks fit in 64 KB, the distorted picture's two products wait in registers until the
 * means and the reference's square have been read, and then take their place.
 */
#ifndef VH_METRICS_VIF_TILE_KERNEL_H
#define VH_METRICS_VIF_TILE_KERNEL_H

#include "metrics/common/registers.h"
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
    union {
        uint32_t means[RUN][PITCH], mixed[RUN][PITCH];
    };
    uint32_t squares[RUN][PITCH];
    uint32_t next[RUN / 2][PITCH];
};

/* Of a thread's column. */
struct Waiting {
    Run mixed, squares;
};

/* Where a thread's run lies in the tile. */
VH_DEVICE int run_row()
{
    return vh_own_thread<VIF_THREADS>() % RUN;
}

VH_DEVICE int run_column()
{
    return vh_own_thread<VIF_THREADS>() / RUN * RUN;
}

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

/* AMD's loads add a 32-bit offset themselves, which takes one register in place of two. */
VH_DEVICE const char *address_of(const void *plane, uint32_t column, uint32_t row, uint32_t pitch)
{
#ifdef __AMDGCN__
    __builtin_assume(row < 1 << 24);
    __builtin_assume(pitch < 1 << 24);
    return (const char *)plane + (row * pitch + column);
#else
    return (const char *)plane + column + long_product(row, pitch);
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

/* AMD multiplies four times as fast if its compiler can see that the factors are short. */
VH_DEVICE uint32_t centred(uint32_t sample)
{
#ifdef __AMDGCN__
    return (sample & 0xffff) - CENTRE;
#else
    return sample - CENTRE;
#endif
}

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
#pragma unroll
    for (int i = 0; i < SPAN; i++) {
        const uint32_t sample =
            vh_sample(address_of(plane.data, x * SIZE, rows[i], plane.stride * SIZE), 0, WIDE);
        samples[i] = WIDE ? centred(sample * to_16_bits) : sample;
    }
}

template <int SCALE, bool WIDE, bool SQUARE>
VH_DEVICE void filter_product(const Span &a, const Span &b, Run &rows)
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
            rows[i] = (uint32_t)(weigh_long<SCALE, true>(products, i, start) >> 16);
        } else {
            const uint32_t start =
                TILE_OFFSET<WIDE, SQUARE> - ((sum_a >> 8) + (sum_b >> 8)) * CENTRE;
            rows[i] = weigh<SCALE>(products, i, start);
        }
        rows[i] = vh_right_now(rows[i]);
    }
}

VH_DEVICE void store_column(const Run &values, uint32_t (&rows)[RUN][PITCH])
{
#pragma unroll
    for (int i = 0; i < RUN; i++)
        rows[i][threadIdx.x] = values[i];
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
VH_DEVICE void filter_column(const VifArgs &args, int left, const uint32_t *first_row, Tile &tile,
                             Waiting &waiting)
{
    const int x =
        vh_mirror(left - VIF_MAX_RADIUS + vh_own_thread<VIF_THREADS>(), args.reference.width);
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
    Run squares;
    filter_product<SCALE, WIDE, true>(samples.reference, samples.reference, squares);
    store_column(squares, tile.squares);
    filter_product<SCALE, WIDE, false>(samples.reference, samples.distorted, waiting.mixed);
    filter_product<SCALE, WIDE, true>(samples.distorted, samples.distorted, waiting.squares);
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

/* Of a thread's run. */
struct Means {
    Run reference, distorted;
};

/* All threads must call it. Those with a run get its means, and all but its shared variances. */
template <int SCALE, bool WIDE>
VH_DEVICE void find_variances(Tile &tile, const Waiting &waiting, bool has_run, Means &means,
                              VifPixels &pixels)
{
    const int row = run_row(), column = run_column();
    means = {};
    pixels = {};
    if (has_run) {
        const Both columns = load_means(tile.means[row], column);
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            means.reference[i] = weigh<SCALE>(columns.reference, i, 0);
            means.distorted[i] = weigh<SCALE>(columns.distorted, i, 0);
        }
        covary<SCALE, WIDE, true>(tile.squares[row], column, means.reference, means.reference,
                                  pixels.reference);
    }
    __syncthreads();
    store_column(waiting.mixed, tile.mixed);
    store_column(waiting.squares, tile.squares);
    __syncthreads();
    if (has_run)
        covary<SCALE, WIDE, true>(tile.squares[row], column, means.distorted, means.distorted,
                                  pixels.distorted);
}

template <int SCALE, bool WIDE>
VH_DEVICE void find_shared_variances(const Tile &tile, const Means &means, VifPixels &pixels)
{
    covary<SCALE, WIDE, false>(tile.mixed[run_row()], run_column(), means.reference,
                               means.distorted, pixels.shared);
}

/* Calls visit(left, top, tile, waiting) for each of the block's tiles, once it is filtered down. */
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
        Waiting waiting = {};
        filter_column<SCALE, WIDE>(args, left, rows.at + (top - first), tile, waiting);
        __syncthreads();
        visit(left, top, tile, waiting);
    }
}

#endif
