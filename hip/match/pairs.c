/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/pairs.h"

#include <math.h>
#include <string.h>

#include "match/align.h"
#include "match/by_time.h"
#include "match/ends.h"
#include "match/tags.h"

/* The periods are primes, so that they do not lock onto a pattern of pulldown or of frame types. */
enum {
    EARLY_PERIOD = 13,
    LATER_PERIOD = 41,
    EARLY_END = 128,
    OPENING = 64,
    LONGEST_BACKLOG = 1024
};

VhSignature vh_match_signature(VhMatch *m, int side, int64_t number, uint16_t *cells)
{
    const VhView view = vh_match_view(m, side, number);
    const VhGridShape shape = {VH_SIGNATURE_COLUMNS, VH_SIGNATURE_ROWS, true};
    vh_pixels_grid(&m->pixels, &view, &view.planes[0], shape, cells);
    return vh_signature_of(cells, shape.columns, shape.rows, m->pixels.level);
}

static VhStart choose_start(const VhMatch *m)
{
    const bool is_invented =
        m->tracks[0].source.rate_is_invented || m->tracks[1].source.rate_is_invented;
    VhStart start = {VH_BY_TIME, m->is_lined_up, m->kept_offset, m->findings.shift};
    if (is_invented && m->follows && isnan(start.shift))
        start.pace = VH_BY_INDEX_FIRST;
    if (vh_goes_by_index(m))
        start.pace = VH_BY_INDEX;
    return start;
}

static void start_guard(VhMatch *m)
{
    const double rates[2] = {m->tracks[0].source.frame_rate, m->tracks[1].source.frame_rate};
    m->signs = true;
    m->bases[VH_DISTORTED] = m->n_signed[VH_DISTORTED] = VH_MAX(m->next, m->to_skip);
    m->bases[VH_REFERENCE] = m->n_signed[VH_REFERENCE] = m->cursor;
    vh_guard_restart(&m->guard, choose_start(m), rates, m->framer.most);
    if (!m->follows)
        m->guard.fixed_by =
            "Without pair, align and ts_sync_mode=default, matching would follow that.";
}

void vh_match_sign(VhMatch *m)
{
    const VhSequence *sequences = m->guard.follower.paths.sequences;
    /* Fixed pairs may pass over more of one input than the guard can keep. */
    if (m->signs && !m->follows &&
        VH_MAX(sequences[0].end - sequences[0].first, sequences[1].end - sequences[1].first) >
            LONGEST_BACKLOG)
        start_guard(m);
    for (int side = 0; side < 2 && m->signs && !m->guard.has_stopped; side++) {
        const VhTrack *track = &m->tracks[side];
        for (; m->n_signed[side] < track->end && !m->pixels.status; m->n_signed[side]++) {
            uint16_t cells[VH_SIGNATURE_COLUMNS * VH_SIGNATURE_ROWS];
            const int64_t number = m->n_signed[side];
            const VhSignature *whole = vh_track_at(track, number)->signature;
            const VhFraming *framing = &m->findings.framings[side];
            const VhSignature signature = whole && !framing->turn && !vh_is_cropped(framing)
                                              ? *whole
                                              : vh_match_signature(m, side, number, cells);
            if (vh_follower_add(&m->guard.follower, side, &signature,
                                vh_track_seconds(track, number)) < 0)
                vh_pixels_lack_memory(&m->pixels);
        }
        if (track->ended)
            vh_follower_add(&m->guard.follower, side, NULL, 0);
    }
}

static void tags_of(const VhMatch *m, const int64_t numbers[2], VmafHipTags tags[2])
{
    for (int side = 0; side < 2; side++)
        tags[side] = vh_track_at(&m->tracks[side], numbers[side])->frame.tags;
    for (int side = 0; side < 2; side++)
        if (m->tracks[side].format.chroma == VMAFHIP_CHROMA_NONE)
            tags[0].matrix = tags[1].matrix = 0;
}

static int64_t frame_number(const VhMatch *m)
{
    return m->first_numbers[VH_DISTORTED] + m->n_pairs;
}

void vh_match_inspect_colour(VhMatch *m, const int64_t numbers[2], bool is_first)
{
    const VhView views[2] = {vh_match_view(m, 0, numbers[0]), vh_match_view(m, 1, numbers[1])};
    VmafHipTags tags[2];
    tags_of(m, numbers, tags);
    vh_colour_inspect(&m->colour, &m->pixels, views, tags, is_first);
    if (m->converts && vh_changes_colour(m->colour.change) &&
        memcmp(&m->findings.colour, &m->colour.change, sizeof m->colour.change) != 0) {
        m->findings.colour = m->colour.change;
        m->findings.colour_from = m->n_pairs ? frame_number(m) : 0;
    }
}

