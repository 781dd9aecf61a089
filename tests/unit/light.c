/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From samples to linear light. */
#include <stdlib.h>

#include "base/memory.h"
#include "compute/executor.h"
#include "kernel/light_plain_c.h"
#include "picture/light.h"
#include "support/check.h"
#include "support/pictures.h"

static void powers_are_nearly_exact(void)
{
    double worst = 0;
    for (int i = 1; i <= 100000; i++) {
        const float x = (float)i / 100000;
        worst = fmax(worst, fabs(vh_exp2(40 * x - 20) / exp2((double)(40 * x - 20)) - 1));
        worst = fmax(worst, fabs(vh_log2(x) - log2((double)x)) / fmax(1, -log2((double)x)));
        worst = fmax(worst, fabs(vh_gamma(x, 2.4F) - pow(x, 2.4)));
    }
    CHECK_THAT(worst < 2e-7, "%g", worst);
    CHECK(vh_pow(0, 0.4F) == 0 && vh_pow(1, 0.4F) == 1);
}

static void curves_meet_their_standards_points(void)
{
    CHECK(fabs(vh_curve_light(0.580689F, VH_CURVE_PQ) - 1.0) < 1e-4 &&
          fabs(vh_pq_light(1) - 10000.0) < 1);
    const float scene = vh_hlg_scene_light(0.75F);
    CHECK(fabs(vh_hlg_display((VhRgb){scene, scene, scene}).g - 1.0) < 1e-3);
    CHECK(fabs(vh_srgb_light(0.5F) - 0.21404114) < 1e-7 &&
          fabs(vh_srgb_light(0.04F) - 0.04 / 12.92) < 1e-9);
    const VhRgbMatrix xyz = vh_primaries_to_xyz(VH_PRIMARIES_2020);
    CHECK(fabs(xyz.at[3] - 0.2627) < 1e-5 && fabs(xyz.at[5] - 0.0593) < 1e-5);
}

/* The loop against the plain C version, and the kernels' arithmetic against the loop. */
static void check_picture(int width, int height, VmafHipChroma chroma, VhWorkers *workers)
{
    const VhGeometry geometry = vh_geometry(width, height, 10, chroma);
    PlainClip clip = make_clip(geometry, 1, PATTERN_NOISE, width);
    const PlainPlane *planes = clip.frames[0].reference;
    VhExecutor executor = {.workers = workers};
    VhJob job = {.geometry = &geometry, .executor = &executor};
    job.derived[VH_REFERENCE][0] = vh_alloc_aligned(vh_light_size(&geometry));
    for (int p = 0; p < geometry.n_planes; p++)
        job.reference[0].plane[p] =
            (VhPlane){planes[p].data, planes[p].width, planes[p].height, planes[p].stride};
    vh_light.run_cpu[VH_CPU_BASE](NULL, &job, VH_REFERENCE);

    const VhSignal signal = vh_signal_of(&job, VH_REFERENCE);
    double worst = 0;
    int n_unequal = 0;
    for (int at = 0; at < width * height; at++) {
        const int x = at % width, y = at / width;
        double expected[3];
        VhRgb quad[4];
        plain_c_signal(&geometry, planes, x, y, expected);
        const bool whole = (x | 3) < width;
        if (whole)
            vh_signal_quad(&signal, x & ~3, y, true, quad);
        for (int c = 0; c < 3; c++) {
            const VhPlane light = vh_light_plane(&job, VH_REFERENCE, c);
            const float got = ((const float *)light.data)[y * light.stride + x];
            worst = fmax(worst, fabs(got - pow(expected[c], 2.4)));
            if (whole)
                n_unequal +=
                    got !=
                    vh_gamma((float[]){quad[x % 4].r, quad[x % 4].g, quad[x % 4].b}[c], 2.4F);
        }
    }
    CHECK_THAT(worst < 7e-7 && !n_unequal, "%dx%d, layout %d: %g, %d", width, height, (int)chroma,
               worst, n_unequal);
    free(job.derived[VH_REFERENCE][0]);
    free_clip(&clip);
}

static void light_follows_from_the_samples(void)
{
    static const int sizes[][2] = {{1, 1}, {2, 3}, {5, 4}, {33, 19}, {257, 7}, {514, 6}};
    VhWorkers *workers;
    CHECK(vh_workers_create(&workers, 1, 0, NULL) == 0);
    for (size_t i = 0; i < VH_COUNT(sizes); i++)
        for (VmafHipChroma chroma = VMAFHIP_CHROMA_420; chroma <= VMAFHIP_CHROMA_NONE; chroma++)
            check_picture(sizes[i][0], sizes[i][1], chroma, workers);
    vh_workers_destroy(&workers);
}

int main(void)
{
    RUN(powers_are_nearly_exact);
    RUN(curves_meet_their_standards_points);
    RUN(light_follows_from_the_samples);
    return check_exit_status();
}
