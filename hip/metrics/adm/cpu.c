/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task walks down one tile of a scale. Its loops run over whole chunks. */
#include "metrics/adm/state.h"
#include "metrics/common/adm/walk.h"

/* A source row after the wavelet's first pass. */
typedef union Filtered {
    int16_t fine[ADM_SOURCE_LINE];
    int32_t coarse[ADM_SOURCE_LINE];
} Filtered;

typedef struct Part {
    uint32_t size[ADM_BANDS][ADM_LINE];
    uint32_t centre[ADM_LINE]; /* what a position masks itself, beyond `around` */
} Part;

typedef struct Lines {
    Filtered low, high;
    int32_t detail[ADM_PICTURES][ADM_BANDS][ADM_LINE];
    int32_t next[ADM_LINE];
    int32_t restored[ADM_BANDS][ADM_LINE];
    uint8_t angle[ADM_LINE];
    Part parts[2][ADM_PARTS];                /* of the last two rows */
    uint32_t around[3][ADM_PARTS][ADM_LINE]; /* of the last three */
    uint32_t columns[ADM_LINE + ADM_CHUNK];
    int32_t visible[ADM_BANDS][ADM_LINE];
} Lines;
_Static_assert(sizeof(Lines) <= ADM_LOCAL_SIZE, "a task's lines");

VH_INLINE int32_t sample_at(AdmSource source, const void *row, int x)
{
    if (source == ADM_FROM_COARSE)
        return ((const int32_t *)row)[x];
    return source == ADM_FROM_FINE ? ((const int16_t *)row)[x]
                                   : vh_sample(row, x, source == ADM_FROM_16_BITS);
}

VH_INLINE void filter_down(AdmSource source, const AdmSpan *span, int depth, Lines *restrict lines)
{
    const bool fine = adm_is_fine(source);
    const void *const *rows = span->rows;
    for (int x = 0; x < span->last - span->first; x++) {
        const int32_t a = sample_at(source, rows[0], x), b = sample_at(source, rows[1], x);
        const int32_t c = sample_at(source, rows[2], x), d = sample_at(source, rows[3], x);
        const int32_t low = adm_down(source, depth, false, a, b, c, d);
        const int32_t high = adm_down(source, depth, true, a, b, c, d);
        if (fine) {
            lines->low.fine[span->first + x] = (int16_t)low;
            lines->high.fine[span->first + x] = (int16_t)high;
        } else {
            lines->low.coarse[span->first + x] = low;
            lines->high.coarse[span->first + x] = high;
        }
    }
    adm_fill_span(span, &lines->low, fine ? sizeof(int16_t) : sizeof(int32_t));
    adm_fill_span(span, &lines->high, fine ? sizeof(int16_t) : sizeof(int32_t));
}

/* Two neighbours are loaded as one word, which vectorises without shuffles. */
VH_INLINE int32_t filtered_at(bool fine, const Filtered *line, ptrdiff_t pair, int which)
{
    if (!fine)
        return line->coarse[2 * pair + which];
    uint32_t word;
    memcpy(&word, &line->fine[2 * pair], sizeof word);
    return (int16_t)(word >> 16 * (which ^ (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)));
}

VH_INLINE void filter_across(bool fine, int shift, int count, const Filtered *line,
                             int32_t *restrict low, int32_t *restrict high)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        const int32_t a = filtered_at(fine, line, x, 0), b = filtered_at(fine, line, x, 1);
        const int32_t c = filtered_at(fine, line, x + 1, 0), d = filtered_at(fine, line, x + 1, 1);
        low[x] = adm_across(fine, shift, false, a, b, c, d);
        high[x] = adm_across(fine, shift, true, a, b, c, d);
    }
}

VH_INLINE void transform(AdmSource source, const AdmArgs *args, const AdmWalk *walk, int y,
                         Lines *restrict lines)
{
    const AdmStep *step = &args->step;
    const bool fine = adm_is_fine(source);
    const int sample_size = source == ADM_FROM_COARSE ? 4 : (source == ADM_FROM_8_BITS ? 1 : 2);
    for (int picture = 0; picture < ADM_PICTURES; picture++) {
        const AdmSpan span = adm_span(step, picture, sample_size, walk, y);
        filter_down(source, &span, args->format.depth, lines);
        int32_t(*detail)[ADM_LINE] = lines->detail[picture];
        const int shift = args->format.across_shift;
        filter_across(fine, shift, walk->padded, &lines->low, lines->next, detail[ADM_VERTICAL]);
        filter_across(fine, shift, walk->padded, &lines->high, detail[ADM_HORIZONTAL],
                      detail[ADM_DIAGONAL]);
        if (!step->next[picture] || !adm_row_is_own(walk, y))
            continue;
        const ptrdiff_t at = (ptrdiff_t)y * step->next_stride + walk->left;
        const int count = walk->n_own;
        if (fine) {
            int16_t *next = (int16_t *)step->next[picture] + at;
            for (int x = 0; x < count; x++)
                next[x] = (int16_t)lines->next[x];
        } else {
            memcpy((int32_t *)step->next[picture] + at, lines->next, count * sizeof(int32_t));
        }
    }
}

