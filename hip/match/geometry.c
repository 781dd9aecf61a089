/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/geometry.h"

#include <math.h>

#include "match/edges.h"
#include "match/follower.h"
#include "match/refine.h"
#include "match/search.h"

enum { SCOUTS = 3, SEARCH_STEP = 8, LEAST_SIDE = 32 };

/* Agreements: one that ends the search, and the least that counts as a match. */
#define GOOD 0.9
#define FAIR 0.78
#define FAIR_IF_FINE 0.6
/* An edge must be known to this share of a pixel of the smaller picture; at the last try, to this.
 */
#define LARGEST_ERROR 0.3
#define ERROR_AT_LAST 1.0
/* A fit that is so far from the likeliest crop lies between two. */
#define LARGEST_MISS 0.8
/* Where coding moves an edge so far, an odd crop may be the even one beside it. */
#define ERROR_IF_ODD 0.25
/* In shares of the reference. */
#define NEARLY_WHOLE 0.01
/* The least that a crop keeps of either picture. */
#define LEAST_AREA 0.08

static const VhShown *shown_at(const VhFramer *f, int side, int64_t number)
{
    return vh_track_at(&f->prober.tracks[side], number);
}

static void frame_by(const VhFramer *f, const VhFit *fit, VhFraming framings[2])
{
    for (int side = 0; side < 2; side++)
        framings[side] = vh_whole_framing(&f->prober.tracks[side].format,
                                          side == VH_DISTORTED ? fit->placement.turn : 0);
    vh_round_edges(fit, framings);
}

static bool is_plain(const VhFraming framings[2])
{
    return !framings[0].turn && !vh_is_cropped(&framings[0]) && !vh_is_cropped(&framings[1]);
}

static bool is_within(const VhFramer *f, const VhFit *fit, double error)
{
    return fit->errors[0] < error * vh_probe_pixel(&f->prober, fit, 0) &&
           fit->errors[1] < error * vh_probe_pixel(&f->prober, fit, 1);
}

static bool is_ambiguous(const VhFramer *f, const VhFit *fit)
{
    VhFraming framings[2];
    frame_by(f, fit, framings);
    if (!vh_is_cropped(&framings[0]) && !vh_is_cropped(&framings[1]))
        return false;
    const VhRect crop = framings[VH_REFERENCE].crop;
    return vh_rounding_miss(fit, framings) > LARGEST_MISS ||
           ((crop.x | crop.y) & 1 && vh_coding_error(fit) > ERROR_IF_ODD);
}

static bool is_enough(const VhFramer *f, const VhFit *fit, bool is_last_try)
{
    return is_last_try ? is_within(f, fit, ERROR_AT_LAST)
                       : is_within(f, fit, LARGEST_ERROR) && !is_ambiguous(f, fit);
}

static double missing_share(const VhFramer *f)
{
    const VhFraming *framing = &f->framings[VH_REFERENCE];
    VhImage image = vh_image_of_signature(
        f->prober.pixels, shown_at(f, VH_REFERENCE, f->probe.numbers[VH_REFERENCE])->signature, 0);
    const VhArea lit = vh_image_lit_area(&image);
    const VhRect crop = framing->crop;
    const VhArea kept = {{(double)crop.x / framing->width, (double)crop.y / framing->height},
                         {(double)(crop.x + crop.width) / framing->width,
                          (double)(crop.y + crop.height) / framing->height}};
    double share = 1;
    for (int axis = 0; axis < 2 && image.at; axis++) {
        /* The first cell that is lit may be mostly bar. */
        const double cell = 1.0 / (axis ? image.height : image.width);
        const double from = lit.from[axis] + (lit.from[axis] > 0 ? cell : 0);
        const double to = lit.to[axis] - (lit.to[axis] < 1 ? cell : 0);
        share *= fmax(fmin(to, kept.to[axis]) - fmax(from, kept.from[axis]), 0) / (to - from);
    }
    vh_image_free(&image);
    return 1 - share;
}

static int settle(VhFramer *f, const VhProbe *probe)
{
    VhView views[2];
    f->has_probe = true;
    f->probe = *probe;
    f->is_ambiguous = is_ambiguous(f, &probe->fit);
    frame_by(f, &probe->fit, f->framings);
    for (int side = 0; side < 2; side++) {
        const VhShown *shown = shown_at(f, side, probe->numbers[side]);
        views[side] = vh_view_of(&shown->format, &shown->frame);
    }
    vh_trim_bars(f->prober.pixels, views, &probe->fit, f->framings);
    f->missing = missing_share(f);
    return VMAFHIP_MATCHED;
}

