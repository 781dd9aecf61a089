/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each blur depends on everything to its left and above, yet no blurred picture is stored.
 * walk_bands goes along the rows, and keeps only the resonators' memory where each strip begins.
 * From that, walk_strips repeats the blur across inside one strip, on its way down.
 */
#include "compute/kernel.h"
#include "metrics/ssimulacra2/ssimulacra2.h"
#include "metrics/ssimulacra2/xyb.h"

using Quad = float __attribute__((vector_size(16)));

struct ShrinkArgs {
    S2Shrink distorted, reference;
};

/* The rest of a quad that passes the row's end is zeros, for the blur. */
VH_DEVICE void store_xyb(const S2Shrink &s, float *xyb, int x, int y, const Quad (&light)[3])
{
    Quad channels[3];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const S2Xyb pixel = s2_xyb({light[0][i], light[1][i], light[2][i]});
        const bool inside = x + i < s.width;
        channels[0][i] = inside ? pixel.x : 0;
        channels[1][i] = inside ? pixel.y : 0;
        channels[2][i] = inside ? pixel.b : 0;
    }
#pragma unroll
    for (ptrdiff_t c = 0; c < 3; c++)
        *(Quad *)(xyb + (c * s.height + y) * s.stride + x) = channels[c];
}

/* A thread takes 4x2 pixels. */
VH_KERNEL(shrink, ShrinkArgs, S2_SHRINK_THREADS_X *S2_SHRINK_THREADS_Y)
{
    const S2Shrink s = args.distorted, other = args.reference;
    const float *from = blockIdx.z ? other.light : s.light;
    float *xyb = blockIdx.z ? other.xyb : s.xyb, *smaller = blockIdx.z ? other.smaller : s.smaller;
    const int x = 4 * (int)(blockIdx.x * S2_SHRINK_THREADS_X + threadIdx.x);
    const int y = 2 * (int)(blockIdx.y * S2_SHRINK_THREADS_Y + threadIdx.y);
    if (x >= s.width || y >= s.height)
        return;
    const int below = VH_MIN(y + 1, s.height - 1);
    Quad upper[3], lower[3];
#pragma unroll
    for (ptrdiff_t c = 0; c < 3; c++) {
        upper[c] = *(const Quad *)(from + (c * s.height + y) * s.light_stride + x);
        lower[c] = *(const Quad *)(from + (c * s.height + below) * s.light_stride + x);
    }
    store_xyb(s, xyb, x, y, upper);
    store_xyb(s, xyb, x, below, lower);
    if (!s.smaller_stride)
        return;
#pragma unroll
    for (ptrdiff_t c = 0; c < 3; c++) {
        VhVector<float, 2> means;
#pragma unroll
        for (int i = 0; i < 4; i += 2) {
            const float a = upper[c][i], b = upper[c][i + 1];
            const float d = lower[c][i], e = lower[c][i + 1];
            const bool whole = x + i + 1 < s.width;
            means.at[i / 2] = s2_mean_of_four(a, whole ? b : a, d, whole ? e : d);
        }
        *(VhVector<float, 2> *)(smaller + (c * VH_DIV_UP(s.height, 2) + y / 2) * s.smaller_stride +
                                x / 2) = means;
    }
}

/*
 * A tile has a band's rows of a strip, and the columns that the blur across reads on both sides.
 * Rows of an odd number of quads spread over the banks.
 */
constexpr int QUADS = S2_STRIP / 4, QUADS_BEFORE = 2, TILE_QUADS = QUADS_BEFORE + QUADS + 1;
using Tile = Quad[2][S2_BAND][TILE_QUADS];

/* A thread's share of the next tile, which is on its way while the block works on this one. */
constexpr int TILE_SIZE = 2 * S2_BAND * TILE_QUADS, LOADS = VH_DIV_UP(TILE_SIZE, S2_THREADS);
struct Share {
    Quad quads[LOADS];
};

VH_DEVICE Share fetch_share(const S2Plane &plane, const float *scratch, int left, int top)
{
    const unsigned width = vh_opaque(plane.width);
    Share share = {};
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        const unsigned at = i * S2_THREADS + threadIdx.x, row = at / TILE_QUADS;
        const int x = left + 4 * ((int)(at % TILE_QUADS) - QUADS_BEFORE);
        const int y = top + (int)(row % S2_BAND);
        const float *samples = scratch + (row < S2_BAND ? plane.reference : plane.distorted);
        if (at < TILE_SIZE && (unsigned)x < width && (unsigned)y < (unsigned)plane.height)
            share.quads[i] = *(const Quad *)(samples + (unsigned)(y * plane.stride + x));
    }
    return share;
}

