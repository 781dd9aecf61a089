/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ADM's kernels that also store the terms of its map. */
#include "metrics/adm/score_kernel.h"

VH_KERNEL(adm_map_scale0_8, AdmArgs, ADM_THREADS)
{
    score_tile<Wavelet<ADM_FROM_8_BITS, uint8_t, int16_t>, ADM_WITH_MAP>(args);
}

VH_KERNEL(adm_map_scale0_16, AdmArgs, ADM_THREADS)
{
    score_tile<Wavelet<ADM_FROM_16_BITS, uint16_t, int16_t>, ADM_WITH_MAP>(args);
}

VH_KERNEL(adm_map_scale1, AdmArgs, ADM_THREADS)
{
    score_tile<Wavelet<ADM_FROM_FINE, int16_t, int32_t>, ADM_WITH_MAP>(args);
}

VH_KERNEL(adm_map_scale2_3, AdmArgs, ADM_THREADS)
{
    score_tile<Wavelet<ADM_FROM_COARSE, int32_t, int32_t>, ADM_WITH_MAP>(args);
}
