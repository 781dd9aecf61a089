/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/follower.h"

#include <errno.h>
#include <math.h>

/* In frames: how far it looks ahead as a rule, for a faint doubt, and after an alarm. */
enum { LOOK_AHEAD = 6, SHORT_WAIT = 24, AFTER_ALARM = 12, FAR = VMAFHIP_LONGEST_LOSS + 2 };
enum { GO_ON = 100 };

#define FAINT_RIVALRY 0.3
#define STRONG_RIVALRY 2.0
#define CONFIRMED 3.0
#define OTHER_PACE 1.0
/* In squared steps of 8 bits. */
#define FLAT 10.0

void vh_follower_start(VhFollower *f, VhStart start, const double rates[2], const int most[2])
{
    const bool is_sure = !isnan(start.shift);
    f->start = start;
    f->paths.uses_times = start.pace != VH_BY_INDEX;
    f->paths.trusts_timestamps = is_sure;
    f->paths.base = (VhPath){.frame = VH_TOO_EARLY,
                             .by_index = start.pace != VH_BY_TIME,
                             .shift = is_sure ? start.shift : 0};
    f->decider.support[0] = f->decider.support[1] = is_sure ? CONFIRMED : 0;
    f->is_starting = true;
    f->shift_on_trial = NAN;
    for (int side = 0; side < 2; side++) {
        f->paths.sequences[side].rate = rates[side];
        f->most[side] = VH_MIN(most[side], VH_MOST_CANDIDATES);
    }
}

static void weigh_again(VhFollower *f)
{
    f->catch_up = VH_MAX(f->catch_up, f->paths.end);
    f->paths.end = f->paths.first;
}

int vh_follower_add(VhFollower *f, int side, const VhSignature *signature, double time)
{
    VhSequence *sequence = &f->paths.sequences[side];
    /* An end is evidence too. */
    if (!signature && !sequence->ended && f->paths.end == f->paths.sequences[VH_DISTORTED].end)
        weigh_again(f);
    sequence->ended = !signature;
    return signature ? vh_sequence_add(sequence, signature, time) : 0;
}

static const VhMoment *entry_of(const VhFollower *f, int side, int64_t number)
{
    return vh_moment(&f->paths.sequences[side], number);
}

static void raise_alarm(VhFollower *f, int64_t number)
{
    f->looks_far = true;
    f->alarm = number;
    weigh_again(f);
}

void vh_follower_alarm(VhFollower *f)
{
    if (!f->looks_far)
        raise_alarm(f, f->paths.first);
}

/* The chain's last stretch without a jump or a repeat, as an index. */
static int last_stretch(const VhChain *chain)
{
    int first = chain->count;
    while (first > 0 && chain->at[first - 1]->move != VH_HOLD) {
        const VhMove move = chain->at[--first]->move;
        if (move != VH_STEP && move != VH_NUDGE)
            break;
    }
    return first;
}

/* How the two inputs have changed over the chain's longest stretch of pairs. */
typedef struct Span {
    int count;
    double mismatch;   /* its mean */
    double changes[2]; /* by side */
    double step;       /* the reference's mean change from one pair to the next */
    double correlation;
} Span;

static Span span_of(const VhFollower *f, const VhChain *chain)
{
    const VhPaths *p = &f->paths;
    int first = 0, last = chain->count - 1;
    while (first < last && !vh_is_frame(chain->at[first]->frame))
        first++;
    while (first < last && !vh_is_frame(chain->at[last]->frame))
        last--;
    if (!vh_is_frame(chain->at[first]->frame))
        return (Span){0};
    const VhSignature *ours[2] = {entry_of(f, VH_DISTORTED, p->first + first)->signature,
                                  entry_of(f, VH_DISTORTED, p->first + last)->signature};
    const VhSignature *theirs[2] = {entry_of(f, VH_REFERENCE, chain->at[first]->frame)->signature,
                                    entry_of(f, VH_REFERENCE, chain->at[last]->frame)->signature};
    Span span = {last - first + 1,
                 .changes = {vh_change(ours[0], ours[1]), vh_change(theirs[0], theirs[1])}};
    for (int i = first; i <= last; i++)
        span.mismatch += vh_paths_mismatch(p, p->first + i, chain->at[i]->frame) / span.count;
    for (int i = first + 1; i <= last; i++)
        span.step += vh_sequence_change(&p->sequences[VH_REFERENCE], chain->at[i - 1]->frame,
                                        chain->at[i]->frame) /
                     (last - first);
    span.correlation =
        vh_joint_change(ours, theirs) / sqrt(span.changes[0] * span.changes[1] + 0.01);
    return span;
}

