/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/by_content.h"

#include <math.h>
#include <stdlib.h>

#include "compute/portable.h"
#include "match/signature.h"

/* In frames: how far it looks past the expected one, how long it waits, and how many it keeps. */
enum { REACH = VMAFHIP_LONGEST_LOSS + 1, LAG = 16, WINDOW = 128 };

/* Costs are natural logarithms of the ratio of two mismatches. */
#define FINE 0.06
#define FINE_A_FRAME 0.002
/* Going back to an earlier pace is likelier than finding a new one. */
#define FINE_TO_RETURN 0.04
/* It takes more to leave timestamps of one rate that have been right for this many seconds. */
#define FINE_TO_DOUBT 0.4
#define SECONDS_TO_TRUST 2.0
/* So that one odd frame, such as a flash, cannot move the path far. */
#define MOST_COST 3.0
/*
 * Where the reference changes by less than this share of the encode's error from frame to frame, an
 * encoder lags behind it. A better fit then counts only beyond some slack.
 */
#define FAINT_CHANGE 0.4
#define MOST_SLACK 0.6
/* A change up to this size that does not grow with time is grain, which encoders freeze. */
#define HEAVIEST_GRAIN 20.0
/* Past the reference's end, a frame that fits this much worse than the last pair is no repeat. */
#define OTHER_PICTURE 1.5

/* Times that always rise, whatever the timestamps do. */
typedef struct Clock {
    int64_t count;
    double last, step, offset;
    bool ended;
} Clock;

/* The cheapest path that ends at one reference frame. */
typedef struct Path {
    double cost;
    double shift, earlier_shift; /* from a distorted frame's time to its reference frame's */
    double last_surprise;        /* the time of its last step that was not foreseen */
    double mismatch;
    int64_t from; /* its reference frame for the distorted frame before */
} Path;

/* One distorted frame's paths, for the reference frames from `first` up to `end`. */
typedef struct Choices {
    double time;
    int64_t first, end;
    Path paths[WINDOW];
} Choices;

struct VhMatcher {
    Clock distorted, reference;
    int64_t oldest; /* reference frame that may still be matched */
    double times[WINDOW];
    VhSignature signatures[WINDOW];
    double changes[WINDOW][2]; /* mismatches with the frames 1 and 2 before */

    VhSignature waiting; /* the newest distorted frame, until the reference has caught up */
    int64_t n_weighed, n_decided;
    Choices choices[LAG + 1];
    int64_t last_match;
    double last_mismatch, last_time;
    bool ran_out;
};

VhMatcher *vh_matcher_create(void)
{
    VhMatcher *m = calloc(1, sizeof *m);
    if (m) {
        m->distorted.step = m->reference.step = 1.0 / 25;
        m->last_match = -1;
    }
    return m;
}

static void tick(Clock *clock, double time)
{
    if (!clock->count++) {
        clock->last = isfinite(time) ? time : 0;
    } else if (isfinite(time) && time + clock->offset > clock->last) {
        clock->step = time + clock->offset - clock->last;
        clock->last = time + clock->offset;
    } else {
        clock->last += clock->step;
        clock->offset = isfinite(time) ? clock->last - time : clock->offset;
    }
}

void vh_matcher_show(VhMatcher *m, VmafHipMatch asked, const VmafHipFormat *format,
                     const VmafHipFrame *frame, double time)
{
    const bool is_reference = asked == VMAFHIP_SHOW_REFERENCE;
    Clock *clock = is_reference ? &m->reference : &m->distorted;
    const int64_t place = clock->count % WINDOW;
    clock->ended = !frame;
    if (!frame)
        return;
    tick(clock, time);
    vh_signature_make(is_reference ? &m->signatures[place] : &m->waiting, format, frame);
    if (!is_reference)
        return;
    m->times[place] = clock->last;
    for (int age = 1; age <= 2 && age < clock->count; age++)
        m->changes[place][age - 1] = vh_signature_mismatch(
            &m->signatures[place], &m->signatures[(place + WINDOW - age) % WINDOW]);
}

/* Among those in the window, and not before `from`. As by time, the earlier of two wins. */
static int64_t nearest(const VhMatcher *m, double time, int64_t from)
{
    int64_t frame = VH_MAX(from, m->oldest);
    while (frame + 1 < m->reference.count &&
           m->times[frame % WINDOW] + m->times[(frame + 1) % WINDOW] < 2 * time - 1e-6)
        frame++;
    return frame;
}

static Choices *choices_of(VhMatcher *m, int64_t frame)
{
    return &m->choices[frame % (LAG + 1)];
}

static Path *path_to(Choices *choices, int64_t frame)
{
    return &choices->paths[frame - choices->first];
}

static int64_t cheapest(Choices *choices)
{
    int64_t best = choices->first;
    for (int64_t frame = best + 1; frame < choices->end; frame++)
        if (path_to(choices, frame)->cost < path_to(choices, best)->cost)
            best = frame;
    return best;
}

static int64_t expected_frame(VhMatcher *m)
{
    if (!m->n_weighed)
        return nearest(m, m->distorted.last, 0);
    Choices *last = choices_of(m, m->n_weighed - 1);
    const int64_t best = cheapest(last);
    return nearest(m, m->distorted.last + path_to(last, best)->shift, best);
}

