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

static void warn_start(VhMatch *m, int64_t time, int64_t reference_time)
{
    if (m->n_pairs || m->warned_start || m->first_numbers[VH_DISTORTED])
        return;
    m->warned_start = true;
    vh_warn(&m->warner, "timing",
            "The start times differ: the distorted input starts at %.6g s and the reference at "
            "%.6g s, so their first frames do not meet. If they should, use pair=index, or "
            "setpts=PTS-STARTPTS on both inputs.",
            (double)time / VH_SECOND, (double)reference_time / VH_SECOND);
}

static void warn_no_timestamps(VhMatch *m)
{
    if (m->warned_timing)
        return;
    m->warned_timing = true;
    vh_warn(&m->warner, "timing",
            "Timestamps are missing at frame %" PRId64 ", so frames are paired in their order. "
            "If that is right, say so with pair=index.",
            m->first_numbers[VH_DISTORTED] + m->next);
}

/* Warns of the first pair that shows the two inputs running at different paces. */
static void check_timing(VhMatch *m, int64_t gap)
{
    const double ours = m->tracks[VH_DISTORTED].source.frame_rate;
    const double theirs = m->tracks[VH_REFERENCE].source.frame_rate;
    const bool slipped = m->cursor != m->last_paired + 1;
    const bool drifted = llabs(gap - m->first_gap) > MILLISECOND + EQUAL_WITHIN;
    const bool rates_differ = ours > 0 && theirs > 0 && fabs(ours / theirs - 1) > 2e-4;
    if (!m->n_pairs)
        m->first_gap = gap;
    if (!m->n_pairs || m->warned_timing || !(slipped || (drifted && rates_differ)))
        return;
    m->warned_timing = true;
    if (rates_differ)
        vh_warn(&m->warner, "timing",
                "The frame rates differ: %.5g fps against the reference's %.5g. Frames are paired "
                "by time. If both inputs hold the same frames, use pair=index. If the fps filter "
                "made the distorted one, put fps=%.9g on the reference too. If -r made it, which "
                "picks other frames, use pair=content.",
                ours, theirs, ours);
    else
        vh_warn(
            &m->warner, "timing",
            "The timestamps do not line up: distorted frame %" PRId64
            " meets reference frame %" PRId64 ", after %" PRId64 ". The cause may be a "
            "variable frame rate, or dropped, repeated or rounded timestamps. If both inputs "
            "hold the same frames, use %s. If frames were dropped or repeated, use pair=content.",
            m->first_numbers[VH_DISTORTED] + m->next, m->first_numbers[VH_REFERENCE] + m->cursor,
            m->first_numbers[VH_REFERENCE] + m->last_paired,
            m->pairing == VMAFHIP_PAIR_BY_TIME
                ? "pair=index. If the reference shows each frame until its next, use "
                  "ts_sync_mode=default"
                : "ts_sync_mode=nearest or pair=index");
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
            (!takes_nearest(m) || current - time > tolerance(m))) {
            warn_start(m, time, current);
            return VMAFHIP_TOO_EARLY;
        }
        if (has_next && next_is_better(m, time, current, next)) {
            warn_start(m, time, current);
            return vh_move_cursor(m);
        }
        if (!has_next && is_beyond_reference(m, time, current))
            return VH_BEYOND_REFERENCE;
    }
    check_timing(m, time - current);
    return VMAFHIP_MATCHED;
}

bool vh_is_within_last_frame(const VhMatch *m, int64_t reference)
{
    const int64_t time = vh_reference_time(m, reference);
    return m->pairing != VMAFHIP_PAIR_BY_INDEX && m->n_pairs && time != VH_NO_TIME &&
           m->last_time != VH_NO_TIME &&
           llabs(time - m->last_time) < frame_step(m, VH_DISTORTED) - tolerance(m);
}
