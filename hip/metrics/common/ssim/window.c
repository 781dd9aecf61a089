/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/launch_limit.h"
#include "metrics/common/ssim/decibels.h"
#include "metrics/common/ssim/window_host.h"

/* Tall blocks repeat less of the margin, but a small level needs many blocks to fill a GPU. */
static int block_rows(int height)
{
    const int stages = vh_clamp(height / 180, 4, 12);
    return stages * VH_SSIM_STAGE_ROWS - VH_SSIM_MARGIN;
}

void vh_ssim_setup(VhSsimState *s, const VhGeometry *geometry, size_t shrink_size, VhNeeds *needs)
{
    VhSsimPyramid *pyramid = &s->pyramid;
    pyramid->depth = geometry->depth;
    size_t floats = 0;
    for (int i = pyramid->first_scored; i < pyramid->n_levels; i++) {
        VhSsimLevel *level = &pyramid->levels[i];
        level->start = (uint32_t)floats;
        floats += i ? 2 * vh_ssim_plane_size(level) : 0;
        level->block_rows = block_rows(level->height);
        level->first_block = pyramid->n_blocks;
        pyramid->n_blocks += VH_DIV_UP(level->width - VH_SSIM_MARGIN, VH_SSIM_THREADS) *
                             VH_DIV_UP(level->height - VH_SSIM_MARGIN, level->block_rows);
    }
    s->decibel_ceiling = vh_decibel_ceiling(geometry, s->clip_db);

    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->constants = pyramid;
    needs->constants_size = sizeof *pyramid;
    needs->cpu_scratch_size = needs->gpu_scratch_size = floats * sizeof(float);
    needs->local_size = VH_MAX(sizeof(VhSsimLines), shrink_size);
    needs->results_size = pyramid->n_levels * sizeof(VhSsimSums);
}

VhSsimArgs vh_ssim_args(const VhJob *job)
{
    return (VhSsimArgs){
        .reference = job->reference[0].plane[0],
        .distorted = job->distorted[0].plane[0],
        .pyramid = job->constants,
        .scratch = job->scratch,
        .sums = job->results,
    };
}

void vh_ssim_launch(const VhSsimState *s, const VhJob *job, const char *module, const char *kernel,
                    VhSsimArgs args, int end_block)
{
    const VhSsimLevel *largest = &s->pyramid.levels[s->pyramid.first_scored];
    const int most = vh_most_blocks(VH_SSIM_THREADS * largest->block_rows);
    for (; args.first_block < end_block; args.first_block += most)
        vh_launch_from(job, module, kernel,
                       (VhDim){VH_MIN(most, end_block - args.first_block), 1, 1},
                       (VhDim){VH_SSIM_THREADS, 1, 1}, &args, sizeof args);
}

void vh_ssim_score_gpu(const VhSsimState *s, const VhJob *job)
{
    const VhSsimPyramid *pyramid = &s->pyramid;
    const int second = pyramid->first_scored + 1;
    const int n_first =
        second < pyramid->n_levels ? pyramid->levels[second].first_block : pyramid->n_blocks;
    VhSsimArgs args = vh_ssim_args(job);
    args.fused_sums = job->fused_results;
    vh_ssim_launch(s, job, "float_ssim", "float_ssim_score", args, n_first);
}

double vh_ssim_mean(const VhSsimState *s, const VhSsimSums *sums, int level, int term)
{
    const VhSsimLevel *size = &s->pyramid.levels[level];
    const double sum = vh_fixed_sum_value(&sums[level].of[term], VH_SSIM_UNIT);
    const int windows = (size->width - VH_SSIM_MARGIN) * (size->height - VH_SSIM_MARGIN);
    return (float)(sum / windows - VH_SSIM_RAISE);
}

double vh_ssim_output(const VhSsimState *s, double score)
{
    return s->enable_db ? vh_similarity_decibels(score, s->decibel_ceiling) : score;
}
