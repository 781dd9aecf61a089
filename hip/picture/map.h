/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a metric's map is made of. The metric stores its local terms in layers, each a grid of cells
 * at its own resolution. A pixel's value is the weighted sum of the cells that it lies in.
 */
#ifndef VH_PICTURE_MAP_H
#define VH_PICTURE_MAP_H

#include "compute/portable.h"

enum { VH_MAX_LAYERS = 16, VH_LAYER_ALIGN = 32, VH_STEP_BITS = 31 };

typedef struct VhLayer {
    size_t offset;             /* in VhJob.terms; a multiple of VH_LAYER_ALIGN */
    int width, height, stride; /* in cells */
    int left, top;             /* the cells before the first. A pixel in no cell gets nothing. */
    float weight;
    uint32_t step_x, step_y; /* cells a pixel, in units of 2^-VH_STEP_BITS */
} VhLayer;

typedef struct VhMapRecipe {
    size_t n_terms;
    int n_layers;
    VhLayer layers[VH_MAX_LAYERS];
    bool fourth_root; /* the value is that of the sum */

    float brightest; /* the value at the top of the scale */
    bool root_scale; /* brightness rises as the value's square root */
} VhMapRecipe;

#ifndef __cplusplus
/*
 * Adds a layer whose cells have the given size in pixels. Fills in its steps and its offset, and
 * returns the offset.
 */
size_t vh_add_layer(VhMapRecipe *recipe, VhLayer layer, double cell_width, double cell_height);
#endif

#endif
