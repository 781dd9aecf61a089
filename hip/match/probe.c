/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/probe.h"

#include <math.h>

#include "compute/job.h"
#include "match/paths.h"

/* In pixels of the reference. */
#define PRECISE 0.1

static const VhShown *shown_of(const VhProber *prober, const VhProbe *probe, int side)
{
    return vh_track_at(&prober->tracks[side], probe->numbers[side]);
}

VhView vh_probe_view(const VhProber *prober, const VhProbe *probe, int side)
{
    const VhShown *shown = shown_of(prober, probe, side);
    const VhFraming whole =
        vh_whole_framing(&shown->format, side == VH_DISTORTED ? probe->fit.placement.turn : 0);
    return vh_view_framed(vh_view_of(&shown->format, &shown->frame), &whole);
}

/* Gives both one scale. Returns whether either has its full size. */
static bool choose_shapes(const VhView views[2], const VhPlacement *placement, int side,
                          VhGridShape shapes[2])
{
    const VhSamples *ours = &views[VH_DISTORTED].planes[0],
                    *theirs = &views[VH_REFERENCE].planes[0];
    const int sizes[2][2] = {{ours->width, theirs->width}, {ours->height, theirs->height}};
    const double unit = side / fmax(ours->width * fmin(1, 1 / placement->scale[0]),
                                    ours->height * fmin(1, 1 / placement->scale[1]));
    int counts[2][2];
    bool is_full = true;
    for (int axis = 0; axis < 2; axis++) {
        const double most = fmin(sizes[axis][0], sizes[axis][1] * placement->scale[axis]);
        const double wanted = sizes[axis][0] * unit, count = wanted > 0.9 * most ? most : wanted;
        is_full &= count == most;
        for (int s = 0; s < 2; s++) {
            const double own = s ? count / placement->scale[axis] : count;
            counts[axis][s] =
                own > 0.98 * sizes[axis][s] ? sizes[axis][s] : VH_MAX((int)lround(own), 1);
        }
    }
    for (int s = 0; s < 2; s++)
        shapes[s] = (VhGridShape){counts[0][s], counts[1][s], .is_sparse = side <= VH_COARSE};
    return is_full;
}

static VhArea lit_area(const VhProber *prober, const VhProbe *probe, int side)
{
    VhImage image = vh_image_of_signature(prober->pixels, shown_of(prober, probe, side)->signature,
                                          side == VH_DISTORTED ? probe->fit.placement.turn : 0);
    VhArea area = vh_image_lit_area(&image);
    /* The first cell that is lit may still be partly black. */
    for (int axis = 0; axis < 2 && image.at; axis++) {
        const double cell = 1.0 / (axis ? image.height : image.width);
        area.from[axis] += area.from[axis] > 0 ? cell : 0;
        area.to[axis] -= area.to[axis] < 1 ? cell : 0;
    }
    vh_image_free(&image);
    return area;
}

void vh_probe_fit(const VhProber *prober, VhProbe *probe, int first, int last, int n_iterations)
{
    const VhView views[2] = {vh_probe_view(prober, probe, 0), vh_probe_view(prober, probe, 1)};
    const VhArea lit[2] = {lit_area(prober, probe, 0), lit_area(prober, probe, 1)};
    const VhSamples *theirs = &views[VH_REFERENCE].planes[0];
    VhFit *fit = &probe->fit;
    for (int side = first; side <= last; side *= 2) {
        VhGridShape shapes[2];
        VhImage images[2];
        const bool is_full = choose_shapes(views, &fit->placement, side, shapes);
        for (int s = 0; s < 2; s++) {
            images[s] =
                vh_image_of_plane(prober->pixels, &views[s], &views[s].planes[0], shapes[s]);
            vh_image_blur(&images[s]);
        }
        *fit = vh_register(prober->pixels, images, lit, fit->placement, n_iterations);
        vh_image_free(&images[0]);
        vh_image_free(&images[1]);
        const double error = fmax(fit->errors[0] * theirs->width, fit->errors[1] * theirs->height);
        if (is_full || fit->agreement < 0.3 || (error < PRECISE && side >= VH_MEDIUM))
            return;
    }
}