/* Where two sizes share a side, the smaller picture is most often the middle of the other. */
static int guess(VhFramer *f)
{
    const VmafHipFormat *ours = &f->prober.tracks[VH_DISTORTED].format;
    const VmafHipFormat *theirs = &f->prober.tracks[VH_REFERENCE].format;
    const bool is_flat = !f->tried_detail,
               shares_a_side = ours->width == theirs->width || ours->height == theirs->height;
    const int width = VH_MIN(ours->width, theirs->width),
              height = VH_MIN(ours->height, theirs->height);
    const bool is_anamorphic =
        f->prober.tracks[0].source.pixel_aspect != f->prober.tracks[1].source.pixel_aspect;
    for (int side = 0; side < 2; side++) {
        VhFraming *framing = &f->framings[side];
        *framing = vh_whole_framing(&f->prober.tracks[side].format, 0);
        if (is_flat && shares_a_side && !is_anamorphic)
            framing->crop = (VhRect){(framing->width - width) / 4 * 2,
                                     (framing->height - height) / 4 * 2, width, height};
    }
    return VMAFHIP_MATCHED;
}

static VhProbe scout(const VhFramer *f, int64_t number, VhPlacement placement)
{
    VhProbe probe = {{number, 0}, {.placement = placement}};
    vh_probe_find_frame(&f->prober, &probe);
    vh_probe_fit(&f->prober, &probe, VH_COARSE / 2, VH_COARSE, VH_ITERATIONS);
    /* A rough placement may have led to the wrong frame. */
    VhProbe same = {{number, number},
                    {.placement = probe.fit.agreement >= FAIR ? probe.fit.placement : placement}};
    if (probe.numbers[VH_REFERENCE] != number && shown_at(f, VH_REFERENCE, number))
        vh_probe_fit(&f->prober, &same, VH_COARSE / 2, VH_COARSE, VH_ITERATIONS);
    probe = same.fit.agreement > probe.fit.agreement ? same : probe;
    return probe;
}

/* Most pairs are plain, and show it in their first frames. */
static bool looks_plain(VhFramer *f, int64_t number, VhProbe *probe)
{
    VhFraming framings[2];
    *probe = scout(f, number, VH_PLAIN_PLACEMENT);
    if (probe->fit.agreement >= FAIR_IF_FINE)
        vh_probe_fit(&f->prober, probe, VH_MEDIUM, VH_FINE / 2, VH_ITERATIONS);
    frame_by(f, &probe->fit, framings);
    return probe->fit.agreement >= FAIR_IF_FINE && is_plain(framings);
}

static bool is_whole(const VhFit *fit)
{
    for (int edge = 0; edge < 4; edge++)
        if (fabs(vh_edge_of(fit, edge / 2, edge & 1) - (edge & 1)) > NEARLY_WHOLE)
            return false;
    return true;
}

/* A symmetric picture fits as well when it is turned, so the simpler or earlier find has the
 * benefit. */
static void keep_better(VhProbe *best, VhProbe probe)
{
    const bool is_simple = probe.fit.placement.turn == best->fit.placement.turn ||
                           (is_whole(&probe.fit) && !is_whole(&best->fit));
    const double margin = is_simple ? 1 : 0.8;
    const double area = probe.fit.placement.scale[0] * probe.fit.placement.scale[1];
    if (area > LEAST_AREA && area < 1 / LEAST_AREA &&
        1 - probe.fit.agreement < margin * (1 - best->fit.agreement))
        *best = probe;
}

static void search_pair(const VhFramer *f, const int64_t numbers[2], double stretch, VhProbe *best)
{
    VhSearched sides[2];
    VhPlacement placements[VH_CANDIDATES];
    for (int side = 0; side < 2; side++) {
        const VhShown *shown = shown_at(f, side, numbers[side]);
        const double pixel = f->prober.tracks[side].source.pixel_aspect;
        sides[side] = (VhSearched){shown->signature, shown->format.width, shown->format.height,
                                   pixel > 0 ? pixel : 1};
    }
    const int count = vh_search(f->prober.pixels, sides, stretch, placements);
    for (int i = 0; i < count && best->fit.agreement < GOOD; i++) {
        VhProbe probe = {{numbers[0], numbers[1]}, {.placement = placements[i]}};
        vh_probe_fit(&f->prober, &probe, VH_COARSE / 2, VH_COARSE / 2, VH_ITERATIONS);
        keep_better(best, scout(f, numbers[VH_DISTORTED], probe.fit.placement));
    }
}

