/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/paths.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The fines. Poor encodes of real footage give a wrong path up to about 1.5 by chance. */
#define FINE_TO_START 1.5
#define FINE_FOR_FIRST_FRAMES 0.3 /* that meet although their times differ */
#define FINE_FOR_A_LEADER 0.02    /* for each of its frames */
#define FINE_TO_NUDGE 2.0
#define FINE_TO_JUMP 5.0
#define FINE_TO_RESUME 0.5
/* A path gets so much of its fines back if both inputs end with it. */
#define MOST_FOR_THE_END 3.5
#define FINE_A_FRAME 0.004 /* so that in a loop the nearest of equal frames wins */

/* The most that one frame can say by its change, and by its picture. */
#define MOST_GAIN 4.0
#define MOST_COST 3.0
/* A lagging encoder makes an earlier picture fit up to this much better. */
#define LAG 0.9
#define COST_IF_UNLIKE 0.05
/* In squared steps of 8 bits. */
#define NOISE 0.01
#define FLAT 10.0
#define LEAST_CORRELATION 0.7

/* In seconds: containers round times to milliseconds. */
#define ROUNDING 0.0011
/* In frames: how far from its time a change of rate may put a frame. */
#define MOST_SLIP 2.6

enum { RING = VH_MOST_CANDIDATES + 2 * VH_NEAR + 4 };

/* What is known of one distorted frame. Reference frame r has place r % RING. */
typedef struct Row {
    int64_t known_end; /* of the covariances */
    double covariances[RING];
    int64_t first, end; /* of the candidates */
    double least;       /* mismatch among them; infinite if none is alike */
    VhPath early, late, shows[RING], holds[RING];
} Row;

static Row *row_of(const VhPaths *p, int64_t number)
{
    return vh_moment(&p->sequences[VH_DISTORTED], number)->extra;
}

static const VhMoment *ours(const VhPaths *p, int64_t number)
{
    return vh_moment(&p->sequences[VH_DISTORTED], number);
}

static const VhMoment *theirs(const VhPaths *p, int64_t frame)
{
    return vh_moment(&p->sequences[VH_REFERENCE], frame);
}

static double covariance(const VhPaths *p, int64_t number, int64_t frame)
{
    Row *row = row_of(p, number);
    row->known_end = VH_MAX(row->known_end, p->sequences[VH_REFERENCE].first);
    for (; row->known_end <= frame; row->known_end++)
        row->covariances[row->known_end % RING] =
            vh_covariance(ours(p, number)->signature, theirs(p, row->known_end)->signature);
    return row->covariances[frame % RING];
}

double vh_paths_mismatch(const VhPaths *p, int64_t number, int64_t frame)
{
    return NOISE + vh_mismatch(ours(p, number)->signature, theirs(p, frame)->signature,
                               covariance(p, number, frame));
}

bool vh_paths_are_unlike(const VhPaths *p, int64_t number, int64_t frame)
{
    const double a = ours(p, number)->signature->variance,
                 b = theirs(p, frame)->signature->variance;
    return fmax(a, b) > FLAT &&
           covariance(p, number, frame) <= LEAST_CORRELATION * sqrt(fabs(a * b));
}

static double picture_cost(const VhPaths *p, int64_t number, int64_t frame)
{
    const double ratio = vh_paths_mismatch(p, number, frame) / row_of(p, number)->least;
    const double excess = ratio > 1 ? log(ratio) : 0;
    /* A first frame is a keyframe, which does not lag. */
    const double if_first = number ? 0 : fmin(4 * fmax(excess - 0.05, 0), 0.8 * FINE_TO_START);
    return fmin(fmax(excess - LAG, 0), MOST_COST) + if_first +
           (vh_paths_are_unlike(p, number, frame) ? COST_IF_UNLIKE : 0);
}

static double change_gain(const VhPaths *p, int64_t number, int64_t from, int64_t frame)
{
    const VhSequence *distorted = &p->sequences[VH_DISTORTED];
    if (from == frame || !vh_sequence_has(&p->sequences[VH_REFERENCE], from) ||
        !vh_sequence_has(distorted, number - 1) || !row_of(p, number - 1))
        return 0;
    const double product = covariance(p, number, frame) - covariance(p, number, from) -
                           covariance(p, number - 1, frame) + covariance(p, number - 1, from);
    if (product <= 0)
        return 0;
    const double squares = (vh_sequence_change(distorted, number - 1, number) + NOISE) *
                           (vh_sequence_change(&p->sequences[VH_REFERENCE], from, frame) + NOISE);
    const double share = product * product / squares;
    /* Pictures that are unlike may be unrelated, or only have a bright logo on them. */
    return isinf(row_of(p, number)->least) && share < 0.5
               ? 0
               : fmin(-log(fmax(1 - share, 1e-9)), MOST_GAIN);
}

