/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A task walks down one plane in bands of S2_LANES rows, and stores no blurred picture. Lanes are
 * rows for the blur across, and columns for the blur down and the errors.
 */
#include <string.h>

#include "metrics/ssimulacra2/state.h"
#include "metrics/ssimulacra2/xyb.h"

enum { SHRINK_ROWS = 16, LANES = S2_LANES };

static void convert_row(const float *restrict light, size_t light_area, float *restrict x,
                        float *restrict y, float *restrict b, int width)
{
#pragma clang loop interleave_count(2)
    for (int i = 0; i < width; i++) {
        const S2Xyb xyb =
            s2_xyb((VhRgb){light[i], light[light_area + i], light[2 * light_area + i]});
        x[i] = xyb.x;
        y[i] = xyb.y;
        b[i] = xyb.b;
    }
}

static void halve_rows(const float *upper, const float *lower, float *restrict smaller, int width)
{
    for (ptrdiff_t i = 0; i < width / 2; i++)
        smaller[i] =
            s2_mean_of_four(upper[2 * i], upper[2 * i + 1], lower[2 * i], lower[2 * i + 1]);
    const int last = width - 1;
    if (width % 2)
        smaller[width / 2] = s2_mean_of_four(upper[last], upper[last], lower[last], lower[last]);
}

static void shrink_band(void *context, int index, void *local)
{
    (void)local;
    const S2Shrink *s = (const S2Shrink *)context + index % 2;
    const size_t light_area = (size_t)s->light_stride * s->height;
    const size_t area = (size_t)s->stride * s->height;
    const int top = index / 2 * SHRINK_ROWS;
    for (ptrdiff_t y = top; y < VH_MIN(top + SHRINK_ROWS, s->height); y++) {
        const float *light = s->light + y * s->light_stride;
        float *xyb = s->xyb + y * s->stride;
        convert_row(light, light_area, xyb, xyb + area, xyb + 2 * area, s->width);
        for (size_t c = 0; c < 3; c++)
            memset(xyb + c * area + s->width, 0, (s->stride - s->width) * sizeof *xyb);
        if (!s->smaller || (y % 2 == 0 && y + 1 < s->height))
            continue;
        for (size_t c = 0; c < 3; c++)
            halve_rows(light + c * light_area - y % 2 * s->light_stride, light + c * light_area,
                       s->smaller + (c * VH_DIV_UP(s->height, 2) + y / 2) * s->smaller_stride,
                       s->width);
    }
}

/* The lanes from `first` on of two vectors, in turns. */
#define ZIP_2(first) (first), LANES + (first), (first) + 1, LANES + (first) + 1
#if S2_LANES == 16
#define ZIP(first) ZIP_2(first), ZIP_2((first) + 2), ZIP_2((first) + 4), ZIP_2((first) + 6)
#elif S2_LANES == 8
#define ZIP(first) ZIP_2(first), ZIP_2((first) + 2)
#else
#define ZIP(first) ZIP_2(first)
#endif

VH_INLINE void transpose(S2Floats square[LANES])
{
#pragma unroll
    for (int round = 1; round < LANES; round *= 2) {
        S2Floats zipped[LANES];
#pragma unroll
        for (ptrdiff_t i = 0; i < LANES / 2; i++) {
            const S2Floats upper = square[i], lower = square[LANES / 2 + i];
            zipped[2 * i] = __builtin_shufflevector(upper, lower, ZIP(0));
            zipped[2 * i + 1] = __builtin_shufflevector(upper, lower, ZIP(LANES / 2));
        }
        memcpy(square, zipped, sizeof zipped);
    }
}

/* What LANES columns keep from band to band. */
typedef struct Columns {
    S2Memory down[S2_BLURS];
    S2Floats delayed[S2_BLURS][S2_DELAY];
    S2Floats sums[S2_PHASES][S2_SUMS];
} Columns;
_Static_assert(sizeof(Columns) == S2_COLUMN_FLOATS * sizeof(S2Floats), "as set up");

typedef struct Walk {
    S2Plane plane;
    const float *samples[2]; /* the reference's, and the distorted picture's */
    S2Floats *turned[2];     /* a band of those, by column, with zeros at both ends */
    Columns *columns;
    float *terms; /* or NULL */
} Walk;

VH_INLINE S2Floats samples_at(const Walk *walk, int picture, int x, int y)
{
    return *(const S2Floats *)(walk->samples[picture] + (ptrdiff_t)y * walk->plane.stride + x);
}

static void turn_band(const Walk *walk, int picture, int top)
{
    for (int x = 0; x < walk->plane.stride; x += LANES) {
        S2Floats square[LANES];
#pragma unroll
        for (int i = 0; i < LANES; i++)
            square[i] =
                top + i < walk->plane.height ? samples_at(walk, picture, x, top + i) : s2_splat(0);
        transpose(square);
        memcpy(walk->turned[picture] + x, square, sizeof square);
    }
}

