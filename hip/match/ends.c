/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/ends.h"

#include <inttypes.h>
#include <math.h>

bool vh_is_too_long(const VhMatch *m, int side, int64_t count)
{
    const double pace =
        vh_goes_by_index(m)
            ? 1
            : fmax(vh_track_step(&m->tracks[!side]) / vh_track_step(&m->tracks[side]), 1);
    /* A faster input's frames that fall within the other's last one have a partner too. */
    return (double)count > 3 * pace - 0.5;
}

/* A frame range begins anywhere, and align is asked to leave frames out. */
static void describe_start(const VhMatch *m, VhText *text)
{
    for (int side = 0; side < 2 && !m->first_numbers[VH_DISTORTED] && !m->is_aligned; side++) {
        const int64_t count = m->n_before[side] + m->n_passed[side];
        if (vh_is_too_long(m, side, count))
            vh_text_printf(text,
                           " The %s starts later: the other input's first %" PRId64
                           " frames were not scored.",
                           side == VH_REFERENCE ? "distorted input" : "reference", count);
    }
}

static void describe_end(const VhMatch *m, VhText *text)
{
    if (vh_is_too_long(m, VH_DISTORTED, m->n_after[VH_DISTORTED]))
        vh_text_printf(text,
                       " The reference ended first: %" PRId64
                       " distorted frames passed through unscored.",
                       m->n_after[VH_DISTORTED]);
    if (vh_is_too_long(m, VH_REFERENCE, m->n_after[VH_REFERENCE]))
        vh_text_printf(
            text,
            " The distorted input ended first: the rest of the reference, from frame %" PRId64
            ", was not scored.",
            m->first_numbers[VH_REFERENCE] + m->n_passed[VH_REFERENCE] + m->last_paired + 1);
}

static void tell_of_repeats(const VhMatch *m)
{
    const VhWarner *warner = &m->doubter.warner;
    if (m->n_after[VH_DISTORTED])
        vh_warn(warner, VH_ADVICE,
                "The reference ended first: %" PRId64
                " distorted frame(s) were scored against its last frame.",
                m->n_after[VH_DISTORTED]);
    if (m->n_after[VH_REFERENCE])
        vh_warn(warner, VH_ADVICE,
                "The distorted input ended first: its last frame was scored against %" PRId64
                " more reference frame(s).",
                m->n_after[VH_REFERENCE]);
}

void vh_doubt_ends(VhMatch *m)
{
    VhText text = {0};
    describe_start(m, &text);
    if (m->ending == VMAFHIP_END_DOUBT)
        describe_end(m, &text);
    if (m->ending == VMAFHIP_END_REPEAT)
        tell_of_repeats(m);
    if (text.failed)
        vh_pixels_lack_memory(&m->pixels);
    else if (text.length)
        vh_doubt(&m->doubter, "length", "%s", text.data + 1);
    vh_text_free(&text);
}
