/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/edges.h"

#include <math.h>
#include <stdlib.h>

#include "compute/job.h"

/* In pixels of the smaller picture: how far scalers shift it and shrink it, and the least error. */
#define SCALERS_SHIFT 0.7
#define SCALERS_STRETCH 1.6
#define LEAST_ERROR 0.03
/* A poor encoder moves whole blocks alike, so that more samples do not help. */
#define CODING_ERROR 1.1
#define CODING_ERROR_OF_MANY 0.65
/* What speaks against an edge, as the logarithm of a likelihood. */
#define FINE_TO_CROP 2.0
#define FINE_TO_CROP_BOTH 2.0
#define FINE_FOR_A_PIXEL 0.25
#define FINE_IF_ODD 2.5
/* In pixels. Further from an odd offset, a fit has more likely strayed from an even one. */
#define MISS_IF_ODD 0.3
enum { MOST_TRIMMED = 12, CELLS = 16 };
/* In lines: how far the edge of a bar is blurred, and how far a poor encoder smears it. */
enum { BLUR = 3, SMEAR = 9 };

/* One axis, in pixels: position x of the distorted picture is scale * x + offset in the reference.
 */
typedef struct Line {
    int sizes[2];
    double scale, offset, error;
} Line;

double vh_coding_error(const VhFit *fit)
{
    return LEAST_ERROR + (fit->n_frames > 3 ? CODING_ERROR_OF_MANY : CODING_ERROR) *
                             sqrt(fmax(1 - fit->agreement, 0));
}

static Line line_of(const VhFit *fit, const VhFraming framings[2], int axis)
{
    const VhFraming *ours = &framings[VH_DISTORTED], *theirs = &framings[VH_REFERENCE];
    Line line = {
        .sizes = {axis ? ours->height : ours->width, axis ? theirs->height : theirs->width}};
    line.scale = fit->placement.scale[axis] * line.sizes[1] / line.sizes[0];
    line.offset = fit->placement.offset[axis] * line.sizes[1];
    line.error =
        fmax(fit->errors[axis] * line.sizes[1], vh_coding_error(fit) * fmax(line.scale, 1));
    return line;
}

/* The same line, seen from its other end. */
static Line reversed(Line line)
{
    line.offset = line.sizes[1] - line.scale * line.sizes[0] - line.offset;
    return line;
}

typedef struct Edge {
    int at[2]; /* by side, from the picture's own edge */
} Edge;

/* The likeliest pair of whole pixels at or after `least`, a position in the distorted picture. */
static Edge round_edge(const Line *line, double least, bool is_last)
{
    const double start = fmax(fmax(-line->offset / line->scale, 0), least);
    const int first = VH_MAX((int)floor(start - (least > 0 ? -0.9 : 1)), 0);
    const double coarser = fmin(line->scale, 1);
    Edge best = {0};
    double lowest = INFINITY;
    for (int ours = first; ours <= first + MOST_TRIMMED / coarser; ours++) {
        const double exact = line->scale * ours + line->offset;
        for (int near = (int)floor(exact) - 1; near <= (int)floor(exact) + 2; near++) {
            const int theirs = VH_MAX(near, 0);
            const double miss = (exact - theirs) / line->error;
            const int n_odd = (ours && (ours + is_last * line->sizes[0]) & 1) +
                              (theirs && (theirs + is_last * line->sizes[1]) & 1);
            const double fine = miss * miss / 2 + (ours || theirs ? FINE_TO_CROP : 0) +
                                (ours && theirs ? FINE_TO_CROP_BOTH : 0) + n_odd * FINE_IF_ODD +
                                fmax(ours - start, 0) * coarser * FINE_FOR_A_PIXEL;
            if (fine < lowest) {
                lowest = fine;
                best = (Edge){{ours, theirs}};
            }
        }
    }
    return best;
}

