/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/mem.h"

#include "filters.h"
#include "vmaf_hip_map.h"
#include "vmaf_hip_rung.h"
#include "vmaf_hip_upstream.h"

static bool is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

/*
 * An opaque alpha channel only costs time, unless the other input is transparent: it then decides
 * on SSIMULACRA2's backgrounds. An opaque palette is no such channel.
 */
static bool is_scored_with_alpha(const VmafHipInput *in, const VmafHipInput *other)
{
    const VmafHipPicture *first = ff_vmaf_hip_input_peek(in, 0);

    return ff_vmaf_hip_input_needs_alpha(in) ||
           (first->view.alpha && first->frame->format != AV_PIX_FMT_PAL8 &&
            ff_vmaf_hip_input_needs_alpha(other));
}

int ff_vmaf_hip_rung_start(VmafHipRung *rung, VmafHip *share_with, int n_rungs)
{
    const VmafHipInput *distorted = &rung->distorted, *reference = rung->reference;
    const VmafHipPicture *ours = ff_vmaf_hip_input_peek(distorted, 0);
    const VmafHipPicture *theirs = ff_vmaf_hip_input_peek(reference, 0);
    const bool our_alpha = is_scored_with_alpha(distorted, reference);
    const bool their_alpha = is_scored_with_alpha(reference, distorted);
    char *our_colour = ff_vmaf_hip_describe_colour(ours, &distorted->reader, our_alpha);
    char *their_colour = ff_vmaf_hip_describe_colour(theirs, &reference->reader, their_alpha);
    const bool has_own_rate = distorted->source.frame_rate && !distorted->source.rate_is_invented;
    const VmafHipInputs inputs = {
        .distorted = ours->format,
        .reference = theirs->format,
        .hdr = is_hdr(ours->frame) || is_hdr(theirs->frame),
        .cuda_context = reference->reader.cuda_context,
        .log_path = rung->log_path,
        .share_with = share_with,
        .distorted_colour = our_colour,
        .reference_colour = their_colour,
        .distorted_rgb_depth = ff_vmaf_hip_picture_rgb_depth(ours, &distorted->reader, our_alpha),
        .reference_rgb_depth =
            ff_vmaf_hip_picture_rgb_depth(theirs, &reference->reader, their_alpha),
        .distorted_has_alpha = our_alpha,
        .reference_has_alpha = their_alpha,
        .frame_rate = has_own_rate || !reference->source.frame_rate ? distorted->source.frame_rate
                                                                    : reference->source.frame_rate,
        .distorted_source = distorted->source,
        .reference_source = reference->source,
        .n_rungs = n_rungs,
    };
    int ret =
        our_colour && their_colour ? vmafhip_start(rung->log.scorer, &inputs) : AVERROR(ENOMEM);

    av_free(our_colour);
    av_free(their_colour);
    if (ret < 0)
        return ret;
    if (ours->is_transparent != theirs->is_transparent)
        ff_vmaf_hip_warn(&rung->log, "advice",
                         "Only the %s picture is transparent, and its alpha counts. To ignore it, "
                         "put format=gbrp on that input.",
                         ours->is_transparent ? "distorted" : "reference");
    if (ff_vmaf_hip_is_from_fixed_pool(ours->frame) && !distorted->reader.holds_many)
        rung->max_held = 1;
    ff_vmaf_hip_check_scalers(distorted->reader.link, "distorted input", &rung->log);
    ff_vmaf_hip_check_scalers(reference->reader.link, "reference", &rung->log);
    return 0;
}

static bool is_open(AVFilterLink *outlink)
{
    return outlink && !ff_outlink_get_status(outlink);
}

bool ff_vmaf_hip_rung_is_wanted(const VmafHipRung *rung)
{
    return ff_outlink_frame_wanted(rung->output) ||
           (rung->map_output && ff_outlink_frame_wanted(rung->map_output));
}

bool ff_vmaf_hip_rung_is_closed(const VmafHipRung *rung)
{
    return !is_open(rung->output) && !is_open(rung->map_output);
}

void ff_vmaf_hip_rung_end_outputs(const VmafHipRung *rung)
{
    if (is_open(rung->output))
        ff_outlink_set_status(rung->output, AVERROR_EOF, rung->end_pts);
    if (is_open(rung->map_output))
        ff_outlink_set_status(rung->map_output, AVERROR_EOF, rung->end_pts);
}

bool ff_vmaf_hip_rung_is_drained(const VmafHipRung *rung)
{
    AVFilterLink *const outputs[] = {rung->output, rung->map_output};

    for (int i = 0; i < 2; i++) {
        AVFilterLink *other = outputs[!i];

        if (!is_open(outputs[i]) || ff_outlink_frame_wanted(outputs[i]))
            continue;
        if (is_open(other) && ff_outlink_frame_wanted(other))
            ff_outlink_set_status(other, AVERROR_EOF, rung->end_pts);
        return false;
    }
    return true;
}

static void release_pair(void *opaque)
{
    AVBufferRef **pair = opaque;

    av_buffer_unref(&pair[0]);
    av_buffer_unref(&pair[1]);
    av_free(opaque);
}

