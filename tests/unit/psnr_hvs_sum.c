/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS's parallel sum against the serial one, on terms that no picture would give. */
#include <math.h>
#include <string.h>

#include "metrics/psnr_hvs/state.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/one_frame.h"

/* The luma has more runs than one thread block holds forecasts. */
enum { MAX_LUMA_RUNS = HVS_RUN_BLOCKS + 3, CHROMA_RUNS = 2, PASSES = 2 };
enum { MAX_RUNS = MAX_LUMA_RUNS + 2 * CHROMA_RUNS, RUN_TERMS = HVS_RUN_BLOCKS * HVS_TERMS };

typedef enum Sequence { TIES, SPARSE, JUMPS, STALLING, SMOOTH, ZEROS, N_SEQUENCES } Sequence;

/* What the kernels are given. */
static struct {
    float estimates[MAX_RUNS][HVS_RUN_ESTIMATES];
    _Alignas(256) HvsRunTerms terms[MAX_RUNS];
} given;
static int luma_runs;

/* The next term, made to suit the sum that it will be added to. */
static float next_term(Sequence sequence, float sum, uint64_t *seed)
{
    const float ulp = sum > 0 ? nextafterf(sum, INFINITY) - sum : 1;
    const uint32_t dice = next_random(seed);
    const float fraction = (float)(next_random(seed) >> 8) * 0x1p-24F;
    switch (sequence) {
    case TIES:
        return ulp * (float)(dice % (dice >> 20 ? 6 : 1U << 20)) / 2;
    case SPARSE:
        return dice % 5000 ? 0 : fraction * 100;
    case JUMPS:
        return dice % 4000 || sum > 1e25F ? ulp * (float)(dice >> 30) / 2 : sum * fraction * 100;
    case STALLING:
        return sum > 0 ? ulp * fraction * 0.51F : 1;
    case SMOOTH:
        return fraction * fraction;
    default:
        return 0;
    }
}

static float *term_at(int run, int index)
{
    const int term = index % HVS_TERMS;
    return (float *)&given.terms[run].at[term / HVS_QUAD][index / HVS_TERMS] + term % HVS_QUAD;
}

/* Returns the serial sum of the runs, gone through once for each pass. */
static float fill_plane(int first_run, int n_runs, Sequence sequence, float skew, uint64_t *seed)
{
    float sum = 0;
    memset(given.estimates[first_run], 0, n_runs * sizeof given.estimates[0]);
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < n_runs * RUN_TERMS; i++) {
            const int run = first_run + i / RUN_TERMS, index = i % RUN_TERMS;
            if (pass == 0) {
                *term_at(run, index) = next_term(sequence, sum, seed);
                given.estimates[run][index / HVS_TERMS / HVS_ESTIMATE_BLOCKS] +=
                    skew * *term_at(run, index);
            }
            sum += *term_at(run, index);
        }
    }
    return sum;
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    (void)state, (void)geometry, (void)messages;
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->constants = &given;
    needs->constants_size = (char *)&given.terms[luma_runs + 2 * CHROMA_RUNS] - (char *)&given;
    needs->gpu_scratch_size = MAX_RUNS * sizeof(HvsForecast);
    needs->results_size = 3 * sizeof(float);
    vh_add_output(needs, "y", NULL, 0);
    vh_add_output(needs, "cb", NULL, 0);
    vh_add_output(needs, "cr", NULL, 0);
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    (void)state;
    char *on_device = (char *)job->constants;
    const HvsSumArgs args = {
        .terms = (HvsRunTerms *)(on_device + ((char *)given.terms - (char *)&given)),
        .estimates = (float *)on_device,
        .forecasts = job->scratch,
        .sums = job->results,
        .luma_runs = luma_runs,
        .chroma_runs = CHROMA_RUNS,
    };
    for (int pass = 0; pass < PASSES; pass++)
        vh_psnr_hvs_launch_sum(job, &args);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)state, (void)local;
    for (int p = 0; p < 3; p++)
        ((double *)record)[p] = ((const float *)results)[p];
}

