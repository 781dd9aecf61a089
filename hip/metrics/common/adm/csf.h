/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Contrast sensitivity: how much a band of a scale counts, for a display and a viewing distance. */
#ifndef VH_METRICS_COMMON_ADM_CSF_H
#define VH_METRICS_COMMON_ADM_CSF_H

#include "metrics/common/adm/setup.h"

typedef enum AdmCsf {
    ADM_CSF_WATSON,    /* Watson, Yang, Solomon and Villasenor, 1997 */
    ADM_CSF_BARTEN,    /* as simplified in HDR-VDP-2 */
    ADM_CSF_BLEND,     /* of those two, in tables */
    ADM_CSF_BLEND_MAE, /* the same, fitted anew */
    ADM_CSF_DLM,       /* Li, Zhang, Ma and Ngan, 2011 */
} AdmCsf;

/* Fails for a display that a blend has no table for. */
int vh_adm_csf(AdmCsf csf, const AdmOptions *options, float weights[ADM_SCALES][ADM_BANDS],
               const VmafHipMessages *messages);

#endif
