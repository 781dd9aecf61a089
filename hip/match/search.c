/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/search.h"

#include <math.h>

#include "compute/job.h"

/* The outer picture's longer side, and the least of the inner one, in samples. */
enum { SIDE = 48, LEAST_SAMPLES = 60, LEAST_SIDE = 5 };

/* Only the middle of the inner picture is looked for, so its edges may lie outside. */
#define MIDDLE 0.8
#define SCALE_STEP 0.95

typedef struct Picture {
    VhImage image;
    VhArea lit;
    double size[2], pixel; /* of its frame, once that is turned */
} Picture;

typedef struct Candidate {
    double score;
    VhPlacement placement;
} Candidate;

static double normalise(const VhImage *pattern)
{
    const int count = pattern->width * pattern->height;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++)
        sum += pattern->at[i];
    for (int i = 0; i < count; i++) {
        pattern->at[i] -= (float)(sum / count);
        squares += pattern->at[i] * pattern->at[i];
    }
    return squares;
}

/* The best correlation of the pattern with any part of the image, whose corner `at` gets. */
static double slide(const VhImage *pattern, const VhImage *image, int at[2])
{
    const int n_places = image->width - pattern->width + 1,
              count = pattern->width * pattern->height;
    const double own_squares = normalise(pattern);
    double best = 0;
    for (int top = 0; top + pattern->height <= image->height; top++) {
        float products[SIDE] = {0}, sums[SIDE] = {0}, squares[SIDE] = {0};
        for (int y = 0; y < pattern->height; y++) {
            const float *row = vh_image_row(image, top + y), *weights = vh_image_row(pattern, y);
            for (int x = 0; x < pattern->width; x++)
                for (int left = 0; left < n_places; left++)
                    products[left] += weights[x] * row[left + x];
            for (int x = 0; x < image->width; x++) {
                sums[x] += row[x];
                squares[x] += row[x] * row[x];
            }
        }
        for (int left = 0; left < n_places; left++) {
            double sum = 0, square = 0;
            for (int x = left; x < left + pattern->width; x++) {
                sum += sums[x];
                square += squares[x];
            }
            const double correlation =
                products[left] /
                sqrt((own_squares + count) * (fabs(square - sum * sum / count) + count));
            if (correlation > best) {
                best = correlation;
                at[0] = left;
                at[1] = top;
            }
        }
    }
    return best;
}

static VhArea middle_of(VhArea area)
{
    for (int axis = 0; axis < 2; axis++) {
        const double margin = (area.to[axis] - area.from[axis]) * (1 - MIDDLE) / 2;
        area.from[axis] += margin;
        area.to[axis] -= margin;
    }
    return area;
}

/* `widening` is what a sample of the inner picture measures in the outer one, width over height. */
static Candidate find_within(VhPixels *pixels, const Picture *inner, const Picture *outer,
                             double widening)
{
    const double unit = SIDE / fmax(outer->size[0], outer->size[1]);
    const int sides[2] = {VH_MAX((int)lround(outer->size[0] * unit), 1),
                          VH_MAX((int)lround(outer->size[1] * unit), 1)};
    const VhArea part = middle_of(inner->lit);
    const double spans[2] = {part.to[0] - part.from[0], part.to[1] - part.from[1]};
    const double shape[2] = {spans[0] * inner->size[0] * widening, spans[1] * inner->size[1]};
    VhImage image = vh_image_resized(pixels, &outer->image, VH_WHOLE_AREA, sides[0], sides[1]);
    VhImage source = vh_image_resized(pixels, &inner->image, part, SIDE, SIDE);
    Candidate best = {0};
    double scale = fmin(sides[0] / shape[0], sides[1] / shape[1]);
    while (!pixels->status) {
        const int size[2] = {(int)lround(shape[0] * scale), (int)lround(shape[1] * scale)};
        int at[2] = {0};
        if (size[0] * size[1] < LEAST_SAMPLES || VH_MIN(size[0], size[1]) < LEAST_SIDE)
            break;
        VhImage pattern = vh_image_resized(pixels, &source, VH_WHOLE_AREA, size[0], size[1]);
        const double correlation = pattern.at ? fmin(slide(&pattern, &image, at), 0.999) : 0;
        /* A small pattern correlates well by chance. */
        const double score = atanh(correlation) * pow(size[0] * size[1], 0.2);
        for (int axis = 0; axis < 2 && score > best.score; axis++) {
            best.placement.scale[axis] = (double)size[axis] / sides[axis] / spans[axis];
            best.placement.offset[axis] =
                (double)at[axis] / sides[axis] - part.from[axis] * best.placement.scale[axis];
        }
        best.score = fmax(best.score, score);
        vh_image_free(&pattern);
        scale *= SCALE_STEP;
    }
    vh_image_free(&image);
    vh_image_free(&source);
    return best;
}

