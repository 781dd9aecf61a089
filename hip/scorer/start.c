/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A scorer's start: at once, or when matching has found which parts of the pictures it is to score.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "match/tags.h"
#include "picture/format.h"
#include "scorer/scorer.h"

static int check_margin(const VmafHip *s)
{
    const int64_t first_frame = s->backlog.oldest;
    const int64_t needed = s->start_frame - s->request.margin_before;
    if (first_frame == 0 || first_frame <= needed)
        return 0;
    return vh_fail(&s->first_error.messages, -EINVAL,
                   "scoring from frame %" PRId64 " needs the %d frames before it, but the input "
                   "starts at frame %" PRId64 ": start it at frame %" PRId64,
                   s->start_frame, s->request.margin_before, first_frame, needed > 0 ? needed : 0);
}

/* Where the caller makes the pairs, the engine makes the guard's thumbnails after the features. */
static int list_instances(VmafHip *s, const VmafHipInputs *inputs)
{
    const VmafHipMessages *messages = &s->first_error.messages;
    if (vh_request_configure_engine(&s->request, inputs, &s->engine) < 0)
        return -ENOMEM;
    if (s->pairs_frames || !s->matching.guard.checks_pictures)
        return 0;
    const int status = vh_instance_create(&s->thumbnails, vh_metric_named("thumbnail"), messages);
    s->request.instances[s->engine.n_instances++] = s->thumbnails;
    return status < 0 ? status : vh_instance_setup(s->thumbnails, &s->request.geometry, messages);
}

/* Each rung of a ladder logs it, but the user need not read it again. */
static void give_advice(VmafHip *s, const VmafHip *first_rung)
{
    for (const char *text = NULL; (text = vh_text_next_item(&s->request.warnings, text));) {
        if (first_rung && vh_warnings_have(&first_rung->sheet.log.warnings, text))
            vh_warnings_add(&s->sheet.log.warnings, VH_ADVICE, text);
        else
            vh_message(&s->first_error.messages, VMAFHIP_WARNING, "%s", text);
    }
}

/*
 * Colour metrics go by the tags, so they learn what the pictures have shown of missing ones. If the
 * reference is converted for other metrics, or yet may be, it has the distorted video's tags.
 */
static VhShownColour shown_colour(const VmafHip *s, const VmafHipInputs *inputs)
{
    const VhColourFinder *finder = &s->matching.colour;
    const VhColourChange change = finder->change;
    const bool has_rgb = inputs->distorted_rgb_depth || inputs->reference_rgb_depth;
    const bool is_open = !finder->knows_matrix && vh_matrices_differ(finder->tags) &&
                         vh_matrices_are_convertible(finder->tags);
    VhShownColour shown = {.is_converted =
                               s->matching.converts && (vh_changes_colour(change) || is_open)};
    for (int side = 0; side < 2; side++) {
        const int end = side == VH_DISTORTED;
        const bool is_unchanged = has_rgb && finder->knows_matrix && !change.matrices[0];
        shown.ranges[side] = vh_range_name(change.ranges[end]);
        /* That is how swscale makes YUV for a partner that has no tag. */
        shown.matrices[side] = is_unchanged ? "smpte170m" : vh_matrix_name(change.matrices[end]);
    }
    return shown;
}

static int prepare(VmafHip *s, const VmafHipInputs *inputs)
{
    s->request.shown_colour = shown_colour(s, inputs);
    int status = vh_request_fit(&s->request, inputs);
    if (status == 0)
        status = vh_request_lay_out(&s->request, &s->sheet.log.table);
    if (status == 0)
        status = check_margin(s);
    if (status == 0)
        status = list_instances(s, inputs);
    if (status < 0)
        return status;
    give_advice(s, inputs->share_with);
    for (const char *line = NULL; (line = vh_text_next_item(&s->request.choices, line));)
        vh_message(&s->user, VMAFHIP_INFO, "%s", line);
    if (s->request.conversion.data)
        vh_message(&s->user, VMAFHIP_INFO, "conversion: %s", s->request.conversion.data);
    status = vh_request_describe(&s->request, &s->sheet.log);
    if (status == 0 && s->counts_gaps)
        status = vh_scorer_count_gaps(s, &(VhPending){.reference_frame = -1}, false);
    if (status == 0)
        status = vh_request_open_files(&s->request, inputs->share_with != NULL);
    return status < 0 ? status : vh_scoresheet_open(&s->sheet, inputs->log_path);
}

int vh_scorer_start_engine(VmafHip *s)
{
    VhMatch *m = &s->matching;
    VmafHipInputs inputs = s->inputs;
    inputs.distorted = m->formats[VH_DISTORTED];
    inputs.reference = m->formats[VH_REFERENCE];
    s->stage = UNUSABLE;
    s->failure = prepare(s, &inputs)
                     ?: vh_feed_open(&s->feed, &s->engine,
                                     inputs.share_with ? inputs.share_with->feed : NULL);
    if (s->failure < 0)
        return s->failure;
    m->pixels.workers = vh_feed_engine(s->feed)->workers;
    m->reads_chroma = vh_planes_read(&s->engine) & VH_CHROMA;
    m->has_only_hdr_models = vh_request_has_only_hdr_models(&s->request);
    memcpy(m->rgb_depths, s->request.rgb_depths, sizeof m->rgb_depths);
    s->stage = RUNNING;
    s->start_time = vh_seconds();
    return 0;
}

static int keep_inputs(VmafHip *s, const VmafHipInputs *inputs)
{
    const char **const strings[] = {&s->inputs.log_path, &s->inputs.distorted_colour,
                                    &s->inputs.reference_colour};
    s->inputs = *inputs;
    for (size_t i = 0; i < VH_COUNT(strings); i++) {
        s->strings[i] = *strings[i] ? strdup(*strings[i]) : NULL;
        if (*strings[i] && !s->strings[i])
            return vh_out_of_memory(&s->first_error.messages);
        *strings[i] = s->strings[i];
    }
    return 0;
}

int vmafhip_start(VmafHip *s, const VmafHipInputs *inputs)
{
    if (!s || !inputs)
        return vh_refuse_null(s, __func__);
    if (s->stage != CREATED)
        return vh_misuse(s, __func__);
    const VmafHipMessages *messages = &s->first_error.messages;
    s->failure = vh_check_format(&inputs->distorted, "distorted", messages)
                     ?: vh_check_format(&inputs->reference, "reference", messages)
                     ?: keep_inputs(s, inputs)
                     ?: vh_match_start(&s->matching, inputs, s->request.kernel.kind != VH_NO_SCALING);
    s->stage = s->failure ? UNUSABLE : FRAMING;
    return s->failure || !s->matching.is_framed ? s->failure : vh_scorer_start_engine(s);
}
