/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/mem.h"

#include "filters.h"
#include "vmaf_hip_map.h"
#include "vmaf_hip_rung.h"
#include "vmaf_hip_tags.h"
#include "vmaf_hip_upstream.h"

/* Frames held beyond those in flight, while nobody asks for output. */
#define SPARE_FRAMES 16

typedef struct HeldFrame {
    AVFrame *frame;
    bool submitted;
} HeldFrame;

int ff_vmaf_hip_rung_config(VmafHipRung *rung, VmafHipInput *reference, const VmafHipConfig *config,
                            const VmafHipPairRules *rules)
{
    VmafHipConfig own_config = *config;
    unsigned n_rungs = rung->ctx->nb_inputs - 1;
    int ret;

    rung->output = rung->ctx->outputs[rung->index];
    if (rung->ctx->nb_outputs > n_rungs)
        rung->map_output = rung->ctx->outputs[n_rungs + rung->index];
    if (n_rungs > 1)
        av_strlcatf(rung->voice.label, sizeof(rung->voice.label), "distorted %d: ", rung->index);
    ret = ff_vmaf_hip_input_config(&rung->distorted, rung->ctx->inputs[rung->index], &rung->voice);
    if (ret < 0)
        return ret;
    ff_vmaf_hip_pair_init(&rung->pairing, rules, &rung->distorted, reference);

    rung->max_held = config->frames_in_flight + SPARE_FRAMES;
    rung->held = av_fifo_alloc2(rung->max_held + 1, sizeof(HeldFrame), AV_FIFO_FLAG_AUTO_GROW);
    if (!rung->held)
        return AVERROR(ENOMEM);
    own_config.messages = ff_vmaf_hip_messages(&rung->voice);
    return vmafhip_create(&rung->voice.scorer, &own_config);
}

static void drop_held(VmafHipRung *rung)
{
    HeldFrame held;

    while (rung->held && av_fifo_read(rung->held, &held, 1) >= 0)
        av_frame_free(&held.frame);
}

void ff_vmaf_hip_rungs_free(VmafHipRung **rungs, int count)
{
    /* Backwards, as later scorers share with the first. Any input may own their CUDA context. */
    for (int i = count - 1; i >= 0; i--)
        vmafhip_destroy(&(*rungs)[i].voice.scorer);
    for (int i = 0; i < count; i++) {
        VmafHipRung *rung = &(*rungs)[i];

        drop_held(rung);
        av_fifo_freep2(&rung->held);
        ff_vmaf_hip_pair_uninit(&rung->pairing);
        ff_vmaf_hip_input_uninit(&rung->distorted);
        av_freep(&rung->log_path);
    }
    av_freep(rungs);
}

static bool is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

/* 0 if it is not known. */
static double rate_of(const VmafHipInput *in)
{
    AVRational rate = ff_filter_link(in->link)->frame_rate;

    return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
}

int ff_vmaf_hip_rung_start(VmafHipRung *rung, const VmafHipColourOptions *colour,
                           void *cuda_context, VmafHip *share_with)
{
    const VmafHipInput *reference = rung->pairing.reference;
    const AVFrame *first = ff_vmaf_hip_input_peek(&rung->distorted, 0);
    const AVFrame *first_reference = ff_vmaf_hip_input_peek(reference, 0);
    double rate = rate_of(&rung->distorted);
    char *ours = ff_vmaf_hip_describe_colour(first, colour->both, colour->distorted);
    char *theirs = ff_vmaf_hip_describe_colour(first_reference, colour->both, colour->reference);
    const VmafHipInputs inputs = {
        .distorted = rung->distorted.format,
        .reference = reference->format,
        .hdr = is_hdr(first) || is_hdr(first_reference),
        .cuda_context = cuda_context,
        .log_path = rung->log_path,
        .share_with = share_with,
        .distorted_colour = ours,
        .reference_colour = theirs,
        .distorted_rgb_depth = rung->distorted.rgb_depth,
        .reference_rgb_depth = reference->rgb_depth,
        .frame_rate = rate > 0 ? rate : rate_of(reference),
    };
    int ret = ours && theirs ? vmafhip_start(rung->voice.scorer, &inputs) : AVERROR(ENOMEM);

    av_free(ours);
    av_free(theirs);
    if (ret < 0)
        return ret;
    if (!strcmp(vmafhip_backend_name(rung->voice.scorer), "cuda"))
        rung->cuda_context = cuda_context;
    if (ff_vmaf_hip_is_from_fixed_pool(first))
        rung->max_held = 1;
    ff_vmaf_hip_check_scalers(rung->distorted.link, "distorted input", &rung->voice);
    ff_vmaf_hip_check_scalers(reference->link, "reference", &rung->voice);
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
        ff_outlink_set_status(rung->output, AVERROR_EOF, rung->pairing.end_pts);
    if (is_open(rung->map_output))
        ff_outlink_set_status(rung->map_output, AVERROR_EOF, rung->pairing.end_pts);
}