/* A scaler's own shift is its damage, and a crop would hide that. */
static bool is_only_scaled(const Line *line)
{
    const double first = line->offset, last = reversed(*line).offset,
                 coarser = fmax(line->scale, 1);
    const double noise = 2 * line->error;
    const double largest = fmax(fabs(first), fabs(last)) / coarser;
    if (first + last < -noise)
        return largest < (line->scale > 1.2 ? SCALERS_STRETCH : SCALERS_SHIFT);
    return largest < SCALERS_SHIFT && first + last < 0.5 + noise;
}

/* Most crops keep the scale. Then one whole number says all, and both edges tell of it. */
static Line snapped(Line line)
{
    const double stretch = (line.scale - 1) * line.sizes[0], exact = line.offset + stretch / 2;
    if (fabs(stretch) > 0.6 + 3 * line.error || fabs(stretch) > 2.5)
        return line;
    double lowest = INFINITY;
    for (int offset = (int)floor(exact) - 2; offset <= (int)floor(exact) + 3; offset++) {
        const int rest = line.sizes[1] - line.sizes[0] - offset;
        const double miss = (exact - offset) / line.error;
        const double fine = miss * miss / 2 + (offset & 1) * FINE_IF_ODD +
                            (offset * rest < 0) * 2 * FINE_TO_CROP_BOTH +
                            (offset && rest && abs(offset - rest) > 2) * FINE_TO_CROP / 2;
        if (fine < lowest && !(offset & 1 && fabs(exact - offset) > MISS_IF_ODD)) {
            lowest = fine;
            line.offset = offset;
        }
    }
    line.scale = 1;
    line.error = LEAST_ERROR / 4;
    return line;
}

static void set_crop(VhFraming framings[2], int axis, Line line, const double least[2])
{
    const Line back = reversed(line);
    const Edge first = round_edge(&line, least[0], false), last = round_edge(&back, least[1], true);
    for (int side = 0; side < 2; side++)
        if (first.at[side] + last.at[side] >= line.sizes[side])
            return;
    for (int side = 0; side < 2; side++) {
        VhRect *crop = &framings[side].crop;
        *(axis ? &crop->y : &crop->x) = first.at[side];
        *(axis ? &crop->height : &crop->width) = line.sizes[side] - first.at[side] - last.at[side];
    }
}

void vh_round_edges(const VhFit *fit, VhFraming framings[2])
{
    for (int axis = 0; axis < 2; axis++) {
        const Line line = line_of(fit, framings, axis);
        if (!is_only_scaled(&line))
            set_crop(framings, axis, snapped(line), (const double[2]){0});
    }
}

double vh_rounding_miss(const VhFit *fit, const VhFraming framings[2])
{
    double largest = 0;
    for (int axis = 0; axis < 2; axis++) {
        const Line line = line_of(fit, framings, axis);
        double middles[2];
        for (int side = 0; side < 2; side++) {
            const VhRect crop = framings[side].crop;
            middles[side] = axis ? crop.y + crop.height / 2.0 : crop.x + crop.width / 2.0;
        }
        const double miss =
            line.scale * middles[VH_DISTORTED] + line.offset - middles[VH_REFERENCE];
        largest = fmax(largest, fabs(miss) / fmax(line.scale, 1));
    }
    return largest;
}

/* A picture's lines along one axis, each as a few cells. */
static VhImage lines_of(VhPixels *pixels, const VhView *view, int axis, int count)
{
    const VhSamples plane = vh_samples_turned(view->planes[0], axis ? 0 : VH_TRANSPOSE);
    return vh_image_of_plane(pixels, view, &plane, (VhGridShape){CELLS, count, true});
}

static const float *line_at(const VhImage *lines, int index, bool from_last)
{
    return vh_image_row(lines, from_last ? lines->height - 1 - index : index);
}

static float mean_of(const float *line)
{
    float sum = 0;
    for (int i = 0; i < CELLS; i++)
        sum += line[i];
    return sum / CELLS;
}

/* A logo or a subtitle lights only a few cells. */
static bool is_lit(const float *line)
{
    int count = 0;
    for (int i = 0; i < CELLS; i++)
        count += line[i] > VH_BLACK + 12;
    return 5 * count > 2 * CELLS;
}

/* A bar ends where the brightness is halfway up its step. 0 if there is no bar with a sharp edge.
 */