static int submit(VmafHipRung *rung)
{
    VmafHipPicture *ours = ff_vmaf_hip_input_peek(&rung->distorted, rung->n_matched);
    const VmafHipPicture *theirs = ff_vmaf_hip_input_peek(rung->reference, rung->cursor);
    double time = ff_vmaf_hip_picture_time(ours, ours->time_base);
    AVBufferRef **pair;

    ours->is_submitted = true;
    rung->last_reference = rung->cursor;
    /* A decoder with a fixed pool needs its frames back soon. */
    if (ff_vmaf_hip_is_from_fixed_pool(ours->frame) ||
        ff_vmaf_hip_is_from_fixed_pool(theirs->frame))
        return vmafhip_submit(rung->log.scorer, &ours->view, &theirs->view, time);
    pair = (AVBufferRef **)av_malloc_array(2, sizeof(*pair));
    if (!pair)
        return AVERROR(ENOMEM);
    pair[0] = av_buffer_ref(ff_vmaf_hip_input_buffer(&rung->distorted, rung->n_matched));
    pair[1] = av_buffer_ref(ff_vmaf_hip_input_buffer(rung->reference, rung->cursor));
    if (pair[0] && pair[1])
        return vmafhip_lend(rung->log.scorer, &ours->view, &theirs->view, time, release_pair,
                            (void *)pair);
    release_pair((void *)pair);
    return AVERROR(ENOMEM);
}

/* As in framesync, the last distorted frame comes again at the time of each reference frame. */
static int repeat_last_frame(VmafHipRung *rung)
{
    const VmafHipPicture *partner = ff_vmaf_hip_input_peek(rung->reference, rung->cursor);
    AVRational time_base = rung->output->time_base;
    AVFrame *frame = av_frame_clone(rung->last_frame);

    if (!frame)
        return AVERROR(ENOMEM);
    if (!rung->by_index && partner->frame->pts != AV_NOPTS_VALUE)
        frame->pts = av_rescale_q(partner->frame->pts, partner->time_base, time_base);
    else if (frame->pts != AV_NOPTS_VALUE)
        frame->pts += FFMAX(frame->duration, llrint(rung->distorted.last_step / av_q2d(time_base)));
    rung->end_pts = av_sat_add64(frame->pts, frame->duration);
    return ff_vmaf_hip_input_add(&rung->distorted, frame);
}

int ff_vmaf_hip_rung_keep_last(VmafHipRung *rung, const AVFrame *frame)
{
    if (!rung->repeats || !frame->buf[0])
        return 0;
    av_frame_free(&rung->last_frame);
    rung->last_frame = av_frame_clone(frame);
    return rung->last_frame ? 0 : AVERROR(ENOMEM);
}

static int take_distorted(VmafHipRung *rung, bool has_partner)
{
    int ret = has_partner ? submit(rung) : 0;

    if (ret >= 0)
        ret = ff_vmaf_hip_rung_keep_last(
            rung, ff_vmaf_hip_input_peek(&rung->distorted, rung->n_matched)->frame);
    rung->n_matched += ret >= 0;
    return ret;
}

/* Returns 1, or 0 if the frame has yet to come. */
static int show(VmafHipRung *rung)
{
    VmafHipInput *in = rung->asked == VMAFHIP_SHOW_REFERENCE ? rung->reference : &rung->distorted;
    int64_t *number = &rung->n_shown[rung->asked];
    const VmafHipPicture *picture = ff_vmaf_hip_input_peek(in, *number);
    int ret;

    if (ff_vmaf_hip_input_awaits(in, *number))
        return 0;
    ++*number;
    rung->asked = -1;
    ret = vmafhip_show(rung->log.scorer, picture ? &picture->view : NULL,
                       picture ? ff_vmaf_hip_picture_time(picture, rung->time_base) : 0);
    return ret < 0 ? ret : 1;
}

static void end(VmafHipRung *rung)
{
    const VmafHipPicture *next = ff_vmaf_hip_input_peek(&rung->distorted, rung->n_matched);

    rung->ended = true;
    rung->end_pts = FFMAX(rung->end_pts, next ? next->frame->pts : rung->distorted.end_pts);
}

int ff_vmaf_hip_rung_step(VmafHipRung *rung)
{
    int answer = rung->asked >= 0 ? rung->asked : vmafhip_match(rung->log.scorer, &rung->cursor);
    int ret = FFMIN(answer, 0);

    if (answer == VMAFHIP_SHOW_DISTORTED || answer == VMAFHIP_SHOW_REFERENCE) {
        rung->asked = answer;
        return show(rung);
    }
    if (answer == VMAFHIP_MATCHED_AGAIN)
        ret = repeat_last_frame(rung);
    if (answer == VMAFHIP_MATCHES_END)
        end(rung);
    else if (ret >= 0)
        ret = take_distorted(rung, answer == VMAFHIP_MATCHED || answer == VMAFHIP_MATCHED_AGAIN);
    if (ret >= 0 && !rung->flushed &&
        (answer == VMAFHIP_MATCHES_END || answer == VMAFHIP_UNMATCHED)) {
        rung->flushed = true;
        ret = vmafhip_flush(rung->log.scorer);
    }
    return ret < 0 ? ret : 1;
}

