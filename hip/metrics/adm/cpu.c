/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task walks down one tile of a scale. Its loops run over whole chunks. */
#include "metrics/adm/fine_lanes.h"
#include "metrics/adm/state.h"
#include "metrics/adm/wavelet_lanes.h"

/* What depends on the gain limit, and outlasts a row. */
typedef struct Masking {
    Part parts[2][ADM_PARTS];                /* of the last two rows */
    uint32_t around[3][ADM_PARTS][ADM_LINE]; /* of the last three */
} Masking;

typedef struct Lines {
    _Alignas(VECTOR_BYTES) Filtered filtered[2]; /* low, high */
    int16_t fine_detail[ADM_PICTURES][ADM_BANDS][ADM_LINE];
    int32_t detail[ADM_PICTURES][ADM_BANDS][ADM_LINE];
    int32_t next[ADM_LINE];
    int32_t split[ADM_PARTS][ADM_BANDS][ADM_LINE]; /* the distorted details */
    uint8_t angle[ADM_LINE];
    Masking maskings[2]; /* the second is a fused instance's */
    uint32_t columns[ADM_LINE + 2 * WORD_LANES];
    int32_t visible[ADM_BANDS][ADM_LINE];
} Lines;
_Static_assert(sizeof(Lines) <= ADM_LOCAL_SIZE, "a task's lines");

VH_INLINE void transform(AdmSource source, const AdmArgs *args, const AdmWalk *walk, int y,
                         Lines *restrict lines)
{
    const AdmStep *step = &args->step;
    const bool fine = adm_is_fine(source);
    const ptrdiff_t next_size = fine ? sizeof(int16_t) : sizeof(int32_t);
    for (int picture = 0; picture < ADM_PICTURES; picture++) {
        filter_down(source, adm_span(step, picture, sample_size(source), walk, y),
                    adm_span(step, picture, sample_size(source), walk, y + 1), args->format.depth,
                    lines->filtered);
        void *bands[ADM_BANDS];
        for (int band = 0; band < ADM_BANDS; band++)
            bands[band] =
                fine ? (void *)lines->fine_detail[picture][band] : lines->detail[picture][band];
        const int shift = args->format.across_shift;
        filter_across(fine, shift, walk->padded, &lines->filtered[0], lines->next,
                      bands[ADM_VERTICAL]);
        filter_across(fine, shift, walk->padded, &lines->filtered[1], bands[ADM_HORIZONTAL],
                      bands[ADM_DIAGONAL]);
        const ptrdiff_t at = (ptrdiff_t)y * step->next_stride + walk->left;
        if (step->next[picture] && adm_row_is_own(walk, y))
            memcpy((char *)step->next[picture] + at * next_size, lines->next,
                   walk->n_own * next_size);
    }
}

static void widen_details(int count, Lines *restrict lines)
{
    for (int picture = 0; picture < ADM_PICTURES; picture++)
        for (int band = 0; band < ADM_BANDS; band++)
            for (int x = 0; x < count; x++)
                lines->detail[picture][band][x] = lines->fine_detail[picture][band][x];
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

VH_INLINE void restore_any(AdmGain gain, bool whole_gain, int count, Lines *restrict lines)
{
    for (int band = 0; band < ADM_BANDS; band++) {
        for (int x = 0; x < count; x++) {
            const int32_t distorted = lines->detail[ADM_DISTORTED][band][x];
            const int32_t plain = adm_restore(lines->detail[ADM_REFERENCE][band][x], distorted);
            const int32_t enhanced = adm_enhance(plain, distorted, gain, whole_gain);
            const int32_t restored = lines->angle[x] ? enhanced : plain;
            lines->split[ADM_RESTORED][band][x] = restored;
            lines->split[ADM_ADDED][band][x] = (int32_t)((uint32_t)distorted - (uint32_t)restored);
        }
    }
}

static void restore(AdmGain gain, int count, Lines *restrict lines)
{
    find_angles(count, lines);
    if (gain.whole)
        restore_any(gain, true, count, lines);
    else
        restore_any(gain, false, count, lines);
}

static void weigh_fine_plainly(AdmFormat format, const int32_t bands[ADM_BANDS][ADM_LINE],
                               int count, Part *restrict part, uint32_t *restrict around)
{
    for (int x = 0; x < count; x++) {
        uint32_t around_sum = 0, here_sum = 0;
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++) {
            const AdmWeighted weighted = adm_weigh(true, band, format.weight[band], bands[band][x]);
            part->size[band][x] = weighted.size;
            around_sum += weighted.around;
            here_sum += weighted.here;
        }
        around[x] = around_sum;
        part->centre[x] = here_sum - around_sum;
    }
}

