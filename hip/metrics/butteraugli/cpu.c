/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Butteraugli's passes on the CPU. A task copies its patch with a border, so loops have no edges.
 */
#include <string.h>

#include "metrics/butteraugli/state.h"

/* Loops run to a multiple of this, which rows have room for. */
enum { LANES = 16 };
#define EACH_LANE _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")

typedef struct Patch {
    int left, top, columns, rows;
    int lanes; /* the columns, rounded up */
} Patch;

static int count_patches(BaSize size)
{
    return VH_DIV_UP(size.width, BA_PATCH_COLUMNS) * VH_DIV_UP(size.height, BA_PATCH_ROWS);
}

static Patch patch_at(BaSize size, int index)
{
    const int across = VH_DIV_UP(size.width, BA_PATCH_COLUMNS);
    const int left = index % across * BA_PATCH_COLUMNS, top = index / across * BA_PATCH_ROWS;
    const int columns = VH_MIN(size.width - left, BA_PATCH_COLUMNS);
    return (Patch){left, top, columns, VH_MIN(size.height - top, BA_PATCH_ROWS),
                   VH_ALIGN_UP(columns, LANES)};
}

static ptrdiff_t row_start(BaSize size, Patch patch, int row)
{
    return (ptrdiff_t)(patch.top + row) * size.stride + patch.left;
}

static float *padded_row(BaLocal *local, int row)
{
    return &local->padded[BA_MOST_RADIUS + row][BA_MOST_RADIUS];
}

/* With `radius` more rows and columns. Beyond the picture lies `outside`, or if NULL its
 * reflection. */
static void load_padded(BaLocal *local, const float *plane, BaSize size, Patch patch, int radius,
                        const float *outside)
{
    const int begin = VH_MAX(-patch.left, -BA_MOST_RADIUS), last = patch.lanes + BA_MOST_RADIUS;
    for (int row = -radius; row < patch.rows + radius; row++) {
        const int y = vh_reflect(patch.top + row, size.height);
        const float *from = plane + (ptrdiff_t)y * size.stride;
        float *to = padded_row(local, row);
        const int end =
            outside && y != patch.top + row ? begin : VH_MIN(size.width - patch.left, last);
        memcpy(to + begin, from + patch.left + begin, (end - begin) * sizeof(float));
        for (int x = -BA_MOST_RADIUS; x < begin; x++)
            to[x] = outside ? *outside : from[vh_reflect(patch.left + x, size.width)];
        for (int x = end; x < last; x++)
            to[x] = outside ? *outside : from[vh_reflect(patch.left + x, size.width)];
    }
}

VH_INLINE void blur_plane(BaLocal *local, const BaSplitArgs *args, Patch patch, int plane,
                          BaStage stage)
{
    const int radius = ba_shape(stage).radius;
    load_padded(local, args->in[plane], args->size, patch, radius,
                stage == BA_CONES ? NULL : &(float){0});
    float taps[BA_MOST_RADIUS + 1];
    memcpy(taps, args->taps, sizeof taps);
    float *line = local->line + BA_MOST_RADIUS;
    for (int row = 0; row < patch.rows; row++) {
        const float *from = padded_row(local, row);
        EACH_LANE
        for (int x = -BA_MOST_RADIUS; x < patch.lanes + BA_MOST_RADIUS; x++)
            line[x] = ba_blur(from + x, BA_PADDED_COLUMNS, taps, radius);
        float *to = local->planes[plane][row];
        EACH_LANE
        for (int x = 0; x < patch.lanes; x++)
            to[x] = ba_blur(line + x, 1, taps, radius);
    }
}

VH_INLINE void split_pixel(const BaSplitArgs *args, const BaLocal *local, Patch patch, int x,
                           int row, BaStage stage)
{
    const BaShape shape = ba_shape(stage);
    const ptrdiff_t at = row_start(args->size, patch, row) + x;
    const float gain = stage == BA_CONES
                           ? 1
                           : args->column_gains[patch.left + x] * args->row_gains[patch.top + row];
    BaPixel pixel;
#pragma unroll
    for (int i = 0; i < BA_MOST_INPUTS; i++) {
        pixel.sharp[i] = i < shape.n_inputs ? args->in[i][at] : 0;
        pixel.blurred[i] = i < shape.n_inputs ? local->planes[i][row][x] * gain : 0;
    }
    pixel.error = shape.adds ? args->error[at] : 0;
    ba_split(stage, &pixel, args->white);
#pragma unroll
    for (int i = 0; i < BA_MOST_OUTPUTS; i++)
        if (i < shape.n_outputs)
            args->out[i][at] = pixel.out[i];
}

static void halve_patch(const BaSplitArgs *args, Patch patch)
{
    const BaSize size = args->size, half = args->halved_size;
    const BaSize even = {INT32_MAX, size.height, size.stride}; /* spares the loop a test */
    const int end = (patch.left + patch.columns) / 2;
    for (int i = 0; i < BA_MOST_INPUTS; i++) {
        const float *from = args->in[i];
        for (int y = patch.top / 2; 2 * y < patch.top + patch.rows; y++) {
            float *restrict to = args->halved + ((ptrdiff_t)i * half.height + y) * half.stride;
            for (int x = patch.left / 2; x < end; x++)
                to[x] = ba_halved(from, even, x, y);
            if (patch.columns % 2)
                to[end] = ba_halved(from, size, end, y);
        }
    }
}

