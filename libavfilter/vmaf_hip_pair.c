/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <inttypes.h>
#include <math.h>

#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "filters.h"
#include "vmaf_hip_pair.h"

void ff_vmaf_hip_pair_init(VmafHipPairing *p, const VmafHipPairRules *rules,
                           VmafHipInput *distorted, VmafHipInput *reference)
{
    *p = (VmafHipPairing){
        .rules = *rules,
        .distorted = distorted,
        .reference = reference,
        .time_base = distorted->link->time_base,
        .last_time = AV_NOPTS_VALUE,
        .end_pts = AV_NOPTS_VALUE,
    };
    /* Rounding decides which frames meet, so this is the time base that FFFrameSync would use. */
    if (rules->nearest || rules->eof_action != EOF_ACTION_PASS)
        p->time_base =
            av_gcd_q(p->time_base, reference->link->time_base, AV_TIME_BASE / 2, AV_TIME_BASE_Q);
}

void ff_vmaf_hip_pair_uninit(VmafHipPairing *p)
{
    av_frame_free(&p->last_frame);
}

static int64_t rescale(int64_t time, AVRational from, AVRational to)
{
    return time == AV_NOPTS_VALUE ? time : av_rescale_q(time, from, to);
}

/* AV_NOPTS_VALUE if the frame has no timestamp, or is not there. */
static int64_t frame_time(const VmafHipPairing *p, const VmafHipInput *in, int64_t number)
{
    const AVFrame *frame = ff_vmaf_hip_input_peek(in, number);
    int64_t time = frame ? rescale(frame->pts, in->link->time_base, p->time_base) : AV_NOPTS_VALUE;

    return in == p->reference && time != AV_NOPTS_VALUE ? av_sat_add64(time, p->shift) : time;
}

static int64_t distance(int64_t a, int64_t b)
{
    return av_sat_sub64(FFMAX(a, b), FFMIN(a, b));
}

static void measure_step(int64_t *step, int64_t from, int64_t to)
{
    if (from != AV_NOPTS_VALUE && to > from)
        *step = distance(from, to);
}

/* Filters such as setpts leave stale rates behind, so a rate counts only until a step is known. */
static int64_t frame_step(const VmafHipPairing *p, const VmafHipInput *in)
{
    int64_t step = in == p->reference ? p->reference_step : p->distorted_step;
    AVRational rate = ff_filter_link(in->link)->frame_rate;

    if (step)
        return step;
    if (rate.num <= 0 || rate.den <= 0)
        rate = (AVRational){25, 1};
    return FFMAX(rescale(1, av_inv_q(rate), p->time_base), 1);
}

/* Two times this close belong to the same moment. */
static int64_t tolerance(const VmafHipPairing *p)
{
    int64_t step = frame_step(p, p->reference);

    return (p->distorted_step ? FFMIN(step, p->distorted_step) : step) / 2;
}

void ff_vmaf_hip_pair_set_offset(VmafHipPairing *p, int offset)
{
    int64_t distorted, reference;

    p->cursor = FFMAX(offset, 0);
    p->to_skip = FFMAX(-offset, 0);
    distorted = frame_time(p, p->distorted, p->to_skip);
    reference = frame_time(p, p->reference, p->cursor);
    if (distorted != AV_NOPTS_VALUE && reference != AV_NOPTS_VALUE)
        p->shift = av_sat_sub64(distorted, reference);
}

static void warn_start(VmafHipPairing *p, int64_t time, int64_t reference_time)
{
    if (p->n_pairs || p->warned_start || p->rules.first_distorted)
        return;
    p->warned_start = true;
    ff_vmaf_hip_warn(
        p->distorted->voice, "timing",
        "The start times differ: the distorted input starts at %.6g s and the reference at "
        "%.6g s, so their first frames do not meet. If they should, use pair=index, or "
        "setpts=PTS-STARTPTS on both inputs.",
        (double)time * av_q2d(p->time_base), (double)reference_time * av_q2d(p->time_base));
}

static void warn_no_timestamps(VmafHipPairing *p)
{
    if (p->warned_timing)
        return;
    p->warned_timing = true;
    ff_vmaf_hip_warn(p->distorted->voice, "timing",
                     "Timestamps are missing at frame %" PRId64
                     ", so frames are paired in their order. "
                     "If that is right, say so with pair=index.",
                     p->rules.first_distorted + p->distorted->first);
}