double vh_paths_evidence(const VhPaths *p, int64_t number, int64_t from, int64_t frame)
{
    return picture_cost(p, number, frame) - change_gain(p, number, from, frame);
}

/* As FFmpeg's fps filter picks. From half the rate down, tools differ, and it is the nearest. */
static int64_t frame_at(const VhPaths *p, int64_t number, double shift, int64_t from)
{
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    const double time = ours(p, number)->time + shift, step = ours(p, number)->step;
    int64_t frame = VH_MAX(from, p->oldest);
    const double their_step = theirs(p, frame)->step;
    const double limit = time + (step < 1.9 * their_step ? step : their_step) / 2 - 1e-6;
    if (from == VH_TOO_EARLY && !p->oldest && theirs(p, 0)->time > limit + 2e-6)
        return VH_TOO_EARLY;
    while (frame + 1 < reference->end && theirs(p, frame + 1)->time < limit)
        frame++;
    const VhMoment *last = theirs(p, reference->end - 1);
    return reference->ended && last->time + last->step < limit - ROUNDING / 2 ? VH_TOO_LATE : frame;
}

static bool have_one_rate(const VhPaths *p, int64_t number, int64_t frame)
{
    return fabs(ours(p, number)->step / theirs(p, frame)->step - 1) < 2e-4;
}

/* Whether both inputs take the same time to their next frame. */
static bool are_in_step(const VhPaths *p, const VhPath *path, int64_t number)
{
    if (path->move == VH_HOLD || !vh_sequence_has(&p->sequences[VH_DISTORTED], number - 1) ||
        !vh_sequence_has(&p->sequences[VH_REFERENCE], path->frame))
        return false;
    const VhMoment *now = theirs(p, path->frame);
    const double step = ours(p, number)->time - ours(p, number - 1)->time;
    const double next = path->frame + 1 < p->sequences[VH_REFERENCE].end
                            ? theirs(p, path->frame + 1)->time
                            : now->time + now->step;
    return fabs(next - now->time - step) <= ROUNDING &&
           (have_one_rate(p, number, path->frame) ||
            fabs(ours(p, number)->time + path->shift - next) <= ROUNDING);
}

int64_t vh_paths_foresee(const VhPaths *p, const VhPath *path, int64_t number)
{
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    if (path->frame == VH_TOO_LATE)
        return VH_TOO_LATE;
    if (!path->by_index && !are_in_step(p, path, number))
        return frame_at(p, number, path->shift, path->frame);
    const int64_t frame = path->by_index ? number + path->offset : path->frame + 1;
    if (frame < 0)
        return VH_TOO_EARLY;
    if (frame >= reference->end)
        return reference->ended ? VH_TOO_LATE : reference->end - 1;
    return VH_MAX(frame, p->oldest);
}

bool vh_paths_end_together(const VhPaths *p, int64_t number, int64_t frame)
{
    const VhSequence *distorted = &p->sequences[VH_DISTORTED],
                     *reference = &p->sequences[VH_REFERENCE];
    return distorted->ended && reference->ended && number && number == distorted->end - 1 &&
           frame == reference->end - 1;
}

static void offer(const VhPaths *p, VhPath path, double fine)
{
    Row *row = row_of(p, p->end);
    VhPath *rival = path.frame == VH_TOO_EARLY ? &row->early : &row->late;
    path.fines += fine;
    path.cost += fine;
    if (vh_is_frame(path.frame)) {
        if (path.frame < row->first || path.frame >= row->end)
            return;
        rival = &(path.move == VH_HOLD ? row->holds : row->shows)[path.frame % RING];
        if (path.cost - MOST_GAIN - MOST_FOR_THE_END >= rival->cost)
            return;
        path.cost += vh_paths_evidence(p, p->end, path.before->frame, path.frame);
        if (path.move != VH_HOLD && (path.by_index || path.before->frame == VH_TOO_EARLY ||
                                     (path.move != VH_STEP && path.move != VH_NUDGE)))
            path.offset = path.frame - p->end;
    }
    if (vh_paths_end_together(p, p->end, path.move == VH_HOLD ? path.foreseen : path.frame))
        path.cost -= path.fines > 0 ? fmin(0.7 * path.fines, MOST_FOR_THE_END) : FINE_TO_START;
    if (path.cost < rival->cost)
        *rival = path;
}

