/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's side of window.h. */
#ifndef VH_METRICS_COMMON_SSIM_WINDOW_HOST_H
#define VH_METRICS_COMMON_SSIM_WINDOW_HOST_H

#include "metrics/common/ssim/window.h"
#include "metrics/metric.h"

typedef struct VhSsimState {
    bool enable_lcs, enable_db, clip_db;
    int scale; /* only float_ssim has it */

    double decibel_ceiling;
    VhSsimPyramid pyramid;
} VhSsimState;

#define VH_SSIM_SWITCH(field, ...)                                                                 \
    {.name = #field, .offset = offsetof(VhSsimState, field), .type = VH_OPTION_BOOL, __VA_ARGS__}

/* The CPU's pieces of work. */
enum {
    VH_SSIM_TILE_COLUMNS = 256,
    VH_SSIM_TILE_ROWS = 192,
    VH_SSIM_TILE_STRIDE = VH_SSIM_TILE_COLUMNS + 16,
    VH_SSIM_SHRINK_ROWS = 16,
};

typedef struct VhSsimLines {
    float moments[VH_SSIM_MOMENTS][VH_SSIM_TILE_STRIDE];
    float across[VH_SSIM_MOMENTS][VH_SSIM_TAPS][VH_SSIM_TILE_STRIDE]; /* a ring of rows */
    float means[VH_SSIM_MOMENTS][VH_SSIM_TILE_STRIDE];
} VhSsimLines;

/*
 * Completes a pyramid that has its levels' sizes, first_scored and n_levels, and asks for its
 * memory. shrink_size is what the metric's own CPU tasks need of a thread's buffer.
 */
void vh_ssim_setup(VhSsimState *s, const VhGeometry *geometry, size_t shrink_size, VhNeeds *needs);

VhSsimArgs vh_ssim_args(const VhJob *job);

/* Scores the levels, once those are made. */
VH_CPU_DECLARE(VhRun, vh_ssim_score_cpu);
/* Likewise the first scored level alone, which has no negative pixels. */
void vh_ssim_score_gpu(const VhSsimState *s, const VhJob *job);
/* Runs a kernel that scores, on the blocks from args.first_block to before `end_block`. */
void vh_ssim_launch(const VhSsimState *s, const VhJob *job, const char *module, const char *kernel,
                    VhSsimArgs args, int end_block);

/* Rounded to a float, as libvmaf's is. */
double vh_ssim_mean(const VhSsimState *s, const VhSsimSums *sums, int level, int term);

/* The score as it is logged. */
double vh_ssim_output(const VhSsimState *s, double score);

#endif
