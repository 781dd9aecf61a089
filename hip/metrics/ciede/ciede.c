/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CIEDE2000: the launch, and the step from the mean colour difference to the score. */
#include <math.h>

#include "base/thread.h"
#include "compute/launch_limit.h"
#include "metrics/ciede/state.h"

static CiedeTables tables;

static void fill_tables(void)
{
    for (int chroma = 0; chroma < 256; chroma++) {
        for (int luma = 0; luma < 256; luma++) {
            const CiedeLight rgb = ciede_signal(luma, chroma, chroma, ciede_range(8));
            tables.red[chroma][luma] = ciede_linear(rgb.at[0]);
            tables.blue[chroma][luma] = ciede_linear(rgb.at[2]);
        }
    }
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    if (geometry->n_planes < 3)
        return vh_fail(messages, -ENOTSUP, "ciede needs chroma planes, and the video is gray");
    CiedeState *s = state;
    s->format = (CiedeFormat){ciede_range(geometry->depth), geometry->chroma_shift_x,
                              geometry->chroma_shift_y, geometry->depth > 8};
    s->pixels = (double)geometry->width[0] * geometry->height[0];

    vh_add_output(needs, "ciede2000", NULL, 0);
    needs->reference_planes = needs->distorted_planes = VH_LUMA | VH_CHROMA;
    needs->results_size = sizeof(VhFixedSum);
    if (!s->format.wide) {
        static VhOnce once = VH_ONCE_INIT;
        vh_once(&once, fill_tables);
        needs->constants = &tables;
        needs->constants_size = sizeof tables;
    }
    return 0;
}

/* The kernel reads no neighbours, so a band of rows is as good as a picture. */
static void launch_band(const VhJob *job, CiedeArgs args, int top, int rows)
{
    for (int p = 0; p < 3; p++) {
        const int row = p ? top >> args.format.shift_y : top;
        args.reference[p].data = vh_row(args.reference[p], row, args.format.wide);
        args.distorted[p].data = vh_row(args.distorted[p], row, args.format.wide);
    }
    args.reference[0].height = rows;
    const VhDim grid = {VH_DIV_UP(args.reference[0].width, CIEDE_THREADS),
                        VH_DIV_UP(rows, CIEDE_TILE_HEIGHT), 1};
    vh_launch(job, args.format.wide ? "ciede_16" : "ciede_8", grid, (VhDim){CIEDE_THREADS, 1, 1},
              &args, sizeof args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    const CiedeArgs args = ciede_args(state, job);
    const VhPlane luma = args.reference[0];
    const int most = vh_most_blocks(luma.width * CIEDE_TILE_HEIGHT) * CIEDE_TILE_HEIGHT;
    for (int top = 0; top < luma.height; top += most)
        launch_band(job, args, top, VH_MIN(most, luma.height - top));
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const CiedeState *s = state;
    *(double *)record = 45 - 20 * log10(vh_fixed_sum_value(results, CIEDE_UNIT) / s->pixels);
}

static const VhKeyMeaning meanings[] = {
    {"ciede2000", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE, "Closeness of the colours, in dB."},
    {0},
};

const VhMetric vh_metric_ciede = {
    .name = "ciede",
    .meanings = meanings,
    .state_size = sizeof(CiedeState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_ciede_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
