/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/refine.h"

#include <math.h>

#include "compute/job.h"
#include "match/edges.h"

enum { PROBES = 7 };

/* A crop must leave less than these shares of the plain misfit. */
#define CLEARLY 0.93
#define BY_GRADIENTS_ALONE 0.6
/* In shares of the reference: how near two placements are that a pan may confuse. */
#define NEAR 0.1

/* The value that is nearest to all others, each in its own errors, and so passes over outliers. */
static double middle_edge(const VhProber *prober, const VhProbe *probes, int count, int axis,
                          int last)
{
    double errors[PROBES + 1], middle = 0, lowest = INFINITY, sum = 0, weights = 0;
    for (int i = 0; i < count; i++) {
        const VhFit *fit = &probes[i].fit;
        errors[i] =
            hypot(fit->errors[axis], vh_coding_error(fit) * vh_probe_pixel(prober, fit, axis));
    }
    for (int i = 0; i < count; i++) {
        double distance = 0;
        for (int k = 0; k < count; k++)
            distance += fabs(vh_edge_of(&probes[i].fit, axis, last) -
                             vh_edge_of(&probes[k].fit, axis, last)) /
                        errors[k];
        middle = distance < lowest ? vh_edge_of(&probes[i].fit, axis, last) : middle;
        lowest = fmin(lowest, distance);
    }
    for (int i = 0; i < count; i++) {
        const double edge = vh_edge_of(&probes[i].fit, axis, last), error = errors[i];
        const double weight = fabs(edge - middle) <= 2 * error ? 1 / (error * error) : 0;
        sum += weight * edge;
        weights += weight;
    }
    return sum / weights;
}

/* Where the probes disagree about an edge, its error is that much larger. */
static VhFit combine(const VhProber *prober, const VhProbe *probes, int count)
{
    VhFit fit = probes[count / 2].fit;
    fit.n_frames = count;
    for (int axis = 0; axis < 2; axis++) {
        const double edges[2] = {middle_edge(prober, probes, count, axis, 0),
                                 middle_edge(prober, probes, count, axis, 1)};
        double least = INFINITY, misses = 0;
        for (int i = 0; i < count; i++) {
            const VhFit *own = &probes[i].fit;
            least = fmin(least, own->errors[axis]);
            for (int last = 0; last < 2; last++)
                misses +=
                    fmin(fabs(vh_edge_of(own, axis, last) - edges[last]) / own->errors[axis], 3) /
                    (2 * count);
        }
        fit.errors[axis] = least * fmax(misses, 0.7);
        fit.placement.offset[axis] = edges[0];
        fit.placement.scale[axis] = edges[1] - edges[0];
    }
    return fit;
}

/* An encoder lags behind what moves, by a part of a frame that grows as its quality falls. */
static void allow_for_lag(const VhProber *prober, VhProbe *probe)
{
    VhProbe own = *probe, neighbour = *probe;
    neighbour.numbers[VH_REFERENCE] += probe->numbers[VH_REFERENCE] ? -1 : 1;
    if (!vh_track_at(&prober->tracks[VH_REFERENCE], neighbour.numbers[VH_REFERENCE]))
        return;
    vh_probe_fit(prober, &own, VH_MEDIUM, VH_MEDIUM, VH_ITERATIONS);
    vh_probe_fit(prober, &neighbour, VH_MEDIUM, VH_MEDIUM, VH_ITERATIONS);
    const double share =
        fmin(own.fit.misfit / neighbour.fit.misfit, 1) * (probe->numbers[VH_DISTORTED] ? 0.7 : 0.2);
    for (int axis = 0; axis < 2; axis++) {
        const double motion =
            fmax(fabs(vh_edge_of(&own.fit, axis, 0) - vh_edge_of(&neighbour.fit, axis, 0)),
                 fabs(vh_edge_of(&own.fit, axis, 1) - vh_edge_of(&neighbour.fit, axis, 1)));
        probe->fit.errors[axis] = hypot(probe->fit.errors[axis], share * motion);
    }
}

static VhProbe place(const VhProber *prober, int64_t number, VhPlacement placement,
                     int n_iterations)
{
    VhProbe probe = {{number, 0}, {.placement = placement}};
    vh_probe_find_frame(prober, &probe);
    vh_probe_climb(prober, &probe, n_iterations);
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
static VhPlacement bars_on_bars(const VhProber *prober, const VhProbe *probe)
{
    VhArea areas[2];
    int sizes[2][2];
    VhPlacement placement = {.turn = probe->fit.placement.turn};
    for (int side = 0; side < 2; side++) {
        const VhView view = vh_probe_view(prober, probe, side);
        areas[side] = vh_area_within_bars(prober->pixels, &view);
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
            const bool is_blurred =
                is_odd && distance < 1.5 * vh_probe_pixel(prober, &probe->fit, axis);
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
static bool explains(const VhProber *prober, const VhProbe *probes, int count, VhPlacement simple,
                     Misfit found)
{
    const VhFit *fit = &probes[0].fit, other = {.placement = simple};
    for (int edge = 0; edge < 4; edge++)
        if (fabs(vh_edge_of(fit, edge / 2, edge & 1) - vh_edge_of(&other, edge / 2, edge & 1)) >
            NEAR)
            return false;
    Misfit own = {0};
    for (int i = 0; i < count; i++)
        add_misfit(&own, place(prober, probes[i].numbers[VH_DISTORTED], simple, 0).fit);
    const double levels = exp((found.levels - own.levels) / count);
    const double gradients = exp((found.gradients - own.gradients) / count);
    return gradients > CLEARLY || (levels > CLEARLY && gradients > BY_GRADIENTS_ALONE);
}

/* A pan makes a neighbour look like a crop, so the frames are chosen anew under one placement. */
VhProbe vh_refine(const VhProber *prober, const VhProbe *found)
{
    const int64_t offset = found->numbers[VH_REFERENCE] - found->numbers[VH_DISTORTED];
    int64_t numbers[PROBES] = {found->numbers[VH_DISTORTED]};
    VhProbe probes[PROBES + 1];
    int count = vh_probe_choose_frames(prober, offset < -2 ? 2 - offset : 0,
                                       prober->tracks[VH_REFERENCE].end - offset, PROBES, numbers);
    count = VH_MAX(count, 1);
    for (int i = 0; i < count; i++)
        probes[i] = place(prober, numbers[i], found->fit.placement, VH_ITERATIONS);
    probes[count] = *found;
    vh_probe_climb(prober, &probes[count], VH_ITERATIONS);
    count = drop_outliers(probes, merge_last(probes, count + 1));
    const VhPlacement rough = combine(prober, probes, count).placement;
    Misfit misfit = {0};
    for (int i = 0; i < count; i++) {
        probes[i] = place(prober, probes[i].numbers[VH_DISTORTED], rough, 0);
        add_misfit(&misfit, probes[i].fit);
    }
    VhProbe result = probes[count / 2];
    const VhPlacement plain = {rough.turn, .scale = {1, 1}};
    if (explains(prober, probes, count, plain, misfit)) {
        result = place(prober, result.numbers[VH_DISTORTED], plain, 0);
        result.fit.errors[0] = result.fit.errors[1] = 0;
        return result;
    }
    for (int i = 0; i < count; i++) {
        vh_probe_fit(prober, &probes[i], VH_MEDIUM, VH_FINE, VH_ITERATIONS);
        allow_for_lag(prober, &probes[i]);
    }
    result.fit = combine(prober, probes, count);
    const VhPlacement barred = bars_on_bars(prober, &result);
    if (explains(prober, probes, count, barred, misfit))
        result.fit.placement = barred;
    return result;
}