static void find_angles(int count, Lines *restrict lines)
{
    const int32_t *oh = lines->detail[ADM_REFERENCE][ADM_HORIZONTAL];
    const int32_t *ov = lines->detail[ADM_REFERENCE][ADM_VERTICAL];
    const int32_t *th = lines->detail[ADM_DISTORTED][ADM_HORIZONTAL];
    const int32_t *tv = lines->detail[ADM_DISTORTED][ADM_VERTICAL];
    for (int x = 0; x < count; x++)
        lines->angle[x] =
            (uint8_t)adm_screen_angle((float)oh[x], (float)ov[x], (float)th[x], (float)tv[x]);
    for (uint8_t *unsure; (unsure = memchr(lines->angle, ADM_UNSURE, count));) {
        const ptrdiff_t x = unsure - lines->angle;
        *unsure = adm_aligned(oh[x], ov[x], th[x], tv[x]) ? ADM_ALIGNED : ADM_APART;
    }
}

/* False if the original is too large for it. */
static bool restore_small(int32_t gain, int count, Lines *restrict lines)
{
    uint32_t bits = 0;
    for (int x = 0; x < count; x++) {
        const int32_t limit = lines->angle[x] ? gain : 1;
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t original = lines->detail[ADM_REFERENCE][band][x];
            bits |= adm_magnitude(original);
            lines->restored[band][x] =
                adm_restore_small(original, lines->detail[ADM_DISTORTED][band][x], limit);
        }
    }
    return bits < ADM_SMALL;
}

VH_INLINE void restore_any(AdmGain gain, bool whole_gain, int count, Lines *restrict lines)
{
    for (int band = 0; band < ADM_BANDS; band++) {
        for (int x = 0; x < count; x++) {
            const int32_t distorted = lines->detail[ADM_DISTORTED][band][x];
            const int32_t plain = adm_restore(lines->detail[ADM_REFERENCE][band][x], distorted);
            const int32_t enhanced = adm_enhance(plain, distorted, gain, whole_gain);
            lines->restored[band][x] = lines->angle[x] ? enhanced : plain;
        }
    }
}

static void restore(bool fine, AdmGain gain, int count, Lines *restrict lines)
{
    find_angles(count, lines);
    if (!gain.whole)
        restore_any(gain, false, count, lines);
    else if (!fine || !restore_small((int32_t)gain.whole, count, lines))
        restore_any(gain, true, count, lines);
}

VH_INLINE void weigh(bool fine, AdmFormat format, int which, int count, const Lines *lines,
                     Part *restrict part, uint32_t *restrict around)
{
    for (int x = 0; x < count; x++) {
        uint32_t around_sum = 0, here_sum = 0;
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++) {
            const uint32_t restored = lines->restored[band][x];
            const uint32_t added = lines->detail[ADM_DISTORTED][band][x] - restored;
            const AdmWeighted weighted = adm_weigh(
                fine, band, format.weight[band], (int32_t)(which == ADM_ADDED ? added : restored));
            part->size[band][x] = weighted.size;
            around_sum += weighted.around;
            here_sum += weighted.here;
        }
        around[x] = around_sum;
        part->centre[x] = here_sum - around_sum;
    }
}

/* Zeros add nothing to a sum. */
static void clear_unscored(const AdmWalk *walk, int32_t *line)
{
    for (int x = 0; x < walk->scored.left; x++)
        line[x] = 0;
    for (int x = walk->scored.right; x < walk->padded; x++)
        line[x] = 0;
}

static void add_sum(const AdmArgs *args, int y, int kind, int band, uint64_t sum)
{
    const int at = (y - args->step.bands.crop.top) * ADM_SUMS + kind * ADM_BANDS + band;
    if (sum)
        __atomic_fetch_add(&args->sums[at], sum, __ATOMIC_RELAXED);
}

VH_INLINE void sum_original(bool fine, const AdmArgs *args, const AdmWalk *walk, int y,
                            Lines *restrict lines)
{
    const AdmFormat format = args->format;
    for (int band = 0; band < ADM_BANDS; band++) {
        int32_t *original = lines->detail[ADM_REFERENCE][band];
        clear_unscored(walk, original);
        uint64_t sum = 0;
        for (int x = 0; x < walk->padded; x++)
            sum += adm_original_cube(fine, &format, original[x]);
        add_sum(args, y, ADM_ORIGINAL, band, sum);
    }
}

