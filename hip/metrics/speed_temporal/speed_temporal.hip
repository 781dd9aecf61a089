/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shrinking the planes is all that SpEED does for each sample. */
#include "metrics/common/filters/decimate_kernel.h"

VH_KERNEL(decimate, VhDecimation, VH_DECIMATE_THREADS)
{
    vh_decimate(args);
}
