/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Floating-point SSIM: options, the size at which it is taken, and the launches. */
#include "metrics/float_ssim/state.h"

static const VhOption options[] = {
    VH_SSIM_SWITCH(enable_lcs, .adds_outputs = true),
    VH_SSIM_SWITCH(enable_db),
    VH_SSIM_SWITCH(clip_db),
    {.name = "scale", .offset = offsetof(VhSsimState, scale), .type = VH_OPTION_INT, .max = 10},
    {0},
};

/* libvmaf adds one for an odd size, whatever the factor. */
static int shrunk(int size, int factor)
{
    return factor > 1 ? size / factor + size % 2 : size;
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    VhSsimState *s = state;
    const int width = geometry->width[0], height = geometry->height[0];
    if (!s->scale)
        s->scale = VH_MAX((VH_MIN(width, height) + 128) / 256, 1);
    const VhSsimLevel scored = {.width = shrunk(width, s->scale),
                                .height = shrunk(height, s->scale)};
    if (scored.width < VH_SSIM_TAPS || scored.height < VH_SSIM_TAPS)
        return vh_fail(messages, -ENOTSUP,
                       "float_ssim needs at least %dx%d pixels, and %dx%d at scale %d leaves %dx%d",
                       VH_SSIM_TAPS, VH_SSIM_TAPS, width, height, s->scale, scored.width,
                       scored.height);

    s->pyramid.first_scored = s->scale > 1;
    s->pyramid.n_levels = s->pyramid.first_scored + 1;
    s->pyramid.levels[0] = (VhSsimLevel){.width = width, .height = height};
    s->pyramid.levels[s->pyramid.first_scored] = scored;
    vh_ssim_setup(s, geometry, scored.width * (sizeof(double) + s->scale * sizeof(float)), needs);

    static const char *const keys[] = {"float_ssim", "float_ssim_l", "float_ssim_c",
                                       "float_ssim_s"};
    for (int term = 0; term < (s->enable_lcs ? VH_SSIM_TERMS : 1); term++)
        vh_add_output(needs, keys[term], term ? NULL : keys[0], 0);
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    const VhSsimState *s = state;
    if (s->scale > 1) {
        VhSsimArgs args = vh_ssim_args(job);
        args.factor = s->scale;
        const VhSsimLevel *level = &s->pyramid.levels[1];
        const VhDim block = {FLOAT_SSIM_SHRINK_COLUMNS, FLOAT_SSIM_SHRINK_ROWS, 1};
        const VhDim grid = {VH_DIV_UP(level->width, block.x), VH_DIV_UP(level->height, block.y), 2};
        vh_launch(job, "float_ssim_shrink", grid, block, &args, sizeof args);
    }
    vh_ssim_score_gpu(s, job);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const VhSsimState *s = state;
    double *outputs = record;
    for (int term = 0; term < (s->enable_lcs ? VH_SSIM_TERMS : 1); term++)
        outputs[term] = vh_ssim_mean(s, results, s->pyramid.first_scored, term);
    outputs[0] = vh_ssim_output(s, outputs[0]);
}

const VhMetric vh_metric_float_ssim = {
    .name = "float_ssim",
    .options = options,
    .features = (const char *const[]){"float_ssim", NULL},
    .state_size = sizeof(VhSsimState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_float_ssim_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