bool ff_vmaf_hip_rung_drain(const VmafHipRung *rung)
{
    AVFilterLink *const outputs[] = {rung->output, rung->map_output};

    for (int i = 0; i < 2; i++) {
        AVFilterLink *other = outputs[!i];

        if (!is_open(outputs[i]) || ff_outlink_frame_wanted(outputs[i]))
            continue;
        if (is_open(other) && ff_outlink_frame_wanted(other))
            ff_outlink_set_status(other, AVERROR_EOF, rung->pairing.end_pts);
        return false;
    }
    return true;
}

typedef struct LentPair {
    AVFrame *distorted, *reference;
} LentPair;

static void release_pair(void *opaque)
{
    LentPair *pair = opaque;

    av_frame_free(&pair->distorted);
    av_frame_free(&pair->reference);
    av_free(pair);
}

/* Not if its decoder needs it back soon, or the pixels are in a buffer that the next overwrites. */
static bool can_lend(const VmafHipInput *in, const AVFrame *frame, const VmafHipFrame *pixels)
{
    if (pixels->on_device)
        return !ff_vmaf_hip_is_from_fixed_pool(frame);
    return !in->device && !in->target.is_set;
}

static int lend(VmafHipRung *rung, const AVFrame *frame, const AVFrame *partner,
                const VmafHipFrame *distorted, const VmafHipFrame *reference, double time)
{
    LentPair *pair = av_malloc(sizeof(*pair));

    if (!pair)
        return AVERROR(ENOMEM);
    *pair = (LentPair){av_frame_clone(frame), av_frame_clone(partner)};
    if (pair->distorted && pair->reference)
        return vmafhip_lend(rung->voice.scorer, distorted, reference, time, release_pair, pair);
    release_pair(pair);
    return AVERROR(ENOMEM);
}

static int submit(VmafHipRung *rung, const AVFrame *frame)
{
    const VmafHipPairing *p = &rung->pairing;
    const AVFrame *partner = ff_vmaf_hip_input_peek(p->reference, p->cursor);
    double time = TS2T(frame->pts, rung->distorted.link->time_base);
    VmafHipFrame distorted, reference;
    int ret = ff_vmaf_hip_input_pixels(&rung->distorted, frame, 0, rung->cuda_context, &distorted);

    if (ret < 0)
        return ret;
    ret = ff_vmaf_hip_input_pixels(p->reference, partner, p->cursor + 1, rung->cuda_context,
                                   &reference);
    if (ret < 0)
        return ret;
    ff_vmaf_hip_compare_tags(ff_vmaf_hip_input_as_yuv(&rung->distorted, frame),
                             ff_vmaf_hip_input_as_yuv(p->reference, partner),
                             rung->distorted.format.chroma != VMAFHIP_CHROMA_NONE &&
                                 p->reference->format.chroma != VMAFHIP_CHROMA_NONE,
                             &rung->tag_doubts, &rung->voice);
    if (can_lend(&rung->distorted, frame, &distorted) &&
        can_lend(p->reference, partner, &reference))
        return lend(rung, frame, partner, &distorted, &reference, time);
    return vmafhip_submit(rung->voice.scorer, &distorted, &reference, time);
}

static int hold(VmafHipRung *rung, AVFrame *frame, bool score)
{
    HeldFrame held = {frame, score};
    int ret = score ? submit(rung, frame) : 0;

    if (ret >= 0)
        ret = av_fifo_write(rung->held, &held, 1);
    if (ret < 0)
        av_frame_free(&frame);
    return ret;
}

