/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/survey/survey.h"

#include <inttypes.h>

#include "scorer/result.h"
#include "tools/common/signals.h"
#include "tools/media/chain.h"
#include "tools/media/graph.h"
#include "tools/survey/outline.h"

/* Enough for the start's offset and the phase of a change of rate. */
enum { N_PAIRS = 100 };

static void take_findings(Survey *survey, const VhMatch *m)
{
    const int64_t n_early = m->n_passed[VH_DISTORTED] + m->n_before[VH_DISTORTED];
    *survey = (Survey){
        .findings = m->findings,
        .firsts = {n_early, m->n_passed[VH_REFERENCE] + m->n_before[VH_REFERENCE]},
        .last_offset = m->n_passed[VH_REFERENCE] + m->last_paired - (n_early + m->n_pairs - 1),
        .has_seen_detail = m->framer.tried_detail > 0 || m->findings.has_framings,
        .is_sound = m->n_pairs && !vh_has_raised(&m->doubter, "unrelated") &&
                    !vh_has_raised(&m->doubter, "misaligned"),
    };
    survey->findings.by_index |= m->guard.follower.paths.base.by_index;
    survey->findings.shift = m->last_shift;
}

/* With `firsts`, each input starts at that frame. */
static void describe_graph(VhText *graph, const MediaSource sources[2], const int64_t *firsts,
                           const char *settings)
{
    for (int side = 0; side < 2; side++) {
        media_add_chain(graph, sources[side].filter, side);
        vh_text_printf(graph, "[in%d]", side);
        vh_text_printf(graph, firsts ? "trim=start_frame=%" PRId64 ",setpts=PTS-STARTPTS" : "null",
                       firsts ? firsts[side] : 0);
        vh_text_printf(graph, "[cut%d];", side);
    }
    vh_text_printf(graph, "[cut0][cut1]vmaf_hip=allow=all%s:backend=cpu:end_frame=%d[out0]",
                   settings, N_PAIRS);
}

/* Any metric will do, and one frame of it. */
static void spare_the_metrics(void *opaque, int rung, VmafHipConfig *config, const char **log_path)
{
    (void)opaque, (void)rung, (void)log_path;
    config->model = "";
    config->feature = "name=float_moment";
    config->preset = config->fail_below = config->fail_above = NULL;
    config->n_subsample = N_PAIRS + 1;
}

static int run_survey(Survey *survey, const MediaSource sources[2], const int64_t *firsts,
                      const char *settings, VhText *cause)
{
    MediaDevices devices = {.lock = VH_LOCK_INIT};
    MediaDecoder decoders[2] = {0};
    MediaGraphInput inputs[2] = {{.decoder = &decoders[0]}, {.decoder = &decoders[1]}};
    VhText description = {0};
    AVFrame *frame = av_frame_alloc();
    describe_graph(&description, sources, firsts, settings);
    MediaGraph graph = {description.data, inputs, 2, 1, .configure = spare_the_metrics};
    int status = frame && !description.failed ? 0 : AVERROR(ENOMEM);
    for (int side = 0; side < 2 && status >= 0; side++)
        status = media_decoder_open(&decoders[side], &sources[side], MEDIA_IN_SOFTWARE, &devices);
    while (status >= 0)
        status = media_graph_read(&graph, frame);
    media_graph_finish(&graph);
    const VmafHip *scorer = avfilter_vmaf_hip_scorer(graph.session, 0);
    status = status == AVERROR_EOF && scorer ? 0 : status;
    if (status == 0)
        take_findings(survey, vh_scorer_match(scorer));
    for (int side = 0; side < 2; side++)
        media_decoder_stop(&decoders[side]);
    const char *const causes[] = {
        vh_text_string(&decoders[0].input.cause), vh_text_string(&decoders[1].input.cause),
        avfilter_vmaf_hip_cause(graph.session), vh_text_string(&graph.cause), av_err2str(status)};
    for (size_t i = 0; i < VH_COUNT(causes) && status < 0 && !cause->length; i++)
        vh_text_add(cause, causes[i]);
    media_graph_close(&graph);
    for (int side = 0; side < 2; side++)
        media_decoder_close(&decoders[side]);
    media_devices_close(&devices);
    av_frame_free(&frame);
    vh_text_free(&description);
    return status;
}

int survey_start(Survey *survey, const MediaSource sources[2], const char *settings, VhText *cause)
{
    return run_survey(survey, sources, NULL, settings, cause);
}

/* Matches the frames around a point at which the two have a picture and might meet. */
static bool try_shift(VhText *match, const MediaSource sources[2], const Outline outlines[2],
                      double shift, const char *settings)
{
    VhText cause = {0};
    Survey survey = {0};
    int64_t firsts[2];
    const bool works = outline_find_picture(outlines, shift, firsts) &&
                       run_survey(&survey, sources, firsts, settings, &cause) == 0 &&
                       survey.is_sound && survey.has_seen_detail;
    vh_text_free(&cause);
    if (!works)
        return false;
    for (int side = 0; side < 2; side++)
        firsts[side] += survey.firsts[side];
    survey.findings.colour_from = 0;
    vh_findings_format(match, &survey.findings);
    const int64_t offset = survey.findings.by_index ? firsts[VH_REFERENCE] - firsts[VH_DISTORTED]
                                                    : outline_offset(outlines, firsts);
    if (offset)
        vh_text_printf(match, "|offset=%" PRId64, offset);
    return true;
}

void survey_title(VhText *match, const MediaSource sources[2], const char *settings)
{
    Outline outlines[2] = {0};
    double shifts[MOST_SHIFTS];
    const int count =
        outline_read_both(outlines, sources) ? outline_find_shifts(outlines, shifts) : 0;
    for (int i = 0; i < count && !was_interrupted() &&
                    !try_shift(match, sources, outlines, shifts[i], settings);
         i++) {
    }
    outline_free(&outlines[0]);
    outline_free(&outlines[1]);
}
