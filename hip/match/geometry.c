/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/geometry.h"

#include <math.h>

#include "match/edges.h"
#include "match/follower.h"
#include "match/search.h"

enum { ITERATIONS = 10, SCOUTS = 3, PROBES = 7, SEARCH_STEP = 8, LEAST_SIDE = 32 };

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
/* A crop must leave less than these shares of the plain misfit. */
#define CLEARLY 0.93
#define BY_GRADIENTS_ALONE 0.6
/* In shares of the reference: how near two placements are that a pan may confuse. */
#define NEAR 0.1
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

/* A pixel of the smaller picture, as a share of the reference. */
static double pixel_of(const VhFramer *f, const VhFit *fit, int axis)
{
    const VhFraming ours =
        vh_whole_framing(&f->prober.tracks[VH_DISTORTED].format, fit->placement.turn);
    const VmafHipFormat *theirs = &f->prober.tracks[VH_REFERENCE].format;
    return fmax(1.0 / (axis ? theirs->height : theirs->width),
                fit->placement.scale[axis] / (axis ? ours.height : ours.width));
}

static bool is_within(const VhFramer *f, const VhFit *fit, double error)
{
    return fit->errors[0] < error * pixel_of(f, fit, 0) &&
           fit->errors[1] < error * pixel_of(f, fit, 1);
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
    vh_probe_fit(&f->prober, &probe, VH_COARSE / 2, VH_COARSE, ITERATIONS);
    /* A rough placement may have led to the wrong frame. */
    VhProbe same = {{number, number},
                    {.placement = probe.fit.agreement >= FAIR ? probe.fit.placement : placement}};
    if (probe.numbers[VH_REFERENCE] != number && shown_at(f, VH_REFERENCE, number))
        vh_probe_fit(&f->prober, &same, VH_COARSE / 2, VH_COARSE, ITERATIONS);
    probe = same.fit.agreement > probe.fit.agreement ? same : probe;
    return probe;
}

/* Most pairs are plain, and show it in their first frames. */
static bool looks_plain(VhFramer *f, int64_t number, VhProbe *probe)
{
    VhFraming framings[2];
    *probe = scout(f, number, VH_PLAIN_PLACEMENT);
    if (probe->fit.agreement >= FAIR_IF_FINE)
        vh_probe_fit(&f->prober, probe, VH_MEDIUM, VH_FINE / 2, ITERATIONS);
    frame_by(f, &probe->fit, framings);
    return probe->fit.agreement >= FAIR_IF_FINE && is_plain(framings);
}

/* Spreads the numbers over the detailed frames from `first` up to `end`. Returns how many. */
static int choose_frames(const VhFramer *f, int64_t first, int64_t end, int most, int64_t *numbers)
{
    int64_t detailed[VH_MOST_CANDIDATES];
    double best = 0;
    int n_detailed = 0;
    end = VH_MIN(end, f->prober.tracks[VH_DISTORTED].end);
    for (int64_t number = VH_MAX(first, 0); number < end; number++)
        best = fmax(best, shown_at(f, VH_DISTORTED, number)->detail);
    for (int64_t number = VH_MAX(first, 0); number < end && n_detailed < VH_MOST_CANDIDATES;
         number++)
        if (shown_at(f, VH_DISTORTED, number)->detail >= fmax(best / 8, VH_LEAST_DETAIL))
            detailed[n_detailed++] = number;
    const int count = VH_MIN(n_detailed, most);
    for (int i = 0; i < count; i++)
        numbers[i] = detailed[i ? i * (n_detailed - 1) / (count - 1) : 0];
    return count;
}

static double edge_of(const VhFit *fit, int axis, int last)
{
    return fit->placement.offset[axis] + last * fit->placement.scale[axis];
}

