/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/sums/power_sums_kernel.h"

VH_KERNEL(squared_error_8, VhPowerSums, VH_POWER_THREADS)
{
    vh_add_powers<uint8_t, 1>(args);
}

VH_KERNEL(squared_error_16, VhPowerSums, VH_POWER_THREADS)
{
    vh_add_powers<uint16_t, 1>(args);
}
