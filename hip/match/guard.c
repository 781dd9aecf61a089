/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/guard.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A flash or a damaged second is no wrong input, but this many frames in a row are. */
enum { LONG_STREAK = 50, SPACE_PERIOD = 13, ASTRAY_TO_FAIL = 2 };

static int64_t count_unlike(const VhGuard *g)
{
    int64_t count = 0;
    for (VhResemblance kind = VH_OTHER_PICTURE; kind < VH_RESEMBLANCES; kind++)
        count += g->counts[kind];
    return count;
}

static void doubt_unlike(VhGuard *g, int64_t frame)
{
    static const char *const turns[VH_RESEMBLANCES][2] = {
        [VH_UPSIDE_DOWN] = {"upside down", "vflip"},
        [VH_MIRRORED] = {"mirrored", "hflip"},
        [VH_TURNED_ROUND] = {"rotated by 180 degrees", "hflip,vflip"},
    };
    VhResemblance commonest = VH_OTHER_PICTURE;
    for (VhResemblance kind = commonest; kind < VH_RESEMBLANCES; kind++)
        if (g->counts[kind] > g->counts[commonest])
            commonest = kind;
    if (commonest == VH_OTHER_PICTURE)
        vh_doubt(
            g->doubter, "unrelated",
            "The inputs do not look like the same video, from frame %" PRId64 " on. Check that "
            "these are the right files, that they start at about the same moment, and the size "
            "and pixel format of raw input.",
            frame);
    else
        vh_doubt(g->doubter, "misaligned",
                 "The distorted video is %s from frame %" PRId64 " on. If all of it is, %s.",
                 turns[commonest][0], frame,
                 vh_remedy_filter(g->doubter, VH_DISTORTED, "%s", turns[commonest][1]).text);
}

static VhResemblance look_for_unrelated(VhGuard *g, const VhSignature *const pair[2], int64_t frame)
{
    const VhResemblance resemblance = vh_resemblance(pair[VH_DISTORTED], pair[VH_REFERENCE]);
    if (resemblance == VH_SAME_PICTURE)
        g->streak = 0;
    if (resemblance >= VH_OTHER_PICTURE) {
        if (!count_unlike(g))
            g->first_unlike = frame;
        if (!g->streak++)
            g->streak_start = frame;
    }
    g->counts[resemblance]++;
    if (g->streak == LONG_STREAK)
        doubt_unlike(g, g->streak_start);
    return resemblance;
}

static void doubt_space_drift(VhGuard *g, int64_t frame)
{
    vh_doubt(g->doubter, "misaligned",
             "By frame %" PRId64 ", the distorted picture is shifted or zoomed against the "
             "reference's, in a way that the first frames did not show. Give both inputs the "
             "same crop%s.",
             frame, g->doubter->names_flags ? "" : ", or use vmaf-hip score");
}

static void doubt_time_drift(VhGuard *g)
{
    vh_doubt(g->doubter, "misaligned",
             "The inputs show the same scene at different moments, and are further apart than "
             "matching looks, which is at least %d frames. Trim the one that starts earlier%s.",
             VMAFHIP_LONGEST_LOSS, g->doubter->names_flags ? "" : ", or use vmaf-hip score");
}

static void check_pictures(VhGuard *g, const VhDecision *decision, int64_t frame)
{
    const VhSequence *sequences = g->follower.paths.sequences;
    const VhSignature *const pair[2] = {
        vh_moment(&sequences[VH_DISTORTED], decision->number)->signature,
        vh_moment(&sequences[VH_REFERENCE], decision->frame)->signature};
    const bool is_alike =
        !decision->is_held && look_for_unrelated(g, pair, frame) == VH_SAME_PICTURE;
    const int n_apart = g->time_drift.n_apart;
    if (vh_time_drift_add(&g->time_drift, g->pixels, is_alike ? pair : NULL))
        g->space_drift.streak ? doubt_space_drift(g, frame) : doubt_time_drift(g);
    if (g->time_drift.n_apart > n_apart)
        vh_follower_alarm(&g->follower);
    if (is_alike && g->space_drift.least[0] && g->n_judged++ % SPACE_PERIOD == 0 &&
        vh_space_drift_add(&g->space_drift, g->pixels, pair))
        doubt_space_drift(g, frame);
}

static void doubt_fixed_pairs(VhGuard *g, const VhDecision *decision, const VhPair *pair)
{
    const int64_t offset = decision->frame - pair->numbers[VH_REFERENCE];
    char where[64] = "no frame of the reference";
    if (vh_is_frame(decision->frame))
        vh_snprintf(where, sizeof where, "the reference %" PRId64 " frame(s) %s",
                    (int64_t)llabs(offset), offset > 0 ? "later" : "earlier");
    vh_doubt(g->doubter, "misaligned",
             "The inputs are out of line: frame %" PRId64 " shows %s%s. %s", pair->frame_number,
             where, vh_is_frame(decision->frame) ? " than the frame that it meets" : "",
             g->fixed_by);
}