static void keep(Candidate kept[VH_CANDIDATES], Candidate candidate)
{
    for (int i = 0; i < VH_CANDIDATES; i++) {
        if (candidate.score > kept[i].score) {
            const Candidate displaced = kept[i];
            kept[i] = candidate;
            candidate = displaced;
        }
    }
}

static void try_both_ways(VhPixels *pixels, const Picture pictures[2], int turn, double widening,
                          Candidate kept[VH_CANDIDATES])
{
    Candidate cropped =
        find_within(pixels, &pictures[VH_DISTORTED], &pictures[VH_REFERENCE], widening);
    Candidate padded =
        find_within(pixels, &pictures[VH_REFERENCE], &pictures[VH_DISTORTED], 1 / widening);
    for (int axis = 0; axis < 2 && padded.score > 0; axis++) {
        padded.placement.scale[axis] = 1 / padded.placement.scale[axis];
        padded.placement.offset[axis] *= -padded.placement.scale[axis];
    }
    cropped.placement.turn = padded.placement.turn = turn;
    keep(kept, cropped);
    keep(kept, padded);
}

static Picture picture_of(VhPixels *pixels, const VhSearched *side, int turn)
{
    const VhImage image = vh_image_of_signature(pixels, side->signature, turn);
    if (turn & VH_TRANSPOSE)
        return (Picture){
            image, vh_image_lit_area(&image), {side->height, side->width}, 1 / side->pixel};
    return (Picture){image, vh_image_lit_area(&image), {side->width, side->height}, side->pixel};
}

static double lit_shape(const Picture *p)
{
    return (p->lit.to[0] - p->lit.from[0]) * p->size[0] /
           ((p->lit.to[1] - p->lit.from[1]) * p->size[1]);
}

int vh_search(VhPixels *pixels, const VhSearched sides[2], double stretch,
              VhPlacement candidates[VH_CANDIDATES])
{
    Candidate kept[VH_CANDIDATES] = {0};
    Picture pictures[2] = {[VH_REFERENCE] = picture_of(pixels, &sides[VH_REFERENCE], 0)};
    const Picture *ours = &pictures[VH_DISTORTED], *theirs = &pictures[VH_REFERENCE];
    for (int turn = 0; turn < VH_TURNS && !pixels->status; turn++) {
        pictures[VH_DISTORTED] = picture_of(pixels, &sides[VH_DISTORTED], turn);
        /* As the tags say, with square samples, or with one picture stretched over the other. */
        const double widenings[] = {ours->pixel / theirs->pixel / stretch, 1 / stretch,
                                    lit_shape(theirs) / lit_shape(ours)};
        const int count = stretch == 1 ? 3 : 2;
        for (int i = 0; i < count && !pixels->status; i++)
            if (!i || (fabs(widenings[i] / widenings[0] - 1) > 0.04 &&
                       fabs(widenings[i] / widenings[i - 1] - 1) > 0.04))
                try_both_ways(pixels, pictures, turn, widenings[i], kept);
        vh_image_free(&pictures[VH_DISTORTED].image);
    }
    vh_image_free(&pictures[VH_REFERENCE].image);
    int count = 0;
    for (; count < VH_CANDIDATES && kept[count].score > 0; count++)
        candidates[count] = kept[count].placement;
    return count;
}