/* A pair that suddenly fits worse, by more than a lagging encoder explains. */
static bool is_alarming(VhFollower *f, const VhPath *path)
{
    const VhPaths *p = &f->paths;
    const int64_t number = p->end - 1, from = path->before->frame;
    if (!vh_is_frame(path->frame) || !vh_sequence_has(&p->sequences[VH_REFERENCE], from) ||
        !vh_sequence_has(&p->sequences[VH_DISTORTED], number - 1))
        return false;
    const double before = vh_paths_mismatch(p, number - 1, from);
    const double now = vh_paths_mismatch(p, number, path->frame);
    const double change = vh_sequence_change(&p->sequences[VH_REFERENCE], from, path->frame);
    f->calm_mismatch = before;
    return path->move == VH_JUMP || path->move == VH_HOLD ||
           (now > 2 * before + 0.5 && now - before > change / 2) ||
           (vh_paths_are_unlike(p, number, path->frame) &&
            !vh_paths_are_unlike(p, number - 1, from)) ||
           vh_paths_rivalry(p) > STRONG_RIVALRY;
}

static int decide(VhFollower *f, const VhChain *chain, int count)
{
    f->catch_up = f->paths.end;
    vh_decide(&f->decider, &f->paths, chain, count, f->decisions);
    f->n_decided = count;
    f->n_taken = 0;
    f->is_starting = f->paths.base.frame == VH_TOO_EARLY;
    f->looks_far = f->paths.trusts_timestamps = false;
    f->shift_on_trial = NAN;
    f->least_reach = 0;
    return GO_ON;
}

/* Leaves some frames to look ahead with, but does not cut a run of repeats or part it from its end.
 */
static int decide_most(VhFollower *f, const VhChain *chain, bool is_all)
{
    int count = is_all ? chain->count : VH_MAX(chain->count - LOOK_AHEAD, 1);
    int end = count - 1;
    while (end < chain->count && chain->at[end]->move == VH_HOLD)
        end++;
    if (end < chain->count)
        return decide(f, chain, end + 1);
    int start = count;
    while (start && chain->at[start - 1]->move == VH_HOLD)
        start--;
    return decide(f, chain, is_all || !start ? count : start);
}

/* The earlier frames were weighed before the later reference frames had come. */
static bool sees_more_now(VhFollower *f)
{
    const int64_t end = f->paths.sequences[VH_REFERENCE].end;
    if (!f->looks_far || f->least_reach)
        return false;
    f->least_reach = end;
    weigh_again(f);
    return true;
}

static int count_flat(const VhFollower *f)
{
    int64_t number = f->paths.first;
    while (number < f->paths.end && entry_of(f, VH_DISTORTED, number)->signature->variance < FLAT)
        number++;
    return (int)(number - f->paths.first);
}

static int return_to_timestamps(VhFollower *f)
{
    if (isnan(f->shift_on_trial)) {
        f->paths.trusts_timestamps = true;
    } else {
        f->paths.base.shift = f->shift_on_trial;
        f->shift_on_trial = NAN;
        f->looks_far = false;
        f->least_reach = 0;
        f->catch_up = f->paths.end = f->paths.first;
    }
    weigh_again(f);
    return GO_ON;
}

