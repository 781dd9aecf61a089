/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public scorer: pairs go to the engine, and their records become rows of the table. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/borrowed_frames.h"
#include "match/adjust.h"
#include "metrics/thumbnail/thumbnail.h"
#include "scorer/scorer.h"

static int configure_range(VmafHip *s, const VmafHipConfig *config)
{
    s->start_frame = config->start_frame ? config->start_frame : config->first_frame;
    s->end_frame = config->end_frame ? config->end_frame : VH_MAX_FRAME;
    if (config->first_frame < 0 || s->start_frame < config->first_frame ||
        s->end_frame <= s->start_frame || s->end_frame > VH_MAX_FRAME)
        return vh_fail(&s->first_error.messages, -EINVAL,
                       "a frame range needs 0 <= first_frame <= start_frame < end_frame <= 10^14, "
                       "not %" PRId64 ", %" PRId64 " and %" PRId64,
                       config->first_frame, config->start_frame, config->end_frame);
    s->backlog.oldest = s->backlog.end = s->next_taken = s->next_received = config->first_frame;

    VhTable *table = &s->sheet.log.table;
    table->frame_step = config->n_subsample ? config->n_subsample : 1;
    if (table->frame_step % 2 == 0)
        vh_request_warn(
            &s->request,
            "n_subsample=%u is even, so it may lock onto the GOP pattern and score only "
            "the better frames; an odd value is safer",
            config->n_subsample);
    return 0;
}

static int configure(VmafHip *s, const VmafHipConfig *config)
{
    if ((unsigned)config->backend > VMAFHIP_BACKEND_GPU)
        return vh_fail(&config->messages, -EINVAL, "there is no backend %d", (int)config->backend);
    s->user = config->messages;
    s->matching.doubter.warner = (VhWarner){&s->sheet.log.warnings, &s->user};
    const VmafHipMessages messages = vh_scorer_messages(s);
    vh_first_error_watch(&s->first_error, &messages, false);
    s->may_stop_early = config->may_stop_early;
    s->title_end = config->title_end;
    s->title_id = strdup(config->title_id ? config->title_id : "");
    if (!s->title_id)
        return vh_out_of_memory(&s->user);
    s->request.messages = s->sheet.messages = s->first_error.messages;
    s->engine = (VhEngineConfig){
        .map_style = config->map_style,
        .backend = config->backend,
        .device = config->device,
        .n_threads = config->n_threads,
        .frames_in_flight = config->frames_in_flight,
        .device_timeout = config->device_timeout,
        .messages = s->first_error.messages,
    };
    int status = vh_request_parse(&s->request, config);
    if (status == 0)
        status = vh_scoresheet_configure(&s->sheet, config, &s->request.warnings);
    if (status == 0)
        status = configure_range(s, config);
    return status < 0 ? status : vh_scorer_configure_matching(s, config);
}

int vmafhip_create(VmafHip **scorer, const VmafHipConfig *config)
{
    if (scorer)
        *scorer = NULL;
    if (!scorer || !config)
        return vh_fail(config ? &config->messages : NULL, -EINVAL,
                       "vmafhip_create is given a NULL");
    *scorer = calloc(1, sizeof **scorer);
    if (!*scorer)
        return vh_out_of_memory(&config->messages);
    const int status = configure(*scorer, config);
    if (status < 0)
        vmafhip_destroy(scorer);
    return status;
}

bool vmafhip_sees_colour(const VmafHip *s)
{
    return s && vh_request_sees_colour(&s->request);
}

void vmafhip_add_margins(const VmafHip *s, int64_t *first, int64_t *end)
{
    const bool has_long_history = s && vh_request_has_long_history(&s->request);
    const int before = has_long_history ? VH_MAX_HISTORY : VMAFHIP_MARGIN_BEFORE;
    if (!first || !end)
        return;
    if (*end)
        *end = VH_MAX(*end + VMAFHIP_MARGIN_AFTER, has_long_history ? VH_MAX_HISTORY + 1 : 0);
    *first = VH_MAX(*first - before, 0);
}

