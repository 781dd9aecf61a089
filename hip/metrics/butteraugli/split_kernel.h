/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stage of bands.h on the GPU. Threads first blur a column each, from device memory to shared
 * memory. Then each blurs four neighbours across in all the planes, and splits them.
 */
#ifndef VH_METRICS_BUTTERAUGLI_SPLIT_KERNEL_H
#define VH_METRICS_BUTTERAUGLI_SPLIT_KERNEL_H

#include "metrics/butteraugli/butteraugli.h"
#include "metrics/common/registers.h"

using BaQuad = VhVector<float, 4>;

/* For a quad that is used in part, NVIDIA's compiler would make several loads, each as slow. */
VH_DEVICE BaQuad ba_in_one_load(const BaQuad &shared)
{
    BaQuad quad = shared;
#ifdef __NVPTX__
    asm("" : "+f"(quad.at[0]), "+f"(quad.at[1]), "+f"(quad.at[2]), "+f"(quad.at[3]));
#endif
    return quad;
}

/* args.in[plane], without the variable index that would copy the arguments to memory. */
template <int N> VH_DEVICE const float *ba_input(const BaSplitArgs &args, int plane)
{
    const float *found = args.in[0];
#pragma unroll
    for (int i = 1; i < N; i++) {
        const float *next = args.in[i];
        found = plane == i ? next : found;
    }
    return found;
}

template <bool REFLECTS, int COUNT>
VH_DEVICE void ba_load_column(float (&values)[COUNT], const float *plane, BaSize size, int x,
                              int top)
{
    const float *column = plane + vh_reflect(x, size.width);
    const float *next = column + (ptrdiff_t)top * size.stride;
    if (top >= 0 && top + COUNT <= size.height) {
#pragma unroll
        for (int i = 0; i < COUNT; i++, next += size.stride)
            values[i] = *next;
        return;
    }
    top = vh_opaque(top);
#pragma unroll
    for (int i = 0; i < COUNT; i++, next += size.stride) {
        if constexpr (REFLECTS)
            values[i] = column[(ptrdiff_t)vh_reflect(top + i, size.height) * size.stride];
        else
            values[i] = (unsigned)(top + i) < (unsigned)size.height ? *next : 0;
    }
}

/*
 * A block's planes, blurred down. So that two blocks fit in 64 KB, five planes of 16 rows are taken
 * in two parts. Then the lower part of each thread's last plane waits in registers, and later takes
 * the upper part's place.
 */
template <BaStage STAGE, int ROWS> struct BaTall {
    static constexpr int PLANES = ba_shape(STAGE).n_inputs, AT_ONCE = BA_THREADS / BA_SPAN;
    static constexpr int PARTS = PLANES * ROWS * BA_SPAN * sizeof(float) > 32 << 10 ? 2 : 1;
    static constexpr int PART_ROWS = ROWS / PARTS, WHOLE = PARTS > 1 ? PLANES - AT_ONCE : PLANES;
    BaQuad at[PLANES + (PARTS - 1) * WHOLE][PART_ROWS][BA_SPAN / 4];

    __device__ BaQuad *row_of(int plane, int part, int row)
    {
        return at[plane < WHOLE ? plane + part * PLANES : plane][row];
    }
};

template <typename Tall>
VH_DEVICE void ba_store_part(Tall &tall, int place, const float (&part)[Tall::PART_ROWS])
{
    const unsigned column = vh_right_now((unsigned)threadIdx.x) % BA_SPAN;
#pragma unroll
    for (int row = 0; row < Tall::PART_ROWS; row++)
        ((float *)tall.at[place][row])[column] = part[row];
}

template <BaStage STAGE, int ROWS, typename Tall = BaTall<STAGE, ROWS>>
VH_DEVICE void ba_blur_down(const BaSplitArgs &args, Tall &tall, int left, int top,
                            float (&last_part)[Tall::PART_ROWS])
{
    constexpr BaShape shape = ba_shape(STAGE);
    const int column = (int)threadIdx.x % BA_SPAN, x = left - ba_block_margin(STAGE) + column;
    const bool counts = STAGE == BA_CONES || (x >= 0 && x < args.size.width);
    int plane = (int)threadIdx.x / BA_SPAN;
    static_assert(Tall::PLANES >= Tall::AT_ONCE, "each thread has a plane");
#pragma unroll 1
    do {
        float values[ROWS + 2 * shape.radius];
        ba_load_column<STAGE == BA_CONES>(values, ba_input<shape.n_inputs>(args, plane), args.size,
                                          x, top - shape.radius);
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const int part = i / Tall::PART_ROWS, row = i % Tall::PART_ROWS;
            const float sum = ba_blur(values + shape.radius + i, 1, args.taps, shape.radius);
            last_part[row] = counts ? sum : 0;
            if (!part)
                ((float *)tall.at[plane][row])[column] = last_part[row];
        }
        if (Tall::PARTS > 1 && plane < Tall::WHOLE)
            ba_store_part(tall, Tall::PLANES + vh_right_now(plane), last_part);
        plane += Tall::AT_ONCE;
    } while (plane < Tall::PLANES);
}

