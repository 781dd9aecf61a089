/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/trust.h"

#include <stdatomic.h>

static atomic_uint_fast64_t distrusted;

/* Beyond a vendor's 32nd, GPUs share a bit, which errs on the safe side. */
static uint64_t bit_of(VmafHipBackend backend, int index)
{
    return UINT64_C(1) << ((backend == VMAFHIP_BACKEND_HIP ? 0 : 32) + (unsigned)index % 32);
}

void vh_distrust(VmafHipBackend backend, int index)
{
    atomic_fetch_or(&distrusted, bit_of(backend, index));
}

bool vh_is_distrusted(VmafHipBackend backend, int index)
{
    return atomic_load(&distrusted) & bit_of(backend, index);
}

bool vh_any_is_distrusted(void)
{
    return atomic_load(&distrusted);
}