VH_INLINE void split_patch(const void *context, int index, BaLocal *local, BaStage stage)
{
    const BaSplitArgs args = *(const BaSplitArgs *)context; /* the stores cannot change this one */
    const Patch patch = patch_at(args.size, index);
    for (int plane = 0; plane < ba_shape(stage).n_inputs; plane++)
        blur_plane(local, context, patch, plane, stage);
    for (int row = 0; row < patch.rows; row++) {
        EACH_LANE
        for (int x = 0; x < patch.lanes; x++)
            split_pixel(&args, local, patch, x, row, stage);
    }
    if (args.halved)
        halve_patch(context, patch);
}

#define SPLIT_TASK(name, stage)                                                                    \
    static void name(void *context, int index, void *local)                                        \
    {                                                                                              \
        split_patch(context, index, local, stage);                                                 \
    }
SPLIT_TASK(split_cones, BA_CONES)
SPLIT_TASK(split_low, BA_LOW)
SPLIT_TASK(split_medium, BA_MEDIUM)
SPLIT_TASK(split_high, BA_HIGH)
SPLIT_TASK(split_mask, BA_MASK)

static void split(const VhJob *job, BaStage stage, const BaSplitArgs *args)
{
    static VhTask *const tasks[BA_STAGES] = {split_cones, split_low, split_medium, split_high,
                                             split_mask};
    vh_parallel_for(job, count_patches(args->size), tasks[stage], (void *)args);
}

VH_INLINE void add_lines(BaLocal *local, Patch patch, bool solid)
{
    for (int row = 0; row < patch.rows; row++) {
        const float *gaps = padded_row(local, row);
        float *errors = local->planes[0][row];
        EACH_LANE
        for (int x = 0; x < patch.lanes; x++)
            errors[x] = ba_add_lines(errors[x], solid, gaps + x, BA_PADDED_COLUMNS);
    }
}

/* Leaves the distances at this size in the first of the local planes. */
static void find_distances(const BaDistanceArgs *args, BaLocal *local, Patch patch)
{
    const BaSize size = args->size;
    const ptrdiff_t plane = (ptrdiff_t)size.stride * size.height;
    for (int row = 0; row < patch.rows; row++)
        memcpy(local->planes[0][row], args->detail_error + row_start(size, patch, row),
               patch.lanes * sizeof(float));
    for (int band = 0; band < BA_LINE_BANDS; band++) {
        load_padded(local, args->gaps + band * plane, size, patch, BA_REACH, &(float){0});
        if (band < BA_FINEST_X)
            add_lines(local, patch, false);
        else
            add_lines(local, patch, true);
    }
    load_padded(local, args->gaps + BA_LINE_BANDS * plane, size, patch, BA_CALM_STEP,
                &(float){BA_NO_ACTIVITY});
    for (int row = 0; row < patch.rows; row++) {
        const float *low_errors = args->low_error + row_start(size, patch, row);
        const float *activity = padded_row(local, row);
        float *values = local->planes[0][row];
        EACH_LANE
        for (int x = 0; x < patch.lanes; x++)
            values[x] =
                ba_distance(low_errors[x], values[x], ba_masking(activity + x, BA_PADDED_COLUMNS));
    }
}

static void add_tile(BaSums *sums, const float *distances, int columns, int rows)
{
    uint32_t largest = 0;
    for (ptrdiff_t y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            largest = VH_MAX(largest, vh_float_bits(distances[y * BA_PATCH_COLUMNS + x]));
    const int octave = ba_octave(largest);
    uint64_t powers[BA_NORMS] = {0};
    for (ptrdiff_t y = 0; y < rows; y++)
        for (int x = 0; x < columns; x += 4)
            ba_add_powers(powers, distances + y * BA_PATCH_COLUMNS + x, octave);
    for (int norm = 0; norm < BA_NORMS; norm++)
        __atomic_fetch_add(&sums->powers[octave][norm], powers[norm], __ATOMIC_RELAXED);
    __atomic_fetch_max(&sums->largest, largest, __ATOMIC_RELAXED);
}

static void measure_patch(void *context, int index, void *memory)
{
    const BaDistanceArgs *args = context;
    BaLocal *local = memory;
    const Patch patch = patch_at(args->size, index);
    find_distances(args, local, patch);
    for (int row = 0; row < patch.rows; row++) {
        float *distances = local->planes[0][row];
        if (!args->sums) {
            memcpy(args->halved + row_start(args->size, patch, row), distances,
                   patch.columns * sizeof(float));
        } else if (args->halved) {
            const float *halved = args->halved + patch.left / 2 +
                                  (ptrdiff_t)((patch.top + row) / 2) * args->halved_stride;
            for (int x = 0; x < patch.lanes; x++)
                distances[x] = ba_blend_sizes(distances[x], halved[x / 2]);
        }
        if (args->least) {
            const float *least = args->least + row_start(args->size, patch, row);
            for (int x = 0; x < patch.columns; x++)
                distances[x] = VH_MAX(distances[x], least[x]);
        }
        if (args->terms)
            memcpy(args->terms + row_start(args->size, patch, row), distances,
                   patch.columns * sizeof(float));
        memset(distances + patch.columns, 0, (patch.lanes - patch.columns) * sizeof(float));
    }
    for (int y = 0; args->sums && y < patch.rows; y += BA_TILE_ROWS)
        for (int x = 0; x < patch.lanes; x += BA_TILE_COLUMNS)
            add_tile(args->sums, local->planes[0][y] + x, VH_MIN(patch.lanes - x, BA_TILE_COLUMNS),
                     VH_MIN(patch.rows - y, BA_TILE_ROWS));
}

static void measure(const VhJob *job, const BaDistanceArgs *args)
{
    vh_parallel_for(job, count_patches(args->size), measure_patch, (void *)args);
}

void VH_CPU_NAME(vh_butteraugli_cpu)(const void *state, const VhJob *job)
{
    vh_butteraugli_run(state, job, &(BaPasses){VH_CPU_NAME(vh_make_light_cpu), split, measure});
}
