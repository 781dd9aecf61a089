/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/registers.h"
#include "metrics/motion/motion.h"

constexpr int COLUMNS = MOTION_THREAD_COLUMNS;
constexpr int LOADED_ROWS = MOTION_TILE_ROWS + 2 * MOTION_RADIUS;

/* A thread's samples of one row, packed as in memory. */
template <typename Word> VH_DEVICE int sample_of(Word word, int column)
{
    constexpr int BITS = sizeof(Word) * 8 / COLUMNS;
    return (int)(word >> column * BITS) & ((1 << BITS) - 1);
}

template <typename Word>
VH_DEVICE void load_rows(VhPlane plane, int x, int top, Word (&words)[LOADED_ROWS])
{
    constexpr int BITS = sizeof(Word) * 8 / COLUMNS;
    constexpr bool wide = BITS > 8;
    const auto row = [&](int i) { return vh_row(plane, vh_mirror(top + i, plane.height), wide); };
    const bool has_columns = x >= 0 && x + COLUMNS <= plane.width;
    if (top >= 0 && top + LOADED_ROWS <= plane.height && has_columns) {
        const Word *first = (const Word *)vh_row(plane, top, wide) + x / COLUMNS;
        const unsigned pitch = (unsigned)plane.stride / COLUMNS;
#pragma unroll
        for (int i = 0; i < LOADED_ROWS; i++)
            words[i] = first[i * pitch];
        return;
    }
    if (has_columns) {
#pragma unroll
        for (int i = 0; i < LOADED_ROWS; i++)
            words[i] = ((const Word *)row(i))[x / COLUMNS];
        return;
    }
#pragma unroll
    for (Word &word : words)
        word = 0;
#pragma unroll 1
    for (int column = 0; column < COLUMNS; column++) {
        const int at = vh_mirror(x + column, plane.width);
#pragma unroll
        for (int i = 0; i < LOADED_ROWS; i++)
            words[i] |= (Word)vh_sample(row(i), at, wide) << column * BITS;
    }
}

/* motion_blur for differences of 8-bit samples, whose whole sum fits. */
VH_DEVICE int motion_blur_bytes(int outer_pair, int inner_pair, int centre)
{
    return (MOTION_OUTER * outer_pair + MOTION_INNER * inner_pair + MOTION_CENTRE * centre + 128) >>
           8;
}

/* `row` holds the thread's own columns, and gets their neighbours from the threads beside it. */
VH_DEVICE void fetch_neighbours(int *row)
{
#pragma unroll
    for (int i = 0; i < MOTION_RADIUS; i++) {
        row[-1 - i] = vh_group_read(row[COLUMNS - 1 - i], vh_group_lane() - 1);
        row[COLUMNS + i] = vh_group_read(row[i], vh_group_lane() + 1);
    }
}

template <typename Word> VH_DEVICE void add_tile(const MotionArgs &args, int depth)
{
    const int lane = (int)vh_group_lane();
    const int x = (int)blockIdx.x * MOTION_TILE_COLUMNS + (lane - 1) * COLUMNS;
    const int top =
        (int)(blockIdx.y * MOTION_BLOCK_TILES + threadIdx.x / VH_GROUP) * MOTION_TILE_ROWS;
    Word earlier[LOADED_ROWS];
    Word current[LOADED_ROWS];
    load_rows(args.earlier, x, top - MOTION_RADIUS, earlier);
    load_rows(args.current, x, top - MOTION_RADIUS, current);

    uint32_t column_sums[COLUMNS] = {};
#pragma unroll
    for (int y = 0; y < MOTION_TILE_ROWS; y++) {
        const uint32_t is_inside = top + y < args.current.height;
        int padded[COLUMNS + 2 * MOTION_RADIUS];
        int *row = padded + MOTION_RADIUS;
#pragma unroll
        for (int i = 0; i < COLUMNS; i++) {
            const auto d = [&](int tap) {
                return sample_of(earlier[y + tap], i) - sample_of(current[y + tap], i);
            };
            row[i] = sizeof(Word) == COLUMNS ? motion_blur_bytes(d(0) + d(4), d(1) + d(3), d(2))
                                             : motion_blur(d(0) + d(4), d(1) + d(3), d(2), depth);
        }
        fetch_neighbours(row);
#pragma unroll
        for (int i = 0; i < COLUMNS; i++)
            column_sums[i] =
                vh_right_now(column_sums[i] + motion_magnitude(row + i) * vh_right_now(is_inside));
    }

    const bool is_border = lane == 0 || lane == VH_GROUP - 1;
    uint64_t sum[1] = {0};
#pragma unroll
    for (int i = 0; i < COLUMNS; i++)
        sum[0] += !is_border && x + i < args.current.width ? column_sums[i] : 0;
    vh_block_add<MOTION_THREADS>(args.sum, sum);
}

VH_KERNEL(motion_8, MotionArgs, VH_ROOM_FOR(4, MOTION_THREADS))
{
    add_tile<uint32_t>(args, 8);
}

VH_KERNEL(motion_16, MotionArgs, MOTION_THREADS)
{
    add_tile<uint64_t>(args, args.depth);
}