/* Warns of the first pair that shows the two inputs running at different paces. */
static void check_timing(VmafHipPairing *p, int64_t gap)
{
    AVRational ours = ff_filter_link(p->distorted->link)->frame_rate;
    AVRational theirs = ff_filter_link(p->reference->link)->frame_rate;
    bool slipped = p->cursor != p->last_paired + 1;
    double rounding = FFMIN(
        0.001, FFMAX(av_q2d(p->distorted->link->time_base), av_q2d(p->reference->link->time_base)));
    bool drifted = (double)distance(gap, p->first_gap) * av_q2d(p->time_base) > rounding;
    bool rates_differ = ours.num > 0 && ours.den > 0 && theirs.num > 0 && theirs.den > 0 &&
                        fabs(av_q2d(ours) / av_q2d(theirs) - 1) > 2e-4;

    if (!p->n_pairs)
        p->first_gap = gap;
    if (!p->n_pairs || p->warned_timing || !(slipped || (drifted && rates_differ)))
        return;
    p->warned_timing = true;
    if (rates_differ)
        ff_vmaf_hip_warn(
            p->distorted->voice, "timing",
            "The frame rates differ: %.5g fps against the reference's %.5g. Frames are paired "
            "by time. If both inputs hold the same frames, use pair=index. If the fps filter "
            "made the distorted one, put fps=%d/%d on the reference too. If -r made it, which "
            "picks other frames, use pair=content.",
            av_q2d(ours), av_q2d(theirs), ours.num, ours.den);
    else
        ff_vmaf_hip_warn(
            p->distorted->voice, "timing",
            "The timestamps do not line up: distorted frame %" PRId64
            " meets reference frame %" PRId64 ", after %" PRId64 ". The cause may be a "
            "variable frame rate, or dropped, repeated or rounded timestamps. If both inputs "
            "hold the same frames, use %s. If frames were dropped or repeated, use pair=content.",
            p->rules.first_distorted + p->distorted->first, p->rules.first_reference + p->cursor,
            p->rules.first_reference + p->last_paired,
            p->rules.nearest ? "pair=index. If the reference shows each frame until its next, use "
                               "ts_sync_mode=default"
                             : "ts_sync_mode=nearest or pair=index");
}

static int move_cursor(VmafHipPairing *p)
{
    measure_step(&p->reference_step, frame_time(p, p->reference, p->cursor),
                 frame_time(p, p->reference, p->cursor + 1));
    p->cursor++;
    p->cursor_used = false;
    return PAIR_MOVED;
}

static int count_pair(VmafHipPairing *p)
{
    p->cursor_used = true;
    p->last_paired = p->cursor;
    p->n_pairs++;
    return PAIR_SCORE;
}

static int end(VmafHipPairing *p, int64_t pts)
{
    p->exhausted = true;
    p->end_pts = FFMAX(p->end_pts, pts);
    av_frame_free(&p->last_frame);
    return PAIR_END;
}

static int after_reference(VmafHipPairing *p)
{
    p->reference_is_shorter = true;
    if (p->rules.eof_action == EOF_ACTION_ENDALL)
        return end(p, ff_vmaf_hip_input_peek(p->distorted, p->distorted->first)->pts);
    p->n_beyond_reference++;
    if (p->rules.eof_action == EOF_ACTION_REPEAT)
        return PAIR_SCORE;
    p->exhausted = true;
    return PAIR_PASS;
}

static int match_by_index(VmafHipPairing *p)
{
    if (!p->cursor_used)
        return PAIR_SCORE;
    if (ff_vmaf_hip_input_awaits(p->reference, p->cursor + 1))
        return PAIR_STARVED;
    return ff_vmaf_hip_input_peek(p->reference, p->cursor + 1) ? move_cursor(p)
                                                               : after_reference(p);
}

/* Frames that share a timestamp meet in their order. */
static bool next_is_better(const VmafHipPairing *p, int64_t time, int64_t current, int64_t next)
{
    if (next < time)
        return true;
    if (next == current)
        return p->cursor_used && (p->rules.nearest || next == time);
    if (!p->rules.nearest)
        return next == time;
    /* A tie goes to the earlier frame, unless every pair lies half a frame the other way. */
    if (distance(next, time) == distance(current, time))
        return p->cursor_used && av_sat_sub64(time, next) == p->first_gap;
    return distance(next, time) < distance(current, time);
}

/* Whether a frame at `time` comes after the reference's last one, which is at `last`. */
static bool is_beyond_reference(const VmafHipPairing *p, int64_t time, int64_t last)
{
    int64_t step = frame_step(p, p->reference);

    if (time <= last || !p->rules.nearest)
        return time > last;
    if (!p->cursor_used && distance(time, last) <= step - step / 2 && step > 1)
        return false;
    return distance(time, last) >= step - tolerance(p);
}

