/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/image.h"

#include <math.h>
#include <stdlib.h>

VhImage vh_image_alloc(VhPixels *pixels, int width, int height)
{
    float *at = pixels->status ? NULL : calloc(VH_MAX((size_t)width * height, 1), sizeof *at);
    if (at)
        return (VhImage){width, height, at};
    vh_pixels_lack_memory(pixels);
    return (VhImage){0};
}

static VhImage image_of_cells(VhPixels *pixels, const uint16_t *cells, int columns, int rows,
                              int turn)
{
    const VhSamples turned = vh_samples_turned(
        (VhSamples){(uint8_t *)cells, 2, 2L * columns, columns, rows, 16, 0}, turn);
    const VhImage image = vh_image_alloc(pixels, turned.width, turned.height);
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            vh_image_row(&image, y)[x] =
                (float)vh_load_word(vh_samples_at(&turned, x, y), true) / VH_CELLS_A_STEP;
    return image;
}

VhImage vh_image_of_plane(VhPixels *pixels, const VhView *view, const VhSamples *plane,
                          VhGridShape shape)
{
    uint16_t *cells = malloc(sizeof *cells * shape.columns * shape.rows);
    if (!cells) {
        vh_pixels_lack_memory(pixels);
        return (VhImage){0};
    }
    vh_pixels_grid(pixels, view, plane, shape, cells);
    const VhImage image = image_of_cells(pixels, cells, shape.columns, shape.rows, 0);
    free(cells);
    return image;
}

VhImage vh_image_of_signature(VhPixels *pixels, const VhSignature *signature, int turn)
{
    return image_of_cells(pixels, signature->cells, signature->columns, signature->rows, turn);
}

static float mean_between(const float *samples, ptrdiff_t step, int count, double from, double to)
{
    double sum = 0;
    for (int i = (int)floor(from); i < to; i++)
        sum += samples[vh_clamp(i, 0, count - 1) * step] * (VH_MIN(i + 1, to) - VH_MAX(i, from));
    return (float)(sum / (to - from));
}

/* Resizes the rows and transposes the picture, so that a second call does the columns. */
static VhImage resize_rows(VhPixels *pixels, const VhImage *image, double from, double to,
                           int count)
{
    const VhImage result = vh_image_alloc(pixels, image->height, count);
    const double start = from * image->width, step = (to - from) * image->width / count;
    const double half = fmax(step, 1) / 2;
    for (int x = 0; x < result.height; x++) {
        const double middle = start + (x + 0.5) * step;
        for (int y = 0; y < result.width; y++)
            vh_image_row(&result, x)[y] =
                mean_between(vh_image_row(image, y), 1, image->width, middle - half, middle + half);
    }
    return result;
}

VhImage vh_image_resized(VhPixels *pixels, const VhImage *image, VhArea area, int width, int height)
{
    VhImage half_done = resize_rows(pixels, image, area.from[0], area.to[0], width);
    const VhImage result = resize_rows(pixels, &half_done, area.from[1], area.to[1], height);
    vh_image_free(&half_done);
    return result;
}

/* Two means of neighbours, one each way, make the filter 1 2 1. */
void vh_image_blur(VhImage *image)
{
    const int width = image->width, count = width * image->height;
    float *at = image->at;
    for (int y = 0; y < image->height; y++) {
        float *row = vh_image_row(image, y);
        for (int x = 0; x + 1 < width; x++)
            row[x] = (row[x] + row[x + 1]) / 2;
        for (int x = width - 1; x > 0; x--)
            row[x] = (row[x] + row[x - 1]) / 2;
    }
    for (int i = 0; i + width < count; i++)
        at[i] = (at[i] + at[i + width]) / 2;
    for (int i = count - 1; i >= width; i--)
        at[i] = (at[i] + at[i - width]) / 2;
}

static bool is_black(const VhImage *image, int axis, int line)
{
    for (int i = 0; i < (axis ? image->width : image->height); i++)
        if (vh_image_row(image, axis ? line : i)[axis ? i : line] > VH_BLACK)
            return false;
    return true;
}

VhArea vh_image_lit_area(const VhImage *image)
{
    VhArea area = VH_WHOLE_AREA;
    for (int axis = 0; axis < 2; axis++) {
        const int count = axis ? image->height : image->width;
        int first = 0, end = count;
        while (first < end && is_black(image, axis, first))
            first++;
        while (first < end && is_black(image, axis, end - 1))
            end--;
        if (end - first < count / 8 + 1)
            return VH_WHOLE_AREA;
        area.from[axis] = (double)first / count;
        area.to[axis] = (double)end / count;
    }
    return area;
}

void vh_image_free(VhImage *image)
{
    free(image->at);
    *image = (VhImage){0};
}
