/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The derived picture that colour metrics share: linear light with BT.709's primaries, and white at
 * 1. HDR goes above 1, and colours outside those primaries below 0.
 */
#ifndef VH_PICTURE_LIGHT_H
#define VH_PICTURE_LIGHT_H

#include "compute/job.h"
#include "picture/curves.h"

extern const VhDerivation vh_light;
size_t vh_light_size(const VhGeometry *geometry);

/* Red, green or blue, as floats. Rows are aligned, and what lies between them is garbage. */
VhPlane vh_light_plane(const VhJob *job, int side, int channel);

/*
 * That light is of a picture on mid-gray. A metric that has backgrounds of its own for alpha asks
 * for no derivation, and makes both sides' light in its scratch memory: `room` has twice
 * vh_light_size. It gets back the job in which vh_light_plane finds that light, with
 * `hdr_white` cd/m2 of an HDR side at 1.
 */
typedef void VhMakeLight(const VhJob *job, const VhLightArgs *args);
VhMakeLight vh_make_light_gpu;
VH_CPU_DECLARE(VhMakeLight, vh_make_light_cpu);
VhJob vh_light_on_background(const VhJob *job, VhMakeLight *make, float background, float hdr_white,
                             void *room);

/* For a metric that has a display model of its own, and for the loops. */

VhSignal vh_signal_of(const VhJob *job, int side);
/* For Cb and Cr that run over `span` steps. */
VhChromaGains vh_chroma_gains(VhMatrix matrix, double span);
VhRgbMatrix vh_primaries_to_xyz(VhPrimaries primaries);
VhRgbMatrix vh_primaries_matrix(VhPrimaries from, VhPrimaries to);

/* The R'G'B' of up to VH_SIGNAL_SPAN pixels of a row. `left` is even. */
enum { VH_SIGNAL_SPAN = 256 };
typedef void VhSignalSpan(const VhSignal *signal, int left, int y, int count,
                          float rgb[3][VH_SIGNAL_SPAN]);
VH_CPU_DECLARE(VhSignalSpan, vh_signal_span);
/* vh_curve_light of each value. */
typedef void VhApplyCurve(float *values, int count, VhCurve curve);
VH_CPU_DECLARE(VhApplyCurve, vh_apply_curve);

VhLightArgs vh_light_args(const VhJob *job, int side);
VH_CPU_DECLARE(VhDerive, vh_light_cpu);

#endif
