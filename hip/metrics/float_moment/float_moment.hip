/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/sums/power_sums_kernel.h"

VH_KERNEL(moments_8, VhPowerSums, VH_POWER_THREADS)
{
    vh_add_powers<uint8_t, VH_POWER_SUMS>(args);
}

VH_KERNEL(moments_16, VhPowerSums, VH_POWER_THREADS)
{
    vh_add_powers<uint16_t, VH_POWER_SUMS>(args);
}
