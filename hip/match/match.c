/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/match.h"

#include <inttypes.h>
#include <stdlib.h>

#include "compute/job.h"
#include "match/align.h"
#include "match/by_time.h"
#include "match/shapes.h"
#include "match/tags.h"

int vh_match_start(VhMatch *m, const VmafHipInputs *inputs, bool scales,
                   const VmafHipMessages *messages)
{
    m->tracks[VH_DISTORTED] =
        (VhTrack){.format = inputs->distorted, .source = inputs->distorted_source};
    m->tracks[VH_REFERENCE] =
        (VhTrack){.format = inputs->reference, .source = inputs->reference_source};
    m->last_time = VH_NO_TIME;
    if (m->pairing && vh_check_shapes(inputs, scales, messages) < 0)
        return -EINVAL;
    return m->align ? vh_align_check_memory(m, messages) : 0;
}

int vh_match_show(VhMatch *m, int side, const VmafHipFrame *frame, double seconds)
{
    VhTrack *track = &m->tracks[side];
    if (m->by_content)
        vh_matcher_show(m->by_content,
                        side == VH_REFERENCE ? VMAFHIP_SHOW_REFERENCE : VMAFHIP_SHOW_DISTORTED,
                        frame && frame->format ? frame->format : &track->format, frame, seconds);
    return vh_track_add(track, frame, seconds);
}

static int count_pair(VhMatch *m, int answer)
{
    m->cursor_used = true;
    m->last_paired = m->cursor;
    m->n_pairs++;
    return answer;
}

static int after_reference(VhMatch *m)
{
    m->reference_is_shorter = true;
    if (m->ending == VMAFHIP_END_STOP)
        return VMAFHIP_MATCHES_END;
    m->n_beyond_reference++;
    return m->ending == VMAFHIP_END_REPEAT && m->n_pairs ? VMAFHIP_MATCHED : VMAFHIP_UNMATCHED;
}

/* Looks just far enough into the reference to know whether it is longer. */
static int after_distorted(VhMatch *m)
{
    const int64_t spare = m->cursor + m->cursor_used;
    if (vh_track_awaits(&m->tracks[VH_REFERENCE], spare))
        return VMAFHIP_SHOW_REFERENCE;
    if (!vh_track_at(&m->tracks[VH_REFERENCE], spare))
        return VMAFHIP_MATCHES_END;
    if (m->ending == VMAFHIP_END_REPEAT && m->next) {
        m->n_beyond_distorted += !m->cursor_used;
        return m->cursor_used ? vh_move_cursor(m) : count_pair(m, VMAFHIP_MATCHED_AGAIN);
    }
    if (vh_is_within_last_frame(m, spare)) {
        m->cursor = spare;
        m->cursor_used = true;
        return VH_MOVED;
    }
    m->reference_is_longer = !m->reference_is_shorter;
    return VMAFHIP_MATCHES_END;
}

static int match_by_content(VhMatch *m)
{
    int64_t oldest;
    const VmafHipMatch answer = vh_matcher_next(m->by_content, &oldest);
    m->cursor_used &= oldest == m->cursor;
    m->cursor = oldest;
    if (answer != VMAFHIP_MATCHED)
        return answer == VMAFHIP_UNMATCHED ? VH_BEYOND_REFERENCE : answer;
    /* At the end, these tell whether the reference goes on. */
    m->shift = 0;
    const int64_t time = vh_track_time(&m->tracks[VH_DISTORTED], m->next);
    const int64_t reference_time = vh_reference_time(m, m->cursor);
    vh_measure_step(m, VH_REFERENCE, reference_time, vh_reference_time(m, m->cursor + 1));
    if (time != VH_NO_TIME && reference_time != VH_NO_TIME)
        m->shift = time - reference_time;
    return VMAFHIP_MATCHED;
}

static int find_partner(VhMatch *m)
{
    if (m->next < m->to_skip)
        return VMAFHIP_TOO_EARLY;
    if (m->by_content)
        return match_by_content(m);
    if (vh_track_awaits(&m->tracks[VH_REFERENCE], m->cursor))
        return VMAFHIP_SHOW_REFERENCE;
    if (!m->tracks[VH_REFERENCE].end || (m->reference_is_shorter && m->ending == VMAFHIP_END_PASS))
        return VH_BEYOND_REFERENCE;
    return m->pairing == VMAFHIP_PAIR_BY_INDEX ? vh_match_by_index(m) : vh_match_by_time(m);
}

