/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/speed/speed.h"

void VH_CPU_NAME(vh_speed_cpu)(const void *state, const VhJob *job)
{
    vh_speed_shrink(state, job, VH_CPU_NAME(vh_decimate_cpu));
}
