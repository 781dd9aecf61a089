/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_lines.h"
#include "metrics/float_ssim/state.h"

/* A task takes one band of one side. */
static void shrink_band(void *context, int index, void *local)
{
    const VhSsimArgs *args = context;
    const VhFloatSource source = vh_ssim_source(args, 0, index % 2);
    const int width = args->pyramid->levels[1].width, factor = args->factor;
    const int top = index / 2 * VH_SSIM_SHRINK_ROWS;
    const int end = VH_MIN(top + VH_SSIM_SHRINK_ROWS, args->pyramid->levels[1].height);
    const float weight = float_ssim_box_weight(factor);
    double *sums = local;
    float *line = (float *)(sums + width);

    for (int y = top; y < end; y++) {
        for (int x = 0; x < width; x++)
            sums[x] = 0;
        for (int down = 0; down < factor; down++) {
            vh_load_bordered_line(line, &source, float_ssim_box_start(0, factor),
                                  float_ssim_box_start(y, factor) + down, width * factor,
                                  vh_reflect);
            for (int across = 0; across < factor; across++)
                for (int x = 0; x < width; x++)
                    sums[x] = vh_add_product(sums[x], line[x * factor + across], weight, false);
        }
        float *row = vh_ssim_plane(args, 1, index % 2) + (ptrdiff_t)y * vh_float_stride(width);
        for (int x = 0; x < width; x++)
            row[x] = (float)sums[x];
    }
}

void VH_CPU_NAME(vh_float_ssim_cpu)(const void *state, const VhJob *job)
{
    const VhSsimState *s = state;
    if (s->scale > 1) {
        VhSsimArgs args = vh_ssim_args(job);
        args.factor = s->scale;
        const int bands = VH_DIV_UP(s->pyramid.levels[1].height, VH_SSIM_SHRINK_ROWS);
        vh_parallel_for(job, 2 * bands, shrink_band, &args);
    }
    VH_CPU_NAME(vh_ssim_score_cpu)(s, job);
}
