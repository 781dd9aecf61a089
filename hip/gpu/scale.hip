/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales a plane that is on the device, across and down in one pass. */
#include "compute/kernel.h"
#include "picture/scale.h"

/* A thread makes 4x4 target samples. The source rows pass through shared memory in batches. */
constexpr int N = 4, BATCH = 32, ROWS_AT_ONCE = VH_SCALE_THREADS / VH_SCALE_COLUMNS * N;
using Middles = VhVector<int32_t, N>;
using Batch = Middles[BATCH][VH_SCALE_COLUMNS / N];

template <typename From>
VH_DEVICE void scale_across(const VhScalePlane &p, int start, int end, Batch &batch)
{
    const int column = (int)threadIdx.x % VH_SCALE_COLUMNS;
    const int x = VH_MIN((int)blockIdx.x * VH_SCALE_COLUMNS + column, p.columns - 1);
    const From *source = (const From *)p.source.to + p.across.first[x];
    const int stride = (int)p.source.to_pitch / (int)sizeof(From);
    const int16_t *weights = p.across.weights + (ptrdiff_t)x * p.across.taps;
    for (int row = start + (int)threadIdx.x / VH_SCALE_COLUMNS * N; row < end;
         row += ROWS_AT_ONCE) {
        int32_t sums[N] = {};
        for (int k = 0; k < p.across.taps; k += VH_ACROSS_STEP) {
            const auto four = *(const VhVector<int16_t, VH_ACROSS_STEP> *)(weights + k);
#pragma unroll
            for (int i = 0; i < N; i++) {
                const From *samples = source + (VH_MIN(row + i, end - 1) * stride + k);
#pragma unroll
                for (int j = 0; j < VH_ACROSS_STEP; j++)
                    sums[i] += four.at[j] * samples[j];
            }
        }
#pragma unroll
        for (int i = 0; i < N; i++)
            batch[row - start + i][column / N].at[column % N] =
                vh_scale_to_middle(sums[i], p.source_depth, p.depth);
    }
}

VH_DEVICE void add_down(const VhScalePlane &p, int y, int start, int end, const Batch &batch,
                        uint32_t (&sums)[N])
{
    const int first = p.down.first[y], last = VH_MIN(first + p.down.taps, end);
    const int16_t *weights = p.down.weights + (ptrdiff_t)y * p.down.taps;
    for (int row = VH_MAX(first, start); row < last; row++) {
        const Middles middles = batch[row - start][threadIdx.x % (VH_SCALE_COLUMNS / N)];
        const int32_t weight = weights[row - first];
#pragma unroll
        for (int i = 0; i < N; i++)
            sums[i] += (uint32_t)weight * (uint32_t)middles.at[i];
    }
}

template <typename To>
VH_DEVICE void store(const VhScalePlane &p, int x, int y, const uint32_t (&sums)[N])
{
    VhVector<To, N> samples;
#pragma unroll
    for (int i = 0; i < N; i++)
        samples.at[i] = (To)vh_scale_to_sample(sums[i], p.depth);
    *(VhVector<To, N> *)((To *)(p.to + y * p.pitch) + x) = samples;
}

VH_KERNEL(scale_plane, VhScalePlane, VH_SCALE_THREADS)
{
    __shared__ Batch batch;
    const int top = (int)blockIdx.y * VH_SCALE_ROWS;
    const int bottom = args.down.first[VH_MIN(top + VH_SCALE_ROWS, args.rows) - 1] + args.down.taps;
    const int x =
        (int)blockIdx.x * VH_SCALE_COLUMNS + (int)threadIdx.x % (VH_SCALE_COLUMNS / N) * N;
    const int y = top + (int)threadIdx.x / (VH_SCALE_COLUMNS / N) * N;
    uint32_t sums[N][N] = {};
    for (int start = args.down.first[top]; start < bottom; start += BATCH) {
        const int end = VH_MIN(start + BATCH, bottom);
        if (args.source_depth > 8)
            scale_across<uint16_t>(args, start, end, batch);
        else
            scale_across<uint8_t>(args, start, end, batch);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < N; i++)
            add_down(args, VH_MIN(y + i, args.rows - 1), start, end, batch, sums[i]);
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
        if (x < args.columns && y + i < args.rows && args.depth > 8)
            store<uint16_t>(args, x, y + i, sums[i]);
        else if (x < args.columns && y + i < args.rows)
            store<uint8_t>(args, x, y + i, sums[i]);
    }
}
