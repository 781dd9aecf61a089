/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI on the CPU: marking and despeckling. */
#include <string.h>

#include "metrics/cambi/state.h"

enum { RADIUS = CAMBI_FLAT_RADIUS, RING = 2 * RADIUS + 2 };

/* Line buffers. Row y of a ring is at y modulo its size. */
typedef struct Lines {
    uint16_t *samples[2], *levels[RING], *flat[RING];
    uint16_t *column_sums; /* of `flat`, with zeros on either side */
    uint16_t *marked;
} Lines;

static Lines split_lines(uint16_t *local, ptrdiff_t length)
{
    _Static_assert(2 * RING + 4 <= CAMBI_PREPARE_LINES, "the lines fit");
    Lines lines = {.samples = {local, local + length}, .marked = local + 2 * length};
    lines.column_sums = memset(local + 3 * length, 0, length * sizeof *local);
    lines.column_sums += RADIUS;
    for (int i = 0; i < RING; i++) {
        lines.levels[i] = local + (4 + i) * length;
        lines.flat[i] = memset(local + (4 + RING + i) * length, 0, length * sizeof *local);
    }
    return lines;
}

VH_INLINE void read_levels(const CambiArgs *args, int y, uint16_t *restrict levels, bool wide)
{
    const CambiView *view = args->view;
    const int width = view->width;
    const int depth = wide ? args->constants->depth : 8;
    const void *row = vh_row(args->luma, view->source_y[VH_MIN(y, view->height - 1)], wide);
    if (width == args->luma.width) {
        for (int x = 0; x < width; x++)
            levels[x] = (uint16_t)cambi_level(vh_sample(row, x, wide), depth);
    } else {
        for (int x = 0; x < width; x++)
            levels[x] = (uint16_t)cambi_level(vh_sample(row, view->source_x[x], wide), depth);
    }
    levels[width] = levels[width - 1];
}

/* The last row and the last column repeat. */
static void read_row(const CambiArgs *args, int y, uint16_t *levels)
{
    if (args->constants->depth > 8)
        read_levels(args, y, levels, true);
    else
        read_levels(args, y, levels, false);
}

/* To undither, row y must be in `samples` already. */
static void make_levels(const CambiArgs *args, const Lines *lines, int y)
{
    uint16_t *restrict levels = lines->levels[y % RING];
    if (!args->constants->undither) {
        read_row(args, y, levels);
        return;
    }
    read_row(args, y + 1, lines->samples[(y + 1) % 2]);
    const uint16_t *a = lines->samples[0];
    const uint16_t *b = lines->samples[1];
    const int width = args->view->width;
    for (int x = 0; x < width; x++)
        levels[x] = (uint16_t)(a[x] + a[x + 1] + b[x] + b[x + 1]) / 4;
    levels[width] = levels[width - 1];
}

/* Moves the column sums down, to end at row y. */
static void add_flat_row(const Lines *lines, int y, int width, bool inside)
{
    const uint16_t *levels = lines->levels[y % RING];
    const uint16_t *below = lines->levels[(y + 1) % RING];
    const uint16_t *leaving = lines->flat[(y + 1) % RING];
    uint16_t *restrict flat = lines->flat[y % RING];
    uint16_t *restrict sums = lines->column_sums;
    for (int x = 0; x < width; x++) {
        flat[x] = inside && (levels[x] == levels[x + 1]) & (levels[x] == below[x]);
        sums[x] += flat[x] - leaving[x];
    }
}

static void write_marked(const CambiArgs *args, const Lines *lines, int y)
{
    const CambiScale *scale = &args->view->scales[0];
    const bool halve = args->constants->halve;
    uint16_t *row = (uint16_t *)args->values + (ptrdiff_t)(y >> halve) * scale->stride;
    uint16_t *restrict marked = halve ? lines->marked : row;
    const uint16_t *levels = lines->levels[y % RING];
    const int16_t most = (int16_t)args->view->most_flat_unmarked;
    const int width = args->view->width;
    for (int x = 0; x < width; x++) {
        int16_t flat = 0;
        for (int i = -RADIUS; i <= RADIUS; i++)
            flat = (int16_t)(flat + lines->column_sums[x + i]);
        marked[x] = levels[x] | (flat > most ? CAMBI_MARK : 0);
    }
    for (ptrdiff_t x = 0; halve && x < VH_DIV_UP(width, 2); x++)
        row[x] = marked[2 * x];
}

void VH_CPU_NAME(vh_cambi_mark_band)(void *context, int band, void *local)
{
    const CambiArgs *args = context;
    const CambiView *view = args->view;
    const Lines lines = split_lines(local, cambi_line_length(view));
    const int step = args->constants->halve ? 2 : 1;
    const int top = band * CAMBI_BAND_ROWS * step;
    const int end = VH_MIN(top + CAMBI_BAND_ROWS * step, view->height);
    const int first = VH_MAX(top - RADIUS, 0);

    read_row(args, first, lines.samples[first % 2]);
    make_levels(args, &lines, first);
    for (int y = first; y < end + RADIUS; y++) {
        make_levels(args, &lines, y + 1);
        add_flat_row(&lines, y, view->width, y < view->height);
        if (y - RADIUS >= top && (y - RADIUS) % step == 0)
            write_marked(args, &lines, y - RADIUS);
    }
}

/* Row y of the scale, and the modes along it. */
static void read_modes(CambiSource source, int y, int width, uint16_t *restrict pixels,
                       uint16_t *restrict modes)
{
    const uint16_t *row = source.pixels + (ptrdiff_t)y * source.step * source.stride;
    if (source.step == 1) {
        memcpy(pixels, row, width * sizeof *row);
    } else {
        for (ptrdiff_t x = 0; x < width; x++)
            pixels[x] = row[2 * x];
    }
    modes[0] = pixels[0] & CAMBI_LEVEL_BITS;
    for (int x = 1; x < width - 1; x++)
        modes[x] = cambi_mode(pixels[x - 1] & CAMBI_LEVEL_BITS, pixels[x] & CAMBI_LEVEL_BITS,
                              pixels[x + 1] & CAMBI_LEVEL_BITS);
    modes[width - 1] = pixels[width - 1] & CAMBI_LEVEL_BITS;
}

void VH_CPU_NAME(vh_cambi_despeckle_band)(void *context, int band, void *local)
{
    const CambiArgs *args = context;
    const CambiScale scale = args->view->scales[args->pass];
    const CambiSource source = cambi_source(args);
    const Lines lines = split_lines(local, cambi_line_length(args->view));
    uint16_t *const *pixels = lines.levels;
    uint16_t *const *modes = lines.flat;
    const int top = band * CAMBI_BAND_ROWS;

    int next = VH_MAX(top - 1, 0);
    for (int y = top; y < VH_MIN(top + CAMBI_BAND_ROWS, scale.height); y++) {
        for (; next <= y + 1 && next < scale.height; next++)
            read_modes(source, next, scale.width, pixels[next % 3], modes[next % 3]);
        uint16_t *restrict row = args->pixels + scale.start + (ptrdiff_t)y * scale.stride;
        const uint16_t *own = pixels[y % 3];
        if (y == 0 || y == scale.height - 1) {
            memcpy(row, own, scale.width * sizeof *row);
            continue;
        }
        const uint16_t *a = modes[0], *b = modes[1], *c = modes[2];
        for (int x = 0; x < scale.width; x++)
            row[x] = cambi_mode(a[x], b[x], c[x]) | (own[x] & CAMBI_MARK);
    }
}
