/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/offset.h"

#include "compute/processor.h"
#include "match/signature.h"

/* An offset fits better if it leaves this share of its rival's mismatch, over all frames. */
#define ON_THE_WHOLE 0.85

/* A mismatch below this, an error of a quarter of an 8-bit step in each cell, is noise. */
#define NOISE 0.0625

static VhSignature signature_of(const VmafHipThumbnail *thumbnail, VhCpuLevel level)
{
    return vh_signature_of(thumbnail->cells, VMAFHIP_THUMBNAIL_WIDTH, VMAFHIP_THUMBNAIL_HEIGHT,
                           level);
}

/* Compares two offsets on the distorted frames that have a partner under both. */
static bool fits_better(const VhThumbnailRuns *runs, int offset, int rival)
{
    const VhCpuLevel level = vh_cpu_level();
    const int first = VH_MAX(0, -VH_MIN(offset, rival));
    const int end = VH_MIN(runs->n_distorted, runs->n_reference - VH_MAX(offset, rival));
    double sums[2] = {0};
    for (int i = first; i < end; i++) {
        const VhSignature ours = signature_of(&runs->distorted[i], level);
        for (int side = 0; side < 2; side++) {
            const VhSignature theirs =
                signature_of(&runs->reference[i + (side ? rival : offset)], level);
            sums[side] += NOISE + vh_mismatch(&ours, &theirs, vh_covariance(&ours, &theirs));
        }
    }
    return sums[0] < ON_THE_WHOLE * sums[1];
}

bool vh_find_offset(const VhThumbnailRuns *runs, int max_offset, int *offset)
{
    const int reach = VH_MIN(max_offset, VH_MAX(runs->n_distorted, runs->n_reference));
    int best = 0;
    for (int distance = 1; distance <= reach; distance++) {
        if (fits_better(runs, distance, best))
            best = distance;
        if (fits_better(runs, -distance, best))
            best = -distance;
    }
    /* If the true offset is out of reach, the one just beyond the best fits no worse. */
    const bool clear = fits_better(runs, best, best - 1) && fits_better(runs, best, best + 1);
    *offset = clear ? best : 0;
    return clear;
}