/* How many frames it takes for pairs by time and by index to part clearly; 0 if they never do. */
static int frames_to_part(const VhFollower *f)
{
    enum { APART = 4, MOST = 40 };
    const VhPaths *p = &f->paths;
    const double pace =
        entry_of(f, VH_DISTORTED, p->end - 1)->step / entry_of(f, VH_REFERENCE, p->oldest)->step;
    if (!f->is_starting || !p->uses_times || p->first || p->oldest || fabs(pace - 1) < 0.01)
        return 0;
    return (int)fmax(fmin(APART / fabs(pace - 1), MOST), AFTER_ALARM);
}

/* Where the rates differ, one may be just a label. So it weighs the start at the other pace too. */
static bool tries_other_pace(VhFollower *f)
{
    VhPaths *p = &f->paths;
    const double cost = vh_paths_best(p)->cost;
    if (!frames_to_part(f) || f->n_paces == 2 ||
        (f->n_paces == 1 && cost + OTHER_PACE < f->first_cost))
        return false;
    f->first_cost = cost;
    f->n_paces++;
    p->base.by_index = !p->base.by_index;
    weigh_again(f);
    return true;
}

/* Whether the chain starts with a short leader that the timestamps do not show. */
static bool may_be_lag(const VhChain *chain)
{
    enum { LONGEST_LAG = 5 };
    int first = 0;
    while (first + 1 < chain->count && chain->at[first]->frame == VH_TOO_EARLY)
        first++;
    const VhPath *start = chain->at[first];
    return start->move == VH_START && start->frame < start->foreseen &&
           start->foreseen - start->frame <= LONGEST_LAG;
}

static int consider_start(VhFollower *f, const VhChain *chain, bool must, bool is_all)
{
    const Span span = span_of(f, chain);
    const double support = vh_chain_support(chain, &f->paths, last_stretch(chain));
    const double change = fmax(span.changes[0], span.changes[1]);
    const bool has_moves = vh_paths_best(&f->paths)->fines > 0;
    const bool is_confirmed = support >= CONFIRMED && span.mismatch < change / 2;
    must |= chain->count - count_flat(f) >= VH_PATIENCE;
    if (f->paths.trusts_timestamps)
        return decide_most(f, chain, is_all);
    if (!must && chain->count < frames_to_part(f) && !f->n_paces)
        return 0;
    if (is_confirmed && !has_moves && !f->looks_far)
        return tries_other_pace(f) ? GO_ON : decide_most(f, chain, is_all);
    if (!must && chain->count < AFTER_ALARM && !f->n_paces)
        return 0;
    /* A still that fits gives no cause to hold more of the reference. */
    const double variance = entry_of(f, VH_DISTORTED, f->paths.end - 1)->signature->variance;
    if (!f->looks_far && !f->n_paces &&
        (has_moves || change > span.mismatch + 1 || !span.count ||
         span.mismatch > 1 + variance / (must ? 100 : 10))) {
        raise_alarm(f, f->paths.first);
        return GO_ON;
    }
    if (!must && !is_confirmed && !f->n_paces)
        return 0;
    if (sees_more_now(f) || tries_other_pace(f))
        return GO_ON;
    const bool end_together =
        vh_paths_end_together(&f->paths, f->paths.end - 1, chain->at[chain->count - 1]->frame);
    /* An encode that is further from its source than two frames are apart lags all along. */
    const double by_lag = 1 + chain->count * (span.mismatch > 2 * span.step ? 0.03 : 0.01);
    const bool is_plausible =
        may_be_lag(chain)
            ? support >= (end_together ? 0 : by_lag)
            : support >= CONFIRMED / 2 || (span.count > LOOK_AHEAD && span.correlation > 0.6);
    /* Steady motion lends any offset some support, so that alone does not overrule a clock. */
    const bool beats_clock =
        is_plausible && (span.mismatch < 3 * f->calm_mismatch + variance / 10 ||
                         (support >= CONFIRMED && span.correlation > 0.6));
    if (isnan(f->shift_on_trial) ? has_moves && !is_plausible : !beats_clock)
        return return_to_timestamps(f);
    return decide_most(f, chain, is_all);
}