static VhPath go_on(const VhPath *from, int64_t foreseen, int64_t frame, VhMove move)
{
    VhPath path = *from;
    path.before = from;
    path.foreseen = foreseen;
    path.frame = frame;
    path.move = move;
    return path;
}

/* From here on, times count from this pair. */
static void offer_jump(const VhPaths *p, VhPath path, double fine)
{
    const int64_t foreseen = VH_MIN(path.foreseen, p->sequences[VH_REFERENCE].end);
    path.shift = theirs(p, path.frame)->time - ours(p, p->end)->time;
    path.slip = 0;
    path.last_jump = path.move == VH_JUMP ? p->end : path.last_jump;
    offer(p, path, fine + FINE_A_FRAME * (double)llabs(path.frame - foreseen));
}

/* The shift moves just far enough to foresee this frame. */
static void offer_nudge(const VhPaths *p, VhPath path)
{
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    if (path.frame < path.before->frame || !vh_sequence_has(reference, path.frame))
        return;
    const double step = fmax(ours(p, p->end)->step, theirs(p, path.frame)->step);
    const double grain = fmin(ours(p, p->end)->step, theirs(p, path.frame)->step) / 16;
    const double way = path.frame > path.foreseen ? grain : -grain;
    for (int i = 0; i < 32; i++) {
        path.shift += way;
        path.slip += way;
        if (fabs(path.slip) > MOST_SLIP * step)
            return;
        if (frame_at(p, p->end, path.shift, path.before->frame) == path.frame) {
            offer(p, path, FINE_TO_NUDGE);
            return;
        }
    }
}

/* A rate that is a little wrong shows only after many frames, which have all followed their
 * numbers. */
static void offer_index(const VhPaths *p, VhPath path)
{
    const double step = theirs(p, path.frame)->step;
    const double lag = theirs(p, path.frame)->time - ours(p, p->end)->time - path.shift + path.slip;
    /* Until a nudge no longer helps, it may as well be a conversion that picks other frames. */
    path.by_index = true;
    if (fabs(lag) > (MOST_SLIP - 0.3) * fmax(step, ours(p, p->end)->step))
        offer(p, path, FINE_TO_NUDGE);
}

/* And a conversion may look like that for a while, until it skips or repeats its first frame. */
static void offer_time(const VhPaths *p, VhPath path)
{
    const VhSequence *reference = &p->sequences[VH_REFERENCE];
    const int64_t border = VH_MAX(path.frame, path.foreseen);
    if (!vh_sequence_has(reference, path.frame) || !vh_sequence_has(reference, border))
        return;
    const VhMoment *now = ours(p, p->end);
    const double grain = (path.frame > path.foreseen ? 1 : -1) * now->step / 64;
    const double shift = theirs(p, border)->time - now->time - now->step / 2 + grain;
    path.by_index = false;
    path.slip += shift - path.shift;
    path.shift = shift;
    if (fabs(path.slip) <= MOST_SLIP * fmax(now->step, theirs(p, border)->step))
        offer(p, path, FINE_TO_NUDGE);
}

/* No lag can make an encode's first frames resemble a part that was trimmed off before them. */
static double cost_of_trim(const VhPaths *p, int64_t foreseen, int64_t frame)
{
    if (frame < foreseen || !vh_sequence_has(&p->sequences[VH_REFERENCE], foreseen))
        return 0;
    const double ratio =
        vh_paths_mismatch(p, p->end, frame) / vh_paths_mismatch(p, p->end, foreseen);
    return fmin(4 * fmax(log(ratio) - 0.1, 0), MOST_COST);
}

