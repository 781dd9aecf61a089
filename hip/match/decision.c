/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/decision.h"

#include <math.h>

/* With less support than this, nothing has yet shown that the start was right. */
#define SOME_SUPPORT 1.5
/* Over a long title, a poor encode's lag must not add up to a credit. */
#define CREDIT_LEAK 0.03

void vh_chain_of(VhChain *chain, const VhPaths *p)
{
    const VhPath *path = vh_paths_best(p);
    chain->count = (int)(p->end - p->first);
    for (int i = chain->count; i-- > 0; path = path->before)
        chain->at[i] = path;
}

/* For an offset that is one lower (0) or higher (1). */
static double support_against(const VhPaths *p, const VhPath *path, int64_t number, int higher)
{
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    const int64_t from = path->before->frame, way = higher ? 1 : -1;
    if (!vh_is_frame(path->frame) || path->move == VH_HOLD)
        return 0;
    const double own = vh_paths_evidence(p, number, from, path->frame);
    if (!vh_sequence_has(reference, path->frame + way))
        return fmax(-own, 0);
    const int64_t other_from = vh_is_frame(from) ? from + way : from;
    if (vh_sequence_has(reference, from) && !vh_sequence_has(reference, other_from))
        return 0;
    return vh_paths_evidence(p, number, other_from, path->frame + way) - own;
}

double vh_chain_support(const VhChain *chain, const VhPaths *p, int first)
{
    double sums[2] = {0};
    for (int i = first; i < chain->count; i++)
        for (int higher = 0; higher < 2; higher++)
            sums[higher] += support_against(p, chain->at[i], p->first + i, higher);
    return fmin(sums[0], sums[1]);
}

/* How many reference frames pass during a distorted frame. */
static double pace_of(const VhPaths *p, const VhPath *path, int64_t number)
{
    return path->by_index ? 1
                          : vh_moment(&p->sequences[VH_DISTORTED], number)->step_before /
                                vh_moment(&p->sequences[VH_REFERENCE], path->frame)->step;
}

/* A variable frame rate leaves gaps too, but only where nothing moves. */
static bool follows_a_gap(const VhPaths *p, const VhPath *path, int64_t number)
{
    const VhSequence *distorted = &p->sequences[VH_DISTORTED];
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    const VhMoment *entry = vh_moment(distorted, number);
    const int64_t from = path->before->frame;
    return entry->time - vh_moment(distorted, number - 1)->time > 1.5 * entry->step_before &&
           (!vh_sequence_has(reference, from) ||
            vh_sequence_change(reference, from, path->frame - 1) > VH_VISIBLE);
}

static int64_t count_lost(const VhPaths *p, const VhPath *path, int64_t number)
{
    const int64_t from = path->before->frame;
    if (!vh_is_frame(from) || !vh_is_frame(path->frame) || path->frame <= from + 1)
        return 0;
    if (path->before->move == VH_HOLD)
        return path->move == VH_JUMP ? path->frame - path->foreseen : 0;
    if (path->move != VH_JUMP && !follows_a_gap(p, path, number))
        return 0;
    const int64_t usual = llround(fmax(pace_of(p, path, number), 1));
    return VH_MAX(path->frame - from - usual, 0);
}

