/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SSIM: options, the launch, and the step from summed loss to the score. */
#include "metrics/common/ssim/decibels.h"
#include "metrics/ssim/state.h"

#define FIELD(field) .name = #field, .offset = offsetof(SsimState, field)
static const VhOption options[] = {
    {FIELD(enable_db), .type = VH_OPTION_BOOL},
    {FIELD(clip_db), .type = VH_OPTION_BOOL},
    {0},
};

static double summed_line_weights(int size)
{
    double sum = 0;
    for (int at = 0; at < size; at++)
        sum += ssim_line_weight(at, size);
    return sum;
}

static void describe_map(const SsimState *s, int width, int height, VhMapRecipe *map)
{
    const float weight = (float)(SSIM_LOSS_UNIT * width * height / s->total_weight);
    *map = (VhMapRecipe){.brightest = 1, .root_scale = true};
    vh_add_layer(map, (VhLayer){0, width, height, width, .weight = weight}, 1, 1);
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    (void)messages;
    SsimState *s = state;
    s->wide = geometry->depth > 8;
    s->is_fast = geometry->depth <= SSIM_FAST_DEPTH;
    s->stabilisers = ssim_stabilisers(geometry->depth);
    s->total_weight =
        summed_line_weights(geometry->width[0]) * summed_line_weights(geometry->height[0]);
    s->decibel_ceiling = vh_decibel_ceiling(geometry, s->clip_db);

    vh_add_output(needs, "ssim", NULL, 0);
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->local_size = sizeof(SsimStrip);
    needs->results_size = sizeof(VhFixedSum);
    describe_map(s, geometry->width[0], geometry->height[0], &needs->map);
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    const SsimState *s = state;
    const SsimArgs args = ssim_args(s, job);
    const VhDim grid = {VH_DIV_UP(args.reference.width, SSIM_TILE_WIDTH),
                        VH_DIV_UP(args.reference.height, SSIM_TILE_HEIGHT), 1};
    const VhDim block = {SSIM_THREADS, 1, 1};
    const char *wide_kernel = s->is_fast ? "ssim_10" : "ssim_16";
    if (job->terms)
        vh_launch_from(job, "ssim_map", s->wide ? "ssim_map_16" : "ssim_map_8", grid, block, &args,
                       sizeof args);
    else
        vh_launch(job, s->wide ? wide_kernel : "ssim_8", grid, block, &args, sizeof args);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const SsimState *s = state;
    const double ssim = 1 - vh_fixed_sum_value(results, SSIM_LOSS_UNIT) / s->total_weight;
    *(double *)record = s->enable_db ? vh_similarity_decibels(ssim, s->decibel_ceiling) : ssim;
}

static const VhKeyMeaning meanings[] = {
    {"ssim", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE,
     "Likeness of local structure. Equal pictures score 1."},
    {"ssim_[lcs]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL,
     "A part of SSIM: luminance, contrast or structure."},
    {0},
};

const VhMetric vh_metric_ssim = {
    .name = "ssim",
    .meanings = meanings,
    .has_map = true,
    .options = options,
    .state_size = sizeof(SsimState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_ssim_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
