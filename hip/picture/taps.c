/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/taps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/portable.h"

/* From here on, swscale goes by way of a smaller 8-bit picture. */
enum { TOO_MANY_TAPS = 168 };
/* Steps between target samples are in 2^-16 source samples. */
enum { WHOLE_STEP = 1 << 16, LEAST_STEP = 10 };
/* The kernels take distances in these parts of a sample. */
#define FULL_DISTANCE (INT64_C(1) << 30)
/* Weights at either end are dropped while they add up to no more than this share. */
#define NEGLIGIBLE 0.002

int vh_kernel_parse(VhKernel *kernel, const char *word, const VmafHipMessages *messages)
{
    static const VhKernel known[] = {
        {VH_NO_SCALING, 0, "off"},   {VH_BICUBIC, 2, "bicubic"},  {VH_BILINEAR, 1, "bilinear"},
        {VH_LANCZOS, 3, "lanczos"},  {VH_LANCZOS, 2, "lanczos2"}, {VH_LANCZOS, 3, "lanczos3"},
        {VH_LANCZOS, 4, "lanczos4"}, {VH_LANCZOS, 5, "lanczos5"},
    };
    for (size_t i = 0; i < VH_COUNT(known); i++) {
        if (!strcmp(word && *word ? word : "off", known[i].name)) {
            *kernel = known[i];
            return 0;
        }
    }
    return vh_fail(
        messages, -EINVAL,
        "unknown scale '%s'. Known: bicubic, bilinear, lanczos, lanczos2 to lanczos5, off", word);
}

/* Keys' cubic with a = -0.6, times 6 * 2^54. */
static int64_t cubic(int64_t distance)
{
    const int64_t one = 1 << 24, a = (int64_t)(0.6 * (1 << 24));
    if (distance >= 2 * FULL_DISTANCE)
        return 0;
    const int64_t square = distance * distance >> 30, cube = square * distance >> 30;
    if (distance < FULL_DISTANCE)
        return 6 * ((2 * one - a) * cube + (a - 3 * one) * square + one * FULL_DISTANCE);
    return 6 * a * (5 * square - cube - 8 * distance + 4 * FULL_DISTANCE);
}

static double lanczos(double x, double lobes)
{
    if (x > lobes)
        return 0;
    return x > 0 ? sin(x * M_PI) * sin(x * M_PI / lobes) / (x * x * M_PI * M_PI / lobes) : 1;
}

/* An axis before its weights are trimmed and rounded. */
typedef struct Draft {
    int from, to, span;
    int64_t step;
    int unit_bits;
    int *first;
    int64_t *weights; /* `span` for each target sample */
} Draft;

static int64_t weigh(const Draft *draft, const VhKernel *kernel, int64_t distance)
{
    if (kernel->kind == VH_BICUBIC)
        return cubic(distance) / (INT64_C(1) << (54 - draft->unit_bits));
    if (kernel->kind == VH_BILINEAR)
        return VH_MAX(FULL_DISTANCE - distance, 0) << (draft->unit_bits - 30);
    return (int64_t)ldexp(lanczos(ldexp((double)distance, -30), kernel->lobes), draft->unit_bits);
}

static bool keeps_size(const Draft *draft)
{
    return llabs(draft->step - WHOLE_STEP) < LEAST_STEP;
}

/* Places are in half steps, since a sample's centre lies half a sample in. */
static void sample_kernel(Draft *draft, const VhKernel *kernel, int target)
{
    int64_t *weights = draft->weights + (ptrdiff_t)target * draft->span;
    if (keeps_size(draft)) {
        draft->first[target] = target;
        *weights = INT64_C(1) << draft->unit_bits;
        return;
    }
    const int64_t half = WHOLE_STEP, centre = (2 * target + 1) * draft->step - half;
    draft->first[target] = (int)((centre - (draft->span - 2) * half) / (2 * half));
    for (int k = 0; k < draft->span; k++) {
        const int64_t distance = llabs(2 * half * (draft->first[target] + k) - centre) << 13;
        weights[k] =
            weigh(draft, kernel,
                  draft->step > WHOLE_STEP ? distance * draft->to / draft->from : distance);
    }
}

/* Counts the negligible weights from one end of a row, up to `most`. */
static int count_negligible(const Draft *draft, const int64_t *end, ptrdiff_t direction, int most)
{
    int count = 0;
    for (int64_t sum = 0; count < most; count++) {
        sum += llabs(end[count * direction]);
        if ((double)sum > ldexp(NEGLIGIBLE, draft->unit_bits))
            break;
    }
    return count;
}

