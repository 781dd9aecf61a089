/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/adm/score_kernel.h"

VH_KERNEL(adm_scale0_8, AdmArgs, ADM_THREADS)
{
    score_tile<Wavelet<ADM_FROM_8_BITS, uint8_t, int16_t>, ADM_ALONE>(args);
}

VH_KERNEL(adm_scale0_16, AdmArgs, ADM_THREADS)
{
    score_tile<Wavelet<ADM_FROM_16_BITS, uint16_t, int16_t>, ADM_ALONE>(args);
}

VH_KERNEL(adm_scale1, AdmArgs, VH_ROOM_FOR(3, ADM_THREADS))
{
    score_tile<Wavelet<ADM_FROM_FINE, int16_t, int32_t>, ADM_ALONE>(args);
}

VH_KERNEL(adm_scale2_3, AdmArgs, VH_ROOM_FOR(3, ADM_THREADS))
{
    score_tile<Wavelet<ADM_FROM_COARSE, int32_t, int32_t>, ADM_ALONE>(args);
}