static bool is_whole(const VhFit *fit)
{
    for (int edge = 0; edge < 4; edge++)
        if (fabs(edge_of(fit, edge / 2, edge & 1) - (edge & 1)) > NEAR / 10)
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
        vh_probe_fit(&f->prober, &probe, VH_COARSE / 2, VH_COARSE / 2, ITERATIONS);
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

/* The value that is nearest to all others, each in its own errors, and so passes over outliers. */
static double middle_edge(const VhFramer *f, const VhProbe *probes, int count, int axis, int last)
{
    double errors[PROBES + 1], middle = 0, lowest = INFINITY, sum = 0, weights = 0;
    for (int i = 0; i < count; i++) {
        const VhFit *fit = &probes[i].fit;
        errors[i] = hypot(fit->errors[axis], vh_coding_error(fit) * pixel_of(f, fit, axis));
    }
    for (int i = 0; i < count; i++) {
        double distance = 0;
        for (int k = 0; k < count; k++)
            distance +=
                fabs(edge_of(&probes[i].fit, axis, last) - edge_of(&probes[k].fit, axis, last)) /
                errors[k];
        middle = distance < lowest ? edge_of(&probes[i].fit, axis, last) : middle;
        lowest = fmin(lowest, distance);
    }
    for (int i = 0; i < count; i++) {
        const double edge = edge_of(&probes[i].fit, axis, last), error = errors[i];
        const double weight = fabs(edge - middle) <= 2 * error ? 1 / (error * error) : 0;
        sum += weight * edge;
        weights += weight;
    }
    return sum / weights;
}

/* Where the probes disagree about an edge, its error is that much larger. */
static VhFit combine(const VhFramer *f, const VhProbe *probes, int count)
{
    VhFit fit = probes[count / 2].fit;
    fit.n_frames = count;
    for (int axis = 0; axis < 2; axis++) {
        const double edges[2] = {middle_edge(f, probes, count, axis, 0),
                                 middle_edge(f, probes, count, axis, 1)};
        double least = INFINITY, misses = 0;
        for (int i = 0; i < count; i++) {
            const VhFit *own = &probes[i].fit;
            least = fmin(least, own->errors[axis]);
            for (int last = 0; last < 2; last++)
                misses +=
                    fmin(fabs(edge_of(own, axis, last) - edges[last]) / own->errors[axis], 3) /
                    (2 * count);
        }
        fit.errors[axis] = least * fmax(misses, 0.7);
        fit.placement.offset[axis] = edges[0];
        fit.placement.scale[axis] = edges[1] - edges[0];
    }
    return fit;
}

/* An encoder lags behind what moves, by a part of a frame that grows as its quality falls. */
static void allow_for_lag(const VhFramer *f, VhProbe *probe)
{
    VhProbe own = *probe, neighbour = *probe;
    neighbour.numbers[VH_REFERENCE] += probe->numbers[VH_REFERENCE] ? -1 : 1;
    if (!shown_at(f, VH_REFERENCE, neighbour.numbers[VH_REFERENCE]))
        return;
    vh_probe_fit(&f->prober, &own, VH_MEDIUM, VH_MEDIUM, ITERATIONS);
    vh_probe_fit(&f->prober, &neighbour, VH_MEDIUM, VH_MEDIUM, ITERATIONS);
    const double share =
        fmin(own.fit.misfit / neighbour.fit.misfit, 1) * (probe->numbers[VH_DISTORTED] ? 0.7 : 0.2);
    for (int axis = 0; axis < 2; axis++) {
        const double motion =
            fmax(fabs(edge_of(&own.fit, axis, 0) - edge_of(&neighbour.fit, axis, 0)),
                 fabs(edge_of(&own.fit, axis, 1) - edge_of(&neighbour.fit, axis, 1)));
        probe->fit.errors[axis] = hypot(probe->fit.errors[axis], share * motion);
    }
}

static VhProbe place(const VhFramer *f, int64_t number, VhPlacement placement, int n_iterations)
{
    VhProbe probe = {{number, 0}, {.placement = placement}};
    vh_probe_find_frame(&f->prober, &probe);
    vh_probe_climb(&f->prober, &probe, n_iterations);
    return probe;
}

/* Returns how many are left. A frame whose partner is not held finds only a similar one. */
static int drop_outliers(VhProbe *probes, int count)
{
    double best = 0;
    int n_kept = 0;
    for (int i = 0; i < count; i++)
        best = fmax(best, probes[i].fit.agreement);
    for (int i = 0; i < count; i++)
        if (probes[i].fit.agreement == best ||
            1 - probes[i].fit.agreement < 2.5 * (1 - best) + 0.005)
            probes[n_kept++] = probes[i];
    return n_kept;
}

/* Returns how many are left. A frame that is there twice would count double. */
static int merge_last(VhProbe *probes, int count)
{
    const VhProbe *last = &probes[count - 1];
    for (int i = 0; i < count - 1; i++) {
        if (probes[i].numbers[VH_DISTORTED] == last->numbers[VH_DISTORTED]) {
            probes[i] = last->fit.misfit < probes[i].fit.misfit ? *last : probes[i];
            return count - 1;
        }
    }
    return count;
}

/* Puts the picture within the distorted video's bars on that within the reference's. */
static VhPlacement bars_on_bars(const VhFramer *f, const VhProbe *probe)
{
    VhArea areas[2];
    int sizes[2][2];
    VhPlacement placement = {.turn = probe->fit.placement.turn};
    for (int side = 0; side < 2; side++) {
        const VhView view = vh_probe_view(&f->prober, probe, side);
        areas[side] = vh_area_within_bars(f->prober.pixels, &view);
        sizes[side][0] = view.planes[0].width;
        sizes[side][1] = view.planes[0].height;
    }
    for (int axis = 0; axis < 2; axis++) {
        const double ours[2] = {areas[0].from[axis], areas[0].to[axis]};
        double theirs[2] = {areas[1].from[axis], areas[1].to[axis]};
        /* An edge that is far from the other's was cropped, or is too dark to be seen. */
        for (int last = 0; last < 2; last++) {
            const double found =
                probe->fit.placement.offset[axis] + probe->fit.placement.scale[axis] * ours[last];
            const double distance = fabs(found - theirs[last]);
            /* A bar of an odd size is more often blurred, or has met a dark edge of the picture. */
            const bool is_odd = (lround(ours[last] * sizes[VH_DISTORTED][axis]) |
                                 lround(theirs[last] * sizes[VH_REFERENCE][axis])) &
                                1;
            const bool is_blurred = is_odd && distance < 1.5 * pixel_of(f, &probe->fit, axis);
            theirs[last] = distance < NEAR / 5 && !is_blurred ? theirs[last] : found;
        }
        placement.scale[axis] = (theirs[1] - theirs[0]) / (ours[1] - ours[0]);
        placement.offset[axis] = theirs[0] - placement.scale[axis] * ours[0];
    }
    return placement;
}

/* Sums of logarithms. A shift can mend the levels of a smooth ramp, but not its gradients. */
typedef struct Misfit {
    double levels, gradients;
} Misfit;

static void add_misfit(Misfit *sum, VhFit fit)
{
    sum->levels += log(fit.misfit);
    sum->gradients += log(1.0001 - fit.agreement);
}

/* Whether a simple placement is near the one that was found, and fits about as well. */
static bool explains(const VhFramer *f, const VhProbe *probes, int count, VhPlacement simple,
                     Misfit found)
{
    const VhFit *fit = &probes[0].fit, other = {.placement = simple};
    for (int edge = 0; edge < 4; edge++)
        if (fabs(edge_of(fit, edge / 2, edge & 1) - edge_of(&other, edge / 2, edge & 1)) > NEAR)
            return false;
    Misfit own = {0};
    for (int i = 0; i < count; i++)
        add_misfit(&own, place(f, probes[i].numbers[VH_DISTORTED], simple, 0).fit);
    const double levels = exp((found.levels - own.levels) / count);
    const double gradients = exp((found.gradients - own.gradients) / count);
    return gradients > CLEARLY || (levels > CLEARLY && gradients > BY_GRADIENTS_ALONE);
}

/* A pan makes a neighbour look like a crop, so the frames are chosen anew under one placement. */
static VhProbe refine(const VhFramer *f, const VhProbe *found)
{
    const int64_t offset = found->numbers[VH_REFERENCE] - found->numbers[VH_DISTORTED];
    int64_t numbers[PROBES] = {found->numbers[VH_DISTORTED]};
    VhProbe probes[PROBES + 1];
    int count = choose_frames(f, offset < -2 ? 2 - offset : 0,
                              f->prober.tracks[VH_REFERENCE].end - offset, PROBES, numbers);
    count = VH_MAX(count, 1);
    for (int i = 0; i < count; i++)
        probes[i] = place(f, numbers[i], found->fit.placement, ITERATIONS);
    probes[count] = *found;
    vh_probe_climb(&f->prober, &probes[count], ITERATIONS);
    count = drop_outliers(probes, merge_last(probes, count + 1));
    const VhPlacement rough = combine(f, probes, count).placement;
    Misfit misfit = {0};
    for (int i = 0; i < count; i++) {
        probes[i] = place(f, probes[i].numbers[VH_DISTORTED], rough, 0);
        add_misfit(&misfit, probes[i].fit);
    }
    VhProbe result = probes[count / 2];
    const VhPlacement plain = {rough.turn, .scale = {1, 1}};
    if (explains(f, probes, count, plain, misfit)) {
        result = place(f, result.numbers[VH_DISTORTED], plain, 0);
        result.fit.errors[0] = result.fit.errors[1] = 0;
        return result;
    }
    for (int i = 0; i < count; i++) {
        vh_probe_fit(&f->prober, &probes[i], VH_MEDIUM, VH_FINE, ITERATIONS);
        allow_for_lag(f, &probes[i]);
    }
    result.fit = combine(f, probes, count);
    const VhPlacement barred = bars_on_bars(f, &result);
    if (explains(f, probes, count, barred, misfit))
        result.fit.placement = barred;
    return result;
}

static bool look_closely(const VhFramer *f, VhProbe *best)
{
    int64_t scouts[SCOUTS];
    const int n_scouts = choose_frames(f, 0, INT64_MAX, SCOUTS, scouts);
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
    *best = refine(f, best);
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
        const bool has_found = f->next_search && look_closely(f, &probe);
        if (has_found && is_within(f, &probe.fit, is_last ? ERROR_AT_LAST : LARGEST_ERROR) &&
            (is_last || !is_ambiguous(f, &probe.fit)))
            return settle(f, &probe);
        if (is_last)
            break;
        f->next_search += VH_PATIENCE;
    }
    return guess(f);
}
