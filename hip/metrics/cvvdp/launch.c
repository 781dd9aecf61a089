/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/cvvdp/state.h"

static void launch(const VhJob *job, const char *kernel, VhDim grid, const void *args, size_t size)
{
    vh_launch(job, kernel, grid, (VhDim){CVVDP_THREADS, 1, 1}, args, size);
}

/* A thread for every four pixels. */
static VhDim quads_of(int width, int rows)
{
    return (VhDim){VH_DIV_UP(width, 4 * CVVDP_THREADS), rows, 1};
}

void vh_cvvdp_show_gpu(const void *state, const VhJob *job, int side)
{
    const CvvdpShowArgs args = cvvdp_show_args(state, job, side);
    launch(job, "cvvdp_show", quads_of(job->geometry->width[0], job->geometry->height[0]), &args,
           sizeof args);
}

static void halve(const VhJob *job, const CvvdpCompareArgs *pictures, int level, int top,
                  int bottom)
{
    CvvdpHalveArgs args = {cvvdp_picture(pictures, level), cvvdp_picture(pictures, level + 1),
                           VH_MAX(top, 0), bottom};
    args.bottom = VH_MIN(bottom, args.coarse.height);
    const VhDim grid = {VH_DIV_UP(args.coarse.width, CVVDP_THREADS),
                        VH_DIV_UP(args.bottom - args.top, CVVDP_HALVED_ROWS), CVVDP_PLANES};
    launch(job, "cvvdp_halve_rows", grid, &args, sizeof args);
}

static void compare(const VhJob *job, CvvdpCompareArgs args, int first_block, int end_block)
{
    args.pyramid = job->constants;
    args.first_block = first_block;
    if (end_block > first_block)
        launch(job, args.terms ? "cvvdp_map" : "cvvdp_compare",
               (VhDim){end_block - first_block, 1, 1}, &args, sizeof args);
}

static void score_strip(const CvvdpState *s, const VhJob *job, CvvdpCompareArgs pictures, int top)
{
    pictures.top = VH_MAX(top - CVVDP_STRIP_MARGIN, 0);
    const CvvdpPicture finest = cvvdp_picture(&pictures, 0);
    const int bottom = VH_MIN(top + CVVDP_STRIP_ROWS, finest.height);
    const int n_rows = VH_MIN(bottom + CVVDP_STRIP_MARGIN, finest.height) - finest.top;
    for (int side = 0; side < 2; side++) {
        const CvvdpPerceiveArgs args = cvvdp_perceive_args(s, job, side, finest);
        launch(job, "cvvdp_perceive", quads_of(finest.width, n_rows), &args, sizeof args);
    }
    const int coarse_margin = CVVDP_BLUR_REACH / 2 + 1;
    halve(job, &pictures, 0, top / 2 - coarse_margin, bottom / 2 + coarse_margin);
    const int across = VH_DIV_UP(finest.width, CVVDP_BLOCK_COLUMNS);
    compare(job, pictures, top / CVVDP_SUM_ROWS * across,
            VH_DIV_UP(bottom, CVVDP_SUM_ROWS) * across);
}

static void map_baseband(const VhJob *job, CvvdpCompareArgs args)
{
    args.pyramid = job->constants;
    launch(job, "cvvdp_baseband", (VhDim){1, 1, 1}, &args, sizeof args);
}

void vh_cvvdp_gpu(const void *state, const VhJob *job)
{
    const CvvdpState *s = state;
    const CvvdpLevel *levels = s->pyramid.levels;
    const CvvdpCompareArgs pictures = {&s->pyramid, job->scratch, job->results, job->terms, 0, 0};
    for (int top = 0; top < levels[0].height; top += CVVDP_STRIP_ROWS)
        score_strip(s, job, pictures, top);
    for (int level = 1; level < s->pyramid.n_bands; level++)
        halve(job, &pictures, level, 0, levels[level + 1].height);
    compare(job, pictures, levels[1].first_block, levels[s->pyramid.n_bands].first_block);
    if (job->terms)
        map_baseband(job, pictures);
}