VH_INLINE void blur_quad(const Walk *walk, int blur, int x, S2Memory *across, S2Floats blurred[4])
{
    const S2Floats *reference = walk->turned[0] + x, *distorted = walk->turned[1] + x;
    S2Floats drives[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        drives[i] = s2_blur_input(blur, reference[i - S2_BEHIND], distorted[i - S2_BEHIND]) +
                    s2_blur_input(blur, reference[i + S2_AHEAD], distorted[i + S2_AHEAD]);
    s2_blur_across(across, x, walk->plane.width, drives, blurred);
}

/* The rows that come out lie S2_AHEAD above the band's. */
VH_INLINE void blur_square(const Walk *walk, int blur, int x, S2Memory *across,
                           S2Floats blurred[LANES][S2_BLURS])
{
    Columns *columns = &walk->columns[x / LANES];
    S2Floats rows[LANES];
    S2Memory memory = *across;
    if (!x)
        blur_quad(walk, blur, -S2_AHEAD, &memory, rows);
    for (int i = 0; i < LANES; i += 4)
        blur_quad(walk, blur, x + i, &memory, rows + i);
    *across = memory;
    transpose(rows);

    S2Floats *delayed = columns->delayed[blur];
    memory = columns->down[blur];
#pragma unroll
    for (int i = 0; i < LANES; i++)
        blurred[i][blur] =
            s2_step_down(&memory, rows[i] + (i < S2_DELAY ? delayed[i] : rows[i - S2_DELAY]));
    columns->down[blur] = memory;
#pragma unroll
    for (int i = 0; i < S2_DELAY; i++)
        delayed[i] = i + LANES < S2_DELAY ? delayed[i + LANES] : rows[i + LANES - S2_DELAY];
}

VH_INLINE void add_square(const Walk *walk, int x, int top, S2Floats blurred[LANES][S2_BLURS],
                          bool map)
{
    for (int phase = 0; phase < S2_PHASES; phase++) {
        S2Floats *kept = walk->columns[x / LANES].sums[phase], sums[S2_SUMS];
        memcpy(sums, kept, sizeof sums);
        for (int y = VH_MAX(top, 0) + phase; y < VH_MIN(top + LANES, walk->plane.height);
             y += S2_PHASES) {
            const S2Floats term =
                s2_add_pixel(sums, samples_at(walk, 0, x, y), samples_at(walk, 1, x, y),
                             blurred[y - top], walk->plane.n_blurs, walk->plane.map_weights);
            if (map)
                *(S2Floats *)(walk->terms + (ptrdiff_t)y * walk->plane.stride + x) = term;
        }
        memcpy(kept, sums, sizeof sums);
    }
}

static void walk_band(const Walk *walk, int top)
{
    S2Memory across[S2_BLURS] = {0};
    S2Floats blurred[LANES][S2_BLURS];
    turn_band(walk, 0, top);
    turn_band(walk, 1, top);
    for (int x = 0; x < walk->plane.width; x += LANES) {
#pragma unroll
        for (int blur = 0; blur < S2_BLURS; blur++) {
            if (blur < walk->plane.n_blurs)
                blur_square(walk, blur, x, &across[blur], blurred);
        }
        if (walk->terms)
            add_square(walk, x, top - S2_AHEAD, blurred, true);
        else
            add_square(walk, x, top - S2_AHEAD, blurred, false);
    }
}

static float strip_sum(const Walk *walk, int left, int which)
{
    float sums[S2_STRIP] = {0};
    for (int i = 0; i < VH_MIN(S2_STRIP, walk->plane.width - left); i++) {
        const Columns *columns = &walk->columns[(left + i) / LANES];
        const S2Floats all = (columns->sums[0][which] + columns->sums[1][which]) +
                             (columns->sums[2][which] + columns->sums[3][which]);
        sums[i] = all[i % LANES];
    }
    for (int step = S2_STRIP / 2; step; step /= 2)
        for (int i = 0; i < step; i++)
            sums[i] += sums[i + step];
    return sums[0];
}

static void walk_plane(void *context, int index, void *local)
{
    const S2Args *args = context;
    /* Y has the most work, so it starts first. */
    const S2Plane plane = args->planes[index / 3 * 3 + (index + 1) % 3];
    if (!plane.n_blurs)
        return;
    S2Floats *turned = local;
    const ptrdiff_t length = plane.stride + S2_STRIP;
    const Walk walk = {
        .plane = plane,
        .samples = {args->scratch + plane.reference, args->scratch + plane.distorted},
        .turned = {turned + S2_STRIP / 2, turned + length + S2_STRIP / 2},
        .columns = (Columns *)(turned + 2 * length),
        .terms = args->terms && plane.is_mapped ? args->terms + plane.layer : NULL,
    };
    memset(local, 0, 2 * length * sizeof *turned + plane.stride / LANES * sizeof(Columns));
    for (int top = 0; top < plane.height + S2_AHEAD; top += LANES)
        walk_band(&walk, top);
    for (int i = 0; i < plane.stride / S2_STRIP * S2_SUMS; i++)
        args->results[plane.sums + i] = strip_sum(&walk, i / S2_SUMS * S2_STRIP, i % S2_SUMS);
}

static void score(const void *state, const VhJob *job)
{
    const S2State *s = state;
    for (int scale = 0; scale < s->n_scales; scale++) {
        S2Shrink sides[2] = {vh_ssimulacra2_shrink(s, job, scale, VH_DISTORTED),
                             vh_ssimulacra2_shrink(s, job, scale, VH_REFERENCE)};
        vh_parallel_for(job, 2 * VH_DIV_UP(sides->height, SHRINK_ROWS), shrink_band, sides);
    }
    S2Args args = {s->planes, job->scratch, job->results, job->terms};
    vh_parallel_for(job, 3 * s->n_scales, walk_plane, &args);
}

void VH_CPU_NAME(vh_ssimulacra2_cpu)(const void *state, const VhJob *job)
{
    vh_ssimulacra2_run(state, job, VH_CPU_NAME(vh_make_light_cpu), score);
}
