/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/decimate_kernel.h"
#include "metrics/common/sums/row_sums_kernel.h"
#include "metrics/float_vif/float_vif.h"

constexpr int RUN = FLOAT_VIF_RUN;

struct Moments {
    float at[N_MOMENTS];
};

/*
 * Filters RUN neighbours in one pass over their inputs. With a constant TAPS it is unrolled, and
 * the window's two halves share their products. With TAPS = 0 the window is padded with zeros.
 */
template <int TAPS, typename Input>
VH_DEVICE void filter_run(Moments (&sums)[RUN], const float *taps, int n_taps, Input input)
{
    constexpr int UNROLL = TAPS ? TAPS + RUN - 1 : 2;
    float weights[RUN] = {};
#pragma unroll
    for (Moments &sum : sums)
        sum = {{-0.F, -0.F, -0.F, -0.F, -0.F}}; /* adding to -0 compiles to nothing */
#pragma unroll UNROLL
    for (int i = 0; i < n_taps + RUN - 1; i++) {
#pragma unroll
        for (int out = RUN - 1; out > 0; out--)
            weights[out] = weights[out - 1];
        weights[0] = i < n_taps ? taps[VH_MIN(i, n_taps - 1 - i)] : 0;
        const Moments value = input(i);
#pragma unroll
        for (int out = 0; out < RUN; out++) {
            if (TAPS && (i < out || i - out >= TAPS))
                continue;
#pragma unroll
            for (int m = 0; m < N_MOMENTS; m++)
                sums[out].at[m] += weights[out] * value.at[m];
        }
    }
}

VH_DEVICE void store_terms(const FloatVifScale &scale, const Moments (&run)[RUN], int x, int y)
{
    using Quad = VhVector<float, 4>;
#pragma unroll
    for (int first = 0; first < RUN; first += 4) {
        Quad kept, whole;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const VhTermPair terms =
                float_vif_terms(run[first + i].at, &scale.noise, scale.gain_limit, true);
            kept.at[i] = terms.first;
            whole.at[i] = terms.second;
        }
        *(Quad *)(vh_term_row(scale.band, y, 0) + x + first) = kept;
        *(Quad *)(vh_term_row(scale.band, y, 1) + x + first) = whole;
    }
}

/* A block covers RUN rows. Each thread filters a run down its column, then a run along a row. */
template <int TAPS> VH_DEVICE void write_terms(const FloatVifScale scale)
{
    /* The padding puts the rows in different banks. */
    struct alignas(16) Line {
        float at[FLOAT_VIF_THREADS + 4];
    };
    __shared__ Line columns[N_MOMENTS][RUN];
    const int n_taps = TAPS ? TAPS : scale.n_taps, block_width = float_vif_block_width(n_taps);
    const int thread = (int)threadIdx.x, left = (int)blockIdx.x * block_width;
    const int top = scale.band.top + (int)blockIdx.y * RUN;

    const int x = vh_mirror(left - n_taps / 2 + thread, scale.band.width);
    const VhFloatColumn reference = vh_float_column(scale.reference, x);
    const VhFloatColumn distorted = vh_float_column(scale.distorted, x);
    Moments run[RUN];
    filter_run<TAPS>(run, scale.taps, n_taps, [&](int i) {
        const int y = vh_mirror(top - n_taps / 2 + i, scale.reference.plane.height);
        const float ref = vh_column_at(reference, y), dis = vh_column_at(distorted, y);
        return Moments{{ref, dis, ref * ref, dis * dis, ref * dis}};
    });
#pragma unroll
    for (int i = 0; i < RUN * N_MOMENTS; i++)
        columns[i / RUN][i % RUN].at[thread] = run[i % RUN].at[i / RUN];
    __syncthreads();

    const int row = (int)(threadIdx.x % RUN), first = thread - row;
    if (first >= block_width || left + first >= scale.band.width || top + row >= scale.band.bottom)
        return;
    filter_run<TAPS>(run, scale.taps, n_taps, [&](int i) {
        Moments value;
#pragma unroll
        for (int m = 0; m < N_MOMENTS; m++)
            value.at[m] = columns[m][row].at[first + i];
        return value;
    });
    store_terms(scale, run, left + first, top + row);
}

VH_KERNEL(information_17, FloatVifScale, FLOAT_VIF_THREADS)
{
    write_terms<17>(args);
}

VH_KERNEL(information_9, FloatVifScale, FLOAT_VIF_THREADS)
{
    write_terms<9>(args);
}

VH_KERNEL(information, FloatVifScale, FLOAT_VIF_THREADS)
{
    write_terms<0>(args);
}

VH_KERNEL(sum_rows, VhRowSums, VH_ROW_SUM_THREADS)
{
    vh_sum_rows(args);
}

VH_KERNEL(resize, FloatVifResize, FLOAT_VIF_THREADS)
{
    const int x = (int)(blockIdx.x * FLOAT_VIF_THREADS + threadIdx.x);
    if (x < args.resampler.width)
        float_vif_resize_at(&args, x, (int)blockIdx.y);
}

/* The decimation by 2 with the usual windows, where neighbouring rows share most of their loads. */
template <int TAPS> VH_DEVICE void halve(const VhDecimation &work)
{
    constexpr int WIDTH = FLOAT_VIF_HALVE_WIDTH, INPUT_ROWS = 2 * (RUN - 1) + TAPS;
    static_assert(2 * (WIDTH - 1) + TAPS <= FLOAT_VIF_THREADS, "a thread for each column");
    __shared__ VhVector<float, 2> columns[RUN][FLOAT_VIF_THREADS / 2];
    const int thread = (int)threadIdx.x, left = (int)blockIdx.x * WIDTH;
    const int top = (int)blockIdx.y * RUN;
    float taps[TAPS], samples[INPUT_ROWS];
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        taps[k] = work.taps[VH_MIN(k, TAPS - 1 - k)];

    const int x = vh_mirror(2 * left - TAPS / 2 + thread, work.resampler.width);
    const VhFloatColumn column = vh_float_column(vh_decimate_source(work, blockIdx.z), x);
#pragma unroll
    for (int i = 0; i < INPUT_ROWS; i++)
        samples[i] = vh_column_at(column, vh_mirror(2 * top - TAPS / 2 + i, work.resampler.height));
#pragma unroll
    for (ptrdiff_t row = 0; row < RUN; row++)
        columns[row][thread / 2].at[thread % 2] = vh_filter_at(&samples[2 * row], 1, taps, TAPS);
    __syncthreads();

    const int out = thread % (FLOAT_VIF_THREADS / 2), first_row = thread / (FLOAT_VIF_THREADS / 2);
    if (out >= WIDTH || left + out >= work.width)
        return;
#pragma unroll
    for (int i = 0; i < RUN / 2; i++) {
        const int row = first_row + 2 * i;
#pragma unroll
        for (int k = 0; k < TAPS; k++)
            samples[k] = columns[row][out + k / 2].at[k % 2];
        if (top + row < work.height)
            vh_decimated_row(&work, (int)blockIdx.z, top + row)[left + out] =
                vh_filter_at(samples, 1, taps, TAPS);
    }
}

VH_KERNEL(halve_9, VhDecimation, FLOAT_VIF_THREADS)
{
    halve<9>(args);
}

VH_KERNEL(halve_5, VhDecimation, FLOAT_VIF_THREADS)
{
    halve<5>(args);
}

VH_KERNEL(decimate, VhDecimation, VH_DECIMATE_THREADS)
{
    vh_decimate(args);
}
