/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public calls by which a scorer pairs the frames. */
#include "picture/format.h"
#include "scorer/scorer.h"

static bool takes_samples_as_they_are(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (!feature->instance->metric->sees_colour)
            return true;
    return false;
}

int vh_scorer_configure_matching(VmafHip *s, const VmafHipConfig *config)
{
    const VmafHipMessages *messages = &s->first_error.messages;
    VhMatch *m = &s->matching;
    int64_t end = config->end_frame;
    vmafhip_add_margins(s, &(int64_t){0}, &end);
    if ((unsigned)config->pairing > VMAFHIP_PAIR_BY_INDEX ||
        (unsigned)config->ending > VMAFHIP_END_REPEAT)
        return vh_fail(messages, -EINVAL, "there is no such pairing or ending");
    if (config->pair_by_content && config->align)
        return vh_fail(messages, -EINVAL, "pair=content finds an offset itself: leave align out.");
    if (config->pair_by_content && s->sheet.log.format == VH_LOG_CHUNK)
        return vh_fail(
            messages, -EINVAL,
            "a chunk cannot pair by content, since that depends on all frames before it");
    s->pairs_frames = config->pairing || config->pair_by_content;
    s->counts_gaps = s->sheet.log.table.has_reference_frames = config->pair_by_content;
    s->last_answer = VMAFHIP_MATCHES_END;
    s->match = s->last_match = -1;
    m->start_frame = s->start_frame;
    m->end_frame = s->end_frame;
    m->most_pairs = end ? end - config->first_frame : 0;
    m->converts = takes_samples_as_they_are(&s->request);
    m->log = &s->sheet.log;
    m->doubter.allowed = vh_scoresheet_allowed(&s->sheet);
    m->pixels.messages = messages;
    m->pixels.timeout = vh_engine_timeout(&s->engine);
    return vh_match_configure(m, config);
}

int vmafhip_match(VmafHip *s, int64_t *reference)
{
    if (!s || !reference)
        return vh_refuse_null(s, __func__);
    if (s->failure)
        return s->failure;
    if (!s->pairs_frames || s->stage < FRAMING || s->stage > FLUSHED || s->match >= 0)
        return vh_misuse(s, __func__);
    int answer = vh_match_next(&s->matching, reference);
    if (answer == VH_FRAMED)
        answer = vh_scorer_start_engine(s) ?: vh_match_next(&s->matching, reference);
    if (answer < 0)
        return vh_scorer_stop(s, answer);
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
    if (frame && frame->on_device && !s->inputs.cuda_context)
        return vh_fail(&s->user, -EINVAL, "frames on the device need their cuda_context");
    if (frame && (vh_check_format(format, role, &s->user) < 0 ||
                  vh_check_frame(frame, format, VH_LUMA, role, &s->user) < 0))
        return -EINVAL;
    s->last_answer = VMAFHIP_MATCHES_END;
    const int status = vh_match_show(&s->matching, side, frame, pts_time);
    return status < 0 ? vh_scorer_stop(s, status) : 0;
}

/* As aggregates, gates can judge them. */
int vh_scorer_count_gaps(VmafHip *s, const VhPending *pair, bool in_range)
{
    if (in_range) {
        /* A repeat that meets the frame that was due has also taken that frame's place. */
        s->n_dropped += VH_MAX(pair->reference_frame - s->last_match - !pair->is_frozen, 0);
        s->n_repeated += pair->reference_frame == s->last_match || pair->is_frozen;
    }
    s->last_match = pair->reference_frame;
    VhNamedValues *const lists[] = {&s->sheet.log.notes, &s->sheet.log.table.aggregates};
    for (size_t i = 0; i < VH_COUNT(lists); i++)
        if (vh_values_set(lists[i], VH_DROPPED, (double)s->n_dropped) < 0 ||
            vh_values_set(lists[i], VH_REPEATED, (double)s->n_repeated) < 0)
            return vh_out_of_memory(&s->first_error.messages);
    return 0;
}
