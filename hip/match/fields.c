/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/fields.h"

#include <math.h>

#include "compute/job.h"
#include "match/signature.h"

enum {
    COLUMNS = VMAFHIP_THUMBNAIL_WIDTH,
    ROWS = VMAFHIP_THUMBNAIL_HEIGHT,
    CELLS = VH_FIELD_CELLS,
    RUN = 16,
    HITS_TO_FAIL = 3,
    LEAST_HEIGHT = 72
};

/* In squared steps of 8 bits. */
#define LEAST_COMBING 1.0
#define LEAST_LEAN 0.2
#define CLEAR_LEAN 0.35

static void measure(VhFields *fields, VhPixels *pixels, const VhView *view)
{
    uint16_t cells[3][CELLS];
    for (int top = 0; top < 3; top++) {
        VhSamples field = view->planes[0];
        field.data = vh_samples_at(&field, 0, top);
        field.pitch *= 2;
        field.height = (field.height - 1) / 2;
        vh_pixels_grid(pixels, view, &field, (VhGridShape){COLUMNS, ROWS, true}, cells[top]);
    }
    for (int i = 0; i < CELLS; i++) {
        const float even = (float)(cells[0][i] + cells[2][i]) / 2, odd = cells[1][i];
        fields->mean[i] = (even + odd) / 2 / VH_CELLS_A_STEP;
        fields->difference[i] = (odd - even) / VH_CELLS_A_STEP;
    }
}

static double covariance(const float *a, const float *b)
{
    double sums[2] = {0}, products = 0;
    for (int i = 0; i < CELLS; i++) {
        sums[0] += a[i];
        sums[1] += b[i];
        products += (double)a[i] * b[i];
    }
    return (products - sums[0] * sums[1] / CELLS) / CELLS;
}

/*
 * How far the other picture leans to one of the fields, from 0 to 0.5. A poor encode blends the
 * fields, and so lies between them. A deinterlacer keeps one.
 */
static double lean_of(const float *other, const VhFields *combed)
{
    const double comb = covariance(combed->difference, combed->difference);
    if (comb < LEAST_COMBING)
        return 0;
    const double mean = covariance(combed->mean, combed->mean) + 0.01,
                 mixed = covariance(combed->mean, combed->difference);
    const double with_mean = covariance(other, combed->mean),
                 with_comb = covariance(other, combed->difference);
    const double determinant = mean * comb - mixed * mixed + 0.01;
    const double gain = (with_mean * comb - with_comb * mixed) / determinant;
    const double lean = (with_comb * mean - with_mean * mixed) / determinant;
    const double rest = covariance(other, other) - gain * with_mean - lean * with_comb;
    return gain > 0.5 && lean * lean * comb > rest / 2 ? fabs(lean) / gain : 0;
}

/*
 * Sharp lines look combed too. In real combing the fields differ about as much as two frames do:
 * in slow motion in the same way, and in fast motion by chance.
 */
static bool shows_two_moments(const VhFields *change, const VhFields *now, const VhFields *other,
                              double lean)
{
    const double motion = covariance(change->mean, change->mean);
    const double along = 2 * covariance(now->difference, change->mean) +
                         covariance(change->difference, change->mean);
    const double comb = covariance(change->difference, change->difference);
    return fmax(lean > CLEAR_LEAN ? fabs(along) : 0, comb) > motion / 4 &&
           comb > 2 * covariance(other->difference, other->difference);
}

bool vh_fields_are_open(VhFieldFinder *f, const VmafHipTags tags[2], VhDoubter *doubter)
{
    if (f->flags[0] == f->flags[1] && tags[0].fields != tags[1].fields) {
        f->flags[0] = tags[0].fields;
        f->flags[1] = tags[1].fields;
        f->n_wanted = RUN;
    }
    return f->n_wanted > 0 && !vh_has_raised(doubter, "interlace");
}

/* Pulldown combs two frames of five, and real interlacing all that move. */
static void doubt(const VhFieldFinder *f, int side, VhDoubter *doubter)
{
    const bool is_telecined = 10 * f->n_hits[side] <= 7 * f->n_inspected;
    const char *role = side == VH_REFERENCE ? "reference" : "distorted video";
    if (is_telecined)
        vh_doubt(doubter, "interlace",
                 "Only the %s is telecined, so some frames have no partner. To undo that, %s.",
                 role, vh_remedy_filter(doubter, side, "fieldmatch,decimate").text);
    else
        vh_doubt(
            doubter, "interlace",
            "Only the %s is interlaced. Deinterlace it as the other was: %s, or use plain bwdif "
            "for twice its frame rate.",
            role, vh_remedy_filter(doubter, side, "bwdif=mode=send_frame").text);
}

static void judge(VhFieldFinder *f, VhDoubter *doubter)
{
    for (int side = 0; side < 2; side++) {
        if (f->n_hits[side] >= HITS_TO_FAIL)
            doubt(f, side, doubter);
        f->n_hits[side] = 0;
    }
}

void vh_fields_inspect(VhFieldFinder *f, VhPixels *pixels, const VhView views[2],
                       VhDoubter *doubter)
{
    VhFields fields[2];
    f->n_wanted -= f->n_wanted > 0;
    if (VH_MIN(views[0].planes[0].height, views[1].planes[0].height) < LEAST_HEIGHT)
        return;
    /* Only what has changed counts. */
    for (int side = 0; side < 2; side++) {
        fields[side] = f->last[side];
        measure(&f->last[side], pixels, &views[side]);
        for (int i = 0; i < CELLS; i++) {
            fields[side].mean[i] -= f->last[side].mean[i];
            fields[side].difference[i] -= f->last[side].difference[i];
        }
    }
    const bool has_changes = f->has_last;
    f->has_last = true;
    for (int side = 0; side < 2 && has_changes; side++) {
        const double lean = lean_of(fields[!side].mean, &fields[side]);
        if (lean < LEAST_LEAN)
            continue;
        const bool is_hit = shows_two_moments(&fields[side], &f->last[side], &fields[!side], lean);
        /* Frames that are far apart give only a hint, which is followed up ever more rarely. */
        const bool is_hint = !f->n_wanted && ++f->n_hints > f->n_runs * f->n_runs;
        if ((is_hit || is_hint) && !f->n_hits[0] && !f->n_hits[1]) {
            f->n_wanted = RUN;
            f->n_inspected = 0;
            f->n_runs++;
        }
        f->n_hits[side] += is_hit;
    }
    f->n_inspected++;
    if (!f->n_wanted)
        judge(f, doubter);
}

void vh_fields_conclude(VhFieldFinder *f, VhDoubter *doubter)
{
    static const char *const names[] = {"progressive", "top field first", "bottom field first"};
    judge(f, doubter);
    if (f->flags[0] != f->flags[1] && !vh_has_raised(doubter, "interlace"))
        vh_warn(&doubter->warner, VH_ADVICE,
                "The distorted input is flagged as %s and the reference as %s. The frames are "
                "compared as they are, but a player may treat them differently.",
                names[VH_MIN(f->flags[VH_DISTORTED], 2)], names[VH_MIN(f->flags[VH_REFERENCE], 2)]);
}
