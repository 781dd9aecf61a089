/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * PSNR-HVS on the CPU. No terms are kept: each run is measured as it is computed, and the few runs
 * whose forecast does not serve are computed again.
 */
#include <string.h>

#include "metrics/psnr_hvs/state.h"

/* What the threads have measured of a plane so far. It steers the forecasts, not the result. */
typedef struct Progress {
    uint64_t sum, blocks;
} Progress;

typedef struct Work {
    const HvsState *state;
    const VhJob *job;
    HvsForecast *forecasts[3];
    Progress progress[3];
} Work;

/* `count` blocks side by side. */
typedef struct Blocks {
    int plane, row, column, count;
} Blocks;

typedef uint64_t Octets __attribute__((vector_size(8 * HVS_LANES)));
typedef uint32_t Words __attribute__((vector_size(4 * HVS_LANES)));

/* The 8 bytes at each lane's offset. */
VH_INLINE void gather(const uint8_t *bytes, const int offsets[HVS_LANES], Words words[2])
{
    Octets octets;
    for (int lane = 0; lane < HVS_LANES; lane++) {
        uint64_t octet;
        memcpy(&octet, bytes + offsets[lane], sizeof octet);
        octets[lane] = octet;
    }
    words[0] = __builtin_convertvector(octets, Words);
    words[1] = __builtin_convertvector(octets >> 32, Words);
}

/* Pairs the samples in 8 bytes of each picture. */
VH_INLINE void load_pairs(const uint8_t *reference, const uint8_t *distorted,
                          const int offsets[HVS_LANES], bool wide, HvsPairs *samples)
{
    Words first[2], second[2];
    gather(reference, offsets, first);
    gather(distorted, offsets, second);
    for (int i = 0; i < 4; i++) {
        const Words a = first[i / 2], b = second[i / 2];
        const Words pairs = i % 2 ? a >> 16 | (b & 0xffff0000) : (a & 0xffff) | b << 16;
        *samples++ = (HvsPairs)(wide ? pairs : pairs & 0x00ff00ff);
        if (!wide)
            *samples++ = (HvsPairs)(pairs >> 8 & 0x00ff00ff);
    }
}

/* Lanes beyond the last block repeat it. */
VH_INLINE void load_blocks(const VhJob *job, Blocks blocks, bool wide, HvsPairs samples[HVS_TERMS])
{
    int offsets[HVS_LANES];
    for (int lane = 0; lane < HVS_LANES; lane++)
        offsets[lane] = (blocks.column + VH_MIN(lane, blocks.count - 1)) * HVS_BLOCK_STEP << wide;
    for (int i = 0; i < HVS_SIDE; i++, samples += HVS_SIDE) {
        const int y = blocks.row * HVS_BLOCK_STEP + i;
        const uint8_t *reference = vh_row(job->reference[0].plane[blocks.plane], y, wide);
        const uint8_t *distorted = vh_row(job->distorted[0].plane[blocks.plane], y, wide);
        load_pairs(reference, distorted, offsets, wide, samples);
        if (wide)
            load_pairs(reference + 8, distorted + 8, offsets, wide, samples + HVS_SIDE / 2);
    }
}

/* At most HVS_LANES blocks. Returns the rough sum of each. */
static HvsFloats compute_terms(const Work *work, Blocks blocks, HvsFloats terms[restrict HVS_TERMS])
{
    HvsPairs samples[HVS_TERMS];
    if (work->state->depth > 8)
        load_blocks(work->job, blocks, true, samples);
    else
        load_blocks(work->job, blocks, false, samples);
    return hvs_terms(samples, &work->state->weights[blocks.plane], terms);
}

static Blocks run_at(const HvsState *state, int plane, int index)
{
    const int row_runs = hvs_cpu_row_runs(state, plane);
    const int column = index % row_runs * HVS_CPU_RUN_BLOCKS;
    return (Blocks){plane, index / row_runs, column,
                    VH_MIN(HVS_CPU_RUN_BLOCKS, state->columns[plane] - column)};
}

static Blocks lanes_of(Blocks run, int first)
{
    return (Blocks){run.plane, run.row, run.column + first, VH_MIN(HVS_LANES, run.count - first)};
}