static void inspect(VhMatch *m, bool is_frozen)
{
    const int64_t numbers[2] = {m->next, m->cursor}, number = frame_number(m);
    const bool is_due = number % (number < EARLY_END ? EARLY_PERIOD : LATER_PERIOD) == 2;
    VmafHipTags tags[2];
    tags_of(m, numbers, tags);
    vh_compare_transfers(tags, &m->doubter);
    const bool has_open_fields = vh_fields_are_open(&m->fields, tags, &m->doubter);
    if (!m->inspects && m->pairing)
        vh_compare_colour_tags(tags, &m->doubter);
    if (!m->inspects || is_frozen)
        return;
    const bool is_learning =
        m->n_pairs < OPENING && !(m->colour.knows_range && m->colour.knows_matrix);
    const bool is_settled =
        (m->framer.has_probe && m->next <= m->framer.probe.numbers[VH_DISTORTED] &&
         !vh_colour_has_new_tags(&m->colour, tags)) ||
        number < m->findings.colour_from;
    if (!is_settled && (is_due || is_learning || vh_colour_is_open(&m->colour, tags)))
        vh_match_inspect_colour(m, numbers, !m->n_pairs);
    /* At twice the rate, a frame that meets the same partner again shows its other field. */
    if ((has_open_fields || is_due) && !m->cursor_used &&
        !m->findings.framings[VH_DISTORTED].turn) {
        const VhView views[2] = {vh_match_view(m, 0, numbers[0]), vh_match_view(m, 1, numbers[1])};
        vh_fields_inspect(&m->fields, &m->pixels, views, &m->doubter);
    }
}

static VhPair pair_of(const VhMatch *m, int64_t reference)
{
    const int64_t number = frame_number(m);
    return (VhPair){
        .numbers = {m->next - m->bases[VH_DISTORTED],
                    vh_is_frame(reference) ? reference - m->bases[VH_REFERENCE] : reference},
        .frame_number = number,
        .time = vh_track_seconds(&m->tracks[VH_DISTORTED], m->next),
        .is_in_range = number >= m->start_frame && number < m->end_frame,
    };
}

static void note_decision(VhMatch *m, const VhDecision *decision)
{
    const VhPair pair = pair_of(m, m->cursor);
    const double pace = vh_track_step(&m->tracks[0]) / vh_track_step(&m->tracks[1]);
    if (!m->n_pairs && !m->first_numbers[VH_DISTORTED])
        m->findings.offset += m->cursor - m->next;
    m->findings.offset += decision->late_offset;
    m->is_frozen = decision->is_frozen;
    m->last_shift = m->guard.follower.paths.base.shift;
    m->n_before[VH_REFERENCE] += VH_MAX(decision->late_offset, 0);
    m->findings.by_index =
        m->guard.follower.paths.base.by_index && fabs(pace - 1) > 5e-4 &&
        fabs(m->tracks[0].source.frame_rate - m->tracks[1].source.frame_rate) > 1e-3;
    inspect(m, decision->is_held);
    vh_guard_judge(&m->guard, decision, &pair);
}

static void move_cursor_to(VhMatch *m, int64_t frame)
{
    m->cursor_used &= frame <= m->cursor;
    m->cursor = VH_MAX(m->cursor, frame);
}

static int follow(VhMatch *m)
{
    const VhDecision *decision;
    const int answer = vh_follower_next(&m->guard.follower, &decision);
    if (answer != VMAFHIP_MATCHED) {
        move_cursor_to(m, vh_follower_oldest(&m->guard.follower));
        return answer < 0 ? vh_pixels_lack_memory(&m->pixels) : answer;
    }
    if (decision->frame == VH_TOO_LATE) {
        move_cursor_to(m, m->tracks[VH_REFERENCE].end - 1);
        return VH_BEYOND_REFERENCE;
    }
    /* A caller of pair_by_content alone knows of no frames that are too early. */
    if (decision->frame == VH_TOO_EARLY)
        return m->pairing ? VMAFHIP_TOO_EARLY : VMAFHIP_MATCHED;
    move_cursor_to(m, decision->frame);
    note_decision(m, decision);
    return VMAFHIP_MATCHED;
}

static int pair_by_rule(VhMatch *m)
{
    if (vh_track_awaits(&m->tracks[VH_REFERENCE], m->cursor))
        return VMAFHIP_SHOW_REFERENCE;
    if (!m->tracks[VH_REFERENCE].end ||
        (m->n_after[VH_DISTORTED] && m->ending != VMAFHIP_END_REPEAT))
        return VH_BEYOND_REFERENCE;
    if (m->findings.offset && !m->n_pairs)
        vh_line_up_times(m);
    return vh_goes_by_index(m) ? vh_match_by_index(m) : vh_match_by_time(m);
}

