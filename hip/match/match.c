/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A match's set-up, the frames that it is shown, and its end. pairs.c makes the pairs. */
#include "match/match.h"

#include <math.h>
#include <stdlib.h>

#include "compute/processor.h"
#include "log/matched.h"
#include "match/align.h"
#include "match/ends.h"
#include "match/pairs.h"
#include "match/shapes.h"

/* The frames that are held may take this many bytes, unless that is too few frames to be of use. */
#define MOST_BYTES 0x1p32
/* More than this share of the reference's picture is not the whole story. */
#define MOST_MISSING 0.1

enum { SPARE_FRAMES = 4 };

int vh_match_configure(VhMatch *m, const VmafHipConfig *config)
{
    m->pairing = config->pairing == VMAFHIP_PAIR_AUTO && config->align ? VMAFHIP_PAIR_BY_TIME
                                                                       : config->pairing;
    m->ending = config->pair_by_content && config->ending == VMAFHIP_END_REPEAT ? VMAFHIP_END_PASS
                                                                                : config->ending;
    m->align = config->align;
    m->follows =
        config->pair_by_content || (m->pairing == VMAFHIP_PAIR_AUTO && !config->disable_guard);
    m->inspects = config->pairing && !config->disable_guard;
    m->first_numbers[VH_DISTORTED] = config->first_frame;
    m->first_numbers[VH_REFERENCE] = config->first_reference;
    m->doubter.names_flags = config->names_flags;
    m->pixels.level = vh_cpu_level();
    m->guard.doubter = &m->doubter;
    m->guard.pixels = &m->pixels;
    m->guard.checks_pictures = !config->disable_guard;
    m->last_time = VH_NO_TIME;
    const int status = vh_findings_parse(&m->findings, config->match, m->pixels.messages);
    m->colour.change = m->colour.proposed = m->findings.colour;
    m->colour.knows_matrix = m->findings.knows_matrix;
    m->findings.colour = m->converts ? m->findings.colour : (VhColourChange){0};
    /* The pictures may yet show that a known offset is a little too large. */
    const int64_t offset = m->findings.offset,
                  kept = m->follows ? VH_MIN(llabs(offset), SPARE_FRAMES) : 0;
    m->to_pass[offset > 0 ? VH_REFERENCE : VH_DISTORTED] = llabs(offset) - kept;
    m->is_lined_up = offset;
    m->kept_offset = offset > 0 ? kept : -kept;
    m->findings.offset -= m->kept_offset;
    return status;
}

static void choose_limits(VhMatch *m, int n_rungs)
{
    enum {
        AS_GIVEN_DISTORTED = 17,
        AS_GIVEN_REFERENCE = 2 * VMAFHIP_LONGEST_LOSS + 8,
        MOST = 256,
        LEAD = 32
    };
    const double count = MOST_BYTES / (n_rungs * vh_frame_size(&m->tracks[0].format) +
                                       vh_frame_size(&m->tracks[1].format));
    int *most = m->framer.most;
    most[VH_DISTORTED] = (int)fmin(fmax(count - LEAD, VH_PATIENCE), MOST);
    most[VH_REFERENCE] = (int)fmin(fmax(count + LEAD, VH_PATIENCE + 4), MOST + 2 * LEAD + 8);
    if (m->follows && !m->pairing) {
        most[VH_DISTORTED] = AS_GIVEN_DISTORTED;
        most[VH_REFERENCE] = AS_GIVEN_REFERENCE;
    }
}

static int take_given_framings(VhMatch *m)
{
    for (int side = 0; side < 2; side++) {
        VhFraming *framing = &m->findings.framings[side];
        const VhRect crop = framing->crop;
        *framing = vh_whole_framing(&m->tracks[side].format, framing->turn);
        if (crop.x + crop.width > framing->width || crop.y + crop.height > framing->height)
            return vh_fail(m->pixels.messages, -EINVAL,
                           "match: the crop %dx%d+%d+%d does not lie within %dx%d", crop.width,
                           crop.height, crop.x, crop.y, framing->width, framing->height);
        framing->crop = crop.width ? crop : framing->crop;
    }
    return 0;
}

/* The reference is converted straight to the depth at which it is scored. */
static int set_formats(VhMatch *m)
{
    for (int side = 0; side < 2; side++)
        m->formats[side] = vh_framed_format(m->tracks[side].format, &m->findings.framings[side]);
    VmafHipFormat *reference = &m->formats[VH_REFERENCE];
    if (m->converts && vh_changes_colour(m->colour.change) && !m->findings.colour_from &&
        m->formats[VH_DISTORTED].depth > reference->depth) {
        reference->depth = m->formats[VH_DISTORTED].depth;
        reference->shift = 0;
    }
    m->is_framed = true;
    const bool needs_guard =
        !m->inspects && !m->findings.has_framings && !vh_differ_only_in_scale(m->tracks);
    return m->pairing && (needs_guard || !m->scales)
               ? vh_refuse_sizes(m->formats, needs_guard, &m->doubter, m->pixels.messages)
               : 0;
}

