/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "picture/stage.h"

enum { LINE = 64, PIECE = 1024 };

typedef uint16_t Line __attribute__((vector_size(LINE)));
typedef uint16_t LooseWord __attribute__((aligned(1), may_alias));

/* `to` is aligned. Returns the OR of all 16-bit words. */
VH_INLINE unsigned copy_bytes(uint8_t *to, const uint8_t *from, size_t size, bool streaming)
{
    Line line, seen = {0};
    size_t at = 0;
    for (; at + LINE <= size; at += LINE) {
        memcpy(&line, from + at, LINE);
        seen |= line;
        if (streaming)
            __builtin_nontemporal_store(line, (Line *)(to + at));
        else
            memcpy(to + at, &line, LINE);
    }
    if (at < size) {
        line = (Line){0};
        memcpy(&line, from + at, size - at);
        memcpy(to + at, from + at, size - at);
        seen |= line;
    }
    return __builtin_reduce_or(seen);
}

/* Returns the OR of the samples that it read. */
VH_INLINE unsigned convert_row(VhConversion c, uint8_t *to, const uint8_t *from, bool streaming,
                               bool from_wide, bool to_wide, int step)
{
    union {
        uint8_t narrow[PIECE];
        uint16_t wide[PIECE];
    } piece;
    uint16_t seen = 0;
    for (int first = 0; first < c.columns; first += PIECE) {
        const int count = VH_MIN(PIECE, c.columns - first);
        for (ptrdiff_t x = 0; x < count; x++) {
            /* Loading both of a pair lets the loop vectorise without reading past the row. */
            const ptrdiff_t at = (first + x) * step, last = at + step - 1;
            const uint16_t even = from_wide ? ((const LooseWord *)from)[at] : from[at];
            const uint16_t odd = from_wide ? ((const LooseWord *)from)[last] : from[last];
            const uint16_t sample = c.phase ? odd : even;
            seen |= sample;
            if (to_wide)
                piece.wide[x] = (uint16_t)vh_convert_sample(&c, sample);
            else
                piece.narrow[x] = (uint8_t)sample;
        }
        copy_bytes(to + (first << to_wide), piece.narrow, (size_t)count << to_wide, streaming);
    }
    return seen;
}

VH_INLINE unsigned convert_any_row(const VhConversion *c, uint8_t *to, const uint8_t *from,
                                   bool streaming, int step)
{
    if (c->from_wide)
        return convert_row(*c, to, from, streaming, true, true, step);
    if (c->to_wide)
        return convert_row(*c, to, from, streaming, false, true, step);
    return convert_row(*c, to, from, streaming, false, false, step);
}

static void finish_streaming(void)
{
#ifdef __x86_64__
    __builtin_ia32_sfence();
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

bool VH_CPU_NAME(vh_stage_rows)(const VhConversion *c, int first, int end, bool streaming)
{
    const bool as_it_is = c->step == 1 && !c->shift_down && !c->shift_up;
    const size_t row_size = (size_t)c->columns << c->to_wide;
    unsigned seen = 0;
    for (int y = first; y < end; y++) {
        uint8_t *to = c->to + y * c->to_pitch;
        const uint8_t *from = c->from + y * c->from_pitch;
        if (as_it_is) {
            const unsigned words = streaming ? copy_bytes(to, from, row_size, true)
                                             : copy_bytes(to, from, row_size, false);
            if (!c->from_wide || words <= (unsigned)c->peak)
                continue;
        }
        seen |= c->step == 1 ? convert_any_row(c, to, from, streaming, 1)
                             : convert_any_row(c, to, from, streaming, 2);
    }
    finish_streaming();
    return seen >> c->shift_down > (unsigned)c->peak;
}