static int take_step(VhMatch *m)
{
    VhTrack *distorted = &m->tracks[VH_DISTORTED], *reference = &m->tracks[VH_REFERENCE];
    if (vh_track_awaits(distorted, m->next))
        return VMAFHIP_SHOW_DISTORTED;
    if (m->most_pairs && m->n_pairs == m->most_pairs)
        return VMAFHIP_MATCHES_END;
    const VhShown *shown = vh_track_at(distorted, m->next);
    if (!shown)
        return after_distorted(m);
    vh_measure_step(m, VH_DISTORTED, m->last_time, shown->time);
    int answer = find_partner(m);
    if (answer == VH_BEYOND_REFERENCE)
        answer = after_reference(m);
    if (answer != VMAFHIP_MATCHED && answer != VMAFHIP_UNMATCHED && answer != VMAFHIP_TOO_EARLY)
        return answer;
    m->last_time = shown->time;
    m->next++;
    m->n_unscored += answer != VMAFHIP_MATCHED;
    if (answer != VMAFHIP_MATCHED)
        return answer;
    vh_compare_tags(shown, vh_track_at(reference, m->cursor), &m->tag_doubts, &m->warner);
    return count_pair(m, answer);
}

int vh_match_next(VhMatch *m)
{
    int answer = m->align ? vh_align(m) : VH_MOVED;
    while (answer == VH_MOVED)
        answer = take_step(m);
    vh_track_drop_before(&m->tracks[VH_DISTORTED], m->next);
    vh_track_drop_before(&m->tracks[VH_REFERENCE], m->cursor);
    return answer;
}

static void warn_of_leftovers(const VhMatch *m)
{
    const bool repeat = m->ending == VMAFHIP_END_REPEAT;
    const int64_t n_before = m->n_unscored - (repeat ? 0 : m->n_beyond_reference);

    if (n_before)
        vh_warn(&m->warner, n_before > m->to_skip ? "timing" : "advice",
                "%" PRId64 " distorted frame(s) came before the reference's first, and passed "
                "through unscored.",
                n_before);

    if (m->n_beyond_reference && repeat)
        vh_warn(&m->warner, "length",
                "The reference ended first: %" PRId64 " distorted frame(s) were scored against "
                "its last frame. Use shortest=1 to leave them out.",
                m->n_beyond_reference);
    else if (m->n_beyond_reference)
        vh_warn(&m->warner, "length",
                "The reference ended first: %" PRId64 " distorted frame(s) passed through "
                "unscored.",
                m->n_beyond_reference);
    else if (m->reference_is_shorter)
        vh_warn(&m->warner, "length",
                "The reference ended first: the rest of the distorted input, from frame %" PRId64
                ", was not scored.",
                m->first_numbers[VH_DISTORTED] + m->n_pairs + m->n_unscored);

    if (m->reference_is_shorter && !m->cursor && !m->first_numbers[VH_REFERENCE])
        vh_warn(&m->warner, "length",
                "The reference has a single frame. If that is the first file's cover art, name "
                "the inputs: [0:v][1:v] before the filter.");

    if (m->n_beyond_distorted)
        vh_warn(&m->warner, "length",
                "The distorted input ended first: its last frame was scored against %" PRId64
                " more reference frame(s). Use shortest=1 to leave them out.",
                m->n_beyond_distorted);
    else if (m->reference_is_longer)
        vh_warn(&m->warner, "length",
                "The distorted input ended first: the rest of the reference, from frame %" PRId64
                ", was not scored.",
                m->first_numbers[VH_REFERENCE] + m->cursor + m->cursor_used);
}

int vh_match_conclude(const VhMatch *m)
{
    warn_of_leftovers(m);
    return m->n_unscored ? vh_values_set(m->notes, "unscored_frames", (double)m->n_unscored) : 0;
}

void vh_match_free(VhMatch *m)
{
    vh_track_free(&m->tracks[VH_DISTORTED]);
    vh_track_free(&m->tracks[VH_REFERENCE]);
    free(m->by_content);
}