static bool has_calmed(const VhFollower *f, const VhChain *chain)
{
    const VhPaths *p = &f->paths;
    const VhPath *last = chain->at[chain->count - 1];
    const int stretch = last_stretch(chain), alarm = (int)VH_MAX(f->alarm - p->first, 0);
    if (chain->count - VH_MAX(stretch, alarm) < AFTER_ALARM || vh_paths_rivalry(p) > STRONG_RIVALRY)
        return false;
    return vh_chain_support(chain, p, VH_MAX(stretch, alarm)) >= CONFIRMED ||
           (!last->fines && vh_is_frame(last->frame) &&
            !vh_paths_are_unlike(p, p->end - 1, last->frame) &&
            vh_paths_mismatch(p, p->end - 1, last->frame) < 2 * f->calm_mismatch);
}

/* Returns GO_ON, or 0 to wait for another frame. */
static int consider(VhFollower *f, bool must, bool is_all)
{
    VhChain chain;
    vh_chain_of(&chain, &f->paths);
    const VhPath *last = chain.at[chain.count - 1];
    const bool is_new = f->paths.end > f->n_checked;
    f->n_checked = VH_MAX(f->n_checked, f->paths.end);
    if (f->is_starting || !isnan(f->shift_on_trial))
        return consider_start(f, &chain, must, is_all);
    if (!f->looks_far && is_new && is_alarming(f, last)) {
        raise_alarm(f, f->paths.end - 1);
        return GO_ON;
    }
    if (f->looks_far) {
        const bool has_waited =
            last->move != VH_HOLD && chain.count - last_stretch(&chain) >= VH_PATIENCE;
        if (!must && !has_waited && !has_calmed(f, &chain))
            return 0;
        return sees_more_now(f) ? GO_ON : decide_most(f, &chain, is_all);
    }
    const int wait = vh_paths_rivalry(&f->paths) > FAINT_RIVALRY ? SHORT_WAIT : LOOK_AHEAD;
    return must || chain.count > wait ? decide_most(f, &chain, is_all) : 0;
}

/*
 * A timestamp far ahead may be a flaw of the clock. So first it tries whether the pictures simply
 * go on, and only then lets the reference's frames pass.
 */
static int approach(VhFollower *f, int64_t foreseen)
{
    VhPaths *p = &f->paths;
    const VhMoment *entry = entry_of(f, VH_DISTORTED, p->end);
    const bool is_usual =
        !f->is_starting &&
        entry->time - entry_of(f, VH_DISTORTED, p->end - 1)->time < 3 * entry->step;
    if (f->tried > p->end || is_usual) {
        p->oldest = foreseen - FAR / 4;
        return GO_ON;
    }
    f->tried = p->end + 1;
    f->shift_on_trial = p->base.shift;
    p->base.shift = entry_of(f, VH_REFERENCE, p->oldest + !f->is_starting)->time - entry->time;
    return GO_ON;
}

/* While it looks far, both decoders are kept at work. */
static int ask_for_reference(const VhFollower *f)
{
    const VhSequence *distorted = &f->paths.sequences[VH_DISTORTED];
    const int64_t n_held = distorted->end - f->paths.first;
    const bool lags = n_held < f->paths.sequences[VH_REFERENCE].end - f->paths.oldest &&
                      n_held < VH_MIN(f->most[VH_DISTORTED], FAR);
    return f->looks_far && lags && !distorted->ended ? VMAFHIP_SHOW_DISTORTED
                                                     : VMAFHIP_SHOW_REFERENCE;
}