VH_INLINE void split(bool fine, const AdmArgs *args, int count, int y, int instance,
                     Lines *restrict lines)
{
    Part *parts = lines->maskings[instance].parts[(y + 2) % 2];
    uint32_t(*around)[ADM_LINE] = lines->maskings[instance].around[(y + 3) % 3];
    const bool done =
        fine && args->gain.whole && split_fine(args, count, lines->fine_detail, parts, around);
    if (fine && (!done || args->terms))
        widen_details(count, lines);
    if (done)
        return;
    restore(args->gain, count, lines);
    for (int which = 0; which < ADM_PARTS; which++) {
        if (fine)
            weigh_fine_plainly(args->format, lines->split[which], count, &parts[which],
                               around[which]);
        else
            weigh_coarse(args->format, lines->split[which], count, &parts[which], around[which]);
    }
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
    const AdmBox scored = walk->scored;
    for (int band = 0; band < ADM_BANDS; band++) {
        const uint64_t sum =
            fine ? fine_cubes(lines->fine_detail[ADM_REFERENCE][band], scored.left, scored.right)
                 : coarse_cubes(&args->format, lines->detail[ADM_REFERENCE][band], scored.left,
                                scored.right);
        add_sum(args, y, ADM_ORIGINAL, band, sum);
    }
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

/* Sums `around` over the last three rows. The result has a neighbour on each side. */
VH_INLINE const uint32_t *sum_columns(const AdmWalk *walk, int instance, int which,
                                      Lines *restrict lines)
{
    const Masking *masking = &lines->maskings[instance];
    uint32_t *columns = lines->columns + WORD_LANES;
    for (ptrdiff_t x = 0; x < walk->padded; x += WORD_LANES)
        store_words(columns + x, load_words(masking->around[0][which] + x) +
                                     load_words(masking->around[1][which] + x) +
                                     load_words(masking->around[2][which] + x));
    /* These two count only at the edges of the bands. */
    columns[-1] = columns[1];
    columns[walk->width] = columns[walk->width - 1];
    return columns;
}

/* For row y, the one before the last. */
VH_INLINE void sum_parts(bool fine, const AdmArgs *args, const AdmWalk *walk, int y, int instance,
                         Lines *restrict lines)
{
    const Part *parts = lines->maskings[instance].parts[y % 2];
    for (int which = 0; which < args->n_parts; which++) {
        const int other = 1 - which;
        const Mask mask = {sum_columns(walk, instance, other, lines), parts[other].centre};
        uint64_t sums[ADM_BANDS];
        sum_visible(fine, args->format, walk->scored, &parts[which], mask, lines->visible, sums);
        if (args->terms && which == ADM_RESTORED)
            store_lost(fine, args, walk, y, lines);
        for (int band = 0; band < ADM_BANDS; band++)
            add_sum(args, y, which, band, sums[band]);
    }
}

VH_INLINE void score_row(bool fine, const AdmArgs *args, const AdmWalk *walk, int y, int instance,
                         Lines *restrict lines)
{
    split(fine, args, walk->padded, y, instance, lines);
    if (args->terms && adm_row_is_scored(walk, y))
        store_offered(fine, args, walk, y, lines);
    if (adm_row_is_scored(walk, y))
        sum_original(fine, args, walk, y, lines);
    if (adm_row_is_scored(walk, y - 1))
        sum_parts(fine, args, walk, y - 1, instance, lines);
}

/* A fused instance's arguments follow the first's. */
VH_INLINE void score_tile(AdmSource source, const AdmArgs *args, int index, Lines *restrict lines)
{
    const bool fine = adm_is_fine(source);
    const int across = adm_walks_across(&args->step);
    const AdmWalk walk = adm_walk(&args->step, index % across, index / across);
    /* The padding then stays small and harmless. */
    memset(lines->filtered, 0, sizeof lines->filtered);

    for (int y = walk.top - 1; y <= walk.bottom; y++) {
        if (adm_row_masks(&walk, y) || adm_row_is_own(&walk, y))
            transform(source, args, &walk, y, lines);
        if (!adm_row_masks(&walk, y))
            continue;
        for (int instance = 0; instance <= (args->fused_sums != NULL); instance++)
            score_row(fine, &args[instance], &walk, y, instance, lines);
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
        const AdmArgs own = adm_args(state, job, scale);
        AdmArgs args[] = {own, adm_fused_args(own)};
        vh_parallel_for(job, adm_walks_across(&own.step) * adm_walks_down(&own.step),
                        tasks[adm_source(state, scale)], args);
    }
}
