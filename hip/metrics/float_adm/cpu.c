/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task takes some rows of a scale, and walks down their tiles in the order of the row sums. */
#include "metrics/common/adm/walk.h"
#include "metrics/float_adm/state.h"

/* With room for a neighbour on each side. */
typedef struct Around {
    float before[ADM_CHUNK], at[ADM_LINE + ADM_CHUNK];
} Around;

typedef struct Lines {
    float low[ADM_SOURCE_LINE], high[ADM_SOURCE_LINE];
    float detail[ADM_PICTURES][ADM_BANDS][ADM_LINE];
    float next[ADM_LINE];
    float restored[ADM_BANDS][ADM_LINE];
    float size[2][ADM_KINDS][ADM_BANDS][ADM_LINE]; /* weighted, of the last two rows */
    Around around[3][ADM_PARTS][ADM_BANDS];        /* of the last three */
    float mask[ADM_PARTS][ADM_LINE];
} Lines;
_Static_assert(sizeof(Lines) <= FLOAT_ADM_LOCAL_SIZE, "a task's lines");

typedef struct Work {
    FloatAdmArgs args;
    int sample_size;
} Work;

VH_INLINE void filter_down(int sample_size, VhFloatForm form, const AdmSpan *span,
                           Lines *restrict lines)
{
    for (int x = 0; x < span->last - span->first; x++) {
        float s[ADM_TAPS];
        for (int tap = 0; tap < ADM_TAPS; tap++)
            s[tap] = vh_load_float(span->rows[tap], x, sample_size, form);
        lines->low[span->first + x] = float_adm_filter(false, s[0], s[1], s[2], s[3]);
        lines->high[span->first + x] = float_adm_filter(true, s[0], s[1], s[2], s[3]);
    }
    adm_fill_span(span, lines->low, sizeof(float));
    adm_fill_span(span, lines->high, sizeof(float));
}

static void transform(const Work *work, const AdmWalk *walk, int picture, int y,
                      Lines *restrict lines)
{
    const AdmStep *step = &work->args.step;
    const AdmSpan span = adm_span(step, picture, work->sample_size, walk, y);
    if (work->sample_size == 1)
        filter_down(1, work->args.form, &span, lines);
    else if (work->sample_size == 2)
        filter_down(2, work->args.form, &span, lines);
    else
        filter_down(4, work->args.form, &span, lines);

    float(*detail)[ADM_LINE] = lines->detail[picture];
    for (ptrdiff_t x = 0; x < walk->padded; x++) {
        const float *l = &lines->low[2 * x], *h = &lines->high[2 * x];
        lines->next[x] = float_adm_filter(false, l[0], l[1], l[2], l[3]);
        detail[ADM_VERTICAL][x] = float_adm_filter(true, l[0], l[1], l[2], l[3]);
        detail[ADM_HORIZONTAL][x] = float_adm_filter(false, h[0], h[1], h[2], h[3]);
        detail[ADM_DIAGONAL][x] = float_adm_filter(true, h[0], h[1], h[2], h[3]);
    }
    if (step->next[picture] && adm_row_is_own(walk, y))
        memcpy((float *)step->next[picture] + (ptrdiff_t)y * step->next_stride + walk->left,
               lines->next, walk->n_own * sizeof(float));
}

static void restore(const uint16_t *restrict estimates, int count, Lines *restrict lines)
{
    for (int band = 0; band < ADM_BANDS; band++)
        for (int x = 0; x < count; x++)
            lines->restored[band][x] =
                float_adm_restore(lines->detail[ADM_REFERENCE][band][x],
                                  lines->detail[ADM_DISTORTED][band][x], estimates);
}

static void weigh(const FloatAdmArgs *args, int count, const Lines *lines,
                  float (*restrict size)[ADM_BANDS][ADM_LINE])
{
    const float(*o)[ADM_LINE] = lines->detail[ADM_REFERENCE];
    const float(*t)[ADM_LINE] = lines->detail[ADM_DISTORTED];
    for (int x = 0; x < count; x++) {
        const bool aligned = float_adm_aligned(o[ADM_HORIZONTAL][x], o[ADM_VERTICAL][x],
                                               t[ADM_HORIZONTAL][x], t[ADM_VERTICAL][x]);
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++) {
            const float weight = args->weights[band], plain = lines->restored[band][x];
            const float enhanced =
                float_adm_enhance(plain, t[band][x], args->gain, args->gain.is_float);
            const float restored = aligned ? enhanced : plain;
            size[ADM_RESTORED][band][x] = __builtin_fabsf(weight * restored);
            size[ADM_ADDED][band][x] = __builtin_fabsf(weight * (t[band][x] - restored));
            size[ADM_ORIGINAL][band][x] = __builtin_fabsf(weight * o[band][x]);
        }
    }
}

