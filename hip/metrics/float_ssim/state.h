/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_FLOAT_SSIM_STATE_H
#define VH_METRICS_FLOAT_SSIM_STATE_H

#include "metrics/common/ssim/window_host.h"
#include "metrics/float_ssim/float_ssim.h"

VH_CPU_DECLARE(VhRun, vh_float_ssim_cpu);

#endif