static int bar_size(const VhImage *lines, bool from_last)
{
    int end = 0;
    while (end + BLUR < lines->height * 3 / 4 && mean_of(line_at(lines, end, from_last)) < VH_BLACK)
        end++;
    if (!end || end + BLUR >= lines->height * 3 / 4 ||
        !is_lit(line_at(lines, end + BLUR, from_last)))
        return 0;
    const float half =
        (mean_of(line_at(lines, 0, from_last)) + mean_of(line_at(lines, end + BLUR, from_last))) /
        2;
    while (mean_of(line_at(lines, end, from_last)) < half)
        end++;
    return end;
}

VhArea vh_area_within_bars(VhPixels *pixels, const VhView *view)
{
    VhArea area = VH_WHOLE_AREA;
    for (int axis = 0; axis < 2; axis++) {
        VhImage lines =
            lines_of(pixels, view, axis, axis ? view->planes[0].height : view->planes[0].width);
        if (lines.at) {
            area.from[axis] = (double)bar_size(&lines, false) / lines.height;
            area.to[axis] = 1 - (double)bar_size(&lines, true) / lines.height;
        }
        vh_image_free(&lines);
    }
    return area;
}

/* The lines from an end in which a bar of one input lies over the other's picture, or over its bar.
 */
static int count_covered(const VhImage lines[2], bool from_last, bool counts_common_bars)
{
    const int sizes[2] = {bar_size(&lines[0], from_last), bar_size(&lines[1], from_last)};
    const int wider = sizes[1] > sizes[0], end = sizes[wider];
    const VhImage *other = &lines[!wider];
    if (!end || counts_common_bars)
        return end;
    /* A poor encoder smears the picture into a bar of the same size, but only its nearest lines. */
    const bool is_deep = end >= SMEAR && is_lit(line_at(other, end - SMEAR, from_last));
    const float inside = is_deep ? 0 : mean_of(line_at(other, end + BLUR, from_last));
    int n_lit = 0;
    for (int i = VH_MAX(end - 2, 0); i < end; i++) {
        const float black = mean_of(line_at(&lines[wider], i, from_last));
        const float *line = line_at(other, i, from_last);
        n_lit += is_lit(line) && mean_of(line) > fmaxf(black + 12, (black + inside) / 2);
    }
    return n_lit == 2 ? end : 0;
}

static void trim_axis(VhPixels *pixels, const VhView views[2], const VhFit *fit,
                      VhFraming framings[2], int axis)
{
    const VhRect ours = framings[VH_DISTORTED].crop, theirs = framings[VH_REFERENCE].crop;
    const int length = axis ? ours.height : ours.width, start = axis ? ours.y : ours.x;
    const int count = VH_MIN(length, axis ? theirs.height : theirs.width);
    const Line line = line_of(fit, framings, axis);
    const double overhangs[2] = {line.offset, reversed(line).offset};
    const int margins[2] = {start, line.sizes[0] - start - length};
    /* Neither lies within the other, so the bars were cut off and new ones added. */
    const bool has_new_bars =
        overhangs[0] * overhangs[1] < 0 &&
        fmin(fabs(overhangs[0]), fabs(overhangs[1])) > 1.5 * fmax(line.scale, 1);
    VhImage lines[2];
    double least[2] = {0};
    for (int side = 0; side < 2; side++) {
        const VhView view = vh_view_framed(views[side], &framings[side]);
        lines[side] = lines_of(pixels, &view, axis, count);
    }
    for (int last = 0; last < 2 && !pixels->status; last++) {
        const int covered = count_covered(lines, last, has_new_bars);
        least[last] = covered ? margins[last] + (double)covered * length / count : 0;
    }
    if (least[0] > 0 || least[1] > 0)
        set_crop(framings, axis, snapped(line), least);
    vh_image_free(&lines[0]);
    vh_image_free(&lines[1]);
}

void vh_trim_bars(VhPixels *pixels, const VhView views[2], const VhFit *fit, VhFraming framings[2])
{
    trim_axis(pixels, views, fit, framings, 1);
    trim_axis(pixels, views, fit, framings, 0);
}
