/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The signatures and the times of one input's latest frames. */
#ifndef VH_MATCH_SEQUENCE_H
#define VH_MATCH_SEQUENCE_H

#include "match/signature.h"

enum { VH_CACHED_CHANGES = 8, VH_RECENT_STEPS = 9 };

typedef struct VhMoment {
    VhSignature *signature;
    double time;                       /* in seconds. It rises, whatever the timestamps do. */
    double step;                       /* the usual time between frames, up to here */
    double changes[VH_CACHED_CHANGES]; /* from the frames before it; NaN until it is known */
    void *extra;                       /* its user's, which is freed with it */
    double step_before;                /* that the last few frames before it had */
} VhMoment;

/* Starts as zeros but for the rate. Frames count from 0. */
typedef struct VhSequence {
    double rate; /* as the file declares it, or 0 */
    VhMoment *ring;
    int64_t first, end, capacity;
    bool ended;
    double correction; /* added to timestamps */
    double steps[VH_RECENT_STEPS];
} VhSequence;

/* Copies the signature. `time` may be NaN. Fails only with -ENOMEM. */
int vh_sequence_add(VhSequence *sequence, const VhSignature *signature, double time);

static inline VhMoment *vh_moment(const VhSequence *sequence, int64_t number)
{
    return &sequence->ring[number & (sequence->capacity - 1)];
}

static inline bool vh_sequence_has(const VhSequence *sequence, int64_t number)
{
    return number >= sequence->first && number < sequence->end;
}

/* vh_change between two of its frames. */
double vh_sequence_change(const VhSequence *sequence, int64_t one, int64_t other);

void vh_sequence_drop_before(VhSequence *sequence, int64_t number);
void vh_sequence_free(VhSequence *sequence);

#endif
