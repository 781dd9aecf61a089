/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS: the weights, the launches, and the step from summed error to decibels. */
#include <math.h>

#include "metrics/psnr_hvs/sensitivity.h"
#include "metrics/psnr_hvs/state.h"

enum {
    MAX_DEPTH = 12,
    PASS_RUNS = 1024, /* 64 MiB of terms, which is all of a 2160p 4:2:0 picture */
};

/* Of each plane, in the score of all three. */
#define LUMA_SHARE 0.8
#define CHROMA_SHARE 0.1

static void fill_weights(HvsWeights *weights, int plane)
{
    for (int high = 0; high < HVS_SIDE; high++) {
        for (int low = 0; low <= high; low++) {
            const int w = hvs_weight_index(high * HVS_SIDE + low);
            weights->sensitivity[w] = hvs_sensitivity[plane][high][low];
            const double scaled = weights->sensitivity[w] * 0.3885746225901003;
            weights->masking[w] = (float)(scaled * scaled);
        }
    }
}

static int check_geometry(const VhGeometry *geometry, const VmafHipMessages *messages)
{
    if (geometry->n_planes < 3)
        return vh_fail(messages, -ENOTSUP, "psnr_hvs needs chroma planes, and the video is gray");
    if (geometry->depth > MAX_DEPTH)
        return vh_fail(messages, -ENOTSUP, "psnr_hvs takes at most %d bits, and the video has %d",
                       MAX_DEPTH, geometry->depth);
    if (geometry->width[1] < HVS_SIDE || geometry->height[1] < HVS_SIDE)
        return vh_fail(messages, -ENOTSUP,
                       "psnr_hvs needs at least %dx%d pixels in this chroma layout, not %dx%d",
                       HVS_SIDE << geometry->chroma_shift_x, HVS_SIDE << geometry->chroma_shift_y,
                       geometry->width[0], geometry->height[0]);
    return 0;
}

static size_t runs_in_pass(const HvsState *s)
{
    return (size_t)s->luma_runs + 2 * (size_t)s->chroma_runs;
}

static void set_up_passes(HvsState *s)
{
    const int luma_runs = VH_DIV_UP(s->columns[0] * s->rows[0], HVS_RUN_BLOCKS);
    const int chroma_runs = VH_DIV_UP(s->columns[1] * s->rows[1], HVS_RUN_BLOCKS);
    s->passes = VH_DIV_UP(luma_runs + 2 * chroma_runs, PASS_RUNS);
    s->luma_runs = VH_DIV_UP(luma_runs, s->passes);
    s->chroma_runs = VH_DIV_UP(chroma_runs, s->passes);
}

/* A block's cell is what it does not share with the next blocks, so the cells end short of the
 * edges. */
static void describe_map(HvsState *s, const VhGeometry *geometry, VhMapRecipe *map)
{
    const double peak = (1 << s->depth) - 1,
                 area = (double)geometry->width[0] * geometry->height[0];
    *map = (VhMapRecipe){.brightest = 0.01F, .root_scale = true};
    for (int p = 0; p < 3; p++) {
        const int columns = s->columns[p], rows = s->rows[p];
        const int width = HVS_BLOCK_STEP << (p ? geometry->chroma_shift_x : 0);
        const int height = HVS_BLOCK_STEP << (p ? geometry->chroma_shift_y : 0);
        const double covered = (double)columns * width * rows * height / area;
        const float weight =
            (float)((p ? CHROMA_SHARE : LUMA_SHARE) / (covered * HVS_TERMS * peak * peak));
        s->layers[p] = vh_add_layer(map, (VhLayer){0, columns, rows, columns, .weight = weight},
                                    width, height);
    }
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const char *const keys[3] = {"psnr_hvs_y", "psnr_hvs_cb", "psnr_hvs_cr"};
    const int error = check_geometry(geometry, messages);
    if (error)
        return error;

    HvsState *s = state;
    s->depth = geometry->depth;
    for (int p = 0; p < 3; p++) {
        fill_weights(&s->weights[p], p);
        s->columns[p] = hvs_blocks_along(geometry->width[p]);
        s->rows[p] = hvs_blocks_along(geometry->height[p]);
        needs->cpu_scratch_size += sizeof(HvsForecast) * s->rows[p] * hvs_cpu_row_runs(s, p);
        vh_add_output(needs, keys[p], NULL, 0);
    }
    vh_add_output(needs, "psnr_hvs", NULL, 0);
    set_up_passes(s);
    describe_map(s, geometry, &needs->map);

    needs->reference_planes = needs->distorted_planes = VH_LUMA | VH_CHROMA;
    needs->constants = s->weights;
    needs->constants_size = sizeof s->weights;
    needs->gpu_scratch_size = runs_in_pass(s) * (sizeof(HvsRunTerms) + sizeof(HvsForecast) +
                                                 HVS_RUN_ESTIMATES * sizeof(float));
    needs->results_size = 3 * sizeof(uint32_t);
    return 0;
}

