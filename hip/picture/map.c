/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/map.h"

#include <math.h>

/* Rounded up, so that a pixel at a cell's very start falls into it. */
static uint32_t step_of(double cell_size)
{
    return (uint32_t)ceil(ldexp(1, VH_STEP_BITS) / cell_size);
}

size_t vh_add_layer(VhMapRecipe *recipe, VhLayer layer, double cell_width, double cell_height)
{
    layer.offset = recipe->n_terms;
    layer.step_x = step_of(cell_width);
    layer.step_y = step_of(cell_height);
    recipe->layers[recipe->n_layers++] = layer;
    recipe->n_terms += VH_ALIGN_UP((size_t)layer.stride * layer.height, VH_LAYER_ALIGN);
    return layer.offset;
}
