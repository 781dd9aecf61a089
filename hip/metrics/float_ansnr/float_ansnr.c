/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Anti-noise SNR: the launch, and the step from energies to decibels. */
#include "metrics/common/sums/float_peak.h"
#include "metrics/common/sums/term_pairs_host.h"
#include "metrics/float_ansnr/state.h"

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    (void)messages;
    AnsnrState *s = state;
    *s = (AnsnrState){geometry->depth, geometry->width[0], geometry->height[0]};
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->gpu_scratch_size = vh_term_band_size(s->width, vh_gpu_band_rows(s->width, s->height));
    needs->local_size = sizeof(AnsnrTile);
    needs->results_size = 2 * sizeof(float) * s->height;
    vh_add_output(needs, "float_ansnr", "float_ansnr", 0);
    vh_add_output(needs, "float_anpsnr", NULL, 0);
    return 0;
}

static void launch_terms(const VhJob *job, const void *state, VhTermBand band)
{
    AnsnrArgs args = ansnr_args(state, job);
    args.band = band;
    const VhDim grid = {VH_DIV_UP(band.width, ANSNR_BLOCK_WIDTH),
                        VH_DIV_UP(band.bottom - band.top, ANSNR_BLOCK_ROWS), 1};
    vh_launch(job, "energies", grid, (VhDim){ANSNR_THREADS, 1, 1}, &args, sizeof args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    vh_sum_terms_gpu(job, job->reference[0].plane[0], job->results, launch_terms, state);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const AnsnrState *s = state;
    const VhTermPair energy = vh_term_totals(results, s->height);
    const float signal = energy.first, noise = energy.second;
    double *outputs = record;
    outputs[0] = noise == 0 ? vh_float_psnr_cap(s->depth) : 10 * log10((double)(signal / noise));
    outputs[1] = vh_float_psnr(noise, s->width, s->height, s->depth);
}

static const VhKeyMeaning meanings[] = {
    {"ansnr", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE, "Signal against noise after smoothing, in dB."},
    {"anpsnr", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE,
     "Peak signal against noise after smoothing, in dB."},
    {0},
};

const VhMetric vh_metric_float_ansnr = {
    .name = "float_ansnr",
    .meanings = meanings,
    .features = (const char *const[]){"float_ansnr", NULL},
    .state_size = sizeof(AnsnrState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_float_ansnr_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