/* Decides a run of repeats, and returns where it ends. */
static int decide_freeze(VhDecider *d, const VhPaths *p, const VhChain *chain, int first, int count,
                         VhDecision *decisions)
{
    const VhSequence *distorted = &p->sequences[VH_DISTORTED];
    const int64_t held = chain->at[first]->frame, start = p->first + first;
    int end = first, n_foreign = 0;
    while (end < chain->count && chain->at[end]->move == VH_HOLD)
        end++;
    const VhPath *late =
        end < chain->count && chain->at[end]->move == VH_RESUME ? chain->at[end] : NULL;
    int64_t last = late ? late->frame - 1 : VH_TOO_LATE;
    if (late && (double)(late->frame - held) <= ceil(pace_of(p, late, start)))
        last = held;
    if (!d->n_held && vh_sequence_has(distorted, start - 1))
        d->held_mismatch = vh_paths_mismatch(p, start - 1, held);

    bool is_plain = late || d->n_held;
    for (int i = first; i < VH_MIN(end, count); i++) {
        const int64_t frame = decisions[i].frame = VH_MIN(chain->at[i]->foreseen, last);
        const double mismatch = vh_paths_mismatch(p, p->first + i, held);
        const bool repeats =
            mismatch < 4 * d->held_mismatch + 2 && !vh_paths_are_unlike(p, p->first + i, held);
        n_foreign += !repeats;
        is_plain |= repeats && vh_is_frame(frame) &&
                    vh_paths_mismatch(p, p->first + i, frame) > 3 * mismatch + VH_VISIBLE;
    }
    for (int i = first; i < VH_MIN(end, count); i++) {
        decisions[i].is_frozen = is_plain && vh_is_frame(decisions[i].frame);
        decisions[i].is_damage = decisions[i].frame != held || d->n_held;
        decisions[i].is_stranded = late && (d->n_held || n_foreign > 2);
    }
    d->n_held = count < end || end == chain->count ? d->n_held + VH_MIN(end, count) - first : 0;
    return VH_MIN(end, count);
}

/* Before the pictures have confirmed any pair, a change of the offset belongs to the start. */
static void note_evidence(VhDecider *d, VhPaths *p, const VhPath *path, VhDecision *decision)
{
    const bool is_confirmed = fmin(d->support[0], d->support[1]) >= SOME_SUPPORT;
    const bool has_moved = path->move == VH_JUMP || path->move == VH_RESUME;
    if (!is_confirmed && has_moved && vh_is_frame(path->foreseen)) {
        decision->late_offset = path->frame - path->foreseen;
        decision->n_lost = 0;
    }
    d->has_departed |= path->move != VH_STEP && path->move != VH_HOLD;
    decision->has_departed = d->has_departed;
    for (int higher = 0; higher < 2; higher++) {
        const double support = support_against(p, path, decision->number, higher);
        d->support[higher] = is_confirmed ? SOME_SUPPORT : fmax(d->support[higher] + support, 0);
        p->credits[higher] =
            path->move == VH_STEP ? fmax(p->credits[higher] - support - CREDIT_LEAK, 0) : 0;
    }
}

/* Repeats that only make up for a late start are no freeze. */
static void forgive_repeats(const VhChain *chain, int resumed, VhDecision *decisions)
{
    for (int i = resumed - 1; i >= 0 && chain->at[i]->move == VH_HOLD; i--)
        decisions[i].is_frozen = decisions[i].is_stranded = false;
}

static void move_base(VhPaths *p, const VhPath *last, const VhDecision *decision)
{
    p->base = *last;
    p->base.cost = p->base.fines = 0;
    p->base.before = NULL;
    p->base.frame = decision->frame;
    if (last->move == VH_HOLD && vh_is_frame(decision->frame))
        vh_paths_move_picture(p, last->frame, decision->frame);
    if (vh_is_frame(decision->frame))
        p->oldest = decision->frame;
    p->first = p->end = decision->number + 1;
}

void vh_decide(VhDecider *d, VhPaths *p, const VhChain *chain, int count, VhDecision *decisions)
{
    for (int i = 0; i < count; i++) {
        decisions[i] = (VhDecision){
            .number = p->first + i,
            .frame = chain->at[i]->frame,
            .is_held = chain->at[i]->move == VH_HOLD,
            .n_lost = count_lost(p, chain->at[i], p->first + i),
        };
    }
    if (chain->at[0]->move != VH_HOLD) {
        decisions[0].is_stranded = d->n_held && chain->at[0]->move == VH_RESUME;
        d->n_held = 0;
    }
    for (int i = 0; i < count;)
        i = chain->at[i]->move == VH_HOLD ? decide_freeze(d, p, chain, i, count, decisions) : i + 1;
    for (int i = 0; i < count; i++) {
        note_evidence(d, p, chain->at[i], &decisions[i]);
        if (decisions[i].late_offset)
            forgive_repeats(chain, i, decisions);
    }
    move_base(p, chain->at[count - 1], &decisions[count - 1]);
}
