/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI: a frame's launches. */
#include "metrics/cambi/state.h"

enum { MAX_BYTE_WINDOW = 127 };

int vh_cambi_rate_columns(int window)
{
    return window <= MAX_BYTE_WINDOW ? CAMBI_RATE_THREADS : CAMBI_RATE_THREADS / 2;
}

static const char *rate_kernel(int window)
{
    if (window <= 33)
        return "cambi_rate_33";
    if (window <= 65)
        return "cambi_rate_65";
    return window <= MAX_BYTE_WINDOW ? "cambi_rate_127" : "cambi_rate_255";
}

static void launch(const VhJob *job, const char *kernel, int columns, int rows, unsigned threads,
                   const CambiArgs *args)
{
    vh_launch(job, kernel, (VhDim){columns, rows, 1}, (VhDim){threads, 1, 1}, args, sizeof *args);
}

static void launch_view(const CambiConstants *constants, const CambiView *view, const VhJob *job,
                        CambiArgs args)
{
    launch(job, constants->depth > 8 ? "cambi_mark_16" : "cambi_mark_8",
           VH_DIV_UP(view->width, CAMBI_MARK_COLUMNS), VH_DIV_UP(view->height, CAMBI_MARK_ROWS),
           CAMBI_MARK_THREADS, &args);
    for (args.pass = 0; args.pass < CAMBI_SCALES; args.pass++) {
        const CambiScale *scale = &view->scales[args.pass];
        launch(job, "cambi_despeckle", VH_DIV_UP(scale->width, CAMBI_DESPECKLE_THREADS),
               VH_DIV_UP(scale->height, CAMBI_DESPECKLE_ROWS), CAMBI_DESPECKLE_THREADS, &args);
    }

    const CambiScale *totals = &view->scales[CAMBI_SCALES];
    launch(job, rate_kernel(view->window), totals->first_rate_block, 1, CAMBI_RATE_THREADS, &args);
    for (args.pass = 0; args.pass < CAMBI_DIGITS; args.pass++)
        launch(job, "cambi_pool", totals->first_pool_block, 1, CAMBI_POOL_THREADS, &args);
}

static void launch_heatmaps(const VhJob *job, CambiHeatArgs args)
{
    vh_launch(job, "cambi_heatmaps", (VhDim){VH_DIV_UP(args.count, CAMBI_POOL_THREADS), 1, 1},
              (VhDim){CAMBI_POOL_THREADS, 1, 1}, &args, sizeof args);
}

void vh_cambi_gpu(const void *state, const VhJob *job)
{
    const CambiState *s = state;
    for (int view = 0; view < s->n_views; view++) {
        CambiArgs args = cambi_args(s, job, view);
        if (view == 0 && job->terms)
            args.values = job->terms;
        launch_view(s->constants, &s->constants->views[view], job, args);
        if (view == 0 && s->heatmaps_path)
            launch_heatmaps(job, cambi_heat_args(s, job, args.values));
    }
}