static void offer_starts(const VhPaths *p, const VhPath *from)
{
    const Row *row = row_of(p, p->end);
    const int64_t foreseen = vh_paths_foresee(p, from, p->end);
    const bool is_due = from->move == VH_STEP;
    /* At a higher rate, a nudge must explain the first repeats better than a leader does. */
    const double fine = p->end && ours(p, p->end)->step < 0.99 * theirs(p, p->oldest)->step
                            ? FINE_TO_NUDGE + 0.1
                            : FINE_TO_START;
    if (foreseen == VH_TOO_EARLY || is_due)
        offer(p, go_on(from, foreseen, foreseen, VH_STEP), 0);
    if (p->trusts_timestamps)
        return;
    if (foreseen != VH_TOO_EARLY && !p->oldest)
        offer(p, go_on(from, foreseen, VH_TOO_EARLY, VH_START), FINE_FOR_A_LEADER);
    for (int64_t frame = row->first; frame < row->end; frame++) {
        const bool are_first = !p->end && !frame && !p->is_lined_up;
        const VhPath path = go_on(from, are_first ? 0 : foreseen, frame, VH_START);
        /* A leader before a trimmed start would be a cheap way round the first frame's evidence. */
        const bool does_both = from->move == VH_START && vh_is_frame(foreseen) && frame > foreseen;
        if (frame != foreseen && are_first)
            offer_jump(p, path, FINE_FOR_FIRST_FRAMES);
        else if (frame != foreseen)
            offer_jump(p, path, (does_both ? 2 * fine : fine) + cost_of_trim(p, foreseen, frame));
    }
}

/* What has just lost a frame may well lose another. */
static double fine_to_jump(const VhPaths *p, const VhPath *from, int64_t distance)
{
    enum { RECENT = 10 };
    if (from->last_jump && p->end - from->last_jump <= RECENT && distance > 0)
        return FINE_TO_JUMP / 2;
    const double credit = llabs(distance) <= VH_NEAR ? p->credits[distance > 0] : 0;
    return fmax(FINE_TO_JUMP - credit, FINE_TO_RESUME);
}

/* An encoder that follows its source this closely does not skip a frame by itself. */
static double fine_to_hold(const VhPaths *p, const VhPath *from, int64_t foreseen)
{
    const VhSequence *distorted = &p->sequences[VH_DISTORTED],
                     *reference = &p->sequences[VH_REFERENCE];
    const double fine = fine_to_jump(p, from, -1);
    if (!vh_sequence_has(reference, foreseen) || !are_in_step(p, from, p->end) ||
        !have_one_rate(p, p->end, from->frame))
        return fine;
    const double change = vh_sequence_change(reference, from->frame, foreseen);
    const bool is_plain = vh_sequence_change(distorted, p->end - 1, p->end) < change / 50 &&
                          vh_paths_mismatch(p, p->end - 1, from->frame) + VH_VISIBLE < change / 2;
    return is_plain ? fmin(fine, FINE_TO_JUMP / 2) : fine;
}

static void offer_steps(const VhPaths *p, const VhPath *from)
{
    const int64_t foreseen = vh_paths_foresee(p, from, p->end);
    const bool holds = from->move == VH_HOLD;
    if (!holds || foreseen != from->frame)
        offer(p, go_on(from, foreseen, foreseen, VH_STEP), 0);
    if (!vh_sequence_has(&p->sequences[VH_REFERENCE], from->frame) || p->trusts_timestamps)
        return;
    if (holds || foreseen > from->frame)
        offer(p, go_on(from, foreseen, from->frame, VH_HOLD),
              holds ? 0 : fine_to_hold(p, from, foreseen));
    if (holds || !p->uses_times ||
        (are_in_step(p, from, p->end) && have_one_rate(p, p->end, from->frame)))
        return;
    const int64_t near = VH_MIN(foreseen, p->sequences[VH_REFERENCE].end);
    for (int way = -1; way <= 1; way += 2)
        (from->by_index ? offer_time : offer_nudge)(p, go_on(from, foreseen, near + way, VH_NUDGE));
}

static const VhPath *cheaper(const VhPath *a, const VhPath *b)
{
    return !isfinite(b->cost) || (a && a->cost <= b->cost) ? a : b;
}

/* Into each frame, from the cheapest path that ended before it. */
static void offer_jumps(const VhPaths *p, const Row *last, bool from_holds)
{
    const Row *row = row_of(p, p->end);
    const VhPath *from = NULL;
    int64_t foreseen = 0;
    for (int64_t frame = row->first + 1; frame < row->end && !p->trusts_timestamps; frame++) {
        const VhPath *previous = from;
        if (last && frame - 1 < last->end)
            from = cheaper(from, &(from_holds ? last->holds : last->shows)[(frame - 1) % RING]);
        else if (!last && vh_is_frame(p->base.frame) && from_holds == (p->base.move == VH_HOLD))
            from = &p->base;
        if (from != previous)
            foreseen = vh_paths_foresee(p, from, p->end);
        if (!from || frame == foreseen)
            continue;
        if (!from->by_index && frame == p->end + from->offset && !have_one_rate(p, p->end, frame) &&
            p->uses_times)
            offer_index(p, go_on(from, foreseen, frame, VH_NUDGE));
        if (from_holds && frame < foreseen)
            offer_jump(p, go_on(from, foreseen, frame, VH_RESUME), FINE_TO_RESUME);
        else
            offer_jump(p, go_on(from, foreseen, frame, VH_JUMP),
                       fine_to_jump(p, from, frame - foreseen));
    }
}

