/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/colour.h"

#include <math.h>
#include <string.h>

#include "compute/job.h"
#include "match/image.h"
#include "match/tags.h"

/* Only luma is compared, since poor encodes drain chroma. It has this many independent errors. */
#define N_ERRORS 150
/* By how much a change must lower chi-squared, if the tags ask for just that one and if not. */
#define IF_TAGGED 8.0
#define IF_UNTAGGED 45.0
/* Likewise, for a tagged range that then fits closely. The poorest encodes show no more. */
#define IF_TAGGED_AND_CLOSE 3.5
/* Likewise, for the mean over the opening's samples. Poor encodes reach 4 by chance. */
#define IF_SAMPLED 5.0
/* A first sample that speaks so much against a change needs no others. */
#define CLEARLY_UNCHANGED 20.0
/* So many frames say as much as one that is independent of them. */
#define ALIKE_FRAMES 4
/* Beyond this, the encode was graded in some other way. */
#define LARGEST_MISS 8.0
/* In squared steps of 8 bits. */
#define FLAT 25.0

enum { COLUMNS = 64, ROWS = 36, OURS = 3, MOST_MATRICES = 6 };

/* The rows make Y, U and V from those three and 1. */
typedef struct Affine {
    double at[3][4];
} Affine;

static void levels_of(int range, int depth, int plane, double *zero, double *span)
{
    const double step = 1 << (depth - 8);
    *zero = plane ? 128 * step : (range == VH_FULL_RANGE ? 0 : 16 * step);
    *span = range == VH_FULL_RANGE ? (1 << depth) - 1 : (plane ? 224 : 219) * step;
}

/* For Y from 0 to 1, and U and V from -0.5 to 0.5. */
static Affine matrix_change(const uint8_t matrices[2])
{
    Affine m = {{{1}, {0, 1}, {0, 0, 1}}};
    if (!matrices[0])
        return m;
    const VhLumaWeights from = vh_luma_weights(matrices[0]), to = vh_luma_weights(matrices[1]);
    for (int plane = 1; plane < 3; plane++) {
        const double blue = plane == 1 ? 2 * (1 - from.blue) : 0,
                     red = plane == 2 ? 2 * (1 - from.red) : 0;
        const double green = -(from.red * red + from.blue * blue) / (1 - from.red - from.blue);
        const double luma = to.red * red + to.blue * blue + (1 - to.red - to.blue) * green;
        m.at[0][plane] = luma;
        m.at[1][plane] = (blue - luma) / (2 * (1 - to.blue));
        m.at[2][plane] = (red - luma) / (2 * (1 - to.red));
    }
    return m;
}

static Affine affine_of(VhColourChange change, int from_depth, int to_depth)
{
    Affine m = matrix_change(change.matrices);
    for (int row = 0; row < 3; row++) {
        double zero, span;
        levels_of(change.ranges[1], to_depth, row, &m.at[row][3], &span);
        for (int plane = 0; plane < 3; plane++) {
            double own_span;
            levels_of(change.ranges[0], from_depth, plane, &zero, &own_span);
            m.at[row][plane] *= span / own_span;
            m.at[row][3] -= m.at[row][plane] * zero;
        }
    }
    return m;
}

void vh_change_colour(VhPixels *pixels, VhColourChange change, const VhView *from, const VhView *to,
                      int n_planes)
{
    const bool mixes = change.matrices[0] && from->n_planes == 3;
    const Affine m =
        affine_of(mixes ? change : (VhColourChange){.ranges = {change.ranges[0], change.ranges[1]}},
                  from->planes[0].depth, to->planes[0].depth);
    const double unit = 1.0 / (1 << from->planes[0].shift);
    for (int p = 0; p < n_planes; p++) {
        const VhRecolour job = {
            .from = {from->planes[mixes ? 0 : p], from->planes[1], from->planes[2]},
            .to = to->planes[p],
            .weights = {(float)(m.at[p][mixes ? 0 : p] * unit), (float)(m.at[p][1] * unit),
                        (float)(m.at[p][2] * unit)},
            .offset = (float)m.at[p][3],
            .is_chroma = p,
            .mixes = mixes,
            .shift_x = from->shift_x,
            .shift_y = from->shift_y,
        };
        vh_pixels_recolour(pixels, from, &job);
    }
}

/* Of the reference's three planes, and of the distorted video's luma. */
typedef struct Moments {
    double means[4], covariances[4][4];
} Moments;

