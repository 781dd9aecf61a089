/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public calls for pairing by content. */
#include "picture/format.h"
#include "scorer/scorer.h"

int vmafhip_match(VmafHip *s, int64_t *reference)
{
    if (!s || !reference)
        return vh_refuse_null(s, __func__);
    if (s->failure)
        return s->failure;
    if (!s->matcher || (s->stage != RUNNING && s->stage != FLUSHED) || s->match >= 0)
        return vh_misuse(s, __func__);
    s->last_answer = vh_matcher_next(s->matcher, reference);
    if (s->last_answer == VMAFHIP_MATCHED)
        s->match = *reference;
    return (int)s->last_answer;
}

int vmafhip_show(VmafHip *s, const VmafHipFrame *frame, double pts_time)
{
    if (!s)
        return vh_refuse_null(s, __func__);
    if (!s->matcher || s->last_answer > VMAFHIP_SHOW_REFERENCE)
        return vh_misuse(s, __func__);
    const bool is_reference = s->last_answer == VMAFHIP_SHOW_REFERENCE;
    const VmafHipFormat *format = is_reference ? &s->engine.reference : &s->engine.distorted;
    const VmafHipFrame own = frame ? *frame : (VmafHipFrame){0};
    if (own.on_device)
        return vh_fail(&s->user, -EINVAL, "vmafhip_show takes frames in host memory");
    if (frame && vh_check_frame(&own, format, VH_LUMA, is_reference ? "reference" : "distorted",
                                &s->user) < 0)
        return -EINVAL;
    vh_matcher_show(s->matcher, s->last_answer, format, frame ? &own : NULL, pts_time);
    s->last_answer = VMAFHIP_MATCHES_END;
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
    VhNamedValues *const lists[] = {&s->sheet.log.notes, &s->sheet.table.aggregates};
    for (size_t i = 0; i < VH_COUNT(lists); i++)
        if (vh_values_set(lists[i], VH_DROPPED, (double)s->n_dropped) < 0 ||
            vh_values_set(lists[i], VH_REPEATED, (double)s->n_repeated) < 0)
            return vh_out_of_memory(&s->first_error.messages);
    return 0;
}