static int start_row(VhPaths *p, int64_t reach)
{
    VhMoment *entry = vh_moment(&p->sequences[VH_DISTORTED], p->end);
    if (!entry->extra) {
        entry->extra = malloc(sizeof(Row));
        if (!entry->extra)
            return -ENOMEM;
        row_of(p, p->end)->known_end = row_of(p, p->end)->end = 0;
    }
    Row *row = entry->extra;
    row->first = p->oldest;
    row->end = VH_MAX(row->end, VH_MIN(reach, p->sequences[VH_REFERENCE].end));
    if (p->end > p->first)
        row->end = VH_MAX(row->end, row_of(p, p->end - 1)->end);
    row->least = row->early.cost = row->late.cost = INFINITY;
    for (int64_t frame = row->first; frame < row->end; frame++) {
        row->shows[frame % RING].cost = row->holds[frame % RING].cost = INFINITY;
        if (!vh_paths_are_unlike(p, p->end, frame))
            row->least = fmin(row->least, vh_paths_mismatch(p, p->end, frame));
    }
    return 0;
}

static void offer_all(const VhPaths *p, const VhPath *from)
{
    if (isfinite(from->cost) && from->frame == VH_TOO_EARLY)
        offer_starts(p, from);
    else if (isfinite(from->cost))
        offer_steps(p, from);
}

int vh_paths_extend(VhPaths *p, int64_t reach)
{
    if (start_row(p, reach) < 0)
        return -ENOMEM;
    const Row *last = p->end > p->first ? row_of(p, p->end - 1) : NULL;
    offer_all(p, last ? &last->early : &p->base);
    for (int64_t frame = p->oldest; last && frame < last->end; frame++) {
        offer_all(p, &last->shows[frame % RING]);
        offer_all(p, &last->holds[frame % RING]);
    }
    if (last)
        offer_all(p, &last->late);
    offer_jumps(p, last, false);
    offer_jumps(p, last, true);
    p->end++;
    return 0;
}

const VhPath *vh_paths_best(const VhPaths *p)
{
    if (p->end == p->first)
        return &p->base;
    const Row *row = row_of(p, p->end - 1);
    const VhPath *best = cheaper(NULL, &row->late);
    /* A leader that the timestamps do not show must lead to something. */
    if (isfinite(row->early.cost) && row->early.move == VH_STEP)
        best = cheaper(best, &row->early);
    for (int64_t frame = row->first; frame < row->end; frame++)
        best = cheaper(cheaper(best, &row->shows[frame % RING]), &row->holds[frame % RING]);
    return best ? best : &row->early;
}

double vh_paths_rivalry(const VhPaths *p)
{
    const Row *row = row_of(p, p->end - 1);
    const VhPath *best = vh_paths_best(p);
    double least = best->cost - best->fines;
    for (int64_t frame = row->first; frame < row->end; frame++) {
        const VhPath *const rivals[] = {&row->shows[frame % RING], &row->holds[frame % RING]};
        for (size_t i = 0; i < VH_COUNT(rivals); i++)
            if (isfinite(rivals[i]->cost))
                least = fmin(least, rivals[i]->cost - rivals[i]->fines);
    }
    return best->cost - best->fines - least;
}

void vh_paths_move_picture(VhPaths *p, int64_t from, int64_t to)
{
    const VhSequence *distorted = &p->sequences[VH_DISTORTED],
                     *reference = &p->sequences[VH_REFERENCE];
    VhSignature *const picture = theirs(p, from)->signature;
    vh_moment(reference, from)->signature = theirs(p, to)->signature;
    vh_moment(reference, to)->signature = picture;
    for (int64_t frame = reference->first; frame < reference->end; frame++)
        for (int i = 0; i < VH_CACHED_CHANGES; i++)
            vh_moment(reference, frame)->changes[i] = NAN;
    for (int64_t number = distorted->first; number < distorted->end; number++)
        if (row_of(p, number))
            row_of(p, number)->known_end = 0;
}