static Moments moments_of(VhPixels *pixels, const VhView views[2], VhGridShape shape,
                          bool with_chroma)
{
    enum { CELLS = COLUMNS * ROWS };
    uint16_t cells[4][CELLS];
    VhSignature planes[4];
    Moments moments = {.means = {0, 128, 128}};
    for (int i = 0; i < 4; i += with_chroma ? 1 : OURS) {
        const VhView *view = &views[i == OURS ? VH_DISTORTED : VH_REFERENCE];
        vh_pixels_grid(pixels, view, &view->planes[i % OURS], shape, cells[i]);
        planes[i] = vh_signature_of(cells[i], shape.columns, shape.rows, pixels->level);
        moments.means[i] = planes[i].mean;
        for (int k = 0; k <= i; k += with_chroma ? 1 : OURS)
            moments.covariances[i][k] = moments.covariances[k][i] =
                vh_covariance(&planes[i], &planes[k]);
    }
    return moments;
}

typedef struct Trial {
    VhColourChange change;
    double rest; /* the variance that is left at the best contrast */
    double miss; /* chi-squared of the contrast and the brightness */
} Trial;

/* With a `strength` other than 1, the matrix changes too little or too much. */
static Trial try_change(const Moments *s, VhColourChange change, double strength)
{
    const Affine affine = affine_of(change, 8, 8);
    const double *row = affine.at[0], weights[3] = {row[0], strength * row[1], strength * row[2]};
    double mean = row[3] + (1 - strength) * 128 * (row[1] + row[2]), variance = 0.01,
           covariance = 0;
    for (int i = 0; i < 3; i++) {
        mean += weights[i] * s->means[i];
        covariance += weights[i] * s->covariances[i][OURS];
        for (int k = 0; k < 3; k++)
            variance += weights[i] * weights[k] * s->covariances[i][k];
    }
    const double gain = covariance / variance,
                 rest = fmax(s->covariances[OURS][OURS] - gain * covariance, 0) + 0.05;
    /* Smoothing lowers the contrast, and the brightness of a flat picture is coarsely coded. */
    const double noise = rest / variance,
                 gain_variance = 4e-5 + noise / N_ERRORS + 4 * noise * noise;
    const double mean_variance = 1 + rest / 8 + 4 / (1 + variance / 10);
    return (Trial){change, rest,
                   pow(gain - 1, 2) / gain_variance +
                       pow(s->means[OURS] - mean, 2) / mean_variance};
}

/* How much better the second is. */
static double advantage(Trial a, Trial b)
{
    return N_ERRORS * (a.rest - b.rest) / fmin(a.rest, b.rest) + a.miss - b.miss;
}

/* A flat picture has only its brightness to go by, which may be off for many a reason. */
static double least_gain(const Moments *s)
{
    return s->covariances[0][0] > FLAT ? IF_UNTAGGED : INFINITY;
}

static VhColourChange tagged_change(const VmafHipTags tags[2])
{
    const int matrices[2] = {vh_convertible_matrix(tags[VH_REFERENCE].matrix),
                             vh_convertible_matrix(tags[VH_DISTORTED].matrix)};
    const bool full[2] = {tags[VH_REFERENCE].range == VH_FULL_RANGE,
                          tags[VH_DISTORTED].range == VH_FULL_RANGE};
    VhColourChange change = {0};
    for (int i = 0; i < 2; i++) {
        change.ranges[i] = full[0] == full[1] ? 0 : VH_LIMITED_RANGE + full[i];
        change.matrices[i] =
            matrices[0] && matrices[1] && matrices[0] != matrices[1] ? matrices[i] : 0;
    }
    return change;
}

static void find_range(VhColourFinder *f, const Moments *s, VhColourChange *change)
{
    static const uint8_t ranges[3][2] = {
        {0}, {VH_FULL_RANGE, VH_LIMITED_RANGE}, {VH_LIMITED_RANGE, VH_FULL_RANGE}};
    const VhColourChange tagged = tagged_change(f->tags);
    const Trial now = try_change(s, *change, 1);
    double lead = INFINITY;
    for (size_t i = 0; i < VH_COUNT(ranges); i++) {
        VhColourChange other = now.change;
        if (ranges[i][0] == other.ranges[0])
            continue;
        memcpy(other.ranges, ranges[i], sizeof other.ranges);
        const double miss = try_change(s, other, 1).miss;
        const bool is_tagged = ranges[i][0] == tagged.ranges[0];
        const double if_tagged = miss < 1 ? IF_TAGGED_AND_CLOSE : IF_TAGGED;
        if (now.miss - miss > (is_tagged ? if_tagged : least_gain(s)) &&
            (miss < LARGEST_MISS || (is_tagged && miss < now.miss / 8)))
            *change = other;
        lead = fmin(lead, miss - now.miss);
        f->range_lead += is_tagged ? (miss - now.miss) / ALIKE_FRAMES : 0;
    }
    f->knows_range |=
        fmax(lead, f->range_lead) > IF_TAGGED || change->ranges[0] != now.change.ranges[0];
}