int vh_match_start(VhMatch *m, const VmafHipInputs *inputs, bool scales)
{
    m->tracks[VH_DISTORTED] =
        (VhTrack){.format = inputs->distorted, .source = inputs->distorted_source};
    m->tracks[VH_REFERENCE] =
        (VhTrack){.format = inputs->reference, .source = inputs->reference_source};
    m->scales = scales;
    m->pixels.cuda_context = inputs->cuda_context;
    m->framer.prober = (VhProber){&m->pixels, m->tracks};
    for (int side = 0; side < 2; side++)
        m->guard.checks_pictures &= m->tracks[side].format.width >= VMAFHIP_THUMBNAIL_WIDTH &&
                                    m->tracks[side].format.height >= VMAFHIP_THUMBNAIL_HEIGHT;
    choose_limits(m, VH_MAX(inputs->n_rungs, 1));
    const int status = take_given_framings(m)
                           ?: m->align ? vh_align_check_memory(m, m->pixels.messages)
                                       : 0;
    if (status < 0)
        return status;
    if (!m->pairing && !m->follows) {
        vh_guard_restart(&m->guard, (VhStart){VH_BY_INDEX, .shift = NAN}, (const double[2]){0},
                         m->framer.most);
        m->guard.fixed_by = "The scorer takes the pairs as it is given them.";
    }
    if (m->inspects && !m->findings.has_framings)
        return 0;
    return set_formats(m);
}

VhView vh_match_view(const VhMatch *m, int side, int64_t number)
{
    const VhShown *shown = vh_track_at(&m->tracks[side], number);
    return vh_view_framed(vh_view_of(&shown->format, &shown->frame), &m->findings.framings[side]);
}

static void sign_whole_frame(VhMatch *m, int side)
{
    uint16_t cells[VH_SIGNATURE_COLUMNS * VH_SIGNATURE_ROWS];
    const int64_t number = m->tracks[side].end - 1;
    const VhSignature signature = vh_match_signature(m, side, number, cells);
    VhShown *shown = vh_track_at(&m->tracks[side], number);
    shown->detail = vh_detail(&signature);
    shown->signature = vh_signature_copy(&signature);
    if (!shown->signature)
        vh_pixels_lack_memory(&m->pixels);
}

int vh_match_show(VhMatch *m, int side, const VmafHipFrame *frame, double seconds)
{
    if (frame && m->n_passed[side] < m->to_pass[side]) {
        m->n_passed[side]++;
        return 0;
    }
    m->to_pass[side] = m->n_passed[side];
    if (vh_track_add(&m->tracks[side], frame, seconds) < 0)
        return vh_pixels_lack_memory(&m->pixels);
    if (frame && !m->is_framed)
        sign_whole_frame(m, side);
    vh_match_sign(m);
    return m->pixels.status;
}

/* Without a look at the pictures, a shift of a pixel counts. With one, it may be a scaler's. */
static void watch_for_displacement(VhMatch *m)
{
    VhSpaceDrift *drift = &m->guard.space_drift;
    const double pixels = m->framer.has_probe || m->findings.has_framings ? 2 : 0.8;
    drift->least[0] = pixels / VH_MIN(m->formats[0].width, m->formats[1].width);
    drift->least[1] = pixels / VH_MIN(m->formats[0].height, m->formats[1].height);
    drift->largest_misfit = pixels > 1 ? 0.35 : 0.7;
}

static bool sample_colour(VhMatch *m, const VhProbe *probe)
{
    VhView views[2];
    VmafHipTags tags[2];
    for (int side = 0; side < 2; side++) {
        const VhShown *shown = vh_track_at(&m->tracks[side], probe->numbers[side]);
        views[side] =
            vh_view_framed(vh_view_of(&shown->format, &shown->frame), &m->framer.framings[side]);
        tags[side] = shown->frame.tags;
    }
    return vh_colour_sample(&m->colour, &m->pixels, views, tags);
}

/* Scores cannot be taken back, so a matrix that is in question is settled before the first. */
static int sample_opening(VhMatch *m)
{
    enum { STRIDE = 7 };
    VhProbe probe = m->framer.probe;
    if (!m->colour.samples.count && !sample_colour(m, &probe))
        return VMAFHIP_MATCHED;
    const int answer = vh_framer_await(&m->framer, probe.numbers[VH_DISTORTED] + VH_PATIENCE);
    for (int64_t number = 0; answer == VMAFHIP_MATCHED && number < m->tracks[VH_DISTORTED].end;
         number += STRIDE) {
        probe.numbers[VH_DISTORTED] = number;
        if (vh_track_at(&m->tracks[VH_DISTORTED], number)->detail < VH_LEAST_DETAIL)
            continue;
        vh_probe_find_frame(&m->framer.prober, &probe);
        sample_colour(m, &probe);
    }
    return answer;
}

