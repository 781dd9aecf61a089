/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The end of a scorer's run: its log, its verdict and its pooled scores. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "scorer/result.h"
#include "scorer/scorer.h"

int vmafhip_annotate(VmafHip *s, const char *key, double value)
{
    if (!s || !key)
        return vh_refuse_null(s, __func__);
    if (!vh_can_name_note(key))
        return vh_fail(&s->user, -EINVAL, "'%s' cannot name an annotation", key);
    if (vh_values_set(&s->sheet.log.notes, key, value) < 0)
        return vh_out_of_memory(&s->first_error.messages);
    return 0;
}

void vmafhip_record_error(VmafHip *s, const char *text)
{
    if (!s)
        return;
    vh_first_error_keep(&s->first_error, text ? text : "");
    vh_scorer_stop(s, -ECANCELED);
}

/* A signal makes ffmpeg end the inputs as if they had no more frames. */
static bool ended_early(const VmafHip *s)
{
    return s->input_ended && s->latest_time < s->title_end;
}

static void add_last_warnings(VmafHip *s)
{
    const VmafHipLevel level = s->request.lenient ? VMAFHIP_WARNING : VMAFHIP_INFO;
    if (s->feed)
        s->sheet.log.warnings.failed |= vh_match_conclude(&s->matching, level) < 0;
    if (s->failure)
        return;
    if (ended_early(s))
        vh_warn(&s->matching.doubter.warner, "length",
                "The input ended at %.6g s, but the title goes on to %.6g s. If the run was "
                "stopped, run it again.",
                s->latest_time, s->title_end);
    const int64_t n_left = VH_MIN(s->backlog.end, s->end_frame) - s->next_received;
    if (n_left > 0 && !s->may_stop_early)
        vh_message(&s->first_error.messages, VMAFHIP_WARNING,
                   "%" PRId64
                   " pair(s) were submitted and not received, and are left out. To score "
                   "them, call vmafhip_flush, then vmafhip_receive until it returns 0.",
                   n_left);
}

static VhChunkRun describe_run(const VmafHip *s)
{
    const int64_t length = s->backlog.end;
    const int64_t end = s->next_received < s->end_frame ? s->next_received : s->end_frame;
    return (VhChunkRun){
        .start_frame = s->start_frame,
        .end_frame = end,
        .title_ended = s->input_ended && length == end && !ended_early(s),
        .title_id = s->title_id,
        .assumed_length = s->input_ended && length < vh_scorer_read_end(s, end) ? length : 0,
        .seams = {s->seams[0], s->seams[1]},
        .failed = s->failure < 0,
        .seconds = vh_seconds() - s->start_time,
    };
}

static const char *cause_of(const VmafHip *s, int failure)
{
    const char *text = vh_first_error_text(&s->first_error);
    return *text ? text : strerror(-failure);
}

static int conclude(VmafHip *s)
{
    VhLog *log = &s->sheet.log;
    const VhChunkRun run = describe_run(s);
    add_last_warnings(s);
    const int named = vh_log_set_machine(log, vmafhip_backend_name(s), vmafhip_device_name(s));
    /* With n_subsample, a short chunk may score no frame, but the merge still needs it. */
    const bool is_chunk = log->format == VH_LOG_CHUNK && run.end_frame > run.start_frame;
    if (!s->sheet.log.table.n_rows && !is_chunk)
        return s->failure ? s->failure
                          : vh_fail(&s->first_error.messages, -EINVAL, "no frame was scored");
    log->fps = (double)(run.end_frame - run.start_frame) / run.seconds;
    if (is_chunk)
        vh_chunk_describe(log, &run, &s->request);
    const int status =
        named < 0 || log->chunk.failed
            ? vh_out_of_memory(&s->first_error.messages)
            : vh_scoresheet_conclude(&s->sheet, s->failure ? cause_of(s, s->failure) : NULL);
    return s->failure ? s->failure : status;
}

int vmafhip_finish(VmafHip *s)
{
    if (!s)
        return vh_refuse_null(s, __func__);
    if (s->stage == FINISHED)
        return s->verdict;
    s->verdict = conclude(s);
    s->stage = FINISHED;
    /* Also for a failure that no file tells of. */
    if (s->verdict < 0 && s->verdict != -ERANGE) {
        vh_text_clear(&s->sheet.log.errors);
        s->sheet.log.doubts_length = 0;
        vh_text_add(&s->sheet.log.errors, cause_of(s, s->verdict));
        vh_text_end_item(&s->sheet.log.errors);
    }
    return s->verdict;
}

const VhLog *vh_scorer_log(const VmafHip *s)
{
    return &s->sheet.log;
}

const VhMatch *vh_scorer_match(const VmafHip *s)
{
    return &s->matching;
}

int vmafhip_pooled(const VmafHip *s, const char *key, const char *method, double *score)
{
    if (!s || !key || !score)
        return vh_refuse_null(s, __func__);
    VhPooling pooling = s->sheet.log.pooling;
    if (method && vh_pooling_parse(&pooling, method, &s->user) < 0)
        return -EINVAL;
    if (!s->sheet.log.table.n_rows)
        return vh_fail(&s->user, -EINVAL, "no frame was scored");
    if (!method && vh_find_aggregate(&s->sheet.log.table, key, score))
        return 0;
    return vh_pool_key(&pooling, &s->sheet.log.table, key, score, &s->user);
}