/* Moves each window past its negligible start, but not past the next. Returns the longest's size.
 */
static int trim(Draft *draft)
{
    int longest = 1;
    for (int i = draft->to - 1; i >= 0; i--) {
        int64_t *row = draft->weights + (ptrdiff_t)i * draft->span;
        const int room = i + 1 < draft->to ? draft->first[i + 1] - draft->first[i] : draft->span;
        const int skip = count_negligible(draft, row, 1, VH_MIN(room, draft->span));
        for (int k = 0; k < draft->span; k++)
            row[k] = k + skip < draft->span ? row[k + skip] : 0;
        draft->first[i] += skip;
        const int spare = count_negligible(draft, row + draft->span - 1, -1, draft->span - 1);
        longest = VH_MAX(longest, draft->span - spare);
    }
    return longest;
}

/* What lies beyond an edge goes to the edge's sample. Each rounding's error goes to the next tap.
 */
static void round_row(const Draft *draft, int target, int length, int bits, VhTaps *taps)
{
    int64_t folded[TOO_MANY_TAPS] = {0}, total = 0, error = 0;
    const int inside = VH_MIN(length, draft->from);
    const int first = taps->first[target] = vh_clamp(draft->first[target], 0, draft->from - inside);
    for (int k = 0; k < length; k++) {
        const int64_t weight = draft->weights[(ptrdiff_t)target * draft->span + k];
        folded[vh_clamp(draft->first[target] + k, 0, draft->from - 1) - first] += weight;
        total += weight;
    }
    int64_t unit = (total + (1 << (bits - 1))) / (1 << bits);
    unit += !unit;
    for (int k = 0; k < inside; k++) {
        const int64_t exact = folded[k] + error;
        const int64_t rounded = (exact < 0 ? exact - (unit >> 1) : exact + (unit >> 1)) / unit;
        taps->weights[(ptrdiff_t)target * taps->count + k] = (int16_t)rounded;
        error = exact - rounded * unit;
    }
}

static int finish(VhTaps *taps, Draft *draft, int bits, int step)
{
    const int length = trim(draft);
    if (length >= TOO_MANY_TAPS)
        return -ERANGE;
    const size_t padded = VH_ALIGN_UP((size_t)draft->to, VH_TAPS_GROUP);
    taps->count = VH_ALIGN_UP(VH_MIN(length, draft->from), step);
    taps->size = padded * (sizeof *taps->first + taps->count * sizeof *taps->weights);
    taps->first = calloc(1, taps->size);
    if (!taps->first)
        return -ENOMEM;
    taps->weights = (int16_t *)(taps->first + padded);
    for (int i = 0; i < draft->to; i++)
        round_row(draft, i, length, bits, taps);
    for (size_t i = draft->to; i < padded; i++)
        taps->first[i] = taps->first[draft->to - 1];
    /* swscale copies a row that has one tap, whatever its weight. */
    for (int i = 0; taps->count == 1 && i < draft->to; i++)
        taps->weights[i] = (int16_t)(1 << bits);
    return 0;
}

int vh_taps_make(VhTaps *taps, const VhKernel *kernel, int from, int to, int bits, int step)
{
    *taps = (VhTaps){0};
    Draft draft = {from, to, 1, ((int64_t)from * WHOLE_STEP + to / 2) / to, .unit_bits = 54};
    if (draft.step < LEAST_STEP)
        return -ERANGE;
    for (int ratio = from / to; ratio > 1 && draft.unit_bits > 46; ratio /= 2)
        draft.unit_bits--;
    const int width = 2 * kernel->lobes;
    if (!keeps_size(&draft))
        draft.span = 1 + (draft.step > WHOLE_STEP ? VH_DIV_UP(width * from, to) : width);
    draft.span = VH_MAX(VH_MIN(draft.span, from - 2), 1);

    draft.first = calloc(to, sizeof *draft.first);
    draft.weights = calloc(to, draft.span * sizeof *draft.weights);
    int status = draft.first && draft.weights ? 0 : -ENOMEM;
    for (int i = 0; i < to && status == 0; i++)
        sample_kernel(&draft, kernel, i);
    if (status == 0)
        status = finish(taps, &draft, bits, step);
    free(draft.first);
    free(draft.weights);
    return status;
}
