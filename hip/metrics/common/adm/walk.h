/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the CPU loops of adm and float_adm: tiles, walked down on lines that stay in the cache. */
#ifndef VH_METRICS_COMMON_ADM_WALK_H
#define VH_METRICS_COMMON_ADM_WALK_H

#include <string.h>

#include "metrics/common/adm/step.h"

enum {
    ADM_LINE = 512, /* a tile's columns, with the neighbour on each side */
    ADM_CHUNK = 16,
    ADM_WALK_STEP_X = ADM_LINE - 2,
    ADM_WALK_STEP_Y = 64,
    ADM_SOURCE_LINE = 2 * ADM_LINE + ADM_CHUNK,
};

typedef struct AdmWalk {
    int left, top, bottom;
    int width, padded; /* the columns from `left` that are real, and the same in whole chunks */
    int n_own;         /* those for which it stores the next scale's source */
    AdmBox scored;     /* its columns count from `left`. Without any, there are no rows either. */
} AdmWalk;

static inline int adm_walks_across(const AdmStep *step)
{
    return VH_DIV_UP(step->bands.area.right - step->bands.area.left, ADM_WALK_STEP_X);
}

static inline int adm_walks_down(const AdmStep *step)
{
    return VH_DIV_UP(step->bands.area.bottom - step->bands.area.top, ADM_WALK_STEP_Y);
}

static inline AdmWalk adm_walk(const AdmStep *step, int across, int down)
{
    const AdmBox area = step->bands.area, crop = step->bands.crop;
    const int left = area.left + across * ADM_WALK_STEP_X, top = area.top + down * ADM_WALK_STEP_Y;
    const int bottom = VH_MIN(top + ADM_WALK_STEP_Y, area.bottom);
    const int width = VH_MIN(ADM_LINE, area.right - left);
    AdmBox scored = {VH_MAX(crop.left - left, across > 0), VH_MAX(crop.top, top),
                     VH_MIN(crop.right - left, ADM_WALK_STEP_X + 1), VH_MIN(crop.bottom, bottom)};
    if (!step->scored || scored.left >= scored.right || scored.top >= scored.bottom)
        scored = (AdmBox){0, INT16_MAX, 0, INT16_MIN};
    return (AdmWalk){
        left,  top, bottom, width, VH_ALIGN_UP(width, ADM_CHUNK), VH_MIN(width, ADM_WALK_STEP_X),
        scored};
}

/* A walk goes from the row above its own to the row below. These say what a row is needed for. */

static inline bool adm_row_is_own(const AdmWalk *walk, int y)
{
    return y >= walk->top && y < walk->bottom;
}

static inline bool adm_row_is_scored(const AdmWalk *walk, int y)
{
    return y >= walk->scored.top && y < walk->scored.bottom;
}

static inline bool adm_row_masks(const AdmWalk *walk, int y)
{
    return y >= walk->scored.top - 1 && y <= walk->scored.bottom;
}

/* The source under one row of a walk. Its lines start one column left of the walk's. */
typedef struct AdmSpan {
    const void *rows[ADM_TAPS]; /* at `first` */
    int first, last;            /* the part of the lines that is inside the source */
    int size;
} AdmSpan;

VH_INLINE AdmSpan adm_span(const AdmStep *step, int picture, int sample_size, const AdmWalk *walk,
                           int y)
{
    const VhPlane plane = step->source[picture];
    const int origin = 2 * walk->left - 1, size = 2 * walk->width + 2;
    AdmSpan span = {.first = origin < 0, .last = VH_MIN(size, plane.width - origin), .size = size};
    for (int tap = 0; tap < ADM_TAPS; tap++) {
        const ptrdiff_t row =
            adm_tap_position(vh_mirror_then_reflect(y, step->bands.height), tap, plane.height);
        span.rows[tap] =
            (const char *)plane.data + (row * plane.stride + origin + span.first) * sample_size;
    }
    return span;
}

/* Fills the ends of a line that are outside the source. */
VH_INLINE void adm_fill_span(const AdmSpan *span, void *line, size_t size)
{
    char *bytes = line;
    if (span->first)
        memcpy(bytes, bytes + 2 * size, size);
    for (int x = span->last; x < span->size; x++)
        memcpy(bytes + x * size, bytes + (2 * span->last - 1 - x) * size, size);
}

#endif