static void spread(const AdmWalk *walk, const float *size, Around *restrict around)
{
    for (int x = 0; x < walk->padded; x++)
        around->at[x] = float_adm_around(size[x]);
    /* These two count only at the edges of the bands. */
    around->before[ADM_CHUNK - 1] = around->at[1];
    around->at[walk->width] = around->at[walk->width - 1];
}

static void find_mask(const Lines *lines, int part, int y, int count, float *restrict mask)
{
    const Around *above = lines->around[(y + 2) % 3][part], *level = lines->around[y % 3][part];
    const Around *below = lines->around[(y + 1) % 3][part];
    for (int x = 0; x < count; x++) {
        float sum = 0;
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++)
            sum += float_adm_mask(&above[band].at[x], &level[band].at[x], &below[band].at[x],
                                  lines->size[y % 2][part][band][x]);
        mask[x] = sum;
    }
}

/* Turns a line of sizes into terms. `mask` can be NULL. */
static void raise_line(float *restrict line, const float *mask, int count, float power)
{
    for (int x = 0; mask && x < count; x++)
        line[x] = float_adm_visible(line[x], mask[x]);
    if (power == 3) {
        for (int x = 0; x < count; x++)
            line[x] = float_adm_cube(line[x]);
    } else {
        for (int x = 0; x < count; x++)
            line[x] = float_adm_power(line[x], power);
    }
}

/* Adds up row y, the one before the last. */
static void sum_row(const FloatAdmArgs *args, const AdmWalk *walk, int y, Lines *lines)
{
    for (int part = 0; args->masking && part < ADM_PARTS; part++)
        find_mask(lines, 1 - part, y, walk->padded, lines->mask[part]);
    for (int i = 0; i < ADM_SUMS; i++) {
        const int kind = i / ADM_BANDS;
        raise_line(lines->size[y % 2][kind][i % ADM_BANDS],
                   args->masking && kind < ADM_PARTS ? lines->mask[kind] : NULL, walk->padded,
                   args->power);
    }
    vh_add_rows((VhRowSums){
        .terms = &lines->size[y % 2][0][0][walk->scored.left],
        .width = walk->scored.right - walk->scored.left,
        .n_rows = ADM_SUMS,
        .stride = ADM_LINE,
        .sums = args->rows.sums + (ptrdiff_t)(y - args->step.bands.crop.top) * ADM_SUMS,
    });
}

static void score_tile(const Work *work, const AdmWalk *walk, Lines *lines)
{
    for (int y = walk->top - 1; y <= walk->bottom; y++) {
        if (adm_row_masks(walk, y) || adm_row_is_own(walk, y)) {
            transform(work, walk, ADM_REFERENCE, y, lines);
            transform(work, walk, ADM_DISTORTED, y, lines);
        }
        if (!adm_row_masks(walk, y))
            continue;
        float(*size)[ADM_BANDS][ADM_LINE] = lines->size[(y + 2) % 2];
        restore(work->args.estimates, walk->padded, lines);
        weigh(&work->args, walk->padded, lines, size);
        for (int part = 0; part < ADM_PARTS; part++)
            for (int band = 0; band < ADM_BANDS; band++)
                spread(walk, size[part][band], &lines->around[(y + 3) % 3][part][band]);
        if (adm_row_is_scored(walk, y - 1))
            sum_row(&work->args, walk, y - 1, lines);
    }
}

static void score_rows(void *context, int down, void *lines)
{
    const Work *work = context;
    memset(lines, 0, sizeof(Lines)); /* the padding must not hold NaNs or slow subnormals */
    for (int across = 0; across < adm_walks_across(&work->args.step); across++) {
        const AdmWalk walk = adm_walk(&work->args.step, across, down);
        score_tile(work, &walk, lines);
    }
}

void VH_CPU_NAME(vh_float_adm_cpu)(const void *state, const VhJob *job)
{
    const FloatAdmState *s = state;
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        Work work = {float_adm_args(s, job, scale), scale ? 4 : (s->depth > 8 ? 2 : 1)};
        vh_parallel_for(job, adm_walks_down(&work.args.step), score_rows, &work);
    }
}