void vh_probe_find_frame(const VhProber *prober, VhProbe *probe)
{
    const VhPlacement *p = &probe->fit.placement;
    const VhTrack *track = &prober->tracks[VH_REFERENCE];
    const int counts[2] = {VH_SIGNATURE_COLUMNS, VH_SIGNATURE_ROWS};
    VhArea area = lit_area(prober, probe, VH_DISTORTED);
    int from[2], size[2];
    for (int axis = 0; axis < 2; axis++) {
        from[axis] =
            (int)ceil(fmax(p->scale[axis] * area.from[axis] + p->offset[axis], 0) * counts[axis]);
        size[axis] =
            (int)floor(fmin(p->scale[axis] * area.to[axis] + p->offset[axis], 1) * counts[axis]) -
            from[axis];
        area.from[axis] = ((double)from[axis] / counts[axis] - p->offset[axis]) / p->scale[axis];
        area.to[axis] = area.from[axis] + (double)size[axis] / counts[axis] / p->scale[axis];
        if (size[axis] < 1)
            return;
    }
    VhImage whole = vh_image_of_signature(
        prober->pixels, shown_of(prober, probe, VH_DISTORTED)->signature, p->turn);
    VhImage ours = vh_image_resized(prober->pixels, &whole, area, size[0], size[1]);
    const double count = size[0] * size[1];
    double our_sum = 0, best = 0;
    for (int i = 0; i < ours.width * ours.height; i++)
        our_sum += ours.at[i];
    for (int64_t number = track->first; number < track->end; number++) {
        const uint16_t *cells = vh_track_at(track, number)->signature->cells;
        double sum = 0, squares = 0, products = 0;
        for (int y = 0; y < ours.height; y++) {
            for (int x = 0; x < ours.width; x++) {
                const double cell = cells[(from[1] + y) * counts[0] + from[0] + x];
                sum += cell;
                squares += cell * cell;
                products += cell * vh_image_row(&ours, y)[x];
            }
        }
        const double score =
            (products - sum * our_sum / count) / sqrt(squares - sum * sum / count + count);
        if (score > best) {
            best = score;
            probe->numbers[VH_REFERENCE] = number;
        }
    }
    vh_image_free(&whole);
    vh_image_free(&ours);
}

void vh_probe_climb(const VhProber *prober, VhProbe *probe, int n_iterations)
{
    enum { PATIENCE = 2, MOST_STEPS = 12 };
    vh_probe_fit(prober, probe, VH_MEDIUM, VH_MEDIUM, n_iterations);
    const VhProbe start = *probe;
    for (int way = -1; way <= 1; way += 2) {
        VhProbe next = start;
        for (int i = 0, n_worse = 0; i < MOST_STEPS && n_worse < PATIENCE; i++) {
            next.numbers[VH_REFERENCE] += way;
            if (!shown_of(prober, &next, VH_REFERENCE))
                break;
            vh_probe_fit(prober, &next, VH_MEDIUM, VH_MEDIUM, n_iterations);
            const bool is_better = next.fit.misfit < probe->fit.misfit;
            n_worse = is_better ? 0 : n_worse + 1 + (next.fit.misfit > 2 * probe->fit.misfit);
            *probe = is_better ? next : *probe;
        }
    }
}

double vh_probe_pixel(const VhProber *prober, const VhFit *fit, int axis)
{
    const VhFraming ours =
        vh_whole_framing(&prober->tracks[VH_DISTORTED].format, fit->placement.turn);
    const VmafHipFormat *theirs = &prober->tracks[VH_REFERENCE].format;
    return fmax(1.0 / (axis ? theirs->height : theirs->width),
                fit->placement.scale[axis] / (axis ? ours.height : ours.width));
}

int vh_probe_choose_frames(const VhProber *prober, int64_t first, int64_t end, int most,
                           int64_t *numbers)
{
    int64_t detailed[VH_MOST_CANDIDATES];
    double best = 0;
    int n_detailed = 0;
    end = VH_MIN(end, prober->tracks[VH_DISTORTED].end);
    for (int64_t number = VH_MAX(first, 0); number < end; number++)
        best = fmax(best, vh_track_at(&prober->tracks[VH_DISTORTED], number)->detail);
    for (int64_t number = VH_MAX(first, 0); number < end && n_detailed < VH_MOST_CANDIDATES;
         number++)
        if (vh_track_at(&prober->tracks[VH_DISTORTED], number)->detail >=
            fmax(best / 8, VH_LEAST_DETAIL))
            detailed[n_detailed++] = number;
    const int count = VH_MIN(n_detailed, most);
    for (int i = 0; i < count; i++)
        numbers[i] = detailed[i ? i * (n_detailed - 1) / (count - 1) : 0];
    return count;
}

double vh_detail(const VhSignature *signature)
{
    const int columns = signature->columns, count = columns * (signature->rows - 1) - 1;
    int64_t across = 0, down = 0;
    for (int i = 0; i < count; i++) {
        const int64_t dx = (i + 1) % columns ? signature->cells[i + 1] - signature->cells[i] : 0;
        const int64_t dy = signature->cells[i + columns] - signature->cells[i];
        across += dx * dx;
        down += dy * dy;
    }
    return (double)VH_MIN(across, down) / count / (VH_CELLS_A_STEP * VH_CELLS_A_STEP);
}
