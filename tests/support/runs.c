/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/runs.h"

#include <string.h>

#include "support/check.h"

static void keep_failure(RunScores *scores, int status)
{
    if (status < 0 && !scores->status)
        scores->status = status;
}

double hash_of_map(const VmafHipScores *frame)
{
    uint32_t hash = 0;
    for (int y = 0; y < frame->map_height; y++)
        for (int x = 0; x < frame->map_width; x++)
            hash = hash * 65599 + ((const uint8_t *)frame->map[0])[y * frame->map_linesize[0] + x];
    return hash;
}

void collect_scores(VmafHip *scorer, bool wait, RunScores *scores)
{
    VmafHipScores frame;
    int status;
    while ((status = vmafhip_receive(scorer, wait, &frame)) == 1) {
        if (!frame.scored || scores->n_frames == RUN_MOST_FRAMES)
            continue;
        scores->n_keys = VH_MIN(frame.count, RUN_MOST_KEYS);
        double *row = scores->at[scores->n_frames++];
        memcpy(row, frame.values, scores->n_keys * sizeof(double));
        if (frame.map[0] && scores->n_keys < RUN_MOST_KEYS)
            row[scores->n_keys++] = hash_of_map(&frame);
    }
    keep_failure(scores, status);
}

static void feed_frames(VmafHip *scorer, const RunSetup *setup, const VmafHipInputs *inputs,
                        RunScores *scores)
{
    const PlainClip *clip = setup->clip;
    const int depth = clip->geometry.depth;
    for (int i = 0; !scores->status && i < (setup->n_frames ? setup->n_frames : clip->n_frames);
         i++) {
        const PlainFrame *pair = &clip->frames[i % clip->n_frames];
        PackedFrame distorted =
            pack_frame(pair->distorted, depth, &inputs->distorted, setup->padding);
        PackedFrame reference =
            pack_frame(pair->reference, depth, &inputs->reference, setup->padding);
        keep_failure(scores, vmafhip_submit(scorer, &distorted.frame, &reference.frame, i));
        free_frame(&distorted);
        free_frame(&reference);
        collect_scores(scorer, false, scores);
    }
    if (!scores->status)
        keep_failure(scores, vmafhip_flush(scorer));
    collect_scores(scorer, true, scores);
}

void run_clip(const RunSetup *setup, RunScores *scores)
{
    scores->status = scores->n_frames = scores->n_keys = 0;
    VmafHipConfig config = setup->config;
    config.messages = capture_messages();
    const VmafHipFormat own = planar_format(&setup->clip->geometry);
    const VmafHipInputs inputs = {
        .distorted = setup->distorted.width ? setup->distorted : own,
        .reference = setup->reference.width ? setup->reference : own,
    };
    VmafHip *scorer = NULL;
    keep_failure(scores, vmafhip_create(&scorer, &config));
    if (!scores->status)
        keep_failure(scores, vmafhip_start(scorer, &inputs));
    if (!scores->status) {
        feed_frames(scorer, setup, &inputs, scores);
        keep_failure(scores, vmafhip_finish(scorer));
    }
    vmafhip_destroy(&scorer);
}

bool scores_begin(const RunScores *expected, const RunScores *got)
{
    bool same =
        got->n_frames <= expected->n_frames && (!got->n_frames || got->n_keys == expected->n_keys);
    for (int frame = 0; same && frame < got->n_frames; frame++) {
        for (int key = 0; key < got->n_keys; key++)
            same &= same_score(got->at[frame][key], expected->at[frame][key]);
    }
    return same;
}

bool same_scores(const RunScores *expected, const RunScores *got)
{
    return !expected->status && !got->status && got->n_frames && got->n_keys &&
           got->n_frames == expected->n_frames && scores_begin(expected, got);
}