/* Rows are handed out in order, so the blocks done are mostly those before the run. */
static float estimate_before(const Work *work, Blocks run)
{
    const Progress *progress = &work->progress[run.plane];
    const uint64_t sum = __atomic_load_n(&progress->sum, __ATOMIC_RELAXED);
    const uint64_t done = __atomic_load_n(&progress->blocks, __ATOMIC_RELAXED);
    const int before = run.row * work->state->columns[run.plane] + run.column;
    return done ? (float)sum / (float)done * (float)before : 0;
}

static void store_block_sums(const Work *work, Blocks blocks, HvsFloats sums)
{
    const HvsState *s = work->state;
    const size_t first = (size_t)blocks.row * s->columns[blocks.plane] + blocks.column;
    memcpy(work->job->terms + s->layers[blocks.plane] + first, &sums, blocks.count * sizeof(float));
}

static HvsForecast measure_run(Work *work, Blocks run)
{
    HvsForecast forecast = hvs_forecast(estimate_before(work, run));
    float rough_sum = 0;
    for (int first = 0; first < run.count; first += HVS_LANES) {
        const Blocks blocks = lanes_of(run, first);
        HvsFloats terms[HVS_TERMS];
        HvsRise rises[HVS_CANDIDATES][HVS_LANES];
        const HvsFloats rough_sums = compute_terms(work, blocks, terms);
        if (work->job->terms)
            store_block_sums(work, blocks, rough_sums);
        hvs_measure(terms, forecast.binade, HVS_CANDIDATES, rises);
        for (int lane = 0; lane < blocks.count; lane++) {
            rough_sum += rough_sums[lane];
            for (int c = 0; c < HVS_CANDIDATES; c++)
                forecast.rises[c] = hvs_chain(forecast.rises[c], rises[c][lane]);
        }
    }
    __atomic_fetch_add(&work->progress[run.plane].sum, (uint64_t)rough_sum, __ATOMIC_RELAXED);
    __atomic_fetch_add(&work->progress[run.plane].blocks, run.count, __ATOMIC_RELAXED);
    return forecast;
}

/* The rows of the three planes are numbered through. */
static void measure_row(void *context, int row, void *local)
{
    (void)local;
    Work *work = context;
    int plane = 0;
    while (plane < 2 && row >= work->state->rows[plane])
        row -= work->state->rows[plane++];
    const int row_runs = hvs_cpu_row_runs(work->state, plane);
    for (int index = row * row_runs; index < (row + 1) * row_runs; index++)
        work->forecasts[plane][index] = measure_run(work, run_at(work->state, plane, index));
}

static uint32_t add_run_in_order(const Work *work, Blocks run, uint32_t sum)
{
    for (int first = 0; first < run.count; first += HVS_LANES) {
        const Blocks blocks = lanes_of(run, first);
        HvsFloats terms[HVS_TERMS];
        compute_terms(work, blocks, terms);
        for (int lane = 0; lane < blocks.count; lane++)
            sum = hvs_add_in_order(sum, terms, lane);
    }
    return sum;
}

static void add_plane(void *context, int plane, void *local)
{
    (void)local;
    const Work *work = context;
    const int n_runs = work->state->rows[plane] * hvs_cpu_row_runs(work->state, plane);
    uint32_t sum = 0;
    for (int index = 0; index < n_runs; index++) {
        const uint32_t raised =
            hvs_raise(sum, hvs_forecast_rise(work->forecasts[plane][index], sum));
        sum = hvs_binade(raised) == hvs_binade(sum)
                  ? raised
                  : add_run_in_order(work, run_at(work->state, plane, index), sum);
    }
    ((uint32_t *)work->job->results)[plane] = sum;
}

void VH_CPU_NAME(vh_psnr_hvs_cpu)(const void *state, const VhJob *job)
{
    const HvsState *s = state;
    Work work = {.state = s, .job = job, .forecasts = {job->scratch}};
    for (int p = 0; p < 2; p++)
        work.forecasts[p + 1] = work.forecasts[p] + (ptrdiff_t)s->rows[p] * hvs_cpu_row_runs(s, p);
    vh_parallel_for(job, s->rows[0] + s->rows[1] + s->rows[2], measure_row, &work);
    vh_parallel_for(job, 3, add_plane, &work);
}