static int weigh_next(VhFollower *f)
{
    VhPaths *p = &f->paths;
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    const VhPath *best = vh_paths_best(p);
    const int64_t limit = p->oldest + f->most[VH_REFERENCE];
    const int64_t foreseen = VH_MIN(vh_paths_foresee(p, best, p->end), reference->end);
    const int64_t latest = best->move == VH_HOLD || best->move == VH_START
                               ? VH_MAX(best->foreseen, best->frame)
                               : best->frame;
    const bool is_far = foreseen - VH_MAX(latest, p->oldest) > FAR;
    if (is_far || foreseen + VH_NEAR >= limit)
        return p->end > p->first ? consider(f, true, is_far) : approach(f, foreseen);
    const int64_t wanted =
        VH_MAX(foreseen, 0) + 1 + (f->looks_far && !f->least_reach ? FAR : VH_NEAR);
    const int64_t reach = VH_MIN(VH_MAX(wanted, f->least_reach), limit);
    if (reach > reference->end && !reference->ended)
        return ask_for_reference(f);
    f->has_news = true;
    return vh_paths_extend(p, reach) < 0 ? -ENOMEM : GO_ON;
}

static void line_up(VhFollower *f)
{
    const VhSequence *sequences = f->paths.sequences;
    const int64_t ours = VH_MIN(VH_MAX(-f->start.offset, 0), sequences[VH_DISTORTED].end - 1);
    const int64_t theirs = VH_MIN(VH_MAX(f->start.offset, 0), sequences[VH_REFERENCE].end - 1);
    f->paths.base.shift =
        entry_of(f, VH_REFERENCE, theirs)->time - entry_of(f, VH_DISTORTED, ours)->time;
    f->paths.base.offset = theirs - ours;
    f->paths.is_lined_up = f->start.is_lined_up;
    f->start = (VhStart){0};
}

static int take_step(VhFollower *f)
{
    VhPaths *p = &f->paths;
    VhSequence *distorted = &p->sequences[VH_DISTORTED], *reference = &p->sequences[VH_REFERENCE];
    vh_sequence_drop_before(distorted, p->first - 1);
    vh_sequence_drop_before(reference, p->oldest - VH_NEAR);
    if (p->first == distorted->end)
        return distorted->ended ? VMAFHIP_MATCHES_END : VMAFHIP_SHOW_DISTORTED;
    /* The second frame gives the first its duration. */
    if (distorted->end < VH_MAX(2, 1 - f->start.offset) && !distorted->ended)
        return VMAFHIP_SHOW_DISTORTED;
    if (reference->end < VH_MAX(2, 1 + f->start.offset) && !reference->ended)
        return VMAFHIP_SHOW_REFERENCE;
    if (!reference->end || p->base.frame == VH_TOO_LATE) {
        f->decisions[0] = (VhDecision){p->first, .frame = VH_TOO_LATE};
        p->end = ++p->first;
        f->n_decided = 1;
        f->n_taken = 0;
        return GO_ON;
    }
    if (f->start.is_lined_up || f->start.pace == VH_BY_INDEX_FIRST)
        line_up(f);
    const bool is_all = distorted->ended && p->end == distorted->end;
    if (p->end > p->first && p->end >= f->catch_up && (is_all || f->has_news)) {
        f->has_news = false;
        const int answer =
            consider(f, is_all || p->end - p->first >= f->most[VH_DISTORTED], is_all);
        if (answer)
            return answer;
    }
    return p->end == distorted->end ? VMAFHIP_SHOW_DISTORTED : weigh_next(f);
}

int vh_follower_next(VhFollower *f, const VhDecision **decision)
{
    int answer = GO_ON;
    while (answer == GO_ON && f->n_taken == f->n_decided)
        answer = take_step(f);
    if (answer != GO_ON)
        return answer;
    *decision = &f->decisions[f->n_taken++];
    return VMAFHIP_MATCHED;
}

int64_t vh_follower_oldest(const VhFollower *f)
{
    for (int i = f->n_taken; i < f->n_decided; i++)
        if (vh_is_frame(f->decisions[i].frame))
            return f->decisions[i].frame;
    return f->paths.oldest;
}

void vh_follower_free(VhFollower *f)
{
    vh_sequence_free(&f->paths.sequences[VH_DISTORTED]);
    vh_sequence_free(&f->paths.sequences[VH_REFERENCE]);
}