static int match_by_time(VmafHipPairing *p)
{
    int64_t time = frame_time(p, p->distorted, p->distorted->first);
    int64_t current = frame_time(p, p->reference, p->cursor);
    int64_t next = frame_time(p, p->reference, p->cursor + 1);
    bool has_next = ff_vmaf_hip_input_peek(p->reference, p->cursor + 1);

    if (time == AV_NOPTS_VALUE || current == AV_NOPTS_VALUE ||
        (has_next && next == AV_NOPTS_VALUE)) {
        warn_no_timestamps(p);
        return match_by_index(p);
    }
    if (time != current || p->cursor_used) {
        if (ff_vmaf_hip_input_awaits(p->reference, p->cursor + 1))
            return PAIR_STARVED;
        measure_step(&p->reference_step, current, next);
        if (time < current && !p->n_pairs && !p->cursor &&
            (!p->rules.nearest || distance(time, current) > tolerance(p))) {
            warn_start(p, time, current);
            return PAIR_PASS;
        }
        if (has_next && next_is_better(p, time, current, next)) {
            warn_start(p, time, current);
            return move_cursor(p);
        }
        if (!has_next && is_beyond_reference(p, time, current))
            return after_reference(p);
    }
    check_timing(p, av_sat_sub64(time, current));
    return PAIR_SCORE;
}

/* Returns 1, or 0 if the frame has yet to come. */
static int show_next(VmafHipPairing *p, VmafHipInput *in, int64_t *number)
{
    VmafHip *scorer = p->distorted->voice->scorer;
    const AVFrame *frame = ff_vmaf_hip_input_peek(in, *number);
    VmafHipFrame pixels;
    int ret;

    if (ff_vmaf_hip_input_awaits(in, *number))
        return 0;
    ret = frame ? ff_vmaf_hip_input_pixels(in, frame, in == p->reference ? *number + 1 : 0, NULL,
                                           &pixels)
                : 0;
    if (ret >= 0)
        ret = vmafhip_show(scorer, frame ? &pixels : NULL,
                           frame ? TS2T(frame->pts, in->link->time_base) : 0);
    ++*number;
    return ret < 0 ? ret : 1;
}

static int match_by_content(VmafHipPairing *p)
{
    int64_t oldest, time, reference_time;
    int ret = vmafhip_match(p->distorted->voice->scorer, &oldest);

    if (ret < 0)
        return ret;
    p->cursor_used &= oldest == p->cursor;
    p->cursor = oldest;
    if (ret == VMAFHIP_SHOW_DISTORTED || ret == VMAFHIP_SHOW_REFERENCE) {
        ret = show_next(p, ret == VMAFHIP_SHOW_REFERENCE ? p->reference : p->distorted,
                        &p->n_shown[ret]);
        return ret < 0 ? ret : ret ? PAIR_MOVED : PAIR_STARVED;
    }
    if (ret != VMAFHIP_MATCHED)
        return after_reference(p);
    /* At the end, these tell whether the reference goes on. */
    p->shift = 0;
    time = frame_time(p, p->distorted, p->distorted->first);
    reference_time = frame_time(p, p->reference, p->cursor);
    measure_step(&p->reference_step, reference_time, frame_time(p, p->reference, p->cursor + 1));
    if (time != AV_NOPTS_VALUE && reference_time != AV_NOPTS_VALUE)
        p->shift = av_sat_sub64(time, reference_time);
    return PAIR_SCORE;
}

/* As in FFFrameSync, the last distorted frame meets each reference frame that remains. */
static int repeat_distorted(VmafHipPairing *p, AVFrame **frame)
{
    int64_t time = frame_time(p, p->reference, p->cursor);

    *frame = av_frame_clone(p->last_frame);
    if (!*frame)
        return AVERROR(ENOMEM);
    if (p->last_time != AV_NOPTS_VALUE && (p->rules.by_index || time == AV_NOPTS_VALUE))
        time = av_sat_add64(p->last_time, frame_step(p, p->distorted));
    p->last_time = time;
    (*frame)->pts = rescale(time, p->time_base, p->distorted->link->time_base);
    p->end_pts = av_sat_add64((*frame)->pts, (*frame)->duration);
    p->n_beyond_distorted++;
    return count_pair(p);
}

