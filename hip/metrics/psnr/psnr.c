/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR: options, the launch, and the step from squared error to decibels. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "metrics/psnr/state.h"

#define FIELD(field) .name = #field, .offset = offsetof(PsnrState, field)
static const VhOption options[] = {
    {FIELD(enable_chroma), .type = VH_OPTION_BOOL, .initial = true, .adds_outputs = true},
    {FIELD(enable_mse), .type = VH_OPTION_BOOL, .adds_outputs = true},
    {FIELD(enable_apsnr), .type = VH_OPTION_BOOL, .adds_outputs = true},
    {FIELD(reduced_hbd_peak), .type = VH_OPTION_BOOL},
    {FIELD(min_sse), .type = VH_OPTION_DOUBLE, .max = DBL_MAX},
    {0},
};

enum { TOTAL_FRAMES = 3, N_TOTALS };

static void describe_map(const PsnrState *s, int width, int height, VhMapRecipe *map)
{
    *map = (VhMapRecipe){.brightest = 0.01F, .root_scale = true};
    vh_add_layer(map, (VhLayer){0, width, height, width, .weight = 1 / (float)s->peak_squared}, 1,
                 1);
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const char *const keys[3][3] = {
        {"psnr_y", "mse_y", "apsnr_y"},
        {"psnr_cb", "mse_cb", "apsnr_cb"},
        {"psnr_cr", "mse_cr", "apsnr_cr"},
    };
    (void)messages;
    PsnrState *s = state;
    const int depth = geometry->depth;
    const uint64_t peak = s->reduced_hbd_peak ? 255U << (depth - 8) : (1U << depth) - 1;
    s->peak_squared = peak * peak;
    s->wide = depth > 8;
    s->n_planes = s->enable_chroma && geometry->n_planes > 1 ? 3 : 1;

    for (int p = 0; p < s->n_planes; p++) {
        s->samples[p] = (uint64_t)geometry->width[p] * geometry->height[p];
        const double least_mse = s->min_sse / (double)s->samples[p];
        s->ceiling[p] =
            s->min_sse > 0 ? ceil(10 * log10((double)s->peak_squared / least_mse)) : 6 * depth + 12;
        vh_add_output(needs, keys[p][0], NULL, 0);
        if (s->enable_mse)
            vh_add_output(needs, keys[p][1], NULL, 0);
        if (s->enable_apsnr)
            needs->aggregates[needs->n_aggregates++] = keys[p][2];
    }
    needs->reference_planes = needs->distorted_planes = (1U << s->n_planes) - 1;
    needs->results_size = needs->record_size = 3 * sizeof(uint64_t);
    /* libvmaf's apsnr covers the frames that n_subsample skips. */
    needs->every_frame = s->enable_apsnr;
    needs->n_totals = s->enable_apsnr ? N_TOTALS : 0;
    describe_map(s, geometry->width[0], geometry->height[0], &needs->map);
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    const PsnrState *s = state;
    const PsnrArgs args = psnr_args(job);
    const VhDim grid = {VH_DIV_UP(args.reference[0].height, PSNR_BLOCK_ROWS), s->n_planes, 1};
    vh_launch(job, s->wide ? "psnr_16" : "psnr_8", grid, (VhDim){PSNR_THREADS, 1, 1}, &args,
              sizeof args);
    if (job->terms)
        vh_launch(job, s->wide ? "psnr_map_16" : "psnr_map_8",
                  (VhDim){VH_DIV_UP(args.reference[0].width, PSNR_THREADS), grid.x, 1},
                  (VhDim){PSNR_THREADS, 1, 1}, &args, sizeof args);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)state;
    (void)local;
    memcpy(record, results, 3 * sizeof(uint64_t));
}

static void finalize(const void *state, const VhWindow *window, double *outputs)
{
    const PsnrState *s = state;
    const uint64_t *squared_error = vh_window_at(window, 0);
    for (int p = 0; p < s->n_planes; p++) {
        const double mse = (double)squared_error[p] / (double)s->samples[p];
        *outputs++ = fmin(10 * log10((double)s->peak_squared / fmax(mse, 1e-16)), s->ceiling[p]);
        if (s->enable_mse)
            *outputs++ = mse;
    }
}

static void add_totals(const void *state, const void *record, VhTotal *totals)
{
    const PsnrState *s = state;
    const uint64_t *squared_error = record;
    for (int p = 0; p < s->n_planes; p++)
        totals[p] += squared_error[p];
    totals[TOTAL_FRAMES]++;
}

static void aggregate(const void *state, const VhTotal *totals, double *aggregates)
{
    const PsnrState *s = state;
    const double peak_squared = (double)s->peak_squared;
    for (int p = 0; p < s->n_planes; p++) {
        const double samples = (double)(totals[TOTAL_FRAMES] * s->samples[p]);
        const double apsnr = 10 * (log10(peak_squared) + log10(samples) - log10((double)totals[p]));
        aggregates[p] = fmin(apsnr, ceil(10 * log10(peak_squared * samples * 2)));
    }
}

static const VhKeyMeaning meanings[] = {
    {"psnr", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE, "Plain error of each pixel's brightness, in dB."},
    {"psnr_c[br]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "Plain error of a colour plane, in dB."},
    {"apsnr", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "PSNR of all frames' summed error, in dB."},
    {"mse", VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Mean squared error of one plane."},
    {0},
};

const VhMetric vh_metric_psnr = {
    .name = "psnr",
    .meanings = meanings,
    .has_map = true,
    .options = options,
    .state_size = sizeof(PsnrState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_psnr_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
    .finalize = finalize,
    .add_totals = add_totals,
    .aggregate = aggregate,
};
