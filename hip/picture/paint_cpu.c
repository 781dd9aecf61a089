/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task paints a band of a map, in spans of two rows. */
#include <string.h>

#include "picture/painter.h"

enum { BAND_ROWS = 16, SPAN = 512 };

typedef struct Span {
    int left, top, count;
} Span;

static void add_layer(VhLayer layer, const float *terms, Span span, int y, float *restrict sums)
{
    const uint32_t row = vh_cell_of(y, layer.step_y, layer.top);
    if (row >= (uint32_t)layer.height)
        return;
    const float *cells = terms + layer.offset + (size_t)row * layer.stride;
    if (layer.step_x == 1U << VH_STEP_BITS && !layer.left) {
        for (int i = 0; i < VH_MIN(span.count, layer.width - span.left); i++)
            sums[i] += layer.weight * cells[span.left + i];
        return;
    }
    for (int i = 0; i < span.count; i++) {
        const uint32_t column = vh_cell_of(span.left + i, layer.step_x, layer.left);
        if (column < (uint32_t)layer.width)
            sums[i] += layer.weight * cells[column];
    }
}

static void find_values(const VhPaintArgs *args, Span span, int y, float *restrict values)
{
    const VhMapRecipe *recipe = args->recipe;
    memset(values, 0, span.count * sizeof *values);
    for (int i = 0; i < recipe->n_layers; i++)
        add_layer(recipe->layers[i], args->terms, span, y, values);
    for (int i = 0; i < span.count; i++)
        values[i] = vh_map_value(recipe, values[i]);
}

/* Adds each pixel's Cb and Cr to `chroma`, if the style has any. */
static void paint_row(const VhPaintArgs *args, Span span, int y, int chroma[restrict 2][SPAN])
{
    uint8_t *row = args->planes[0] + (ptrdiff_t)y * args->pitch;
    if (args->floats) {
        find_values(args, span, y, (float *)row + span.left);
        return;
    }
    float values[SPAN];
    uint8_t *restrict pixels = row + span.left;
    find_values(args, span, y, values);
    for (int i = 0; i < span.count; i++)
        pixels[i] = (uint8_t)vh_map_level(args->recipe, values[i]);
    for (int i = 0; args->colours && i < span.count; i++) {
        const VhYuv colour = vh_map_colour(args, pixels[i], span.left + i, y);
        pixels[i] = (uint8_t)colour.y;
        chroma[0][i] += colour.u;
        chroma[1][i] += colour.v;
    }
}

/* An odd size repeats its last column or row. */
static void paint_span(const VhPaintArgs *args, Span span)
{
    int chroma[2][SPAN] = {{0}};
    paint_row(args, span, span.top, chroma);
    paint_row(args, span, VH_MIN(span.top + 1, args->luma.height - 1), chroma);
    for (int c = 0; args->colours && c < 2; c++) {
        uint8_t *row = args->planes[1 + c] + (ptrdiff_t)(span.top / 2) * args->chroma_pitch;
        if (span.count % 2)
            chroma[c][span.count] = chroma[c][span.count - 1];
        for (ptrdiff_t i = 0; i < VH_DIV_UP(span.count, 2); i++)
            row[span.left / 2 + i] = vh_mean_chroma(chroma[c][2 * i] + chroma[c][2 * i + 1]);
    }
}

static void paint_band(void *context, int band, void *local)
{
    (void)local;
    const VhPaintArgs *args = context;
    const int width = args->luma.width, end = VH_MIN((band + 1) * BAND_ROWS, args->luma.height);
    for (int top = band * BAND_ROWS; top < end; top += 2)
        for (int left = 0; left < width; left += SPAN)
            paint_span(args, (Span){left, top, VH_MIN(SPAN, width - left)});
}

void VH_CPU_NAME(vh_paint_cpu)(const VhJob *job, const VhCanvas *canvas, void *pixels)
{
    VhPaintArgs args = vh_paint_args(job, canvas, pixels);
    vh_parallel_for(job, VH_DIV_UP(args.luma.height, BAND_ROWS), paint_band, &args);
}
