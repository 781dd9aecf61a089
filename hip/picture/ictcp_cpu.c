/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A row goes in pieces through five stages, each a piece behind the one before. So the processor
 * has look-ups and vector arithmetic to do at the same time. Rows are padded to whole spans.
 */
#include <string.h>

#include "picture/converter.h"

enum { SPAN = VH_ROW_ALIGN / sizeof(uint16_t), CACHE_LINE = 64, BYTES_AHEAD = 1024 };
enum { PIECE = 16, STAGES = 5, RING = 8 };

typedef struct Piece {
    _Alignas(CACHE_LINE) float values[3 * PIECE];
    uint16_t indices[3 * PIECE];
} Piece;

/* Unrolled, such a loop would not become one of vectors. */
#define AS_VECTORS _Pragma("clang loop vectorize(assume_safety) unroll(disable)")

/* The look-ups leave the memory idle meanwhile. */
VH_INLINE void fetch_ahead(const void *samples, int bytes)
{
    for (int at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const uint8_t *)samples + BYTES_AHEAD + at);
}

/* From column `start` on. */
VH_INLINE void chroma_between(const VhIctcpPass *p, VhPlane plane, ptrdiff_t start, int y,
                              int count, int32_t *restrict tall, bool wide)
{
    const void *nearer = vh_row(plane, y >> p->halved_down, wide);
    const void *farther = vh_row(plane, vh_farther_chroma_row(p, y), wide);
    fetch_ahead((const uint8_t *)farther + (start << wide), count << wide);
#pragma clang loop vectorize(assume_safety)
    for (int i = 0; i < count; i++)
        tall[i] = vh_chroma_between(p, vh_sample(nearer, start + i, wide),
                                    vh_sample(farther, start + i, wide));
}

/* In eighths of a step. */
VH_INLINE void load_chroma(const VhIctcpPass *p, VhPlane plane, int left, int y,
                           int32_t *restrict chroma, bool wide)
{
    int32_t own[SPAN], next[SPAN / 2];
    if (!p->halved_across) {
        chroma_between(p, plane, left, y, SPAN, own, wide);
        for (int i = 0; i < SPAN; i++)
            chroma[i] = 2 * own[i];
        return;
    }
    chroma_between(p, plane, left / 2, y, SPAN / 2, own, wide);
    chroma_between(p, plane, left / 2 + 1, y, SPAN / 2, next, wide);
    const int last = plane.width - 1 - left / 2;
    if (last < SPAN / 2)
        next[last] = own[last];
#pragma clang loop vectorize(assume_safety)
    for (ptrdiff_t i = 0; i < SPAN / 2; i++) {
        chroma[2 * i] = 2 * own[i];
        chroma[2 * i + 1] = own[i] + next[i];
    }
}

VH_INLINE void start_span(const VhIctcpPass *p, int left, int y, int32_t chroma[2][SPAN], bool wide)
{
    for (int c = 0; c < 2 && p->chroma[0].data; c++)
        load_chroma(p, p->chroma[c], left, y, chroma[c], wide);
    fetch_ahead((const uint8_t *)vh_row(p->luma, y, wide) + (left << wide), SPAN << wide);
    for (int plane = 0; plane < 3; plane++)
        fetch_ahead(p->to[plane] + (ptrdiff_t)y * p->stride + left, SPAN * sizeof(uint16_t));
}

VH_INLINE void find_steps(const VhIctcpPass *p, const void *luma, const int32_t *cb,
                          const int32_t *cr, Piece *piece, bool wide)
{
    AS_VECTORS
    for (int i = 0; i < PIECE; i++) {
        const VhRgb signal = vh_ictcp_signal(p, vh_sample(luma, i, wide), cb[i], cr[i]);
        piece->indices[i] = (uint16_t)vh_nearest_step(signal.r, VH_LAST_SIGNAL);
        piece->indices[PIECE + i] = (uint16_t)vh_nearest_step(signal.g, VH_LAST_SIGNAL);
        piece->indices[2 * PIECE + i] = (uint16_t)vh_nearest_step(signal.b, VH_LAST_SIGNAL);
    }
}

