/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One kernel a scale, which also makes the next. */
#include "metrics/vif/sums_kernel.h"
#include "metrics/vif/tile_kernel.h"

/* A thread makes four samples of each plane. Scratch rows are padded, so all may be stored. */
template <int SCALE>
VH_DEVICE void store_next_scale(const VifArgs &args, int left, int top, const Tile &tile)
{
    constexpr int ROWS = RUN / 2;
    const int row = vh_own_thread<VIF_THREADS>() % ROWS;
    const int column = vh_own_thread<VIF_THREADS>() / ROWS * RUN;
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

template <int SCALE, bool WIDE>
VH_DEVICE void add_run(const VifArgs &args, int left, int top, Tile &tile, const Waiting &waiting,
                       const LogTable &logs, Sums &sums)
{
    const int count =
        vh_right_now(VH_MIN(args.reference.width - left, VIF_BLOCK_COLUMNS) - run_column());
    const bool has_run = count > 0 && top + run_row() < args.reference.height;
    Means means;
    VifPixels pixels;
    find_variances<SCALE, WIDE>(tile, waiting, has_run, means, pixels);
    if (!has_run)
        return;
    if (count < RUN)
        leave_out(pixels, sums, [count](int i) { return i >= count; });
    if (!add_flat(pixels, sums))
        return;
    find_shared_variances<SCALE, WIDE>(tile, means, pixels);
    add_textured(args, logs, pixels, sums);
}

template <int SCALE, bool WIDE> VH_DEVICE void run_block(const VifArgs &args)
{
    __shared__ LogTable logs;
    load_logs<VIF_THREADS>(args, logs);
    Sums sums = {};
    walk_tiles<SCALE, WIDE>(args, [&](int left, int top, Tile &tile,
                                      const Waiting &waiting) __attribute__((always_inline)) {
        if constexpr (SCALE + 1 < VIF_SCALES)
            store_next_scale<SCALE>(args, left, top, tile);
        if (SCALE > 0 || args.sums)
            add_run<SCALE, WIDE>(args, left, top, tile, waiting, logs, sums);
    });
    add_up<VIF_THREADS>(args, sums);
}

#define VIF_KERNEL(name, scale, wide)                                                              \
    VH_KERNEL(name, VifArgs, VH_ROOM_FOR((scale) ? 3 : 2, VIF_THREADS))                            \
    {                                                                                              \
        run_block<scale, wide>(args);                                                              \
    }

VIF_KERNEL(vif_0_8, 0, false)
VIF_KERNEL(vif_0_16, 0, true)
VIF_KERNEL(vif_1, 1, true)
VIF_KERNEL(vif_2, 2, true)
VIF_KERNEL(vif_3, 3, true)