static int list_matrices(const VmafHipTags tags[2], uint8_t matrices[MOST_MATRICES][2])
{
    const uint8_t from = vh_convertible_matrix(tags[VH_REFERENCE].matrix),
                  to = vh_convertible_matrix(tags[VH_DISTORTED].matrix);
    const uint8_t pairs[][2] = {{from, to},
                                {VH_BT601, VH_BT709},
                                {VH_BT709, VH_BT601},
                                {from ? from : VH_BT709, to ? to : VH_BT709},
                                {from ? from : VH_BT601, to ? to : VH_BT601}};
    int count = 1;
    matrices[0][0] = matrices[0][1] = 0;
    for (size_t i = 0; i < VH_COUNT(pairs); i++)
        if (pairs[i][0] && pairs[i][1] && pairs[i][0] != pairs[i][1])
            memcpy(matrices[count++], pairs[i], sizeof pairs[i]);
    return count;
}

static void find_matrix(VhColourFinder *f, const Moments *s, VhColourChange *change)
{
    uint8_t matrices[MOST_MATRICES][2];
    const int count = list_matrices(f->tags, matrices);
    const VhColourChange tagged = tagged_change(f->tags);
    const Trial now = try_change(s, *change, 1);
    double best = 0, lead = INFINITY;
    for (int i = 0; i < count; i++) {
        VhColourChange other = now.change;
        if (!memcmp(matrices[i], other.matrices, sizeof other.matrices))
            continue;
        memcpy(other.matrices, matrices[i], sizeof other.matrices);
        const Trial trial = try_change(s, other, 1);
        const bool is_tagged = !memcmp(matrices[i], tagged.matrices, sizeof tagged.matrices);
        const double gain = advantage(now, trial) - (is_tagged ? IF_TAGGED : least_gain(s));
        const bool fits = advantage(trial, try_change(s, other, 0.4)) <= 0 &&
                          advantage(trial, try_change(s, other, 1.8)) <= 0;
        if (gain > best && (fits || is_tagged)) {
            best = gain;
            *change = other;
        }
        lead = fmin(lead, advantage(trial, now));
        f->matrix_lead += is_tagged && i <= 1 ? advantage(trial, now) / ALIKE_FRAMES : 0;
    }
    f->knows_matrix |= fmax(lead, f->matrix_lead) > 2 * IF_TAGGED || best > 0;
}

static bool are_in_colour(const VhView views[2])
{
    return views[VH_DISTORTED].n_planes == 3 && views[VH_REFERENCE].n_planes == 3;
}

bool vh_colour_sample(VhColourFinder *f, VhPixels *pixels, const VhView views[2],
                      const VmafHipTags tags[2])
{
    static const double strengths[VH_COUNT(f->samples.gains)] = {1, 0.2, 2.5};
    const uint8_t to = vh_convertible_matrix(tags[VH_DISTORTED].matrix);
    const uint8_t from = vh_convertible_matrix(tags[VH_REFERENCE].matrix)
                             ?: to == VH_BT709 ? VH_BT601
                                               : VH_BT709;
    if (f->knows_matrix || !to || from == to || !are_in_colour(views) ||
        !vh_matrices_are_convertible(tags))
        return false;
    /* Large cells keep little of the encoder's noise, and most of the colour. */
    const Moments moments = moments_of(pixels, views, (VhGridShape){16, 8, false}, true);
    const double rest = try_change(&moments, (VhColourChange){0}, 1).rest;
    f->samples.change = (VhColourChange){.matrices = {from, to}};
    for (size_t i = 0; i < VH_COUNT(strengths); i++)
        f->samples.gains[i] +=
            N_ERRORS * log(rest / try_change(&moments, f->samples.change, strengths[i]).rest);
    return f->samples.count++ || f->samples.gains[0] > -CLEARLY_UNCHANGED;
}

/* Returns whether they have settled the matrix. */
static bool use_samples(VhColourFinder *f)
{
    const VhColourSamples samples = f->samples;
    f->samples = (VhColourSamples){0};
    if (samples.gains[0] <=
        fmax(IF_SAMPLED * samples.count, fmax(samples.gains[1], samples.gains[2])))
        return false;
    memcpy(f->change.matrices, samples.change.matrices, sizeof f->change.matrices);
    return true;
}

