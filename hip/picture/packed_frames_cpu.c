/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A strip is packed in the cache and then streamed out, since its place is reserved by size. */
#include <string.h>

#include "picture/packed_frames.h"

enum { CONVERTED_TILES = 16 };

typedef struct Strip {
    VhTileEntry entries[VH_MOST_STRIP_TILES] __attribute__((aligned(VH_LINE)));
    VhTileWords lines[VH_MOST_STRIP_LINES];
    int n_tiles, n_lines;
} Strip;

/* The OR of all samples in a line of them. */
VH_INLINE uint32_t any_sample(const VhTileWords *line, bool wide)
{
    uint32_t bits = __builtin_reduce_or(*line);
    bits |= bits >> 16;
    return wide ? bits & 0xffff : (bits | bits >> 8) & 0xff;
}

/* Eight lines. The next tile overwrites those that are not needed. */
VH_INLINE void store_bits(VhTileWords *lines, VhTileWords *steps)
{
    vh_transpose_bits(steps);
#pragma unroll
    for (int bit = 0; bit < 8; bit++)
        lines[bit] = steps[bit];
}

/* Returns the OR of the samples that it read. */
VH_INLINE uint32_t add_tiles_as(Strip *strip, const uint8_t *from, ptrdiff_t pitch, int count,
                                bool wide)
{
    const int n_bits = vh_tile_rows(wide) - 1;
    VhTileWords seen = {0};
    int n_lines = strip->n_lines;
    for (int tile = 0; tile < count; tile++, from += VH_LINE) {
        VhTileWords above, steps[VH_MOST_TILE_ROWS - 1], unlike_lower_bit = {0};
        memcpy(&above, from, VH_LINE);
        /* Prefetches the tile below, since the hardware does not predict so many short rows. */
#pragma unroll
        for (int y = 0; y < VH_MOST_TILE_ROWS; y++)
            if (y <= n_bits)
                __builtin_prefetch((const void *)((uintptr_t)from + (n_bits + 1 + y) * pitch), 0,
                                   2);
        seen |= strip->lines[n_lines] = above;
#pragma unroll
        for (int y = 0; y < VH_MOST_TILE_ROWS - 1; y++) {
            if (y >= n_bits)
                continue;
            VhTileWords row;
            memcpy(&row, from + (y + 1) * pitch, VH_LINE);
            seen |= row;
            steps[y] = row - above;
            unlike_lower_bit |= steps[y] ^ (steps[y] + steps[y]);
            above = row;
        }
        const int last_bit = 31 - __builtin_clz(any_sample(&unlike_lower_bit, wide) | 1);
        if (wide)
            vh_transpose_bytes(steps);
        store_bits(&strip->lines[n_lines + 1], steps);
        if (wide && last_bit >= 8)
            store_bits(&strip->lines[n_lines + 9], steps + 8);
        strip->entries[strip->n_tiles + tile] = n_lines << VH_ENTRY_COUNT_BITS | last_bit;
        n_lines += 2 + last_bit;
    }
    strip->n_tiles += count;
    strip->n_lines = n_lines;
    return wide ? any_sample(&seen, true) : 0;
}

static uint32_t add_tiles(Strip *strip, const uint8_t *from, ptrdiff_t pitch, int count, bool wide)
{
    return wide ? add_tiles_as(strip, from, pitch, count, true)
                : add_tiles_as(strip, from, pitch, count, false);
}

/* For samples in another form, and for tiles that reach beyond the plane. */
static bool convert_and_add(Strip *strip, VhConversion part, int across, int top, int count)
{
    uint8_t rows[VH_MOST_TILE_ROWS][CONVERTED_TILES * VH_LINE];
    const int tile_columns = VH_LINE >> part.to_wide, tile_rows = vh_tile_rows(part.to_wide);
    const int left = across * tile_columns;
    part.from += top * part.from_pitch + (left * part.step << part.from_wide);
    part.to = rows[0];
    part.to_pitch = sizeof rows[0];
    part.columns = VH_MIN(part.columns - left, count * tile_columns);
    part.rows = VH_MIN(part.rows - top, tile_rows);
    for (int y = 0; y < part.rows; y++)
        memset(&rows[y][(ptrdiff_t)(count - 1) * VH_LINE], 0, VH_LINE);
    const bool clamped = VH_CPU_NAME(vh_stage_rows)(&part, 0, part.rows);
    for (int y = part.rows; y < tile_rows; y++)
        memcpy(rows[y], rows[y - 1], (size_t)count * VH_LINE);
    add_tiles(strip, rows[0], sizeof rows[0], count, part.to_wide);
    return clamped;
}

/* Non-temporal stores, which avoid reading the memory that they overwrite. */
VH_INLINE void stream_out(VhTileWords *to, const VhTileWords *lines, int count, VhTileWords *sums)
{
    for (int i = 0; i < count; i++) {
        __builtin_nontemporal_store(lines[i], &to[i]);
        *sums += lines[i];
    }
}

static void send(VhPackedFrames *packed, const Strip *strip, size_t first_entry)
{
    VhTileWords *memory = (VhTileWords *)packed->memory;
    const uint32_t first_line = atomic_fetch_add(&packed->n_lines, strip->n_lines);
    VhTileWords sums = {0};
    stream_out(memory + first_line, strip->lines, strip->n_lines, &sums);
    for (int tile = 0; tile < strip->n_tiles; tile += VH_LINE_ENTRIES) {
        VhTileWords entries;
        memcpy(&entries, &strip->entries[tile], VH_LINE);
        entries += first_line << VH_ENTRY_COUNT_BITS;
        stream_out(memory + (first_entry + tile) / VH_LINE_ENTRIES, &entries, 1, &sums);
    }
#ifdef __x86_64__
    __builtin_ia32_sfence();
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
    atomic_fetch_add(&packed->checksum, __builtin_reduce_add(sums));
}

bool VH_CPU_NAME(vh_pack_strip)(VhPackedFrames *packed, const VhConversion *c,
                                const VhTiledPlane *plane, int across, int down)
{
    Strip strip;
    memset(strip.entries, 0, sizeof strip.entries);
    strip.n_tiles = strip.n_lines = 0;
    const int count = VH_MIN(plane->tiles_across - across, vh_strip_tiles(c->to_wide));
    const int top = down * vh_tile_rows(c->to_wide);
    if (vh_is_as_it_is(c) && top + vh_tile_rows(c->to_wide) <= c->rows) {
        const int n_whole = VH_MIN((c->columns << c->to_wide) / VH_LINE - across, count);
        const uint8_t *from = c->from + top * c->from_pitch + (ptrdiff_t)across * VH_LINE;
        if (add_tiles(&strip, from, c->from_pitch, n_whole, c->to_wide) > (uint32_t)c->peak)
            strip.n_tiles = strip.n_lines = 0;
    }
    bool clamped = false;
    while (strip.n_tiles < count)
        clamped |= convert_and_add(&strip, *c, across + strip.n_tiles, top,
                                   VH_MIN(count - strip.n_tiles, CONVERTED_TILES));
    send(packed, &strip, vh_entry_number(*plane, across, down));
    return clamped;
}
