/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/kernel.h"
#include "metrics/psnr/psnr.h"

using Words = VhVector<uint32_t, PSNR_CHUNK_BYTES / 4>;

/* Four at a time, as a^2 + b^2 - 2ab. */
VH_DEVICE uint32_t squared_error_of_bytes(const Words &a, const Words &b)
{
    uint32_t squares = 0, products = 0;
#pragma unroll
    for (unsigned i = 0; i < VH_COUNT(a.at); i++) {
        squares = vh_dot4(a.at[i], a.at[i], vh_dot4(b.at[i], b.at[i], squares));
        products = vh_dot4(a.at[i], b.at[i], products);
    }
    return squares - 2 * products;
}

/* A group takes one row of plane blockIdx.y. */
template <typename Sample> VH_DEVICE void add_squared_error(const PsnrArgs &args)
{
    constexpr int N = PSNR_CHUNK_BYTES / sizeof(Sample);
    constexpr bool wide = sizeof(Sample) > 1;
    using Chunk = VhVector<Sample, N>;
    static_assert(PSNR_BLOCK_ROWS * VH_GROUP == PSNR_THREADS, "one group a row");

    const VhPlane reference = vh_plane_of(args.reference, blockIdx.y);
    const VhPlane distorted = vh_plane_of(args.distorted, blockIdx.y);
    const int y = (int)(blockIdx.x * PSNR_BLOCK_ROWS + threadIdx.x / VH_GROUP);
    const int width = y < reference.height ? reference.width : 0;
    const void *first = vh_row(reference, y, wide), *second = vh_row(distorted, y, wide);
    uint64_t sum[1] = {0};
    int x = (int)vh_group_lane() * N;
    for (; !wide && x + N <= width; x += VH_GROUP * N)
        sum[0] +=
            squared_error_of_bytes(((const Words *)first)[x / N], ((const Words *)second)[x / N]);
    for (; x < width; x += VH_GROUP * N) {
        const Chunk a = ((const Chunk *)first)[x / N], b = ((const Chunk *)second)[x / N];
#pragma unroll
        for (int i = 0; i < N; i++)
            sum[0] += x + i < width ? psnr_squared_error(a.at[i], b.at[i]) : 0;
    }
    vh_block_add<PSNR_THREADS>(&args.squared_error[blockIdx.y], sum);
}

VH_KERNEL(psnr_8, PsnrArgs, PSNR_THREADS)
{
    add_squared_error<uint8_t>(args);
}

VH_KERNEL(psnr_16, PsnrArgs, PSNR_THREADS)
{
    add_squared_error<uint16_t>(args);
}

/* A block takes PSNR_BLOCK_ROWS rows of its columns. */
template <bool WIDE> VH_DEVICE void store_terms(const PsnrArgs &args)
{
    const int x = (int)(blockIdx.x * PSNR_THREADS + threadIdx.x);
    const int top = (int)blockIdx.y * PSNR_BLOCK_ROWS;
    const int end = VH_MIN(top + PSNR_BLOCK_ROWS, args.reference[0].height);
    for (int y = top; y < end && x < args.reference[0].width; y++)
        psnr_store_term(&args, x, y, WIDE);
}

VH_KERNEL(psnr_map_8, PsnrArgs, PSNR_THREADS)
{
    store_terms<false>(args);
}

VH_KERNEL(psnr_map_16, PsnrArgs, PSNR_THREADS)
{
    store_terms<true>(args);
}