const char *vmafhip_backend_name(const VmafHip *s)
{
    return s && s->feed ? vh_feed_backend_name(s->feed) : "";
}

const char *vmafhip_device_name(const VmafHip *s)
{
    return s && s->feed ? vh_feed_device_name(s->feed) : "";
}

static bool in_range(const VmafHip *s, int64_t frame)
{
    return frame >= s->start_frame && frame < s->end_frame;
}

static bool is_scored(const VmafHip *s, int64_t frame)
{
    return in_range(s, frame) && frame % s->sheet.log.table.frame_step == 0;
}

/* Frames beyond the range and its margins never go to the engine. */
static bool is_read(const VmafHip *s, int64_t frame)
{
    return frame >= s->start_frame - s->request.margin_before &&
           frame < vh_scorer_read_end(s, s->end_frame);
}

static void doubt_depth(VmafHip *s)
{
    if (vh_feed_has_clamped(s->feed))
        vh_doubt(&s->matching.doubter, "depth",
                 "Some samples are too large for their bit depth, and are scored as its peak. "
                 "Check the -pix_fmt of raw input.");
}

static int feed_pair(VmafHip *s, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                     VhBorrowedFrames *borrowed, const char *call)
{
    if (!distorted || !reference)
        return vh_fail(&s->first_error.messages, -EINVAL, "%s is given a NULL", call);
    VhAdjusted ours, theirs;
    int status = vh_match_adjust(&s->matching, VH_DISTORTED, distorted, &ours)
                     ?: vh_match_adjust(&s->matching, VH_REFERENCE, reference, &theirs);
    if (status == 0)
        status = vh_feed_submit_borrowed(
            s->feed, &ours.frame, &theirs.frame, is_scored(s, s->backlog.end),
            ours.is_copy || theirs.is_copy ? &(VhBorrowedFrames){0} : borrowed);
    doubt_depth(s);
    return status;
}

/* Motion makes a chunk's scores depend on the pairs just beyond its ends. */
static void add_to_seams(VmafHip *s, int64_t frame)
{
    const int64_t ends[2] = {s->start_frame, s->end_frame};
    for (int i = 0; i < 2 && s->pairs_frames; i++)
        if (frame >= ends[i] - VMAFHIP_MARGIN_AFTER && frame < ends[i] + VMAFHIP_MARGIN_AFTER)
            s->seams[i] =
                (s->seams[i] * 1021 + s->matching.first_numbers[VH_REFERENCE] + s->match) %
                VH_MAX_FRAME;
}

static int add_pair(VmafHip *s, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                    double pts_time, VhBorrowedFrames *borrowed, const char *call)
{
    if (!s)
        return vh_refuse_null(s, call);
    if (s->failure)
        return s->failure;
    if (s->stage != RUNNING || (s->pairs_frames && s->match < 0))
        return vh_misuse(s, call);
    if (vh_backlog_reserve(&s->backlog) < 0)
        return vh_scorer_stop(s, vh_out_of_memory(&s->first_error.messages));
    const int64_t frame = s->backlog.end;
    const int status = is_read(s, frame) ? feed_pair(s, distorted, reference, borrowed, call) : 0;
    if (status < 0)
        return vh_scorer_stop(s, status);
    vh_backlog_push(&s->backlog, pts_time);
    vh_backlog_at(&s->backlog, frame)->reference_frame = s->match;
    vh_backlog_at(&s->backlog, frame)->is_frozen = s->matching.is_frozen;
    add_to_seams(s, frame);
    s->match = -1;
    s->latest_time = fmax(s->latest_time, pts_time);
    return 0;
}

int vmafhip_submit(VmafHip *s, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                   double pts_time)
{
    return add_pair(s, distorted, reference, pts_time, &(VhBorrowedFrames){0}, __func__);
}