bool vh_colour_has_new_tags(const VhColourFinder *f, const VmafHipTags tags[2])
{
    return f->tags[0].range != tags[0].range || f->tags[1].range != tags[1].range ||
           f->tags[0].matrix != tags[0].matrix || f->tags[1].matrix != tags[1].matrix;
}

bool vh_colour_is_open(const VhColourFinder *f, const VmafHipTags tags[2])
{
    const VhColourChange tagged = tagged_change(tags);
    return vh_colour_has_new_tags(f, tags) ||
           memcmp(&f->change, &f->proposed, sizeof f->change) != 0 ||
           (tagged.ranges[0] && !f->knows_range) || (tagged.matrices[0] && !f->knows_matrix);
}

void vh_colour_inspect(VhColourFinder *f, VhPixels *pixels, const VhView views[2],
                       const VmafHipTags tags[2], bool is_first)
{
    const bool in_colour = are_in_colour(views);
    const bool seeks_matrix = in_colour && vh_matrices_are_convertible(tags) && !use_samples(f);
    const Moments moments =
        moments_of(pixels, views, (VhGridShape){COLUMNS, ROWS, true}, in_colour);
    if (vh_colour_has_new_tags(f, tags)) {
        f->knows_range = f->knows_matrix = false;
        f->range_lead = f->matrix_lead = 0;
        is_first = true;
    }
    memcpy(f->tags, tags, sizeof f->tags);
    f->knows_matrix |= !seeks_matrix;
    VhColourFinder trial = *f;
    /* Each can hide the other. */
    for (int round = 0; round < 2; round++) {
        trial.knows_range = f->knows_range;
        trial.knows_matrix = f->knows_matrix;
        trial.range_lead = f->range_lead;
        trial.matrix_lead = f->matrix_lead;
        find_range(&trial, &moments, &trial.change);
        if (seeks_matrix)
            find_matrix(&trial, &moments, &trial.change);
    }
    const bool is_confirmed = !memcmp(&trial.change, &f->proposed, sizeof f->proposed) ||
                              !memcmp(&trial.change, &f->change, sizeof f->change);
    if (is_first || is_confirmed)
        *f = trial;
    f->proposed = trial.change;
}

void vh_doubt_colour(const VhColourFinder *f, bool compares_samples, VhDoubter *doubter)
{
    const VmafHipTags ours = f->tags[VH_DISTORTED], theirs = f->tags[VH_REFERENCE];
    const VhColourChange tagged = tagged_change(f->tags), change = f->change;
    const bool is_full = ours.range == VH_FULL_RANGE;
    if (f->knows_range && tagged.ranges[0] != change.ranges[0] &&
        (theirs.range || change.ranges[1] != VH_LIMITED_RANGE || is_full))
        vh_doubt(doubter, "range",
                 "The distorted video is tagged as %s range and the reference as %s, but its "
                 "samples were %s. So a player shows it with other contrast. Mend the encode's "
                 "range or its tag.",
                 is_full ? "full" : "limited", theirs.range == VH_FULL_RANGE ? "full" : "limited",
                 !change.ranges[0]                   ? "not converted"
                 : change.ranges[1] == VH_FULL_RANGE ? "converted to full range"
                                                     : "converted to limited range");
    if (!vh_matrices_are_convertible(f->tags)) {
        if (compares_samples && vh_matrices_differ(f->tags))
            vh_doubt(doubter, "matrix",
                     "The distorted video's matrix is tagged as %s and the reference's as %s, "
                     "which matching cannot convert. So equal samples mean other colours, to "
                     "all but an HDR model. Convert the reference as the encode was converted.",
                     vh_matrix_name(ours.matrix), vh_matrix_name(theirs.matrix));
        return;
    }
    const int matrices[2] = {vh_convertible_matrix(theirs.matrix),
                             vh_convertible_matrix(ours.matrix)};
    const bool is_belied = change.matrices[0] ? matrices[0] && matrices[1] &&
                                                    memcmp(change.matrices, tagged.matrices,
                                                           sizeof change.matrices) != 0
                                              : vh_matrices_differ(f->tags) && f->knows_matrix;
    if (is_belied)
        vh_doubt(
            doubter, "matrix",
            "The distorted video's matrix is tagged as %s and the reference's as %s, but its "
            "samples were %s%s. So a player shows it in other colours. Mend the encode's matrix "
            "or its tag.",
            vh_matrix_name(ours.matrix), vh_matrix_name(theirs.matrix),
            change.matrices[0] ? "converted to " : "not converted",
            change.matrices[0] ? vh_matrix_name(change.matrices[1]) : "");
}
