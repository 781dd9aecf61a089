/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public calls by which a scorer pairs the frames. */
#include "picture/format.h"
#include "scorer/scorer.h"

int vh_scorer_configure_matching(VmafHip *s, const VmafHipConfig *config)
{
    const VmafHipMessages *messages = &s->first_error.messages;
    int64_t end = config->end_frame;
    vmafhip_add_margins(s, &(int64_t){0}, &end);
    s->pairs_frames = config->pairing || config->pair_by_content;
    s->last_answer = VMAFHIP_MATCHES_END;
    s->match = s->last_match = -1;
    s->matching = (VhMatch){
        .pairing = config->pairing,
        .ending = config->pair_by_content && config->ending == VMAFHIP_END_REPEAT ? VMAFHIP_END_PASS
                                                                                  : config->ending,
        .align = config->align,
        .first_numbers = {config->first_frame, config->first_reference},
        .most_pairs = end ? end - config->first_frame : 0,
        .warner = s->warner,
        .notes = &s->sheet.log.notes,
    };
    if (!config->pair_by_content)
        return 0;
    if (config->align)
        return vh_fail(messages, -EINVAL, "pair=content finds an offset itself: leave align out.");
    if (s->sheet.log.format == VH_LOG_CHUNK)
        return vh_fail(
            messages, -EINVAL,
            "a chunk cannot pair by content, since that depends on all frames before it");
    s->sheet.log.table.has_reference_frames = true;
    s->matching.by_content = vh_matcher_create();
    return s->matching.by_content ? 0 : vh_out_of_memory(messages);
}

int vmafhip_match(VmafHip *s, int64_t *reference)
{
    if (!s || !reference)
        return vh_refuse_null(s, __func__);
    if (s->failure)
        return s->failure;
    if (!s->pairs_frames || (s->stage != RUNNING && s->stage != FLUSHED) || s->match >= 0)
        return vh_misuse(s, __func__);
    const int answer = vh_match_next(&s->matching);
    if (answer < 0)
        return vh_scorer_stop(s, vh_out_of_memory(&s->first_error.messages));
    *reference = s->matching.cursor;
    s->last_answer = answer;
    if (answer == VMAFHIP_MATCHED || answer == VMAFHIP_MATCHED_AGAIN)
        s->match = *reference;
    return answer;
}

int vmafhip_show(VmafHip *s, const VmafHipFrame *frame, double pts_time)
{
    if (!s)
        return vh_refuse_null(s, __func__);
    if (s->last_answer > VMAFHIP_SHOW_REFERENCE)
        return vh_misuse(s, __func__);
    const int side = s->last_answer == VMAFHIP_SHOW_REFERENCE ? VH_REFERENCE : VH_DISTORTED;
    const VmafHipFormat *format =
        frame && frame->format ? frame->format : &s->matching.tracks[side].format;
    const char *role = side == VH_REFERENCE ? "reference" : "distorted";
    if (frame && frame->on_device && (s->matching.by_content || s->matching.align))
        return vh_fail(&s->user, -EINVAL, "vmafhip_show takes frames in host memory");
    if (frame && (vh_check_format(format, role, &s->user) < 0 ||
                  vh_check_frame(frame, format, VH_LUMA, role, &s->user) < 0))
        return -EINVAL;
    s->last_answer = VMAFHIP_MATCHES_END;
    if (vh_match_show(&s->matching, side, frame, pts_time) < 0)
        return vh_scorer_stop(s, vh_out_of_memory(&s->first_error.messages));
    return 0;
}

/* As aggregates, gates can judge them. */
int vh_scorer_count_gaps(VmafHip *s, int64_t reference_frame, bool in_range)
{
    if (in_range) {
        s->n_dropped += VH_MAX(reference_frame - s->last_match - 1, 0);
        s->n_repeated += reference_frame == s->last_match;
    }
    s->last_match = reference_frame;
    VhNamedValues *const lists[] = {&s->sheet.log.notes, &s->sheet.log.table.aggregates};
    for (size_t i = 0; i < VH_COUNT(lists); i++)
        if (vh_values_set(lists[i], VH_DROPPED, (double)s->n_dropped) < 0 ||
            vh_values_set(lists[i], VH_REPEATED, (double)s->n_repeated) < 0)
            return vh_out_of_memory(&s->first_error.messages);
    return 0;
}