static int attach_scores(AVFrame *frame, const VmafHipScores *scores)
{
    static const uint8_t uuid[] = VMAFHIP_UUID;
    size_t length = strlen(scores->json);
    AVFrameSideData *side_data =
        av_frame_new_side_data(frame, AV_FRAME_DATA_SEI_UNREGISTERED, sizeof(uuid) + length);

    if (!side_data)
        return AVERROR(ENOMEM);
    memcpy(side_data->data, uuid, sizeof(uuid));
    memcpy(side_data->data + sizeof(uuid), scores->json, length);

    for (int i = 0; i < scores->count; i++) {
        char *key = av_asprintf("lavfi.vmaf_hip.%s", scores->keys[i]);
        int ret = key ? av_dict_set(&frame->metadata, key, scores->texts[i],
                                    AV_DICT_DONT_STRDUP_KEY | AV_DICT_MATCH_CASE)
                      : AVERROR(ENOMEM);

        if (ret < 0)
            return ret;
    }
    return 0;
}

static int send_oldest(VmafHipRung *rung, bool wait)
{
    int64_t number = rung->distorted.first;
    const VmafHipPicture *picture = ff_vmaf_hip_input_peek(&rung->distorted, number);
    VmafHipScores scores = {0};
    AVFrame *frame;
    int ret = 0;

    if (!ff_vmaf_hip_rung_held(rung))
        return 0;
    if (picture->is_submitted) {
        ret = vmafhip_receive(rung->log.scorer, wait, &scores);
        if (ret <= 0)
            return ret;
    }
    frame = ff_vmaf_hip_picture_clone(picture);
    ff_vmaf_hip_input_drop_before(&rung->distorted, number + 1);
    rung->n_received += scores.scored;
    ret = !frame ? AVERROR(ENOMEM) : scores.scored ? attach_scores(frame, &scores) : 0;
    if (ret >= 0 && scores.scored && is_open(rung->map_output))
        ret = ff_vmaf_hip_map_send(rung->map_output, rung->log.scorer, &scores, frame);
    if (ret < 0 || number < rung->n_sent || !is_open(rung->output))
        av_frame_free(&frame);
    else
        ret = ff_filter_frame(rung->output, frame);
    rung->n_sent = FFMAX(rung->n_sent, number + 1);
    return ret < 0 ? ret : 1;
}

int ff_vmaf_hip_rung_send_ahead(VmafHipRung *rung, int64_t end)
{
    int ret = 0;

    end = FFMIN(end, rung->ended ? rung->n_matched : ff_vmaf_hip_input_end(&rung->distorted));
    for (; rung->n_sent < end && is_open(rung->output); rung->n_sent++) {
        AVFrame *frame =
            av_frame_clone(ff_vmaf_hip_input_peek(&rung->distorted, rung->n_sent)->frame);

        ret = frame ? ff_filter_frame(rung->output, frame) : AVERROR(ENOMEM);
        if (ret < 0)
            return ret;
        ret = 1;
    }
    return ret;
}

int ff_vmaf_hip_rung_deliver(VmafHipRung *rung, bool fed)
{
    enum { MOST_UNASKED = 400 };
    int64_t surplus = ff_vmaf_hip_rung_held(rung) - rung->max_held;
    bool is_due = rung->flushed || surplus > 0;

    /*
     * Frames enter the log as they leave, so they leave only on request. And they leave as input
     * comes, so that a program can close the output between any two.
     */
    if (ff_vmaf_hip_rung_is_wanted(rung) && (fed || is_due))
        return send_oldest(rung, is_due);
    /* Nobody may ever ask for the last frames, if another branch of the graph drives the run. */
    return is_due && (!rung->drives_graph || surplus > MOST_UNASKED) ? send_oldest(rung, true) : 0;
}

void ff_vmaf_hip_rung_fail(VmafHipRung *rung, const char *cause)
{
    while (send_oldest(rung, true) > 0)
        ;
    vmafhip_record_error(rung->log.scorer, cause);
}

/* Frames from `end` on were read ahead, and no score depends on them. */
static void doubt_damage(VmafHipRung *rung, const VmafHipInput *in, int64_t end, const char *role,
                         int64_t first_number)
{
    if (in->first_damaged >= 0 && in->first_damaged < end)
        ff_vmaf_hip_warn(&rung->log, "corrupt",
                         "The decoder found the %s damaged, first at frame %" PRId64 ", and made "
                         "up what it could not read. The scores measure that too. Get a whole copy "
                         "of the file; ffmpeg -xerror stops at the damage.",
                         role, first_number + in->first_damaged);
}

int ff_vmaf_hip_rung_finish(VmafHipRung *rung, const VmafHipConfig *config)
{
    rung->ended = rung->finished = true;
    doubt_damage(rung, &rung->distorted, rung->n_matched, "distorted input", config->first_frame);
    doubt_damage(rung, rung->reference, rung->last_reference + 1, "reference",
                 config->first_reference);
    return vmafhip_finish(rung->log.scorer);
}