static int find_partner(VhMatch *m)
{
    if (m->next < m->to_skip)
        return VMAFHIP_TOO_EARLY;
    if (m->follows)
        return follow(m);
    const int answer = pair_by_rule(m);
    if (answer == VMAFHIP_MATCHED)
        inspect(m, false);
    if (m->signs && (answer == VMAFHIP_MATCHED || answer == VMAFHIP_TOO_EARLY ||
                     answer == VH_BEYOND_REFERENCE)) {
        const VhPair pair = pair_of(m, answer == VMAFHIP_MATCHED ? m->cursor : VH_TOO_EARLY);
        vh_guard_watch(&m->guard, &pair);
    }
    return answer;
}

static int count_pair(VhMatch *m, int answer)
{
    const int64_t leader = m->n_unscored + m->n_passed[VH_DISTORTED];
    if (!m->n_pairs)
        m->n_before[VH_REFERENCE] += m->cursor;
    if (!m->n_pairs && leader && !m->first_numbers[VH_DISTORTED] &&
        vh_values_set(&m->log->notes, VH_LEADER, (double)leader) < 0)
        vh_pixels_lack_memory(&m->pixels);
    m->cursor_used = true;
    m->last_paired = m->cursor;
    m->n_pairs++;
    return answer;
}

static int after_reference(VhMatch *m)
{
    m->n_after[VH_DISTORTED]++;
    if (m->ending == VMAFHIP_END_STOP)
        return VMAFHIP_MATCHES_END;
    return m->ending == VMAFHIP_END_REPEAT && m->n_pairs ? VMAFHIP_MATCHED : VMAFHIP_UNMATCHED;
}

/* Looks just far enough into the reference to know whether it is too long. */
static int after_distorted(VhMatch *m)
{
    const int64_t spare = m->cursor + m->cursor_used;
    const bool repeats = m->ending == VMAFHIP_END_REPEAT && m->next;
    m->signs &= !repeats && !m->follows;
    if (!repeats && (m->n_after[VH_DISTORTED] || !m->n_pairs ||
                     vh_is_too_long(m, VH_REFERENCE, m->n_after[VH_REFERENCE])))
        return VMAFHIP_MATCHES_END;
    if (vh_track_awaits(&m->tracks[VH_REFERENCE], spare))
        return VMAFHIP_SHOW_REFERENCE;
    if (!vh_track_at(&m->tracks[VH_REFERENCE], spare))
        return VMAFHIP_MATCHES_END;
    if (repeats && m->cursor_used)
        return vh_move_cursor(m);
    m->n_after[VH_REFERENCE]++;
    if (repeats)
        return count_pair(m, VMAFHIP_MATCHED_AGAIN);
    m->cursor = spare;
    m->cursor_used = true;
    return VH_MOVED;
}

static int take_step(VhMatch *m)
{
    VhTrack *distorted = &m->tracks[VH_DISTORTED];
    if (vh_track_awaits(distorted, m->next))
        return VMAFHIP_SHOW_DISTORTED;
    if ((m->most_pairs && m->n_pairs == m->most_pairs) ||
        (m->ending == VMAFHIP_END_STOP && m->n_after[VH_DISTORTED]))
        return VMAFHIP_MATCHES_END;
    if (!vh_track_at(distorted, m->next))
        return after_distorted(m);
    const int64_t time = vh_track_time(distorted, m->next);
    vh_measure_step(m, VH_DISTORTED, m->last_time, time);
    int answer = find_partner(m);
    if (answer == VH_BEYOND_REFERENCE)
        answer = after_reference(m);
    if (answer != VMAFHIP_MATCHED && answer != VMAFHIP_UNMATCHED && answer != VMAFHIP_TOO_EARLY)
        return answer;
    m->last_time = time;
    m->next++;
    m->n_unscored += answer != VMAFHIP_MATCHED;
    m->n_before[VH_DISTORTED] += answer == VMAFHIP_TOO_EARLY;
    return answer == VMAFHIP_MATCHED ? count_pair(m, answer) : answer;
}

int vh_match_next_pair(VhMatch *m)
{
    int answer = m->align ? vh_align(m) : VH_MOVED;
    if (answer == VH_MOVED && !m->guard.follower.most[0] && (m->follows || m->inspects)) {
        start_guard(m);
        vh_match_sign(m);
    }
    while (answer == VH_MOVED && !m->pixels.status)
        answer = take_step(m);
    vh_track_drop_before(&m->tracks[VH_DISTORTED], m->next);
    vh_track_drop_before(&m->tracks[VH_REFERENCE], m->cursor);
    return answer;
}