/* Offers a path, which ended at `from`, to each reference frame from there on. */
static void extend(const VhMatcher *m, const Path *path, int64_t from, Choices *next)
{
    const int64_t foreseen = nearest(m, next->time + path->shift, from);
    const int64_t as_earlier = nearest(m, next->time + path->earlier_shift, from);
    const int64_t as_stamped = nearest(m, next->time, from);
    const bool same_rate = fabs(m->distorted.step / m->reference.step - 1) < 0.1;
    const double doubt =
        same_rate && next->time - path->last_surprise > SECONDS_TO_TRUST ? FINE_TO_DOUBT : 0;
    for (int64_t frame = VH_MAX(from, next->first); frame < next->end; frame++) {
        Path step = {path->cost, path->shift, path->earlier_shift, path->last_surprise,
                     .from = from};
        if (frame != foreseen) {
            const bool returns = frame == as_stamped || frame == as_earlier;
            step.last_surprise = next->time;
            step.cost += doubt + (returns ? FINE_TO_RETURN : FINE) +
                         FINE_A_FRAME * (double)llabs(frame - foreseen);
            step.earlier_shift = path->shift;
            step.shift = m->times[frame % WINDOW] - next->time;
            if (returns)
                step.shift = frame == as_stamped ? 0 : path->earlier_shift;
        }
        if (step.cost < path_to(next, frame)->cost)
            *path_to(next, frame) = step;
    }
}

static void add_evidence(const VhMatcher *m, Choices *next)
{
    int64_t best = next->first;
    for (int64_t frame = best; frame < next->end; frame++) {
        path_to(next, frame)->mismatch =
            vh_signature_mismatch(&m->waiting, &m->signatures[frame % WINDOW]);
        if (path_to(next, frame)->mismatch < path_to(next, best)->mismatch)
            best = frame;
    }
    const double least = path_to(next, best)->mismatch;
    const double *after = m->changes[VH_MIN(VH_MAX(best + 1, 2), next->end - 1) % WINDOW];
    const double change = fmax(after[0], m->changes[best % WINDOW][0]);
    const double grain = fmin(fmax(2 * after[0] - after[1], 0), HEAVIEST_GRAIN);
    const double slack = MOST_SLACK * fmax(1 - (change - grain) / least / FAINT_CHANGE, 0);
    for (Path *path = next->paths; path < path_to(next, next->end); path++)
        path->cost +=
            fmin(fmax(log(fmax(path->mismatch - grain, least) / least) - slack, 0), MOST_COST);
}

static void weigh_waiting_frame(VhMatcher *m)
{
    Choices *next = choices_of(m, m->n_weighed);
    next->time = m->distorted.last;
    next->first = m->oldest;
    next->end = m->reference.count;
    for (int i = 0; i < WINDOW; i++)
        next->paths[i] = (Path){.cost = INFINITY};
    if (m->n_weighed) {
        Choices *last = choices_of(m, m->n_weighed - 1);
        for (int64_t frame = last->first; frame < last->end; frame++)
            if (isfinite(path_to(last, frame)->cost))
                extend(m, path_to(last, frame), frame, next);
    } else {
        extend(m, &(Path){.last_surprise = -INFINITY}, 0, next);
    }
    add_evidence(m, next);
    m->n_weighed++;
}

/* Where a path of the newest distorted frame passed the oldest that is undecided. */
static int64_t trace_back(VhMatcher *m, int64_t end)
{
    for (int64_t frame = m->n_weighed - 1; frame > m->n_decided; frame--)
        end = path_to(choices_of(m, frame), end)->from;
    return end;
}

/* A repeat of the reference's last frame, unless the distorted video has gone on without it. */
static bool outlasts_reference(const VhMatcher *m, int64_t match, double time, double mismatch)
{
    return m->reference.ended && match == m->reference.count - 1 && match == m->last_match &&
           time - m->last_time > 0.9 * m->reference.step &&
           mismatch > OTHER_PICTURE * m->last_mismatch;
}

static VmafHipMatch decide(VhMatcher *m, int64_t *reference)
{
    Choices *newest = choices_of(m, m->n_weighed - 1), *own = choices_of(m, m->n_decided);
    const int64_t match = trace_back(m, cheapest(newest));
    for (int64_t frame = newest->first; frame < newest->end; frame++)
        if (isfinite(path_to(newest, frame)->cost) && trace_back(m, frame) < match)
            path_to(newest, frame)->cost = INFINITY;
    m->n_decided++;
    m->ran_out |= outlasts_reference(m, match, own->time, path_to(own, match)->mismatch);
    if (match != m->last_match) {
        m->last_mismatch = path_to(own, match)->mismatch;
        m->last_time = own->time;
    }
    *reference = m->last_match = m->oldest = match;
    return m->ran_out ? VMAFHIP_UNMATCHED : VMAFHIP_MATCHED;
}

VmafHipMatch vh_matcher_next(VhMatcher *m, int64_t *reference)
{
    for (;;) {
        const int64_t n_undecided = m->n_weighed - m->n_decided;
        *reference = m->oldest;
        if (n_undecided > LAG || (n_undecided && m->distorted.ended))
            return decide(m, reference);
        if (m->distorted.count == m->n_weighed)
            return m->distorted.ended ? VMAFHIP_MATCHES_END : VMAFHIP_SHOW_DISTORTED;
        if (m->reference.ended && !m->reference.count) {
            m->n_decided = ++m->n_weighed;
            return VMAFHIP_UNMATCHED;
        }
        if (m->reference.ended || m->reference.count >= expected_frame(m) + REACH)
            weigh_waiting_frame(m);
        else if (m->reference.count - m->oldest < WINDOW)
            return VMAFHIP_SHOW_REFERENCE;
        else if (n_undecided)
            return decide(m, reference);
        else
            m->oldest++;
    }
}