VH_DEVICE void store_share(Tile &tile, const Share &share)
{
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        const unsigned at = i * S2_THREADS + threadIdx.x;
        if (at < TILE_SIZE)
            ((Quad *)tile)[at] = share.quads[i];
    }
}

/* Takes the thread's row through the strip, and gives each blurred quad to keep(index, quad). */
template <typename Keep>
VH_DEVICE void blur_row(const Tile &tile, int blur, int left, int width, S2Memory &memory,
                        Keep keep)
{
    const int row = (int)(threadIdx.x % S2_BAND);
    const Quad *first = tile[blur == S2_DISTORTED || blur == S2_DISTORTED_2][row];
    const Quad *second = tile[blur != S2_REFERENCE_2][row];
    float inputs[4 * TILE_QUADS];
#pragma unroll
    for (int q = 0; q < TILE_QUADS; q++) {
        Quad samples = first[q];
        if (blur >= S2_REFERENCE_2)
            samples *= second[q];
#pragma unroll
        for (int i = 0; i < 4; i++)
            inputs[4 * q + i] = samples[i];
        if (q <= QUADS_BEFORE)
            continue;
        float drives[4], blurred[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            drives[i] = inputs[4 * q + i - S2_DELAY] + inputs[4 * q + i];
        const int index = q - QUADS_BEFORE - 1;
        s2_blur_across(&memory, left + 4 * index, width, drives, blurred);
        keep(index, Quad{blurred[0], blurred[1], blurred[2], blurred[3]});
    }
}

/* The floats of a thread's memory lie S2_BAND apart. */
VH_DEVICE float *memory_at(const S2Plane &plane, float *scratch, int strip, int band)
{
    const unsigned blur = band * plane.n_blurs + threadIdx.x / S2_BAND;
    return scratch + plane.memories +
           (size_t)strip * s2_memories_a_strip(plane.height, plane.n_blurs) +
           (blur * S2_MEMORY_FLOATS * S2_BAND + threadIdx.x % S2_BAND);
}

VH_KERNEL(walk_bands, S2Args, S2_THREADS)
{
    __shared__ Tile tile;
    const S2Plane plane = args.planes[blockIdx.y];
    const int band = (int)blockIdx.x, blur = (int)threadIdx.x / S2_BAND;
    if (band >= s2_bands(plane.height) || !plane.n_blurs)
        return;
    S2Memory memory = {};
    Share share = fetch_share(plane, args.scratch, -S2_STRIP, band * S2_BAND);
    for (int next = 0; next < plane.width; next += S2_STRIP) {
        store_share(tile, share);
        __syncthreads();
        share = fetch_share(plane, args.scratch, next, band * S2_BAND);
        if (blur < plane.n_blurs) {
            blur_row(tile, blur, next - S2_STRIP, plane.width, memory, [](int, Quad) {});
            float *kept = memory_at(plane, args.scratch, next / S2_STRIP, band);
#pragma unroll
            for (ptrdiff_t k = 0; k < S2_RESONATORS; k++) {
                kept[2 * k * S2_BAND] = memory.last[k];
                kept[(2 * k + 1) * S2_BAND] = memory.earlier[k];
            }
        }
        __syncthreads();
    }
}

VH_DEVICE S2Memory fetch_memory(const S2Plane &plane, float *scratch, int band)
{
    S2Memory memory = {};
    if ((int)threadIdx.x / S2_BAND >= plane.n_blurs || band >= s2_bands(plane.height))
        return memory;
    const float *kept = memory_at(plane, scratch, (int)blockIdx.x, band);
#pragma unroll
    for (ptrdiff_t k = 0; k < S2_RESONATORS; k++) {
        memory.last[k] = kept[2 * k * S2_BAND];
        memory.earlier[k] = kept[(2 * k + 1) * S2_BAND];
    }
    return memory;
}

/* A row has each blur in turn. */
using Blurred = Quad[S2_BAND][S2_BLURS * QUADS + 1];

VH_DEVICE float &column_of(Quad *row, int first_quad)
{
    return ((float *)(row + first_quad))[threadIdx.x % S2_STRIP];
}

/* In place, which moves the rows down by S2_AHEAD. */
VH_DEVICE void blur_column(Blurred &rows, int blur, S2Memory &memory, float (&delayed)[S2_DELAY])
{
    float inputs[S2_DELAY + S2_BAND];
#pragma unroll
    for (int i = 0; i < S2_DELAY; i++)
        inputs[i] = delayed[i];
#pragma unroll
    for (int i = 0; i < S2_BAND; i++) {
        inputs[S2_DELAY + i] = column_of(rows[i], blur * QUADS);
        column_of(rows[i], blur * QUADS) = s2_step_down(&memory, inputs[i] + inputs[S2_DELAY + i]);
    }
#pragma unroll
    for (int i = 0; i < S2_DELAY; i++)
        delayed[i] = inputs[S2_BAND + i];
}

struct Pixel {
    float reference, distorted;
};

/*
 * The blur down lags by one of the thread's rows, so `above` carries a pixel on to the next row,
 * and to the next band. `terms` is NULL, or the thread's column in the plane's layer.
 */
template <int N_BLURS>
VH_DEVICE void add_pixels(float (&sums)[S2_SUMS], Tile &tile, Blurred &blurred, Pixel &above,
                          int top, const S2Plane &plane, float *terms)
{
    static_assert((int)S2_AHEAD == S2_PHASES, "the lag is one of the thread's rows");
#pragma unroll 4
    for (int i = 0; i < S2_BAND; i += S2_PHASES) {
        const int row = i + (int)threadIdx.x / S2_STRIP;
        float values[S2_BLURS] = {};
#pragma unroll
        for (int blur = 0; blur < N_BLURS; blur++)
            values[blur] = column_of(blurred[row], blur * QUADS);
        const Pixel pixel = above;
        above = {column_of(tile[0][row], QUADS_BEFORE), column_of(tile[1][row], QUADS_BEFORE)};
        if ((unsigned)(top + row) >= (unsigned)plane.height)
            continue;
        const float term = s2_add_pixel(sums, pixel.reference, pixel.distorted, values, N_BLURS,
                                        plane.map_weights);
        if (terms)
            terms[(unsigned)((top + row) * plane.stride)] = term;
    }
}

VH_DEVICE void write_sums(float *results, const float (&sums)[S2_SUMS], Blurred &room, bool inside)
{
    const int group = (int)threadIdx.x / S2_STRIP;
#pragma unroll
    for (int i = 0; i < S2_SUMS; i++)
        column_of(room[i], group * QUADS) = inside ? sums[i] : 0;
    __syncthreads();
    for (int i = 0; i < S2_SUMS; i++) {
        const auto phase = [&](int which) { return column_of(room[i], which * QUADS); };
        const float sum = vh_group_sum((phase(0) + phase(1)) + (phase(2) + phase(3)));
        if (!threadIdx.x)
            results[i] = sum;
    }
}

template <bool MAP> VH_DEVICE void walk_strip(const S2Args &args)
{
    __shared__ Tile tile;
    __shared__ Blurred blurred;
    S2Plane plane = args.planes[blockIdx.y];
    const int left = (int)blockIdx.x * S2_STRIP;
    const int group = (int)threadIdx.x / S2_BAND, lane = (int)threadIdx.x % S2_BAND;
    if (left >= plane.width || !plane.n_blurs)
        return;
    float *terms = MAP && plane.is_mapped ? args.terms + plane.layer + left + lane : nullptr;
    for (int kind = 0; MAP && kind < S2_ERRORS; kind++)
        plane.map_weights[kind] = vh_opaque(plane.map_weights[kind]);
    S2Memory down = {}, across = fetch_memory(plane, args.scratch, 0);
    Share share = fetch_share(plane, args.scratch, left, 0);
    float delayed[S2_DELAY] = {}, sums[S2_SUMS] = {};
    Pixel above = {};
    for (int band = 0; band < s2_bands(plane.height); band++) {
        store_share(tile, share);
        __syncthreads();
        if (group < plane.n_blurs)
            blur_row(tile, group, left, plane.width, across,
                     [=](int index, Quad quad) { blurred[lane][group * QUADS + index] = quad; });
        share = fetch_share(plane, args.scratch, left, (band + 1) * S2_BAND);
        across = fetch_memory(plane, args.scratch, band + 1);
        __syncthreads();
        if (group < plane.n_blurs)
            blur_column(blurred, group, down, delayed);
        __syncthreads();
        const int top = band * S2_BAND - S2_AHEAD;
        if (group < S2_PHASES && plane.n_blurs == S2_BLURS)
            add_pixels<S2_BLURS>(sums, tile, blurred, above, top, plane, terms);
        else if (group < S2_PHASES)
            add_pixels<2>(sums, tile, blurred, above, top, plane, terms);
        __syncthreads();
    }
    write_sums(args.results + plane.sums + (size_t)blockIdx.x * S2_SUMS, sums, blurred,
               left + lane < plane.width);
}

VH_KERNEL(walk_strips, S2Args, S2_THREADS)
{
    walk_strip<false>(args);
}

VH_KERNEL(map_strips, S2Args, S2_THREADS)
{
    walk_strip<true>(args);
}