/* Single loads are faster than most processors' gathers, if four share one load of indices. */
VH_INLINE void look_up(const float *restrict table, Piece *piece)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first index is the lowest");
    typedef float Four __attribute__((vector_size(4 * sizeof(float))));
#pragma unroll
    for (int i = 0; i < 3 * PIECE; i += 4) {
        uint64_t at;
        memcpy(&at, piece->indices + i, sizeof at);
        const Four values = {table[at & 0xffff], table[(uint32_t)at >> 16],
                             table[at >> 32 & 0xffff], table[at >> 48]};
        memcpy(piece->values + i, &values, sizeof values);
    }
}

VH_INLINE VhRgb pixel_of(const Piece *piece, int i)
{
    return (VhRgb){piece->values[i], piece->values[PIECE + i], piece->values[2 * PIECE + i]};
}

VH_INLINE void find_halves(const VhRgbMatrix *to_lms, Piece *piece, bool is_hlg)
{
    AS_VECTORS
    for (int i = 0; i < PIECE; i++) {
        const VhRgb light = pixel_of(piece, i);
        const VhRgb cones = vh_mix(to_lms, is_hlg ? vh_hlg_display(light) : light);
        piece->indices[i] = (uint16_t)vh_nearest_half(cones.r);
        piece->indices[PIECE + i] = (uint16_t)vh_nearest_half(cones.g);
        piece->indices[2 * PIECE + i] = (uint16_t)vh_nearest_half(cones.b);
    }
}

VH_INLINE void store(const VhIctcpPass *p, const Piece *piece, ptrdiff_t at)
{
    AS_VECTORS
    for (int i = 0; i < PIECE; i++) {
        const VhRgb lms = pixel_of(piece, i);
        p->to[0][at + i] = vh_ictcp_sample(lms, 0);
        p->to[1][at + i] = vh_ictcp_sample(lms, 1);
        p->to[2][at + i] = vh_ictcp_sample(lms, 2);
    }
}

VH_INLINE void convert_row(const VhIctcpPass *p, int y, bool wide, bool is_hlg)
{
    Piece ring[RING];
    int32_t chroma[2][SPAN] = {0};
    const uint8_t *luma = vh_row(p->luma, y, wide);
    const unsigned count = VH_DIV_UP(p->luma.width, PIECE);
    /* Before a stage's first piece, its number wraps round. */
    for (unsigned n = 0; n < count + STAGES - 1; n++) {
        const int x = (int)n * PIECE;
        if (n < count && x % SPAN == 0)
            start_span(p, x, y, chroma, wide);
        if (n - 4 < count)
            store(p, &ring[(n - 4) % RING], (ptrdiff_t)y * p->stride + (x - 4 * PIECE));
        if (n - 3 < count)
            look_up(p->tables->pq, &ring[(n - 3) % RING]);
        if (n - 2 < count)
            find_halves(&p->to_lms, &ring[(n - 2) % RING], is_hlg);
        if (n - 1 < count)
            look_up(p->tables->light, &ring[(n - 1) % RING]);
        if (n < count)
            find_steps(p, luma + (x << wide), chroma[0] + x % SPAN, chroma[1] + x % SPAN,
                       &ring[n % RING], wide);
    }
}

void VH_CPU_NAME(vh_ictcp_rows)(const VhIctcpPass *pass, int first, int end)
{
    const VhIctcpPass p = *pass;
    for (int y = first; y < end; y++) {
        if (p.wide && p.is_hlg)
            convert_row(&p, y, true, true);
        else if (p.wide)
            convert_row(&p, y, true, false);
        else if (p.is_hlg)
            convert_row(&p, y, false, true);
        else
            convert_row(&p, y, false, false);
    }
}