/* `skew` multiplies the estimates from which the kernels forecast. */
static void expect_serial_sums(int runs, Sequence first_sequence, float skew, uint64_t seed)
{
    /* The name selects the kernels. */
    static const VhMetric sum_only = {
        .name = "psnr_hvs", .state_size = 1, .setup = setup, .run_gpu = run_gpu, .reduce = reduce};
    MockSettings settings = mock_defaults();
    settings.wave = seed % 2 ? 64 : 32;
    mock_configure(settings);

    luma_runs = runs;
    float expected[3];
    for (int p = 0; p < 3; p++)
        expected[p] = fill_plane(p ? runs + (p - 1) * CHROMA_RUNS : 0, p ? CHROMA_RUNS : runs,
                                 (first_sequence + p) % N_SEQUENCES, skew, &seed);
    const OneFrame frame = {&sum_only, .geometry = vh_geometry(2, 2, 8, VMAFHIP_CHROMA_420)};
    const Outputs got = score_one_frame(&frame, VMAFHIP_BACKEND_HIP);
    for (int p = 0; p < 3; p++)
        CHECK_THAT(got.at[p] == expected[p], "sequence %u, skew %g, plane %d: %a, not %a",
                   first_sequence, skew, p, got.at[p], expected[p]);
}

static void kernels_give_the_serial_sum(void)
{
    for (Sequence sequence = TIES; sequence < N_SEQUENCES; sequence++)
        expect_serial_sums(9, sequence, 1, sequence);
    expect_serial_sums(MAX_LUMA_RUNS, SMOOTH, 1, 7);
}

static void wrong_forecasts_change_no_bit(void)
{
    static const float skews[] = {0, 0.4F, 2.5F, 1e6F};
    for (size_t i = 0; i < VH_COUNT(skews); i++) {
        expect_serial_sums(7, TIES, skews[i], 10 + i);
        expect_serial_sums(7, STALLING, skews[i], 21 + i);
    }
}

/* One vector of blocks, as the CPU takes it. Returns whether the forecast served. */
static bool expect_chained_rises(float start, Sequence sequence, uint64_t *seed)
{
    HvsFloats terms[HVS_TERMS];
    float sum = start;
    for (int i = 0; i < HVS_LANES * HVS_TERMS; i++) {
        const float term = next_term(sequence, sum, seed);
        terms[i % HVS_TERMS][i / HVS_TERMS] = term;
        sum += term;
    }
    HvsForecast forecast = hvs_forecast(start);
    HvsRise rises[HVS_CANDIDATES][HVS_LANES];
    hvs_measure(terms, forecast.binade, HVS_CANDIDATES, rises);
    for (int c = 0; c < HVS_CANDIDATES; c++)
        for (int lane = 0; lane < HVS_LANES; lane++)
            forecast.rises[c] = hvs_chain(forecast.rises[c], rises[c][lane]);

    const uint32_t before = vh_float_bits(start), after = vh_float_bits(sum);
    const uint32_t raised = hvs_raise(before, hvs_forecast_rise(forecast, before));
    const bool stays = hvs_binade(after) == hvs_binade(before);
    CHECK_THAT(stays ? raised == after : hvs_binade(raised) != hvs_binade(before),
               "sequence %u from %a: %x, not %x", sequence, start, raised, after);
    return stays;
}

static void a_rise_is_exact_or_leaves_the_binade(void)
{
    enum { TRIALS = 12000 };
    uint64_t seed = 1;
    int served = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        /* Anywhere in a binade, or just under its top. */
        const uint32_t top = (120 + next_random(&seed) % 40) << HVS_MANTISSA_BITS;
        const uint32_t below = next_random(&seed) % (trial / N_SEQUENCES % 2 ? 600 : HVS_TOO_HIGH);
        served += expect_chained_rises(vh_bits_float(top - below), trial % N_SEQUENCES, &seed);
    }
    CHECK(served > TRIALS / 10 && served < TRIALS - TRIALS / 10);
}

int main(void)
{
    RUN(a_rise_is_exact_or_leaves_the_binade);
    RUN(kernels_give_the_serial_sum);
    RUN(wrong_forecasts_change_no_bit);
    return check_exit_status();
}