int vmafhip_lend(VmafHip *s, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                 double pts_time, VmafHipRelease *release, void *opaque)
{
    VhBorrowedFrames borrowed = {release, opaque};
    const int status = add_pair(s, distorted, reference, pts_time, &borrowed, __func__);
    vh_release_borrowed(&borrowed);
    return status;
}

int vmafhip_flush(VmafHip *s)
{
    if (!s)
        return vh_refuse_null(s, __func__);
    /* The last pair before a failure is not the video's last, so it must not be scored as that. */
    if (s->failure)
        return s->failure;
    if (s->stage != RUNNING)
        return s->stage == FLUSHED ? 0 : vh_misuse(s, __func__);
    const int status = vh_feed_flush(s->feed);
    if (status < 0)
        return vh_scorer_stop(s, status);
    s->stage = FLUSHED;
    s->input_ended = true;
    const int64_t spare = s->backlog.end - s->end_frame;
    const int64_t needed = vh_scorer_read_end(s, s->end_frame) - s->end_frame;
    /* For a chunk, the merge can tell whether the title really ends here. */
    if (spare >= 0 && spare < needed && s->sheet.log.format != VH_LOG_CHUNK)
        vh_message(&s->first_error.messages, VMAFHIP_WARNING,
                   "%s needs %" PRId64 " frames from end_frame on, and the input has %" PRId64
                   ": the last scores are right only if the title ends there",
                   needed > s->request.look_ahead ? "cvvdp" : "motion", needed, spare);
    return 0;
}

static int watch(VmafHip *s, const VhThumbnails *thumbnails)
{
    const VhPair pair = {
        .frame_number = s->next_taken,
        .time = vh_backlog_at(&s->backlog, s->next_taken)->time,
        .is_in_range = in_range(s, s->next_taken),
    };
    return vh_guard_watch_thumbnails(
        &s->matching.guard,
        (const VmafHipThumbnail *[]){&thumbnails->distorted, &thumbnails->reference}, pair);
}

/* Returns 1 once the backlog has the records of all frames before `end`. */
static int take_records(VmafHip *s, int64_t end, bool wait)
{
    for (; s->next_taken < end; s->next_taken++) {
        if (!is_read(s, s->next_taken))
            continue;
        VhRecords *records;
        const int status = vh_feed_take(s->feed, wait, &records);
        if (status <= 0)
            return status < 0 ? vh_scorer_stop(s, status) : (wait ? s->failure : 0);
        vh_backlog_at(&s->backlog, s->next_taken)->records = records;
        doubt_depth(s);
        if (records->was_rescored &&
            vmafhip_annotate(s, VH_RESCORED, (double)vh_feed_count_rescored(s->feed)) < 0)
            return vh_scorer_stop(s, -ENOMEM);
        if (s->thumbnails && watch(s, records->of[s->request.n_features]) < 0)
            return vh_scorer_stop(s, -ENOMEM);
    }
    return 1;
}

static void hand_map_over(VmafHip *s, VhRecords *records, VmafHipScores *scores)
{
    s->map = records->map;
    records->map = NULL;
    const VhCanvas *canvas = &s->map->canvas;
    for (int p = 0; p < canvas->n_planes; p++) {
        scores->map[p] = s->map->pixels + canvas->offset[p];
        scores->map_linesize[p] = (ptrdiff_t)canvas->pitch[p];
    }
    scores->map_width = s->request.geometry.width[0];
    scores->map_height = s->request.geometry.height[0];
    scores->map_left = s->matching.findings.framings[VH_REFERENCE].crop.x;
    scores->map_top = s->matching.findings.framings[VH_REFERENCE].crop.y;
}

VmafHipMap *vmafhip_keep_map(VmafHip *s)
{
    VmafHipMap *map = s ? s->map : NULL;
    if (map)
        s->map = NULL;
    return map;
}

