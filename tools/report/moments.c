/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/moments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/portable.h"
#include "tools/report/keys.h"

enum { ASSUMED_FRAME_RATE = 25 };

/* The rows to either side of a dip that show what is ordinary there. */
enum { SURROUNDINGS = 60 };

typedef struct Search {
    const VhTable *table;
    int column;
    int64_t count;
    int sense;
    int64_t gap; /* the rows that must lie between two dips */
    bool *is_claimed;
} Search;

typedef struct Candidate {
    double quality;
    int64_t row;
} Candidate;

static double quality_at(const Search *s, int64_t row)
{
    const double score = vh_table_score(s->table, row, s->column);
    return isfinite(score) ? s->sense * score : NAN;
}

/* A second's worth, or less in a short clip. */
static int64_t rows_between_dips(const VhTable *table)
{
    const VhRow *first = vh_table_row(table, 0), *last = vh_table_row(table, table->n_rows - 1);
    const double seconds = last->time > first->time
                               ? last->time - first->time
                               : (double)(last->frame - first->frame) / ASSUMED_FRAME_RATE;
    const double count = (double)table->n_rows;
    return llround(fmax(fmin((count - 1) / seconds, count / 20), 2));
}

static int by_quality(const void *a, const void *b)
{
    const Candidate *p = a, *q = b;
    if (p->quality != q->quality)
        return p->quality > q->quality ? 1 : -1;
    return (p->row > q->row) - (p->row < q->row);
}

/* The worst row of each block, the worst first. Returns how many there are. */
static int64_t list_candidates(const Search *s, Candidate *candidates)
{
    int64_t count = 0;
    for (int64_t start = 0; start < s->count; start += s->gap) {
        Candidate worst = {INFINITY, -1};
        for (int64_t row = start; row < VH_MIN(start + s->gap, s->count); row++)
            if (quality_at(s, row) < worst.quality)
                worst = (Candidate){quality_at(s, row), row};
        if (worst.row >= 0)
            candidates[count++] = worst;
    }
    qsort(candidates, count, sizeof *candidates, by_quality);
    return count;
}

/*
 * Moves one end of a dip outwards. A stretch joins only if it is below the level on average, or
 * else noise would chain all dips together. False if it comes near another dip.
 */
static bool extend(const Search *s, int64_t *end, int direction, double level)
{
    double depth = 0;
    for (int64_t row = *end + direction; row >= 0 && row < s->count && llabs(row - *end) <= s->gap;
         row += direction) {
        if (s->is_claimed[row])
            return false;
        if (isnan(quality_at(s, row)))
            continue;
        depth += level - quality_at(s, row);
        if (depth >= 0) {
            *end = row;
            depth = 0;
        }
    }
    return true;
}

/* Sorts them. */
static double median_of(Candidate *values, int count)
{
    qsort(values, count, sizeof *values, by_quality);
    return values[count / 2].quality;
}

/* The quality below which a frame near `worst` is clearly not as those around it. */
static double least_ordinary(const Search *s, Candidate worst)
{
    Candidate near[2 * SURROUNDINGS + 1];
    int count = 0;
    for (int64_t row = VH_MAX(worst.row - SURROUNDINGS, 0);
         row <= worst.row + SURROUNDINGS && row < s->count; row++)
        if (!isnan(quality_at(s, row)))
            near[count++] = (Candidate){quality_at(s, row), row};
    const double median = median_of(near, count);
    for (int i = 0; i < count; i++)
        near[i].quality = fabs(near[i].quality - median);
    return median - fmax(3 * median_of(near, count), (median - worst.quality) / 20);
}

/*
 * Moves an end from the worst row to any other low point that is too near to be a dip of its own,
 * and on until the scores are ordinary again. A deep point thus does not hide the dip around it.
 */
static void widen(const Search *s, int64_t *end, int direction, double level, double ordinary)
{
    const int64_t worst = *end;
    for (int64_t row = worst + direction; row >= 0 && row < s->count && !s->is_claimed[row];
         row += direction) {
        const bool adjoins = row == *end + direction && llabs(row - worst) <= SURROUNDINGS;
        if (!adjoins && llabs(row - worst) > s->gap)
            break;
        if (quality_at(s, row) < (adjoins ? ordinary : fmin(level, ordinary)))
            *end = row;
    }
}

int find_moments(Moment moments[MOST_MOMENTS], const VhTable *table, int column, double median)
{
    const Search s = {
        .table = table,
        .column = column,
        .count = table->n_rows,
        .sense = vh_key_meaning(table->keys[column], NULL)->sense,
        .gap = rows_between_dips(table),
        .is_claimed = calloc(table->n_rows, sizeof *s.is_claimed),
    };
    Candidate *candidates = malloc(VH_DIV_UP(s.count, s.gap) * sizeof *candidates);
    int count = s.is_claimed && candidates ? 0 : -ENOMEM;
    const int64_t n_candidates = count == 0 && s.sense ? list_candidates(&s, candidates) : 0;
    for (int64_t i = 0; i < n_candidates && count < MOST_MOMENTS; i++) {
        const Candidate c = candidates[i];
        if (count && c.quality >= s.sense * median)
            break;
        if (s.is_claimed[c.row])
            continue;
        const double level = (c.quality + s.sense * median) / 2;
        Moment dip = {c.row, c.row, c.row};
        const double ordinary = least_ordinary(&s, c);
        widen(&s, &dip.first, -1, level, ordinary);
        widen(&s, &dip.last, 1, level, ordinary);
        const bool starts_apart = extend(&s, &dip.first, -1, level);
        if (extend(&s, &dip.last, 1, level) && starts_apart)
            moments[count++] = dip;
        memset(s.is_claimed + dip.first, true, dip.last - dip.first + 1);
    }
    free(candidates);
    free(s.is_claimed);
    return count;
}