static int frame_pictures(VhMatch *m)
{
    int answer = vh_framer_step(&m->framer);
    if (answer == VMAFHIP_MATCHED && m->framer.has_probe)
        answer = sample_opening(m);
    if (answer != VMAFHIP_MATCHED)
        return answer;
    for (int side = 0; side < 2; side++)
        m->findings.framings[side] = m->framer.framings[side];
    m->findings.missing = m->framer.missing;
    if (m->framer.has_probe)
        vh_match_inspect_colour(m, m->framer.probe.numbers, true);
    m->findings.knows_matrix = m->colour.knows_matrix;
    return set_formats(m) ?: VH_FRAMED;
}

int vh_match_next(VhMatch *m, int64_t *reference)
{
    int answer;
    if (m->n_reported < m->n_passed[VH_DISTORTED]) {
        m->n_reported++;
        answer = VMAFHIP_TOO_EARLY;
    } else if (m->n_passed[VH_DISTORTED] < m->to_pass[VH_DISTORTED]) {
        answer = VMAFHIP_SHOW_DISTORTED;
    } else if (m->n_passed[VH_REFERENCE] < m->to_pass[VH_REFERENCE]) {
        answer = VMAFHIP_SHOW_REFERENCE;
    } else if (!m->is_framed) {
        answer = frame_pictures(m);
    } else {
        if (m->inspects && !m->guard.space_drift.largest_misfit)
            watch_for_displacement(m);
        answer = vh_match_next_pair(m);
    }
    *reference = m->n_passed[VH_REFERENCE] + m->cursor;
    return m->pixels.status ? m->pixels.status : answer;
}

static void doubt_crop(VhMatch *m)
{
    const VmafHipFormat *ours = &m->formats[VH_DISTORTED], *theirs = &m->formats[VH_REFERENCE];
    if (m->framer.tried_detail && !m->framer.has_probe && !vh_differ_only_in_scale(m->tracks))
        vh_doubt(&m->doubter, "misaligned",
                 "The shapes differ, %dx%d against the reference's %dx%d, and the pictures do not "
                 "show how one lies in the other. Crop or turn one input to fit the other.",
                 ours->width, ours->height, theirs->width, theirs->height);
    if (m->framer.is_ambiguous)
        vh_doubt(&m->doubter, "misaligned",
                 "One input is cropped, but the pictures are too poor to show to the pixel where. "
                 "Give the other input the same crop.");
    if (m->findings.missing > MOST_MISSING)
        vh_doubt(
            &m->doubter, "cropped",
            "The distorted video lacks %.0f%% of the reference's picture, and only the part that "
            "both show was scored.",
            100 * m->findings.missing);
}

static int log_findings(VhMatch *m, VmafHipLevel level)
{
    json_t *match = vh_findings_to_json(&m->findings), *events = m->guard.events.list;
    VhText line = {0};
    vh_describe_match(&line, match);
    if (line.length) {
        vh_log_set(m->log, VH_MEMBER_MATCH, json_incref(match));
        vh_message(m->doubter.warner.user, level, "Matched: %s.", line.data);
    }
    if (json_array_size(events))
        vh_log_set(m->log, VH_MEMBER_EVENTS, json_incref(events));
    const int64_t n_unscored = m->n_unscored + m->n_passed[VH_DISTORTED];
    const bool failed =
        !match || line.failed || m->guard.events.failed ||
        (n_unscored && vh_values_set(&m->log->notes, VH_UNSCORED, (double)n_unscored) < 0);
    json_decref(match);
    vh_text_free(&line);
    return failed ? vh_pixels_lack_memory(&m->pixels) : m->pixels.status;
}

int vh_match_conclude(VhMatch *m, VmafHipLevel level)
{
    vh_fields_conclude(&m->fields, &m->doubter);
    vh_guard_conclude(&m->guard);
    vh_doubt_ends(m);
    doubt_crop(m);
    vh_doubt_colour(&m->colour, !m->has_only_hdr_models, &m->doubter);
    return log_findings(m, level);
}

void vh_match_free(VhMatch *m)
{
    vh_track_free(&m->tracks[VH_DISTORTED]);
    vh_track_free(&m->tracks[VH_REFERENCE]);
    vh_guard_free(&m->guard);
    vh_pixels_free(&m->pixels);
}