void vh_guard_judge(VhGuard *g, const VhDecision *decision, const VhPair *pair)
{
    if (!pair->is_in_range || !vh_is_frame(decision->frame))
        return;
    vh_events_add(&g->events, decision, pair->frame_number, pair->time);
    if (decision->is_stranded)
        vh_doubt(
            g->doubter, "misaligned",
            "Near frame %" PRId64 ", the distorted video goes on late, after other pictures or "
            "after a freeze that is too long to follow. Cut those frames out, or score the parts "
            "before and after them on their own.",
            pair->frame_number);
    if (g->checks_pictures)
        check_pictures(g, decision, pair->frame_number);
}

/* Where two rules for the timestamps differ by a frame, only the pictures count. */
static bool is_astray(const VhGuard *g, const VhDecision *decision, int64_t fixed)
{
    const VhPaths *paths = &g->follower.paths;
    if (!vh_is_frame(fixed) || decision->frame == fixed)
        return false;
    if (!vh_is_frame(decision->frame))
        return decision->has_departed;
    if (!vh_sequence_has(&paths->sequences[VH_REFERENCE], fixed) ||
        llabs(decision->frame - fixed) > VH_NEAR)
        return decision->has_departed ||
               vh_moment(&paths->sequences[VH_DISTORTED], decision->number)->signature->variance >
                   1;
    const double ratio = vh_paths_mismatch(paths, decision->number, fixed) /
                         vh_paths_mismatch(paths, decision->number, decision->frame);
    return decision->has_departed ? fabs(ratio - 1) > 1e-3 : ratio > 2.5;
}

static void compare(VhGuard *g, const VhDecision *decision, const VhPair *pair)
{
    if (decision->frame == pair->numbers[VH_REFERENCE]) {
        vh_guard_judge(g, decision, pair);
    } else if (is_astray(g, decision, pair->numbers[VH_REFERENCE]) &&
               ++g->n_astray == ASTRAY_TO_FAIL) {
        doubt_fixed_pairs(g, decision, pair);
        g->has_stopped = true;
    }
}

static int remember(VhGuard *g, const VhPair *pair)
{
    if (g->n_watched == g->capacity) {
        VhPair *watched = realloc(g->watched, (g->capacity + 64) * sizeof *watched);
        if (!watched)
            return -ENOMEM;
        g->watched = watched;
        g->capacity += 64;
    }
    g->watched[g->n_watched++] = *pair;
    return 0;
}

int vh_guard_watch(VhGuard *g, const VhPair *pair)
{
    if (g->has_stopped)
        return 0;
    int answer = pair ? remember(g, pair) : 0, count = 0;
    for (int side = 0; side < 2 && !pair; side++)
        vh_follower_add(&g->follower, side, NULL, 0);
    for (const VhDecision *decision; answer >= 0 && count < g->n_watched && !g->has_stopped;
         count++) {
        answer = vh_follower_next(&g->follower, &decision);
        if (answer != VMAFHIP_MATCHED)
            break;
        compare(g, decision, &g->watched[count]);
    }
    g->n_watched -= count;
    if (count)
        memmove(g->watched, g->watched + count, g->n_watched * sizeof *g->watched);
    return answer < 0 ? vh_pixels_lack_memory(g->pixels) : g->pixels->status;
}

int vh_guard_watch_thumbnails(VhGuard *g, const VmafHipThumbnail *const pair[2], VhPair about)
{
    for (int side = 0; side < 2 && !g->has_stopped; side++) {
        const VhSignature signature = vh_signature_of(pair[side]->cells, VMAFHIP_THUMBNAIL_WIDTH,
                                                      VMAFHIP_THUMBNAIL_HEIGHT, g->pixels->level);
        about.numbers[side] = g->follower.paths.sequences[side].end;
        if (vh_follower_add(&g->follower, side, &signature, NAN) < 0)
            return vh_pixels_lack_memory(g->pixels);
    }
    return vh_guard_watch(g, &about);
}

void vh_guard_restart(VhGuard *g, VhStart start, const double rates[2], const int most[2])
{
    vh_follower_free(&g->follower);
    memset(&g->follower, 0, sizeof g->follower);
    vh_follower_start(&g->follower, start, rates, most);
    g->n_watched = 0;
}

void vh_guard_conclude(VhGuard *g)
{
    if (g->n_watched)
        vh_guard_watch(g, NULL);
    if (count_unlike(g) > g->counts[VH_SAME_PICTURE])
        doubt_unlike(g, g->first_unlike);
    if (vh_time_drift_prevails(&g->time_drift))
        doubt_time_drift(g);
    vh_doubt_events(&g->events, g->doubter);
}

void vh_guard_free(VhGuard *g)
{
    vh_follower_free(&g->follower);
    vh_time_drift_free(&g->time_drift);
    json_decref(g->events.list);
    free(g->watched);
}
