/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling from thumbnails which reference frame a distorted frame was made from. */
#include "scorer/misalignment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "metrics/thumbnail/thumbnail.h"

/* A mismatch below this, an error of a quarter of an 8-bit step in each cell, is noise. */
#define NOISE 16.0
/* For the check, "clearly better" is this share of the paired frame's mismatch, in one frame. */
#define CLEARLY 0.6
/* An offset is judged on all frames together, and was asked for, so less will do. */
#define ON_THE_WHOLE 0.85
/* A frame whose neighbour leaves only this share is a stray: it was made from that neighbour. */
#define BY_FAR 0.15
/* If the mismatch rises by this factor on both sides, the paired frame is the true partner. */
#define STEEPLY 1.5
enum { REACH = 32, KEPT = REACH + 1, FRAMES_TO_WARN = 4, MOST_WARNINGS = 3 };
/* So many strays, none further than this from the last, are a pattern. */
enum { STRAYS_TO_WARN = 8, STRAY_GAP = 30 };

static double dot(const VmafHipThumbnail *a, const VmafHipThumbnail *b)
{
    int64_t total = 0;
    for (int first = 0; first < THUMBNAIL_CELLS; first += VMAFHIP_THUMBNAIL_WIDTH) {
        int32_t sum = 0; /* holds one row of 12-bit products */
        for (int i = first; i < first + VMAFHIP_THUMBNAIL_WIDTH; i++)
            sum += (int16_t)a->cells[i] * (int16_t)b->cells[i];
        total += sum;
    }
    return (double)total / THUMBNAIL_CELLS;
}

typedef struct Spread {
    double mean, variance;
} Spread;

static Spread spread_of(const VmafHipThumbnail *thumbnail)
{
    uint32_t sum = 0;
    for (int i = 0; i < THUMBNAIL_CELLS; i++)
        sum += thumbnail->cells[i];
    const double mean = (double)sum / THUMBNAIL_CELLS;
    return (Spread){mean, dot(thumbnail, thumbnail) - mean * mean};
}

/* What no change of brightness and contrast explains, so that a fade's frames all match alike. */
static double mismatch(const VmafHipThumbnail *distorted, Spread d,
                       const VmafHipThumbnail *reference, Spread r)
{
    const double covariance = dot(distorted, reference) - d.mean * r.mean;
    const bool related = covariance > 0 && r.variance > 0;
    return NOISE + d.variance - (related ? covariance * covariance / r.variance : 0);
}

typedef struct Pair {
    VhThumbnails thumbnails;
    Spread distorted, reference;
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
    VhInstance *instance;
    int64_t n_pairs;
    Pair pairs[KEPT];
    Streak streaks[2 * REACH + 1];
    int n_warnings, warned_offset;
    int n_strays;
    int64_t first_stray, last_stray;
    char warning[400];
};

int vh_misalignment_create(VhMisalignmentCheck **created, const VhGeometry *geometry,
                           const VmafHipMessages *messages)
{
    VhMisalignmentCheck *check = *created = calloc(1, sizeof *check);
    if (!check)
        return vh_out_of_memory(messages);
    int status = vh_instance_create(&check->instance, vh_metric_named("thumbnail"), messages);
    if (status == 0)
        status = vh_instance_setup(check->instance, geometry, messages);
    if (status < 0)
        vh_misalignment_destroy(created);
    return status;
}

void vh_misalignment_destroy(VhMisalignmentCheck **destroyed)
{
    if (*destroyed)
        vh_instance_destroy(&(*destroyed)->instance);
    free(*destroyed);
    *destroyed = NULL;
}

VhInstance *vh_misalignment_instance(const VhMisalignmentCheck *check)
{
    return check->instance;
}

static void weigh(VhMisalignmentCheck *check, int offset, int64_t frame, Pair *own,
                  const Pair *other)
{
    Streak *streak = &check->streaks[REACH + offset];
    if (abs(offset) > 1 && own->settled && !streak->length)
        return;
    const double ratio = mismatch(&own->thumbnails.distorted, own->distorted,
                                  &other->thumbnails.reference, other->reference) /
                         own->mismatch;
    if (abs(offset) == 1) {
        own->stray |= ratio < BY_FAR;
        own->settled &= ratio > STEEPLY || own->mismatch * CLEARLY < NOISE;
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
    check->warned_offset = offset;
    check->n_warnings++;
    (void)snprintf(check->warning, sizeof check->warning,
                   "the inputs look misaligned from frame %" PRId64 " on: distorted frames match "
                   "the reference better at offset %+d, as if frames had been %s, so the scores "
                   "are too low. align=%d corrects an offset that is there from the start; "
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
                   "ways; guard=0 turns this check off.",
                   check->first_stray);
    return check->warning;
}

const char *vh_misalignment_add(VhMisalignmentCheck *check, int64_t frame, const void *record)
{
    if (check->n_warnings == MOST_WARNINGS)
        return NULL;
    Pair *newest = &check->pairs[check->n_pairs % KEPT];
    newest->thumbnails = *(const VhThumbnails *)record;
    newest->distorted = spread_of(&newest->thumbnails.distorted);
    newest->reference = spread_of(&newest->thumbnails.reference);
    newest->mismatch = mismatch(&newest->thumbnails.distorted, newest->distorted,
                                &newest->thumbnails.reference, newest->reference);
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

typedef struct Clips {
    const VmafHipThumbnail *distorted, *reference;
    int n_distorted, n_reference;
} Clips;

/* Compares two offsets on the distorted frames that have a partner under both. */
static bool fits_better(const Clips *clips, int offset, int rival)
{
    const int first = VH_MAX(0, -VH_MIN(offset, rival));
    const int end = VH_MIN(clips->n_distorted, clips->n_reference - VH_MAX(offset, rival));
    double sums[2] = {0};
    for (int i = first; i < end; i++) {
        const VmafHipThumbnail *distorted = &clips->distorted[i];
        const Spread spread = spread_of(distorted);
        for (int side = 0; side < 2; side++) {
            const VmafHipThumbnail *reference = &clips->reference[i + (side ? rival : offset)];
            sums[side] += mismatch(distorted, spread, reference, spread_of(reference));
        }
    }
    return sums[0] < ON_THE_WHOLE * sums[1];
}

bool vmafhip_find_offset(const VmafHipThumbnail *distorted, int n_distorted,
                         const VmafHipThumbnail *reference, int n_reference, int max_offset,
                         int *offset)
{
    const Clips clips = {distorted, reference, n_distorted, n_reference};
    const int reach = VH_MIN(max_offset, VH_MAX(n_distorted, n_reference));
    int best = 0;
    for (int distance = 1; distance <= reach; distance++) {
        if (fits_better(&clips, distance, best))
            best = distance;
        if (fits_better(&clips, -distance, best))
            best = -distance;
    }
    /* If the true offset is out of reach, the one just beyond the best fits no worse. */
    const bool clear = fits_better(&clips, best, best - 1) && fits_better(&clips, best, best + 1);
    *offset = clear ? best : 0;
    return clear;
}
