/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Three kernels, each on plane blockIdx.y: the terms of every 8x8 block, a forecast for each run of
 * blocks, and the walk along the forecasts that gives the serial sum (see sum.h).
 */
#include "compute/kernel.h"
#include "metrics/psnr_hvs/psnr_hvs.h"

constexpr unsigned RUN_GROUPS = HVS_RUN_BLOCKS / VH_GROUP;
static_assert(HVS_ESTIMATE_BLOCKS == VH_GROUP, "one estimate a group");

VH_DEVICE unsigned plane_runs(const HvsSumArgs &args)
{
    const unsigned luma = args.luma_runs, chroma = args.chroma_runs;
    return blockIdx.y ? chroma : luma;
}

VH_DEVICE unsigned plane_first_run(const HvsSumArgs &args)
{
    return blockIdx.y ? args.luma_runs + (blockIdx.y - 1) * args.chroma_runs : 0;
}

template <typename Sample>
VH_DEVICE void load_block(VhPlane reference, VhPlane distorted, int x, int y, HvsPairs *samples)
{
#pragma unroll
    for (int i = 0; i < HVS_SIDE; i++) {
        const Sample *first = (const Sample *)reference.data + ((y + i) * reference.stride + x);
        const Sample *second = (const Sample *)distorted.data + ((y + i) * distorted.stride + x);
#pragma unroll
        for (int j = 0; j < HVS_SIDE; j++)
            samples[i * HVS_SIDE + j] = HvsPairs{first[j], second[j]};
    }
}

/* A block beyond the plane's last is compared with itself: its zeros change no sum. */
VH_DEVICE float compute_terms(const HvsTermsArgs &args, int block, float *terms)
{
    const VhPlane reference = vh_plane_of(args.reference, blockIdx.y);
    const int columns = hvs_blocks_along(reference.width);
    const bool inside = block < columns * hvs_blocks_along(reference.height);
    const VhPlane distorted = inside ? vh_plane_of(args.distorted, blockIdx.y) : reference;
    const int x = block % columns * HVS_BLOCK_STEP;
    const int y = inside ? block / columns * HVS_BLOCK_STEP : 0;

    HvsPairs samples[HVS_TERMS];
    if (args.wide)
        load_block<uint16_t>(reference, distorted, x, y, samples);
    else
        load_block<uint8_t>(reference, distorted, x, y, samples);
    return hvs_terms(samples, &args.weights[blockIdx.y], terms);
}

VH_KERNEL(psnr_hvs_terms, HvsTermsArgs, HVS_TERMS_THREADS)
{
    const unsigned pass_blocks = plane_runs(args.sum) * HVS_RUN_BLOCKS;
    const unsigned block = blockIdx.x * HVS_TERMS_THREADS + threadIdx.x;
    if (block >= pass_blocks)
        return;
    float terms[HVS_TERMS];
    const float rough_sum = compute_terms(args, (int)(args.pass * pass_blocks + block), terms);

    const unsigned slot = plane_first_run(args.sum) * HVS_RUN_BLOCKS + block;
    HvsRunTerms &run = args.sum.terms[slot / HVS_RUN_BLOCKS];
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i += HVS_QUAD)
        run.at[i / HVS_QUAD][slot % HVS_RUN_BLOCKS] =
            HvsQuad{terms[i], terms[i + 1], terms[i + 2], terms[i + 3]};
    const float estimate = vh_group_sum(rough_sum);
    if (vh_group_lane() == 0)
        args.sum.estimates[slot / HVS_ESTIMATE_BLOCKS] = estimate;
}

VH_DEVICE void load_terms(const HvsRunTerms &run, float *terms)
{
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i += HVS_QUAD) {
        const HvsQuad quad = run.at[i / HVS_QUAD][threadIdx.x];
#pragma unroll
        for (int j = 0; j < HVS_QUAD; j++)
            terms[i + j] = quad[j];
    }
}

/* For the map: each block's sum, as hvs_terms gives it. */
VH_KERNEL(psnr_hvs_map, HvsMapArgs, HVS_RUN_BLOCKS)
{
    float terms[HVS_TERMS], sums[2] = {};
    load_terms(args.terms[blockIdx.x], terms);
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++)
        sums[i % 2] += terms[i];
    const int block = (int)(blockIdx.x * HVS_RUN_BLOCKS + threadIdx.x);
    if (block < args.n_blocks)
        args.block_sums[block] = sums[0] + sums[1];
}

/* The chain of the group's rises up to and including this thread's. */
VH_DEVICE HvsRise chain_in_group(HvsRise rise)
{
#pragma unroll
    for (unsigned step = 1; step < VH_GROUP; step *= 2) {
        const HvsRise earlier = vh_group_read(rise, vh_group_lane() - step);
        if (vh_group_lane() >= step)
            rise = hvs_chain(earlier, rise);
    }
    return rise;
}

