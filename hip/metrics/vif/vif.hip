/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One kernel a scale, which also makes the next. */
#include "metrics/vif/fast_split.h"
#include "metrics/vif/tile_kernel.h"

struct alignas(Quad) LogTable {
    int16_t at[VIF_LOG_ENTRIES];
};

/* To 22 bits. GPUs differ in the last one. */
VH_DEVICE float rough_reciprocal(float value)
{
#if defined(__NVPTX__)
    return __nvvm_rcp_approx_ftz_f(value);
#elif defined(__AMDGCN__)
    return __builtin_amdgcn_rcpf(value);
#else
    return 1 / value;
#endif
}

/* A thread makes four samples of each plane. Scratch rows are padded, so all may be stored. */
template <int SCALE>
VH_DEVICE void store_next_scale(const VifArgs &args, int left, int top, const Tile &tile)
{
    constexpr int ROWS = RUN / 2;
    const int row = (int)threadIdx.x % ROWS;
    const int column = (int)threadIdx.x / ROWS * RUN;
    const int x = (left + column) / 2;
    const int y = top / 2 + row;
    if (column >= VIF_BLOCK_COLUMNS || x >= args.reference.width / 2 ||
        y >= args.reference.height / 2)
        return;
    const Both samples = load_means(tile.next[row], column);
    const auto store = [&](uint16_t *plane, const Span &span) {
        const auto sum = [&](int i) { return weigh<SCALE + 1>(span, 2 * i, VIF_HALF); };
        *(VhVector<uint32_t, 2> *)(plane + (y * args.next_stride + x)) = {
            {pack_means<true>(sum(0), sum(1)), pack_means<true>(sum(2), sum(3))}};
    };
    store(args.next_reference, samples.reference);
    store(args.next_distorted, samples.distorted);
}

/* 32 bits are enough for the logarithms of a thread's few pixels. */
struct Sums {
    uint32_t kept, offered, flat_count;
    uint64_t flat_variance;
};

VH_DEVICE int kept_information(const LogTable &logs, VifSplit split)
{
    const int noise = split.residual + VIF_NOISE;
    return vif_log(logs.at, split.signal + noise) - vif_log(logs.at, noise);
}

/* Rarely needed, so it is a loop. Moving the pixels along keeps them in registers. */
VH_DEVICE int kept_in_doubles(const LogTable &logs, double gain_limit, Pixels pixels)
{
    int kept = 0;
#pragma unroll 1
    for (int round = 0; round < RUN; round++) {
        const VifVariances v = {pixels.reference[0], pixels.distorted[0], pixels.shared[0]};
        kept += kept_information(logs, vif_split(v, gain_limit));
#pragma unroll
        for (int i = 0; i + 1 < RUN; i++) {
            pixels.reference[i] = pixels.reference[i + 1];
            pixels.distorted[i] = pixels.distorted[i + 1];
            pixels.shared[i] = pixels.shared[i + 1];
        }
    }
    return kept;
}

/* A pixel whose reference variance is 0 adds nothing. */
VH_DEVICE void add_textured(const VifArgs &args, const LogTable &logs, Pixels pixels, Sums &sums)
{
    int kept = 0;
    bool is_known = true;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        sums.offered += vif_log(logs.at, pixels.reference[i] + VIF_NOISE) - VIF_LOG_NOISE;
        const bool is_kept = VH_MIN(pixels.reference[i], pixels.distorted[i]) > 0;
        pixels.shared[i] = is_kept ? VH_MAX(pixels.shared[i], 0) : 0;
        const VifVariances v = {VH_MAX(pixels.reference[i], VIF_NOISE), pixels.distorted[i],
                                pixels.shared[i]};
        VifSplit split;
        is_known &= vif_fast_split(v, rough_reciprocal((float)v.reference), args.fast_gain_limit,
                                   args.gain_limit == 1, &split);
        kept += kept_information(logs, split);
    }
    sums.kept +=
        __builtin_expect(is_known, 1) ? kept : kept_in_doubles(logs, args.gain_limit, pixels);
}

template <int SCALE, bool WIDE>
VH_DEVICE void add_run(const VifArgs &args, int left, int top, const Tile &tile,
                       const LogTable &logs, Sums &sums)
{
    const int row = (int)threadIdx.x % RUN;
    const int column = (int)threadIdx.x / RUN * RUN;
    const int count = vh_opaque(VH_MIN(args.reference.width - left, VIF_BLOCK_COLUMNS) - column);
    if (count <= 0 || top + row >= args.reference.height)
        return;
    Run reference;
    Run distorted;
    Pixels pixels;
    find_variances<SCALE, WIDE>(tile, row, column, reference, distorted, pixels);

    int any_textured = 0;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const uint32_t is_flat = i < count && pixels.reference[i] < VIF_NOISE;
        pixels.distorted[i] = VH_MAX(pixels.distorted[i], 0);
        sums.flat_variance += (uint32_t)pixels.distorted[i] * is_flat;
        sums.flat_count += is_flat;
        pixels.reference[i] = i < count && !is_flat ? pixels.reference[i] : 0;
        any_textured |= pixels.reference[i];
    }
    if (!any_textured)
        return;
    covary<SCALE, WIDE, false>(tile.products[2][row], column, reference, distorted, pixels.shared);
    add_textured(args, logs, pixels, sums);
}

template <int SCALE, bool WIDE> VH_DEVICE void run_block(const VifArgs &args)
{
    __shared__ LogTable logs;
    for (unsigned i = threadIdx.x; i < sizeof logs / sizeof(Quad); i += VIF_THREADS)
        ((Quad *)logs.at)[i] = ((const Quad *)args.log_table)[i];

    Sums sums = {};
    walk_tiles<SCALE, WIDE>(
        args, [&](int left, int top, const Tile &tile) __attribute__((always_inline)) {
            if constexpr (SCALE + 1 < VIF_SCALES)
                store_next_scale<SCALE>(args, left, top, tile);
            if (SCALE > 0 || args.sums)
                add_run<SCALE, WIDE>(args, left, top, tile, logs, sums);
        });
    const uint64_t totals[VIF_SUMS] = {sums.kept, sums.offered, sums.flat_variance,
                                       sums.flat_count};
    if (args.sums)
        vh_block_add<VIF_THREADS>(args.sums, totals);
}

#define VIF_KERNEL(name, scale, wide)                                                              \
    VH_KERNEL(name, VifArgs, VH_ROOM_FOR(2, VIF_THREADS))                                          \
    {                                                                                              \
        run_block<scale, wide>(args);                                                              \
    }

VIF_KERNEL(vif_0_8, 0, false)
VIF_KERNEL(vif_0_16, 0, true)
VIF_KERNEL(vif_1, 1, true)
VIF_KERNEL(vif_2, 2, true)
VIF_KERNEL(vif_3, 3, true)