/* `first` is the quad that lies a margin before the result. */
template <BaStage STAGE>
VH_DEVICE BaQuad ba_blur_across(const BaSplitArgs &args, const BaQuad *first)
{
    constexpr int MARGIN = ba_block_margin(STAGE);
    float values[4 + 2 * MARGIN];
#pragma unroll
    for (int quad = 0; quad <= MARGIN / 2; quad++) {
        const BaQuad loaded = ba_in_one_load(first[quad]);
#pragma unroll
        for (int i = 0; i < 4; i++)
            values[4 * quad + i] = loaded.at[i];
    }
    BaQuad blurred;
#pragma unroll
    for (int i = 0; i < 4; i++)
        blurred.at[i] = ba_blur(values + MARGIN + i, 1, args.taps, ba_shape(STAGE).radius);
    return blurred;
}

/* first_of(plane) is the `first` of ba_blur_across. */
template <BaStage STAGE, typename FirstOf>
VH_DEVICE void ba_split_quad(const BaSplitArgs &args, FirstOf first_of, int x, int y)
{
    constexpr BaShape shape = ba_shape(STAGE);
    const ptrdiff_t at = (ptrdiff_t)y * args.size.stride + x;
    BaQuad gains = {{1, 1, 1, 1}}, errors = {};
    float row_gain = 1;
    if constexpr (STAGE != BA_CONES) {
        gains = *(const BaQuad *)(args.column_gains + x);
        row_gain = args.row_gains[y];
    }
    if constexpr (shape.adds)
        errors = *(const BaQuad *)(args.error + at);
    BaPixel pixels[4];
#pragma unroll
    for (int plane = 0; plane < shape.n_inputs; plane++) {
        const BaQuad sharp = *(const BaQuad *)(args.in[plane] + at);
        const BaQuad blurred = ba_blur_across<STAGE>(args, first_of(plane));
#pragma unroll
        for (int i = 0; i < 4; i++) {
            pixels[i].sharp[plane] = sharp.at[i];
            pixels[i].blurred[plane] = blurred.at[i] * (gains.at[i] * row_gain);
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        pixels[i].error = errors.at[i];
        ba_split(STAGE, &pixels[i], args.white);
    }
#pragma unroll
    for (int plane = 0; plane < shape.n_outputs; plane++)
        *(BaQuad *)(args.out[plane] + at) = {{pixels[0].out[plane], pixels[1].out[plane],
                                              pixels[2].out[plane], pixels[3].out[plane]}};
}

template <BaStage STAGE, int ROWS> VH_DEVICE void ba_split_block(const BaSplitArgs &args)
{
    constexpr int COLUMNS = ba_block_columns(STAGE), QUADS = COLUMNS / 4;
    using Tall = BaTall<STAGE, ROWS>;
    __shared__ Tall tall;
    const int left = (int)blockIdx.x * COLUMNS, top = (int)blockIdx.y * ROWS;
    float last_part[Tall::PART_ROWS];
    ba_blur_down<STAGE, ROWS>(args, tall, left, top, last_part);
#pragma unroll 1
    for (int part = 0; part < Tall::PARTS; part++) {
        __syncthreads();
        if (part) {
            const int first = (int)threadIdx.x / BA_SPAN;
            const int last = Tall::PLANES - 1 - (Tall::PLANES - 1 - first) % Tall::AT_ONCE;
            ba_store_part(tall, last, last_part);
            __syncthreads();
        }
#pragma unroll 1
        for (unsigned item = threadIdx.x; item < QUADS * Tall::PART_ROWS; item += BA_THREADS) {
            const int quad = (int)(item % QUADS), row = (int)(item / QUADS);
            const int x = left + 4 * quad, y = top + part * Tall::PART_ROWS + row;
            if (x < args.size.width && y < args.size.height)
                ba_split_quad<STAGE>(
                    args, [=](int plane) { return tall.row_of(plane, part, row) + quad; }, x, y);
        }
    }
}

/* The light that this block of the cones has just read is still in the cache. */
VH_DEVICE void ba_halve_block(const BaSplitArgs &args)
{
    constexpr int COLUMNS = ba_block_columns(BA_CONES) / 2, ROWS = BA_CONE_BLOCK_ROWS / 2;
    static_assert(COLUMNS * ROWS <= BA_THREADS, "a thread for each");
    const BaSize half = args.halved_size;
    const int x = (int)(blockIdx.x * COLUMNS + threadIdx.x % COLUMNS);
    const int y = (int)(blockIdx.y * ROWS + threadIdx.x / COLUMNS);
    if (threadIdx.x >= COLUMNS * ROWS || x >= half.width || y >= half.height)
        return;
    float means[BA_MOST_INPUTS];
#pragma unroll
    for (int i = 0; i < BA_MOST_INPUTS; i++)
        means[i] = ba_halved(args.in[i], args.size, x, y);
#pragma unroll
    for (int i = 0; i < BA_MOST_INPUTS; i++)
        args.halved[((ptrdiff_t)i * half.height + y) * half.stride + x] = means[i];
}

#endif