/* First against the frame of the same number, and the first time also against a sample of all. */
static void search(const VhFramer *f, const int64_t *scouts, int n_scouts, VhProbe *best)
{
    static const double stretches[] = {1.15, 1 / 1.15, 1.33, 1 / 1.33};
    const int64_t end = f->prober.tracks[VH_REFERENCE].end;
    for (int i = 0; i < n_scouts && best->fit.agreement < GOOD; i++)
        search_pair(f, (const int64_t[]){scouts[i], VH_MIN(scouts[i], end - 1)}, 1, best);
    if (f->next_search > f->first_search)
        return;
    for (int i = 0; i < n_scouts; i += VH_MAX(n_scouts - 1, 1))
        for (int64_t frame = VH_MAX(scouts[i] - VH_PATIENCE, 0) + SEARCH_STEP / 2;
             frame < VH_MIN(end, scouts[i] + VH_PATIENCE) && best->fit.agreement < GOOD;
             frame += SEARCH_STEP)
            search_pair(f, (const int64_t[]){scouts[i], frame}, 1, best);
    for (size_t i = 0; i < VH_COUNT(stretches) && best->fit.agreement < GOOD; i++)
        search_pair(f, (const int64_t[]){scouts[0], VH_MIN(scouts[0], end - 1)}, stretches[i],
                    best);
}

static bool look_closely(const VhFramer *f, VhProbe *best)
{
    int64_t scouts[SCOUTS];
    const int n_scouts = vh_probe_choose_frames(&f->prober, 0, INT64_MAX, SCOUTS, scouts);
    *best = (VhProbe){0};
    for (int i = 0; i < n_scouts; i++)
        keep_better(best, scout(f, scouts[i], VH_PLAIN_PLACEMENT));
    for (int turn = 1; turn < VH_TURNS && n_scouts && best->fit.agreement < GOOD; turn++) {
        const VhProbe turned = scout(f, scouts[0], (VhPlacement){turn, .scale = {1, 1}});
        if (turned.fit.agreement >= FAIR && is_whole(&turned.fit))
            keep_better(best, turned);
    }
    if (n_scouts && best->fit.agreement < GOOD) {
        search(f, scouts, n_scouts, best);
        const VhProbe found = *best;
        for (int i = 0; i < n_scouts && found.fit.agreement >= FAIR; i++)
            keep_better(best, scout(f, scouts[i], found.fit.placement));
    }
    if (best->fit.agreement < FAIR)
        return false;
    *best = vh_refine(&f->prober, best);
    return true;
}

int vh_framer_await(const VhFramer *f, int64_t count)
{
    const VhTrack *tracks = f->prober.tracks;
    const bool ours =
        vh_track_awaits(&tracks[VH_DISTORTED], VH_MIN(count, f->most[VH_DISTORTED]) - 1);
    const bool theirs =
        vh_track_awaits(&tracks[VH_REFERENCE], VH_MIN(count, f->most[VH_REFERENCE]) - 1);
    if (ours && (!theirs || tracks[VH_DISTORTED].end <= tracks[VH_REFERENCE].end))
        return VMAFHIP_SHOW_DISTORTED;
    return theirs ? VMAFHIP_SHOW_REFERENCE : VMAFHIP_MATCHED;
}

static bool is_too_small(const VhTrack *track)
{
    return VH_MIN(track->format.width, track->format.height) < LEAST_SIDE;
}

int vh_framer_step(VhFramer *f)
{
    const VhTrack *tracks = f->prober.tracks;
    VhProbe probe;
    if (f->has_probe)
        return VMAFHIP_MATCHED;
    if (is_too_small(&tracks[0]) || is_too_small(&tracks[1])) {
        /* They may have detail, so a difference in shape must not pass as harmless. */
        f->tried_detail = VH_LEAST_DETAIL;
        return guess(f);
    }
    while (!f->prober.pixels->status) {
        const int lacking = vh_framer_await(f, f->n_seen + 1);
        if (lacking != VMAFHIP_MATCHED)
            return lacking;
        if (!tracks[VH_DISTORTED].end || !tracks[VH_REFERENCE].end)
            break;
        const VhShown *shown = shown_at(f, VH_DISTORTED, f->n_seen++);
        if (shown && shown->detail > fmax(VH_LEAST_DETAIL, 2 * f->tried_detail)) {
            f->tried_detail = shown->detail;
            if (looks_plain(f, f->n_seen - 1, &probe) && is_within(f, &probe.fit, LARGEST_ERROR))
                return settle(f, &probe);
            if (!f->next_search)
                f->next_search = f->first_search = f->n_seen + VH_PATIENCE;
        }
        const bool is_last = !shown && vh_framer_await(f, f->next_search) == VMAFHIP_MATCHED;
        if (!is_last && f->n_seen != f->next_search)
            continue;
        if (f->next_search && look_closely(f, &probe) && is_enough(f, &probe.fit, is_last))
            return settle(f, &probe);
        if (is_last)
            break;
        f->next_search += VH_PATIENCE;
    }
    return guess(f);
}
