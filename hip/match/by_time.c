/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/by_time.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "compute/job.h"

/* Times pass through doubles, and containers round them to milliseconds. */
enum { EQUAL_WITHIN = 100, MILLISECOND = 1000000, USUAL_RATE = 25 };

static bool are_equal(int64_t a, int64_t b)
{
    return llabs(a - b) <= EQUAL_WITHIN;
}

int64_t vh_reference_time(const VhMatch *m, int64_t number)
{
    const int64_t time = vh_track_time(&m->tracks[VH_REFERENCE], number);
    return time == VH_NO_TIME ? time : time + m->shift;
}

void vh_measure_step(VhMatch *m, int side, int64_t from, int64_t to)
{
    if (from != VH_NO_TIME && to > from)
        m->steps[side] = to - from;
}

/* Filters such as setpts leave stale rates behind, so a rate counts only until a step is known. */
static int64_t frame_step(const VhMatch *m, int side)
{
    const double rate = m->tracks[side].source.frame_rate;
    return m->steps[side] ? m->steps[side] : llround(VH_SECOND / (rate > 1e-6 ? rate : USUAL_RATE));
}

/* Two times this close belong to the same moment. */
static int64_t tolerance(const VhMatch *m)
{
    const int64_t step = frame_step(m, VH_REFERENCE);
    return (m->steps[VH_DISTORTED] ? VH_MIN(step, m->steps[VH_DISTORTED]) : step) / 2 +
           EQUAL_WITHIN;
}

static void warn_no_timestamps(VhMatch *m)
{
    if (m->lacks_timestamps)
        return;
    m->lacks_timestamps = true;
    vh_warn(&m->doubter.warner, VH_ADVICE,
            "Timestamps are missing at frame %" PRId64 ", so frames are paired in their order.",
            m->first_numbers[VH_DISTORTED] + m->next);
}

int vh_move_cursor(VhMatch *m)
{
    vh_measure_step(m, VH_REFERENCE, vh_reference_time(m, m->cursor),
                    vh_reference_time(m, m->cursor + 1));
    m->cursor++;
    m->cursor_used = false;
    return VH_MOVED;
}

int vh_match_by_index(VhMatch *m)
{
    const VhTrack *reference = &m->tracks[VH_REFERENCE];
    if (!m->cursor_used)
        return VMAFHIP_MATCHED;
    if (vh_track_awaits(reference, m->cursor + 1))
        return VMAFHIP_SHOW_REFERENCE;
    return vh_track_at(reference, m->cursor + 1) ? vh_move_cursor(m) : VH_BEYOND_REFERENCE;
}

static bool takes_nearest(const VhMatch *m)
{
    return m->pairing != VMAFHIP_PAIR_NOT_LATER;
}

/* Frames that share a timestamp meet in their order. */
static bool next_is_better(const VhMatch *m, int64_t time, int64_t current, int64_t next)
{
    if (next < time - EQUAL_WITHIN)
        return true;
    if (next == current)
        return m->cursor_used && (takes_nearest(m) || are_equal(next, time));
    if (!takes_nearest(m))
        return are_equal(next, time);
    /* A tie goes to the earlier frame, unless every pair lies half a frame the other way. */
    if (are_equal(llabs(next - time), llabs(current - time)))
        return m->cursor_used && are_equal(time - next, m->first_gap);
    return llabs(next - time) < llabs(current - time);
}

/* Whether a frame at `time` comes after the reference's last one, which is at `last`. */
static bool is_beyond_reference(const VhMatch *m, int64_t time, int64_t last)
{
    const int64_t step = frame_step(m, VH_REFERENCE);
    if (time <= last + EQUAL_WITHIN || !takes_nearest(m))
        return time > last + EQUAL_WITHIN;
    if (!m->cursor_used && time - last <= step / 2 + VH_MIN(MILLISECOND, step / 8))
        return false;
    return time - last >= step - tolerance(m);
}

int vh_match_by_time(VhMatch *m)
{
    const int64_t time = vh_track_time(&m->tracks[VH_DISTORTED], m->next);
    const int64_t current = vh_reference_time(m, m->cursor),
                  next = vh_reference_time(m, m->cursor + 1);
    const bool has_next = vh_track_at(&m->tracks[VH_REFERENCE], m->cursor + 1);
    if (time == VH_NO_TIME || current == VH_NO_TIME || (has_next && next == VH_NO_TIME)) {
        warn_no_timestamps(m);
        return vh_match_by_index(m);
    }
    if (!are_equal(time, current) || m->cursor_used) {
        if (vh_track_awaits(&m->tracks[VH_REFERENCE], m->cursor + 1))
            return VMAFHIP_SHOW_REFERENCE;
        vh_measure_step(m, VH_REFERENCE, current, next);
        if (time < current && !m->n_pairs && !m->cursor &&
            (!takes_nearest(m) || current - time > tolerance(m)))
            return VMAFHIP_TOO_EARLY;
        if (has_next && next_is_better(m, time, current, next))
            return vh_move_cursor(m);
        if (!has_next && is_beyond_reference(m, time, current))
            return VH_BEYOND_REFERENCE;
    }
    m->first_gap = m->n_pairs ? m->first_gap : time - current;
    return VMAFHIP_MATCHED;
}

void vh_line_up_times(VhMatch *m)
{
    const int64_t distorted = vh_track_time(&m->tracks[VH_DISTORTED], VH_MAX(m->next, m->to_skip));
    const int64_t reference = vh_track_time(&m->tracks[VH_REFERENCE], m->cursor);
    if (distorted != VH_NO_TIME && reference != VH_NO_TIME)
        m->shift = distorted - reference;
}
