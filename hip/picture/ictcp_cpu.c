/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A span of a row goes through one short loop after another, so that all but the look-ups
 * vectorise. Rows are padded to whole spans.
 */
#include <string.h>

#include "picture/converter.h"

enum { SPAN = VH_ROW_ALIGN / sizeof(uint16_t), CACHE_LINE = 64, BYTES_AHEAD = 1024 };

typedef uint16_t Indices[3][SPAN];
typedef float Values[3][SPAN];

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

VH_INLINE void find_steps(const VhIctcpPass *p, int left, int y, Indices *restrict steps, bool wide)
{
    int32_t chroma[2][SPAN];
    if (!p->chroma[0].data)
        memset(chroma, 0, sizeof chroma);
    for (int c = 0; c < 2 && p->chroma[0].data; c++)
        load_chroma(p, p->chroma[c], left, y, chroma[c], wide);
    const uint8_t *luma = (const uint8_t *)vh_row(p->luma, y, wide) + (left << wide);
    fetch_ahead(luma, SPAN << wide);
    for (int i = 0; i < SPAN; i++) {
        const VhRgb signal =
            vh_ictcp_signal(p, vh_sample(luma, i, wide), chroma[0][i], chroma[1][i]);
        (*steps)[0][i] = (uint16_t)vh_nearest_step(signal.r, VH_LAST_SIGNAL);
        (*steps)[1][i] = (uint16_t)vh_nearest_step(signal.g, VH_LAST_SIGNAL);
        (*steps)[2][i] = (uint16_t)vh_nearest_step(signal.b, VH_LAST_SIGNAL);
    }
}

/* Single loads are faster than the gathers of most processors. */
VH_INLINE void look_up(const float *restrict table, const Indices indices, Values *restrict values)
{
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int i = 0; i < SPAN; i++)
        for (int c = 0; c < 3; c++)
            (*values)[c][i] = table[indices[c][i]];
}

VH_INLINE void find_halves(const VhRgbMatrix *to_lms, const Values light, Indices *restrict halves,
                           bool is_hlg)
{
    for (int i = 0; i < SPAN; i++) {
        const VhRgb own = {light[0][i], light[1][i], light[2][i]};
        const VhRgb cones = vh_mix(to_lms, is_hlg ? vh_hlg_display(own) : own);
        (*halves)[0][i] = (uint16_t)vh_nearest_half(cones.r);
        (*halves)[1][i] = (uint16_t)vh_nearest_half(cones.g);
        (*halves)[2][i] = (uint16_t)vh_nearest_half(cones.b);
    }
}

VH_INLINE void store(const Values lms, int plane, uint16_t *restrict to)
{
    fetch_ahead(to, SPAN * sizeof *to);
    for (int i = 0; i < SPAN; i++)
        to[i] = vh_ictcp_sample((VhRgb){lms[0][i], lms[1][i], lms[2][i]}, plane);
}

void VH_CPU_NAME(vh_ictcp_rows)(const VhIctcpPass *pass, int first, int end)
{
    const VhIctcpPass p = *pass;
    _Alignas(CACHE_LINE) Indices indices;
    _Alignas(CACHE_LINE) Values values;
    for (int y = first; y < end; y++) {
        for (int left = 0; left < p.luma.width; left += SPAN) {
            if (p.wide)
                find_steps(&p, left, y, &indices, true);
            else
                find_steps(&p, left, y, &indices, false);
            look_up(p.tables->light, indices, &values);
            if (p.is_hlg)
                find_halves(&p.to_lms, values, &indices, true);
            else
                find_halves(&p.to_lms, values, &indices, false);
            look_up(p.tables->pq, indices, &values);
#pragma unroll
            for (int plane = 0; plane < 3; plane++)
                store(values, plane, p.to[plane] + (ptrdiff_t)y * p.stride + left);
        }
    }
}