int ff_vmaf_hip_rung_step(VmafHipRung *rung)
{
    AVFrame *frame = NULL;
    int ret = ff_vmaf_hip_pair_step(&rung->pairing, &frame);
    bool progress = ret != PAIR_STARVED;

    if (ret == PAIR_END)
        rung->ended = true;
    else if (ret == PAIR_SCORE || ret == PAIR_PASS)
        ret = hold(rung, frame, ret == PAIR_SCORE);
    if (ret >= 0 && rung->pairing.exhausted && !rung->flushed) {
        rung->flushed = progress = true;
        ret = vmafhip_flush(rung->voice.scorer);
    }
    return ret < 0 ? ret : progress;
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
    VmafHipScores scores = {0};
    HeldFrame held;
    int ret = 0;

    if (av_fifo_peek(rung->held, &held, 1, 0) < 0)
        return 0;
    if (held.submitted) {
        ret = vmafhip_receive(rung->voice.scorer, wait, &scores);
        if (ret <= 0)
            return ret;
    }
    av_fifo_drain2(rung->held, 1);
    if (scores.scored) {
        rung->n_received++;
        ret = attach_scores(held.frame, &scores);
    }
    if (ret >= 0 && scores.scored && is_open(rung->map_output))
        ret = ff_vmaf_hip_map_send(rung->map_output, rung->voice.scorer, &scores, held.frame);
    if (ret < 0 || (!rung->n_sent++ && rung->first_went_ahead) || !is_open(rung->output))
        av_frame_free(&held.frame);
    else
        ret = ff_filter_frame(rung->output, held.frame);
    return ret < 0 ? ret : 1;
}

int ff_vmaf_hip_rung_send_ahead(VmafHipRung *rung)
{
    HeldFrame held = {.frame = ff_vmaf_hip_input_peek(&rung->distorted, 0)};
    AVFrame *copy;

    av_fifo_peek(rung->held, &held, 1, 0);
    copy = av_frame_clone(held.frame);
    if (!copy)
        return AVERROR(ENOMEM);
    rung->first_went_ahead = true;
    ff_vmaf_hip_say(&rung->voice, VMAFHIP_INFO,
                    "This input starts late, so its first frame leaves without its scores. The log "
                    "has them.");
    return ff_filter_frame(rung->output, copy);
}

int ff_vmaf_hip_rung_deliver(VmafHipRung *rung, bool fed)
{
    /* Nobody may ever ask for the last frames, if another branch of the graph drives the run. */
    if (rung->flushed || ff_vmaf_hip_rung_held(rung) > rung->max_held)
        return send_oldest(rung, true);
    /*
     * Frames enter the log as they leave, so they leave only on request. And they leave as input
     * comes: only then does ffmpeg run the graph until it is idle, so that we learn of a -t that
     * has closed the output, and can still fail.
     */
    if (fed && ff_vmaf_hip_rung_is_wanted(rung))
        return send_oldest(rung, false);
    return 0;
}

void ff_vmaf_hip_rung_fail(VmafHipRung *rung, const char *cause)
{
    while (send_oldest(rung, true) > 0)
        ;
    vmafhip_record_error(rung->voice.scorer, cause);
}

int ff_vmaf_hip_rung_held(const VmafHipRung *rung)
{
    return rung->held ? (int)av_fifo_can_read(rung->held) : 0;
}

/* Frames from `end` on were read ahead, and no score depends on them. */
static void doubt_damage(VmafHipRung *rung, const VmafHipInput *in, int64_t end, const char *role,
                         int64_t first_number)
{
    if (in->first_damaged >= 0 && in->first_damaged < end)
        ff_vmaf_hip_warn(&rung->voice, "corrupt",
                         "The decoder found the %s damaged, first at frame %" PRId64 ", and made "
                         "up what it could not read. The scores measure that too. Get a whole copy "
                         "of the file; ffmpeg -xerror stops at the damage.",
                         role, first_number + in->first_damaged);
}

int ff_vmaf_hip_rung_stop(VmafHipRung *rung)
{
    const VmafHipPairing *p = &rung->pairing;

    rung->ended = true;
    drop_held(rung);
    doubt_damage(rung, p->distorted, p->distorted->first, "distorted input",
                 p->rules.first_distorted);
    doubt_damage(rung, p->reference, p->last_paired + 1, "reference", p->rules.first_reference);
    ff_vmaf_hip_pair_warn_of_leftovers(p);
    if (!p->n_unscored)
        return 0;
    return vmafhip_annotate(rung->voice.scorer, "unscored_frames", (double)p->n_unscored);
}

int ff_vmaf_hip_rung_finish(VmafHipRung *rung)
{
    int ret = ff_vmaf_hip_rung_stop(rung);
    int finish_ret = vmafhip_finish(rung->voice.scorer);

    rung->finished = true;
    return finish_ret < 0 ? finish_ret : ret;
}
