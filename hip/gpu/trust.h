/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Remembers, until the process ends, which GPUs have been wrong. Any thread may call these. */
#ifndef VH_GPU_TRUST_H
#define VH_GPU_TRUST_H

#include "vmafhip.h"

/* `backend` is HIP or CUDA. */
void vh_distrust(VmafHipBackend backend, int index);
bool vh_is_distrusted(VmafHipBackend backend, int index);
bool vh_any_is_distrusted(void);

#endif
