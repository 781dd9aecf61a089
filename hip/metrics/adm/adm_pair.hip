/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ADM's kernels that also compute the sums of a fused instance, whose gain limit is 1. */
#include "metrics/adm/score_kernel.h"
#include "metrics/common/registers.h"

VH_KERNEL(adm_pair_scale0_8, AdmArgs, VH_ROOM_FOR(3, ADM_THREADS))
{
    score_tile<Wavelet<ADM_FROM_8_BITS, uint8_t, int16_t>, ADM_FUSED>(args);
}

VH_KERNEL(adm_pair_scale0_16, AdmArgs, VH_ROOM_FOR(3, ADM_THREADS))
{
    score_tile<Wavelet<ADM_FROM_16_BITS, uint16_t, int16_t>, ADM_FUSED>(args);
}

VH_KERNEL(adm_pair_scale1, AdmArgs, VH_ROOM_FOR(2, ADM_THREADS))
{
    score_tile<Wavelet<ADM_FROM_FINE, int16_t, int32_t>, ADM_FUSED>(args);
}

VH_KERNEL(adm_pair_scale2_3, AdmArgs, VH_ROOM_FOR(2, ADM_THREADS))
{
    score_tile<Wavelet<ADM_FROM_COARSE, int32_t, int32_t>, ADM_FUSED>(args);
}
