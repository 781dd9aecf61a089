/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS: what the launches and the kernels share. */
#ifndef VH_METRICS_PSNR_HVS_H
#define VH_METRICS_PSNR_HVS_H

#include "metrics/psnr_hvs/block.h"
#include "metrics/psnr_hvs/sum.h"

enum {
    HVS_RUN_BLOCKS = 256,    /* consecutive blocks with one forecast; a thread each */
    HVS_TERMS_THREADS = 128, /* fewer, as these need many registers */
    HVS_ESTIMATE_BLOCKS = 32,
    HVS_RUN_ESTIMATES = HVS_RUN_BLOCKS / HVS_ESTIMATE_BLOCKS,
    HVS_QUAD = 4,
};

typedef float HvsQuad __attribute__((vector_size(HVS_QUAD * sizeof(float))));

/* Laid out so that neighbouring threads move neighbouring quads of terms. */
typedef struct HvsRunTerms {
    HvsQuad at[HVS_TERMS / HVS_QUAD][HVS_RUN_BLOCKS];
} HvsRunTerms;

/* One pass. Each array holds the runs of Y, then of Cb, then of Cr. */
typedef struct HvsSumArgs {
    HvsRunTerms *terms;
    float *estimates; /* the rough sum of each HVS_ESTIMATE_BLOCKS blocks */
    HvsForecast *forecasts;
    uint32_t *sums; /* by plane; carried from pass to pass */
    int luma_runs, chroma_runs;
} HvsSumArgs;

typedef struct HvsTermsArgs {
    VhPlane reference[3], distorted[3];
    const HvsWeights *weights; /* by plane */
    HvsSumArgs sum;
    int pass;
    bool wide;
} HvsTermsArgs;

/* One plane of one pass. */
typedef struct HvsMapArgs {
    const HvsRunTerms *terms;
    float *block_sums;
    int n_blocks;
} HvsMapArgs;

#endif
