/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling from thumbnails which reference frame a distorted frame was made from. */
#include "match/misalignment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "Clearly better" is this share of the paired frame's mismatch, in one frame. */
#define CLEARLY 0.6
/* A frame whose neighbour leaves only this share is a stray: it was made from that neighbour. */
#define BY_FAR 0.15
/* If the mismatch rises by this factor on both sides, the paired frame is the true partner. */
#define STEEPLY 1.5
enum { REACH = 32, KEPT = REACH + 1, FRAMES_TO_WARN = 4, MOST_WARNINGS = 3 };
/* So many strays, none further than this from the last, are a pattern. */
enum { STRAYS_TO_WARN = 8, STRAY_GAP = 30 };

typedef struct Pair {
    VhThumbnails thumbnails;
    VhMeasured distorted, reference;
    double mismatch;
    bool stray;
    bool settled; /* so far, nothing suggests that a further frame could match better */
} Pair;

/* The frames in which one offset was clearly better, since it last was no better. */
typedef struct Streak {
    int length;
    int64_t start;
    double ratio; /* of its mismatch to the paired frame's, lately */
} Streak;

struct VhMisalignmentCheck {
    int64_t n_pairs;
    Pair pairs[KEPT];
    Streak streaks[2 * REACH + 1];
    int n_warnings, warned_offset, n_growths;
    int n_strays;
    int64_t first_stray, last_stray;
    char warning[512];
};

VhMisalignmentCheck *vh_misalignment_create(void)
{
    return calloc(1, sizeof(VhMisalignmentCheck));
}

static void weigh(VhMisalignmentCheck *check, int offset, int64_t frame, Pair *own,
                  const Pair *other)
{
    Streak *streak = &check->streaks[REACH + offset];
    if (abs(offset) > 1 && own->settled && !streak->length)
        return;
    const double ratio = vh_mismatch(&own->distorted, &other->reference) / own->mismatch;
    if (abs(offset) == 1) {
        own->stray |= ratio < BY_FAR;
        own->settled &= ratio > STEEPLY || own->mismatch * CLEARLY < VH_MISMATCH_NOISE;
    }
    if (ratio < CLEARLY) {
        if (!streak->length++)
            *streak = (Streak){1, frame, ratio};
        streak->ratio = (streak->ratio + ratio) / 2;
    } else if (ratio > 1) {
        streak->length = 0;
    }
}

/* 0 while no offset has a streak, or the best one's is still short. */
static int established_offset(const VhMisalignmentCheck *check)
{
    const Streak *best = NULL;
    for (const Streak *streak = check->streaks; streak <= &check->streaks[REACH + REACH];
         streak++) {
        if (streak->length && (!best || streak->ratio < best->ratio))
            best = streak;
    }
    return best && best->length >= FRAMES_TO_WARN ? (int)(best - check->streaks) - REACH : 0;
}

static const char *warn_of_offset(VhMisalignmentCheck *check, int offset)
{
    if (offset == check->warned_offset)
        return NULL;
    const bool grows =
        offset * check->warned_offset >= 0 && abs(offset) > abs(check->warned_offset);
    check->warned_offset = offset;
    check->n_warnings++;
    check->n_growths += grows;
    if (check->n_growths == MOST_WARNINGS) {
        (void)snprintf(
            check->warning, sizeof check->warning,
            "the offset keeps growing, to %+d at frame %" PRId64 ", so the inputs run at "
            "different frame rates, whatever their timestamps say. ffmpeg's -r before an "
            "-i relabels a rate, and after it drops or repeats frames. Use pair=content.",
            offset, check->streaks[REACH + offset].start);
        return check->warning;
    }
    (void)snprintf(check->warning, sizeof check->warning,
                   "the inputs look misaligned from frame %" PRId64 " on: distorted frames match "
                   "the reference better at offset %+d, as if frames had been %s, so the scores "
                   "are too low. pair=content follows such changes, and align=%d corrects an "
                   "offset that is there from the start; "
                   "guard=0 turns this check off.",
                   check->streaks[REACH + offset].start, offset,
                   offset > 0 ? "dropped" : "repeated", 2 * abs(offset));
    return check->warning;
}

/* Single frames that keep going astray make no streak, as when a frame rate was converted. */
static const char *count_stray(VhMisalignmentCheck *check, int64_t frame)
{
    if (!check->n_strays || frame - check->last_stray > STRAY_GAP) {
        check->n_strays = 0;
        check->first_stray = frame;
    }
    check->last_stray = frame;
    if (++check->n_strays < STRAYS_TO_WARN)
        return NULL;
    check->n_warnings++;
    (void)snprintf(check->warning, sizeof check->warning,
                   "single frames look misaligned from frame %" PRId64 " on: they match a "
                   "neighbouring reference frame far better, so their scores are too low. The "
                   "encoder may repeat frames, or the two frame rates were converted in different "
                   "ways. Use pair=content; guard=0 turns this check off.",
                   check->first_stray);
    return check->warning;
}

static VhMeasured keep(VmafHipThumbnail *copy, VhMeasured measured)
{
    measured.cells = memcpy(copy->cells, measured.cells, sizeof copy->cells);
    return measured;
}

const char *vh_misalignment_add(VhMisalignmentCheck *check, int64_t frame, const VhComparison *pair)
{
    if (check->n_warnings == MOST_WARNINGS)
        return NULL;
    Pair *newest = &check->pairs[check->n_pairs % KEPT];
    newest->distorted = keep(&newest->thumbnails.distorted, pair->distorted);
    newest->reference = keep(&newest->thumbnails.reference, pair->reference);
    newest->mismatch = pair->mismatch;
    newest->stray = false;
    newest->settled = true;
    for (int age = 1; age <= REACH && age <= check->n_pairs; age++) {
        Pair *older = &check->pairs[(check->n_pairs - age) % KEPT];
        weigh(check, -age, frame, newest, older);
        weigh(check, age, frame - age, older, newest);
    }
    const bool last_strayed = check->n_pairs && check->pairs[(check->n_pairs - 1) % KEPT].stray;
    check->n_pairs++;

    const int offset = established_offset(check);
    if (offset)
        return warn_of_offset(check, offset);
    return last_strayed && !check->n_warnings ? count_stray(check, frame - 1) : NULL;
}
