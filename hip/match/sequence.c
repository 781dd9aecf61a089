/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/sequence.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "vmafhip.h"

/* Containers round times to milliseconds. */
#define ROUNDING 0.0011
#define USUAL_RATE 25

static int grow(VhSequence *s)
{
    const int64_t capacity = VH_MAX(2 * s->capacity, 16);
    VhMoment *ring = calloc(capacity, sizeof *ring);
    if (!ring)
        return -ENOMEM;
    for (int64_t number = s->first; number < s->end; number++)
        ring[number & (capacity - 1)] = *vh_moment(s, number);
    free(s->ring);
    s->ring = ring;
    s->capacity = capacity;
    return 0;
}

static double median_of(const double *steps, int count)
{
    for (int i = 0; i < count; i++) {
        int n_less = 0, n_equal = 0;
        for (int k = 0; k < count; k++) {
            n_less += steps[k] < steps[i];
            n_equal += steps[k] == steps[i];
        }
        if (n_less <= (count - 1) / 2 && (count - 1) / 2 < n_less + n_equal)
            return steps[i];
    }
    return 1.0 / USUAL_RATE;
}

/* Filters such as setpts leave stale rates behind, so a rate counts only if the steps agree. */
static double usual_step(const VhSequence *s)
{
    const int count = (int)VH_MIN(s->end, VH_RECENT_STEPS);
    const double median = median_of(s->steps, count);
    if (s->rate < 1e-6)
        return median;
    for (int i = 0; i < count && count < 3; i++)
        if (fabs(s->steps[i] - 1 / s->rate) <= ROUNDING)
            return 1 / s->rate;
    return !count || fabs(median - 1 / s->rate) <= ROUNDING ? 1 / s->rate : median;
}

/* It looks no further back than a chunk can. */
static double step_before(const VhSequence *s, double otherwise)
{
    double steps[VMAFHIP_MARGIN_BEFORE - 1];
    const int count = (int)VH_MIN(s->end - 1, (int64_t)VH_COUNT(steps));
    for (int i = 0; i < count; i++)
        steps[i] = s->steps[(s->end - 2 - i) % VH_RECENT_STEPS];
    return count > 0 ? median_of(steps, count) : otherwise;
}

/* A time that is repeated or a little early is a flaw of that frame alone. */
static double next_time(VhSequence *s, const VhMoment *last, double time)
{
    if (!isfinite(time))
        return last->time + last->step;
    if (time + s->correction < last->time - 4 * last->step)
        s->correction = last->time + last->step - time;
    return fmax(time + s->correction, last->time + 1e-6);
}

int vh_sequence_add(VhSequence *s, const VhSignature *signature, double time)
{
    if (s->end - s->first == s->capacity && grow(s) < 0)
        return -ENOMEM;
    VhMoment entry = {vh_signature_copy(signature), .time = isfinite(time) ? time : 0};
    if (!entry.signature)
        return -ENOMEM;
    if (s->end) {
        const VhMoment *last = vh_moment(s, s->end - 1);
        entry.time = next_time(s, last, time);
        s->steps[(s->end - 1) % VH_RECENT_STEPS] = entry.time - last->time;
    }
    entry.step = fmax(usual_step(s), 1e-6);
    entry.step_before = step_before(s, entry.step);
    if (s->end == 1)
        vh_moment(s, 0)->step = entry.step;
    for (int i = 0; i < VH_CACHED_CHANGES; i++)
        entry.changes[i] = NAN;
    *vh_moment(s, s->end++) = entry;
    return 0;
}

double vh_sequence_change(const VhSequence *s, int64_t one, int64_t other)
{
    const int64_t from = VH_MIN(one, other), to = VH_MAX(one, other);
    VhMoment *entry = vh_moment(s, to);
    if (from == to)
        return 0;
    double unkept = NAN,
           *kept = to - from > VH_CACHED_CHANGES ? &unkept : &entry->changes[to - from - 1];
    if (isnan(*kept))
        *kept = vh_change(vh_moment(s, from)->signature, entry->signature);
    return *kept;
}

static void drop_first(VhSequence *s)
{
    free(vh_moment(s, s->first)->signature);
    free(vh_moment(s, s->first++)->extra);
}

/* The newest stays, since the next time is reckoned from it. */
void vh_sequence_drop_before(VhSequence *s, int64_t number)
{
    while (s->first < VH_MIN(number, s->end - 1))
        drop_first(s);
}

void vh_sequence_free(VhSequence *s)
{
    while (s->first < s->end)
        drop_first(s);
    free(s->ring);
}