static int score(VmafHip *s, int64_t frame, VmafHipScores *scores)
{
    VhTable *table = &s->sheet.log.table;
    VhRow *row = vh_table_next_row(table, frame);
    if (!row)
        return vh_out_of_memory(&s->first_error.messages);
    for (const VhFeature *f = s->request.features; f; f = f->next) {
        const VhWindow window =
            vh_backlog_window(&s->backlog, frame, f->index, &f->instance->needs);
        vh_instance_outputs(f->instance, &window, s->request.values + f->first_value);
        const VhMetric *metric = f->instance->metric;
        const int status = metric->write_files ? metric->write_files(f->instance->state, &window,
                                                                     &s->first_error.messages)
                                               : 0;
        if (status < 0)
            return status;
    }
    row->time = vh_backlog_at(&s->backlog, frame)->time;
    if (s->pairs_frames)
        row->reference_frame = s->matching.first_numbers[VH_REFERENCE] +
                               vh_backlog_at(&s->backlog, frame)->reference_frame;
    table->has_reference_frames |= s->pairs_frames && row->reference_frame != frame;
    vh_request_predict(&s->request, table->n_columns, row->scores);
    const int status = vh_scoresheet_add_row(&s->sheet);
    *scores = (VmafHipScores){
        .frame = frame,
        .scored = status == 0,
        .count = table->n_columns,
        .keys = (const char *const *)table->keys,
        .values = row->scores,
        .texts = s->sheet.entry.texts,
        .json = s->sheet.entry.json.data,
    };
    if (s->request.mapped && status == 0)
        hand_map_over(s, vh_backlog_at(&s->backlog, frame)->records, scores);
    return status;
}

static void add_totals(VmafHip *s, int64_t frame)
{
    const VhRecords *records = vh_backlog_at(&s->backlog, frame)->records;
    /* Cannot fail: the names have been there since the start. */
    if (vh_request_add_totals(&s->request, records->of))
        vh_request_aggregate(&s->request, &s->sheet.log.table.aggregates);
}

int vmafhip_receive(VmafHip *s, bool wait, VmafHipScores *scores)
{
    if (!s || !scores)
        return vh_refuse_null(s, __func__);
    if (s->stage != RUNNING && s->stage != FLUSHED)
        return s->failure || s->stage == FRAMING ? s->failure : vh_misuse(s, __func__);
    vmafhip_release_map(vmafhip_keep_map(s));
    const int64_t frame = s->next_received;
    int64_t end = frame + 1 + (is_scored(s, frame) ? s->request.look_ahead : 0);
    if (end > s->backlog.end) {
        if (!s->input_ended || frame == s->backlog.end)
            return s->failure;
        end = s->backlog.end;
    }
    int status = take_records(s, end, wait);
    if (status <= 0)
        return status;

    *scores = (VmafHipScores){.frame = frame};
    const VhPending *pair = vh_backlog_at(&s->backlog, frame);
    status = s->counts_gaps ? vh_scorer_count_gaps(s, pair, in_range(s, frame)) : 0;
    if (status == 0 && is_scored(s, frame))
        status = score(s, frame, scores);
    if (status < 0) {
        s->stage = UNUSABLE;
        return vh_scorer_stop(s, status);
    }
    if (in_range(s, frame))
        add_totals(s, frame);
    s->next_received++;
    vh_backlog_drop_before(&s->backlog, s->next_received - s->request.look_back);
    return 1;
}

void vmafhip_destroy(VmafHip **scorer)
{
    VmafHip *s = scorer ? *scorer : NULL;
    if (!s)
        return;
    if (s->feed)
        vh_feed_close(&s->feed);
    vmafhip_release_map(s->map);
    vh_backlog_free(&s->backlog);
    vh_instance_destroy(&s->thumbnails);
    for (size_t i = 0; i < VH_COUNT(s->strings); i++)
        free(s->strings[i]);
    free(s->title_id);
    vh_match_free(&s->matching);
    vh_scoresheet_free(&s->sheet);
    vh_request_free(&s->request);
    free(s);
    *scorer = NULL;
}
