/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "picture/stage.h"

typedef uint16_t LooseWord __attribute__((aligned(1), may_alias));

/* Returns the OR of the samples that it read. */
VH_INLINE unsigned convert_row(VhConversion c, uint8_t *restrict to, const uint8_t *restrict from,
                               bool from_wide, bool to_wide, int step)
{
    uint16_t seen = 0;
    for (ptrdiff_t x = 0; x < c.columns; x++) {
        /* Loading both of a pair lets the loop vectorise without reading past the row. */
        const ptrdiff_t at = x * step, last = at + step - 1;
        const uint16_t even = from_wide ? ((const LooseWord *)from)[at] : from[at];
        const uint16_t odd = from_wide ? ((const LooseWord *)from)[last] : from[last];
        const uint16_t sample = c.phase ? odd : even;
        seen |= sample;
        if (to_wide)
            ((LooseWord *)to)[x] = (uint16_t)vh_convert_sample(&c, sample);
        else
            to[x] = (uint8_t)sample;
    }
    return seen;
}

/* Likewise. */
VH_INLINE unsigned copy_words(uint8_t *restrict to, const uint8_t *restrict from, ptrdiff_t count)
{
    uint16_t seen = 0;
    for (ptrdiff_t x = 0; x < count; x++)
        seen |= ((LooseWord *)to)[x] = ((const LooseWord *)from)[x];
    return seen;
}

VH_INLINE unsigned convert_any_row(const VhConversion *c, uint8_t *to, const uint8_t *from,
                                   int step)
{
    if (c->from_wide)
        return convert_row(*c, to, from, true, true, step);
    if (c->to_wide)
        return convert_row(*c, to, from, false, true, step);
    return convert_row(*c, to, from, false, false, step);
}

bool VH_CPU_NAME(vh_stage_rows)(const VhConversion *c, int first, int end)
{
    unsigned seen = 0;
    for (int y = first; y < end; y++) {
        uint8_t *to = c->to + y * c->to_pitch;
        const uint8_t *from = c->from + y * c->from_pitch;
        if (vh_is_as_it_is(c) && !c->from_wide)
            memcpy(to, from, c->columns);
        else if (!vh_is_as_it_is(c) || copy_words(to, from, c->columns) > (unsigned)c->peak)
            seen |=
                c->step == 1 ? convert_any_row(c, to, from, 1) : convert_any_row(c, to, from, 2);
    }
    return seen >> c->shift_down > (unsigned)c->peak;
}