/* Looks just far enough into the reference to know whether it is longer. */
static int after_distorted(VmafHipPairing *p, AVFrame **frame)
{
    int64_t spare = p->cursor + p->cursor_used;
    int64_t time = frame_time(p, p->reference, spare);

    p->exhausted = !p->last_frame;
    if (ff_vmaf_hip_input_awaits(p->reference, spare))
        return PAIR_STARVED;
    if (!ff_vmaf_hip_input_peek(p->reference, spare))
        return end(p, p->distorted->end_pts);
    if (p->last_frame)
        return p->cursor_used ? move_cursor(p) : repeat_distorted(p, frame);

    /* A faster reference has frames that fall within the last distorted frame. */
    if (!p->rules.by_index && p->n_pairs && time != AV_NOPTS_VALUE &&
        p->last_time != AV_NOPTS_VALUE &&
        distance(time, p->last_time) < frame_step(p, p->distorted) - tolerance(p)) {
        p->cursor = spare;
        p->cursor_used = true;
        return PAIR_MOVED;
    }
    p->reference_is_longer = !p->reference_is_shorter;
    return end(p, p->distorted->end_pts);
}

static int take_distorted(VmafHipPairing *p, AVFrame **frame)
{
    if (p->rules.eof_action == EOF_ACTION_REPEAT) {
        av_frame_free(&p->last_frame);
        p->last_frame = av_frame_clone(ff_vmaf_hip_input_peek(p->distorted, p->distorted->first));
        if (!p->last_frame)
            return AVERROR(ENOMEM);
    }
    p->last_time = frame_time(p, p->distorted, p->distorted->first);
    *frame = ff_vmaf_hip_input_take(p->distorted);
    return 0;
}

int ff_vmaf_hip_pair_step(VmafHipPairing *p, AVFrame **frame)
{
    int64_t number = p->distorted->first;
    const AVFrame *next;
    int step, ret;

    if (ff_vmaf_hip_input_awaits(p->distorted, number))
        return PAIR_STARVED;
    next = ff_vmaf_hip_input_peek(p->distorted, number);
    if (p->rules.max_pairs && p->n_pairs == p->rules.max_pairs)
        return end(p, next ? next->pts : p->distorted->end_pts);
    if (!next)
        return after_distorted(p, frame);

    measure_step(&p->distorted_step, p->last_time, frame_time(p, p->distorted, number));
    if (number < p->to_skip)
        step = PAIR_PASS;
    else if (p->exhausted)
        step = after_reference(p);
    else if (p->rules.by_content)
        step = match_by_content(p);
    else
        step = p->rules.by_index ? match_by_index(p) : match_by_time(p);
    if (step != PAIR_SCORE && step != PAIR_PASS)
        return step;

    ret = take_distorted(p, frame);
    if (ret < 0)
        return ret;
    if (step == PAIR_SCORE)
        return count_pair(p);
    p->n_unscored++;
    return PAIR_PASS;
}

void ff_vmaf_hip_pair_warn_of_leftovers(const VmafHipPairing *p)
{
    bool repeat = p->rules.eof_action == EOF_ACTION_REPEAT;
    int64_t n_before = p->n_unscored - (repeat ? 0 : p->n_beyond_reference);

    if (n_before)
        ff_vmaf_hip_warn(p->distorted->voice, n_before > p->to_skip ? "timing" : "advice",
                         "%" PRId64
                         " distorted frame(s) came before the reference's first, and passed "
                         "through unscored.",
                         n_before);

    if (p->n_beyond_reference && repeat)
        ff_vmaf_hip_warn(p->distorted->voice, "length",
                         "The reference ended first: %" PRId64
                         " distorted frame(s) were scored against "
                         "its last frame. Use shortest=1 to leave them out.",
                         p->n_beyond_reference);
    else if (p->n_beyond_reference)
        ff_vmaf_hip_warn(p->distorted->voice, "length",
                         "The reference ended first: %" PRId64 " distorted frame(s) passed through "
                         "unscored.",
                         p->n_beyond_reference);
    else if (p->reference_is_shorter)
        ff_vmaf_hip_warn(
            p->distorted->voice, "length",
            "The reference ended first: the rest of the distorted input, from frame %" PRId64
            ", was not scored.",
            p->rules.first_distorted + p->n_pairs + p->n_unscored);

    if (p->reference_is_shorter && !p->cursor && !p->rules.first_reference)
        ff_vmaf_hip_warn(
            p->distorted->voice, "length",
            "The reference has a single frame. If that is the first file's cover art, name "
            "the inputs: [0:v][1:v] before the filter.");

    if (p->n_beyond_distorted)
        ff_vmaf_hip_warn(
            p->distorted->voice, "length",
            "The distorted input ended first: its last frame was scored against %" PRId64
            " more reference frame(s). Use shortest=1 to leave them out.",
            p->n_beyond_distorted);
    else if (p->reference_is_longer)
        ff_vmaf_hip_warn(
            p->distorted->voice, "length",
            "The distorted input ended first: the rest of the reference, from frame %" PRId64
            ", was not scored.",
            p->rules.first_reference + p->cursor + p->cursor_used);
}
