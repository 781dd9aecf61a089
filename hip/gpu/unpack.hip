/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a frame's tiles back into plane blockIdx.z of a picture. */
#include "compute/kernel.h"
#include "picture/tiles.h"

static_assert(VH_TILE_THREADS * sizeof(VhTileWords) == VH_LINE, "a tile's threads span a line");

/* Member by member, since a variable index would copy the kernel's argument to memory. */
VH_DEVICE VhTiledPlane own_plane(const VhUnpackArgs &args)
{
    const VhTiledPlane y = args.planes[0], u = args.planes[1], v = args.planes[2];
    const auto pick = [](auto a, auto b, auto c) {
        return blockIdx.z ? (blockIdx.z == 1 ? b : c) : a;
    };
    return {pick(y.to, u.to, v.to), pick(y.pitch, u.pitch, v.pitch), pick(y.rows, u.rows, v.rows),
            pick(y.tiles_across, u.tiles_across, v.tiles_across),
            pick(y.index_line, u.index_line, v.index_line)};
}

template <bool WIDE> VH_DEVICE void unpack(const VhUnpackArgs &args)
{
    constexpr int BITS = WIDE ? 16 : 8;
    const VhTiledPlane plane = own_plane(args);
    const int column = (int)(blockIdx.x * VH_UNPACK_THREADS + threadIdx.x);
    const int across = column / VH_TILE_THREADS, top = (int)blockIdx.y * vh_tile_rows(WIDE);
    if (across >= plane.tiles_across || top >= plane.rows)
        return;
    const VhTileEntry entry =
        ((const VhTileEntry *)args.packed)[vh_entry_number(plane, across, (int)blockIdx.y)];
    /* An index that has not arrived could point anywhere. */
    if (args.tally->checksum != args.checksum)
        return;
    const int last_bit = (int)(entry % (1 << VH_ENTRY_COUNT_BITS));
    const VhTileWords *lines =
        (const VhTileWords *)(args.packed + (size_t)(entry >> VH_ENTRY_COUNT_BITS) * VH_LINE) +
        column % VH_TILE_THREADS;

    VhTileWords row = lines[0], steps[BITS];
#pragma unroll
    for (int bit = 0; bit < BITS; bit++)
        steps[bit] = lines[(1 + VH_MIN(bit, last_bit)) * VH_TILE_THREADS];
    vh_transpose_bits(steps);
    if constexpr (WIDE) {
        vh_transpose_bits(steps + 8);
        vh_transpose_bytes(steps);
    }

    uint8_t *to = plane.to + (ptrdiff_t)top * plane.pitch + column * sizeof row;
    *(VhTileWords *)to = row;
#pragma unroll
    for (int y = 1; y <= BITS; y++) {
        row += steps[y - 1];
        if (top + y < plane.rows)
            *(VhTileWords *)(to + (ptrdiff_t)y * plane.pitch) = row;
    }
}

VH_KERNEL(unpack_8, VhUnpackArgs, VH_UNPACK_THREADS)
{
    unpack<false>(args);
}

VH_KERNEL(unpack_16, VhUnpackArgs, VH_UNPACK_THREADS)
{
    unpack<true>(args);
}