/* Roughly the sum on reaching run blockIdx.x. */
VH_DEVICE float estimate_before_run(const HvsSumArgs &args)
{
    __shared__ float group_sums[RUN_GROUPS];
    const float *estimates = args.estimates + plane_first_run(args) * HVS_RUN_ESTIMATES;
    float sum = 0;
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < blockIdx.x * HVS_RUN_ESTIMATES; i += HVS_RUN_BLOCKS)
        sum += estimates[i];
    sum = vh_group_sum(sum);
    if (vh_group_lane() == 0)
        group_sums[threadIdx.x / VH_GROUP] = sum;
    __syncthreads();
    float estimate = vh_bits_float(args.sums[blockIdx.y]);
    for (const float group_sum : group_sums)
        estimate += group_sum;
    return estimate;
}

VH_KERNEL(psnr_hvs_forecast, HvsSumArgs, HVS_RUN_BLOCKS)
{
    __shared__ HvsRise group_rises[HVS_CANDIDATES][RUN_GROUPS];
    if (blockIdx.x >= plane_runs(args))
        return;
    const unsigned run = plane_first_run(args) + blockIdx.x;
    float terms[HVS_TERMS];
    load_terms(args.terms[run], terms);
    HvsForecast forecast = hvs_forecast(estimate_before_run(args));
    HvsRise rises[HVS_CANDIDATES][HVS_LANES];
    hvs_measure(terms, forecast.binade, HVS_CANDIDATES, rises);
#pragma unroll
    for (int c = 0; c < HVS_CANDIDATES; c++) {
        const HvsRise rise = chain_in_group(rises[c][0]);
        if (vh_group_lane() == VH_GROUP - 1)
            group_rises[c][threadIdx.x / VH_GROUP] = rise;
    }
    __syncthreads();
    if (threadIdx.x > 0)
        return;
#pragma unroll
    for (int c = 0; c < HVS_CANDIDATES; c++)
        for (const HvsRise rise : group_rises[c])
            forecast.rises[c] = hvs_chain(forecast.rises[c], rise);
    args.forecasts[run] = forecast;
}

struct Stop {
    uint32_t sum;
    unsigned thread; /* the first whose rise was not applied; HVS_RUN_BLOCKS if all were */
};

/* Applies the threads' rises in order, for as long as the sum stays in its binade. */
VH_DEVICE Stop climb(uint32_t sum, HvsRise rise)
{
    __shared__ HvsRise group_rises[RUN_GROUPS];
    __shared__ Stop stop;
    const unsigned group = threadIdx.x / VH_GROUP, binade = hvs_binade(sum);
    const HvsRise through = chain_in_group(rise);
    const HvsRise up_to = vh_group_read(through, vh_group_lane() - 1);
    if (vh_group_lane() == VH_GROUP - 1)
        group_rises[group] = through;
    __syncthreads();
#pragma unroll
    for (unsigned earlier = 0; earlier < RUN_GROUPS - 1; earlier++) {
        const uint32_t raised = hvs_raise(sum, group_rises[earlier]);
        sum = earlier < group ? raised : sum;
    }
    const uint32_t before = vh_group_lane() ? hvs_raise(sum, up_to) : sum;
    const uint32_t after = hvs_raise(sum, through);
    if (hvs_binade(before) == binade && hvs_binade(after) != binade)
        stop = {before, threadIdx.x};
    if (hvs_binade(after) == binade && threadIdx.x == HVS_RUN_BLOCKS - 1)
        stop = {after, HVS_RUN_BLOCKS};
    __syncthreads();
    return stop;
}

/* Without a forecast. Only a block that leaves the binade is added term by term. */
VH_DEVICE uint32_t add_run(uint32_t sum, const HvsRunTerms &run)
{
    __shared__ uint32_t beyond;
    float terms[HVS_TERMS];
    load_terms(run, terms);
    for (unsigned next = 0;;) {
        HvsRise rise[1][HVS_LANES];
        hvs_measure(terms, hvs_binade(sum), 1, rise);
        const Stop stop = climb(sum, threadIdx.x >= next ? rise[0][0] : HvsRise{});
        if (stop.thread == HVS_RUN_BLOCKS)
            return stop.sum;
        if (threadIdx.x == stop.thread)
            beyond = hvs_add_in_order(stop.sum, terms, 0);
        __syncthreads();
        sum = beyond;
        next = stop.thread + 1;
    }
}

/* Here a thread holds a run's forecast. */
VH_KERNEL(psnr_hvs_add, HvsSumArgs, HVS_RUN_BLOCKS)
{
    const unsigned end = plane_first_run(args) + plane_runs(args);
    uint32_t sum = args.sums[blockIdx.y];
    for (unsigned first = plane_first_run(args); first < end; first += HVS_RUN_BLOCKS) {
        const unsigned run = first + threadIdx.x;
        const HvsForecast forecast = args.forecasts[VH_MIN(run, end - 1)];
        for (unsigned next = 0;;) {
            const bool waiting = threadIdx.x >= next && run < end;
            const Stop stop = climb(sum, waiting ? hvs_forecast_rise(forecast, sum) : HvsRise{});
            sum = stop.sum;
            if (stop.thread == HVS_RUN_BLOCKS)
                break;
            sum = add_run(sum, args.terms[first + stop.thread]);
            next = stop.thread + 1;
        }
    }
    if (threadIdx.x == 0)
        args.sums[blockIdx.y] = sum;
}
