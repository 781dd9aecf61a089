/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The filter pairs a chunk's frames itself, from the timestamps of a single run. So it is enough
 * that the reference's frames reach around the distorted ones.
 */
#include "tools/plan/split.h"

#include <math.h>
#include <stdlib.h>

#include "match/paths.h"
#include "tools/common/console.h"

/* The filter allows half the distance between frames. The rest is room for its rounding. */
static double reach(const Timeline *t, int64_t frame)
{
    const double time = timeline_seconds(t, frame);
    const double before = frame > 0 ? time - timeline_seconds(t, frame - 1) : INFINITY;
    const double after = frame + 1 < t->n_frames ? timeline_seconds(t, frame + 1) - time : INFINITY;
    return t->n_frames > 1 ? 0.45 * fmin(before, after) : 0;
}

static bool surely_meets(const Timeline *t, int64_t frame, double time)
{
    return fabs(timeline_seconds(t, frame) - time) <= reach(t, frame);
}

/* The frame that meets `time`. In doubt, the earlier or the later of the two around it. */
static int64_t partner(const Timeline *t, double time, bool later)
{
    const int64_t before = timeline_frame_at(t, time);
    const int64_t after = VH_MIN(before + 1, t->n_frames - 1);
    if (later)
        return surely_meets(t, before, time) ? before : after;
    return surely_meets(t, after, time) ? after : before;
}

/* The pairs that surely exist. The last chunk finds any further ones. */
static int64_t count_pairs(const Timeline *inputs, const SplitRules *rules)
{
    const Timeline *reference = &inputs[REFERENCE];
    const int64_t last = reference->n_frames - 1;
    const double end = timeline_seconds(reference, last) + reach(reference, last) - rules->shift;
    const int64_t count =
        rules->by_index ? VH_MIN(inputs[DISTORTED].n_frames, reference->n_frames - rules->offset)
                        : timeline_frame_at(&inputs[DISTORTED], end) + 1;
    return VH_MAX(count - rules->n_early, 1);
}

/* Distorted frames before the reference's first get no number, which would shift all others. */
static int check_start(const Timeline *inputs)
{
    const double ours = timeline_seconds(&inputs[DISTORTED], 0);
    const double theirs = timeline_seconds(&inputs[REFERENCE], 0);
    if (surely_meets(&inputs[REFERENCE], 0, ours))
        return 0;
    vh_message(&console, ours < theirs ? VMAFHIP_ERROR : VMAFHIP_WARNING,
               "the distorted video starts at %.6g s and the reference at %.6g s, so their first "
               "frames do not meet. If they should, add --set pair=index.",
               ours, theirs);
    return ours < theirs ? -ENOTSUP : 0;
}

static void find_reads(Chunk *chunk, const Timeline *inputs, const SplitRules *rules)
{
    const Timeline *distorted = &inputs[DISTORTED];
    const Timeline *reference = &inputs[REFERENCE];
    int64_t first = chunk->start_frame, end = chunk->end_frame;
    vmafhip_add_margins(rules->scorer, &first, &end);
    chunk->first_frame = first;
    /* Matching looks ahead, and must see what it would in a single run. */
    end = end ? VH_MIN(end + rules->n_early + (rules->is_matched ? VH_MOST_CANDIDATES : 0),
                       distorted->n_frames)
              : distorted->n_frames;
    first += first ? rules->n_early : 0;
    chunk->reads[DISTORTED].first = first;
    chunk->reads[DISTORTED].end = end;
    if (rules->by_index) {
        end += rules->offset;
        first += first ? rules->offset : 0;
    } else {
        end = partner(reference, timeline_seconds(distorted, end - 1) + rules->shift, true) + 1;
        first = first
                    ? partner(reference, timeline_seconds(distorted, first) + rules->shift, false) -
                          rules->is_matched
                    : 0;
        /* The filter needs two frames to tell how long the last one lasts. */
        first = VH_MIN(first, end - 2);
    }
    chunk->reads[REFERENCE].first = VH_MAX(first, 0);
    chunk->reads[REFERENCE].end = chunk->end_frame && end > 0 ? end : reference->n_frames;
}

double title_end(const Timeline inputs[N_INPUTS], const SplitRules *rules, int slack)
{
    const int64_t pair = VH_MAX(count_pairs(inputs, rules) - 1 - slack, 0);
    const int64_t frame = VH_MIN(pair + rules->n_early, inputs[DISTORTED].n_frames - 1);
    return pair ? timeline_seconds(&inputs[DISTORTED], frame) - reach(&inputs[DISTORTED], frame)
                : 0;
}

int split_title(Split *split, const Timeline inputs[N_INPUTS], const SplitRules *rules)
{
    if (!rules->by_index && !rules->is_matched && check_start(inputs) < 0)
        return -ENOTSUP;
    /* The last chunk must hold the margin of the one before. */
    const int64_t n_pairs = count_pairs(inputs, rules);
    const int64_t length = rules->frames_a_chunk;
    const int64_t count = length
                              ? VH_MAX(n_pairs - VMAFHIP_MARGIN_AFTER, 0) / length + 1
                              : VH_MAX(VH_MIN(rules->n_chunks, n_pairs / VMAFHIP_MARGIN_AFTER), 1);
    split->chunks = calloc(count, sizeof *split->chunks);
    split->n_chunks = count;
    split->title_end = title_end(inputs, rules, 0);
    if (!split->chunks)
        return vh_out_of_memory(&console);
    for (int64_t i = 1; i < count; i++)
        split->chunks[i - 1].end_frame = split->chunks[i].start_frame =
            length ? i * length : i * n_pairs / count;
    for (int64_t i = 0; i < count; i++)
        find_reads(&split->chunks[i], inputs, rules);
    return 0;
}
