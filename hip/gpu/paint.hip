/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Paints a map. A thread makes 4x2 pixels, and beyond an edge repeats the last column or row. */
#include "compute/kernel.h"
#include "picture/paint.h"

struct Patch {
    int xs[4], ys[2];
    float values[2][4];
};

VH_DEVICE void add_layer(Patch &patch, const VhLayer layer, const float *terms)
{
#pragma unroll
    for (int j = 0; j < 2; j++) {
        const uint32_t row = vh_cell_of(patch.ys[j], layer.step_y, layer.top);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const uint32_t column = vh_cell_of(patch.xs[i], layer.step_x, layer.left);
            const bool inside = row < (uint32_t)layer.height && column < (uint32_t)layer.width;
            const float term = terms[layer.offset + (inside ? row * layer.stride + column : 0)];
            patch.values[j][i] += inside ? layer.weight * term : 0;
        }
    }
}

VH_DEVICE void store_floats(const VhPaintArgs &args, const Patch &patch)
{
#pragma unroll
    for (int j = 0; j < 2; j++) {
        const float *values = patch.values[j];
        float *row = (float *)(args.planes[0] + (ptrdiff_t)patch.ys[j] * args.pitch);
        *(VhVector<float, 4> *)(row + patch.xs[0]) = {{values[0], values[1], values[2], values[3]}};
    }
}

VH_DEVICE void store_bytes(const VhPaintArgs &args, const Patch &patch)
{
    int sums[2][2] = {};
#pragma unroll
    for (int j = 0; j < 2; j++) {
        uint32_t bytes = 0;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            VhYuv colour = {vh_map_level(args.recipe, patch.values[j][i]), 0, 0};
            if (args.colours)
                colour = vh_map_colour(&args, colour.y, patch.xs[i], patch.ys[j]);
            bytes |= (uint32_t)colour.y << 8 * i;
            sums[0][i / 2] += colour.u;
            sums[1][i / 2] += colour.v;
        }
        *(uint32_t *)(args.planes[0] + (patch.ys[j] * args.pitch + patch.xs[0])) = bytes;
    }
    if (!args.colours)
        return;
    const int at = patch.ys[0] / 2 * args.chroma_pitch + patch.xs[0] / 2;
#pragma unroll
    for (int c = 0; c < 2; c++)
        *(uint16_t *)(args.planes[1 + c] + at) =
            vh_mean_chroma(sums[c][0]) | vh_mean_chroma(sums[c][1]) << 8;
}

VH_KERNEL(paint_map, VhPaintArgs, VH_PAINT_THREADS_X *VH_PAINT_THREADS_Y)
{
    const int x = 4 * (int)(blockIdx.x * VH_PAINT_THREADS_X + threadIdx.x);
    const int y = 2 * (int)(blockIdx.y * VH_PAINT_THREADS_Y + threadIdx.y);
    const int right = args.luma.width - 1, bottom = args.luma.height - 1;
    if (x > right || y > bottom)
        return;
    Patch patch = {{x, VH_MIN(x + 1, right), VH_MIN(x + 2, right), VH_MIN(x + 3, right)},
                   {y, VH_MIN(y + 1, bottom)},
                   {}};
    for (int i = 0; i < args.recipe->n_layers; i++)
        add_layer(patch, args.recipe->layers[i], args.terms);
#pragma unroll
    for (int i = 0; i < 8; i++)
        patch.values[i / 4][i % 4] = vh_map_value(args.recipe, patch.values[i / 4][i % 4]);
    if (args.floats)
        store_floats(args, patch);
    else
        store_bytes(args, patch);
}
