/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Multi-scale SSIM: options, the launches, and the product over the scales. */
#include <math.h>
#include <string.h>

#include "metrics/float_ms_ssim/state.h"

enum { LEVELS = VH_SSIM_MAX_LEVELS, MIN_SIDE = VH_SSIM_TAPS << (LEVELS - 1) };

static const VhOption options[] = {
    VH_SSIM_SWITCH(enable_lcs, .adds_outputs = true),
    VH_SSIM_SWITCH(enable_db),
    VH_SSIM_SWITCH(clip_db),
    {0},
};

#define KEY(term, level) "float_ms_ssim_" #term "_scale" #level
#define KEYS(term) KEY(term, 0), KEY(term, 1), KEY(term, 2), KEY(term, 3), KEY(term, 4)
static const char *const term_keys[] = {KEYS(l), KEYS(c), KEYS(s)};

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    VhSsimState *s = state;
    const int width = geometry->width[0], height = geometry->height[0];
    if (width < MIN_SIDE || height < MIN_SIDE)
        return vh_fail(messages, -ENOTSUP, "float_ms_ssim needs at least %dx%d pixels, not %dx%d",
                       MIN_SIDE, MIN_SIDE, width, height);
    s->pyramid.n_levels = LEVELS;
    for (int i = 0; i < LEVELS; i++) {
        s->pyramid.levels[i].width = VH_DIV_UP(width, 1 << i);
        s->pyramid.levels[i].height = VH_DIV_UP(height, 1 << i);
    }
    vh_ssim_setup(s, geometry, sizeof(MsSsimLines), needs);

    vh_add_output(needs, "float_ms_ssim", "float_ms_ssim", 0);
    for (size_t i = 0; s->enable_lcs && i < VH_COUNT(term_keys); i++)
        vh_add_output(needs, term_keys[i], NULL, 0);
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    const VhSsimState *s = state;
    VhSsimArgs args = vh_ssim_args(job);
    for (args.level = 1; args.level < LEVELS; args.level++) {
        const VhSsimLevel *level = &s->pyramid.levels[args.level];
        const VhDim grid = {VH_DIV_UP(level->width, MS_SSIM_BLOCK_COLUMNS),
                            VH_DIV_UP(level->height, MS_SSIM_BLOCK_ROWS), 2};
        vh_launch(job, "float_ms_ssim_halve", grid, (VhDim){MS_SSIM_THREADS, 1, 1}, &args,
                  sizeof args);
    }
    args.first_block = s->pyramid.levels[1].first_block;
    vh_ssim_launch(s, job, "float_ms_ssim", "float_ms_ssim_score", args, s->pyramid.n_blocks);
    vh_ssim_score_gpu(s, job);
}

/* float_ssim of the unshrunk pictures is our first level. */
static bool can_fuse(const void *state, const VhMetric *other, const void *other_state)
{
    (void)state;
    return !strcmp(other->name, "float_ssim") && ((const VhSsimState *)other_state)->scale == 1;
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    /* Wang, Simoncelli and Bovik's exponents. Luminance counts only at the last scale. */
    static const float exponents[LEVELS] = {0.0448F, 0.2856F, 0.3001F, 0.2363F, 0.1333F};
    (void)local;
    const VhSsimState *s = state;
    double *outputs = record;
    double product = 1;
    for (int level = 0; level < LEVELS; level++) {
        double factor = 1;
        for (int term = VH_SSIM_LUMINANCE; term < VH_SSIM_TERMS; term++) {
            const double mean = vh_ssim_mean(s, results, level, term);
            if (term != VH_SSIM_LUMINANCE || level == LEVELS - 1)
                factor *= pow(mean, exponents[level]);
            if (s->enable_lcs)
                outputs[1 + (term - VH_SSIM_LUMINANCE) * LEVELS + level] = mean;
        }
        product *= factor;
    }
    outputs[0] = vh_ssim_output(s, product);
}

static const VhKeyMeaning meanings[] = {
    {"ms_ssim", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE, "Likeness of structure at five scales, up to 1."},
    {"ms_ssim_[lcs]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "A part of MS-SSIM, at one scale."},
    {0},
};

const VhMetric vh_metric_float_ms_ssim = {
    .name = "float_ms_ssim",
    .meanings = meanings,
    .options = options,
    .features = (const char *const[]){"float_ms_ssim", NULL},
    .state_size = sizeof(VhSsimState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_float_ms_ssim_cpu),
    .run_gpu = run_gpu,
    .can_fuse = can_fuse,
    .reduce = reduce,
};