void vh_psnr_hvs_launch_sum(const VhJob *job, const HvsSumArgs *args)
{
    const VhDim block = {HVS_RUN_BLOCKS, 1, 1};
    vh_launch(job, "psnr_hvs_forecast", (VhDim){args->luma_runs, 3, 1}, block, args, sizeof *args);
    vh_launch(job, "psnr_hvs_add", (VhDim){1, 3, 1}, block, args, sizeof *args);
}

static void launch_map(const HvsState *s, const VhJob *job, int pass)
{
    const HvsRunTerms *terms = job->scratch;
    for (int p = 0; p < 3; p++) {
        const int runs = p ? s->chroma_runs : s->luma_runs, first = pass * runs * HVS_RUN_BLOCKS;
        const HvsMapArgs args = {terms, job->terms + s->layers[p] + first,
                                 s->columns[p] * s->rows[p] - first};
        vh_launch(job, "psnr_hvs_map", (VhDim){runs, 1, 1}, (VhDim){HVS_RUN_BLOCKS, 1, 1}, &args,
                  sizeof args);
        terms += runs;
    }
}

static void run_gpu(const void *state, const VhJob *job)
{
    const HvsState *s = state;
    HvsTermsArgs args = {
        .weights = job->constants,
        .sum = {.sums = job->results, .luma_runs = s->luma_runs, .chroma_runs = s->chroma_runs},
        .wide = s->depth > 8,
    };
    args.sum.terms = job->scratch;
    args.sum.forecasts = (HvsForecast *)(args.sum.terms + runs_in_pass(s));
    args.sum.estimates = (float *)(args.sum.forecasts + runs_in_pass(s));
    for (int p = 0; p < 3; p++) {
        args.reference[p] = job->reference[0].plane[p];
        args.distorted[p] = job->distorted[0].plane[p];
    }

    const VhDim grid = {s->luma_runs * (HVS_RUN_BLOCKS / HVS_TERMS_THREADS), 3, 1};
    for (args.pass = 0; args.pass < s->passes; args.pass++) {
        vh_launch(job, "psnr_hvs_terms", grid, (VhDim){HVS_TERMS_THREADS, 1, 1}, &args,
                  sizeof args);
        vh_psnr_hvs_launch_sum(job, &args.sum);
        if (job->terms)
            launch_map(s, job, args.pass);
    }
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const HvsState *s = state;
    const uint32_t *sums = results;
    double *outputs = record;
    const int peak = (1 << s->depth) - 1;
    double error[3];
    for (int p = 0; p < 3; p++) {
        const int terms = s->columns[p] * s->rows[p] * HVS_TERMS;
        error[p] = vh_bits_float(sums[p]) / (float)terms / (float)(peak * peak);
        outputs[p] = -10 * log10(error[p]);
    }
    outputs[3] = -10 * log10(LUMA_SHARE * error[0] + CHROMA_SHARE * (error[1] + error[2]));
}

static const VhKeyMeaning meanings[] = {
    {"psnr_hvs", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE, "Error weighted by how visible it is, in dB."},
    {"psnr_hvs_[yc]*", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "PSNR-HVS of one plane, in dB."},
    {0},
};

const VhMetric vh_metric_psnr_hvs = {
    .name = "psnr_hvs",
    .meanings = meanings,
    .has_map = true,
    .state_size = sizeof(HvsState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_psnr_hvs_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