/* What is left of one part of row y, the one before the last. */
VH_INLINE void find_visible(bool fine, const AdmWalk *walk, int which, int y, Lines *restrict lines)
{
    const int other = 1 - which, count = walk->padded;
    uint32_t *columns = lines->columns + 1;
    for (int x = 0; x < count; x++)
        columns[x] =
            lines->around[0][other][x] + lines->around[1][other][x] + lines->around[2][other][x];
    /* These two count only at the edges of the bands. */
    columns[-1] = columns[1];
    columns[walk->width] = columns[walk->width - 1];

    const Part *parts = lines->parts[y % 2];
    for (int x = 0; x < count; x++) {
        const uint32_t mask = columns[x - 1] + columns[x] + columns[x + 1] + parts[other].centre[x];
        for (int band = 0; band < ADM_BANDS; band++)
            lines->visible[band][x] = adm_visible(fine, band, parts[which].size[band][x], mask);
    }
}

static uint64_t visible_cubes(const int32_t *visible, int count, int square_shift, int cube_shift)
{
    int32_t any = 0;
    for (int x = 0; x < count; x++)
        any |= visible[x];
    if (!any)
        return 0;
    uint64_t sum = 0;
    for (int x = 0; x < count; x++)
        sum += adm_visible_cube(visible[x], square_shift, cube_shift);
    return sum;
}

/* A row's terms hold what the reference offers, until what is visible of that is known. */
static void store_offered(bool fine, const AdmArgs *args, const AdmWalk *walk, int y,
                          const Lines *lines)
{
    const AdmFormat format = args->format;
    const int32_t(*o)[ADM_LINE] = lines->detail[ADM_REFERENCE];
    const int left = walk->scored.left, right = walk->scored.right;
    float *terms = adm_term_at(args, walk->left + left, y);
    for (int x = left; x < right; x++)
        terms[x - left] = adm_offered(fine, &format, o[0][x], o[1][x], o[2][x]);
}

static void store_lost(bool fine, const AdmArgs *args, const AdmWalk *walk, int y,
                       const Lines *lines)
{
    const int32_t(*v)[ADM_LINE] = lines->visible;
    const int left = walk->scored.left, right = walk->scored.right;
    float *terms = adm_term_at(args, walk->left + left, y);
    for (int x = left; x < right; x++)
        terms[x - left] = adm_lost(terms[x - left], adm_all_bands(fine, v[0][x], v[1][x], v[2][x]));
}

VH_INLINE void sum_parts(bool fine, const AdmArgs *args, const AdmWalk *walk, int y,
                         Lines *restrict lines)
{
    for (int which = 0; which < args->n_parts; which++) {
        find_visible(fine, walk, which, y, lines);
        if (args->terms && which == ADM_RESTORED)
            store_lost(fine, args, walk, y, lines);
        for (int band = 0; band < ADM_BANDS; band++) {
            clear_unscored(walk, lines->visible[band]);
            add_sum(args, y, which, band,
                    visible_cubes(lines->visible[band], walk->padded, adm_square_shift(fine, band),
                                  args->format.cube_shift[band]));
        }
    }
}

VH_INLINE void score_tile(AdmSource source, const AdmArgs *args, int index, Lines *restrict lines)
{
    const bool fine = adm_is_fine(source);
    const int across = adm_walks_across(&args->step);
    const AdmWalk walk = adm_walk(&args->step, index % across, index / across);
    /* The padding then stays small and harmless. */
    memset(&lines->low, 0, sizeof lines->low);
    memset(&lines->high, 0, sizeof lines->high);

    for (int y = walk.top - 1; y <= walk.bottom; y++) {
        if (adm_row_masks(&walk, y) || adm_row_is_own(&walk, y))
            transform(source, args, &walk, y, lines);
        if (!adm_row_masks(&walk, y))
            continue;
        restore(fine, args->gain, walk.padded, lines);
#pragma unroll
        for (int which = 0; which < ADM_PARTS; which++)
            weigh(fine, args->format, which, walk.padded, lines, &lines->parts[(y + 2) % 2][which],
                  lines->around[(y + 3) % 3][which]);
        if (args->terms && adm_row_is_scored(&walk, y))
            store_offered(fine, args, &walk, y, lines);
        if (adm_row_is_scored(&walk, y))
            sum_original(fine, args, &walk, y, lines);
        if (adm_row_is_scored(&walk, y - 1))
            sum_parts(fine, args, &walk, y - 1, lines);
    }
}

#define TILE_TASK(name, source)                                                                    \
    static void name(void *args, int index, void *lines)                                           \
    {                                                                                              \
        score_tile(source, args, index, lines);                                                    \
    }
TILE_TASK(from_8_bits, ADM_FROM_8_BITS)
TILE_TASK(from_16_bits, ADM_FROM_16_BITS)
TILE_TASK(from_fine, ADM_FROM_FINE)
TILE_TASK(from_coarse, ADM_FROM_COARSE)

void VH_CPU_NAME(vh_adm_cpu)(const void *state, const VhJob *job)
{
    static VhTask *const tasks[] = {from_8_bits, from_16_bits, from_fine, from_coarse};
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        AdmArgs args = adm_args(state, job, scale);
        vh_parallel_for(job, adm_walks_across(&args.step) * adm_walks_down(&args.step),
                        tasks[adm_source(state, scale)], &args);
    }
}
