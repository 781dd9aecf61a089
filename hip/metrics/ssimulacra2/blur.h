/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Charalampidis's recursive Gaussian, for a sigma of 1.5. Three undamped resonators are driven by
 * the sum of the samples 4 ahead and 6 behind, and their outputs are added. With exact numbers that
 * is a filter of 9 taps. With floats, each rounding error rings on to the end of the row or column,
 * and the scores were tuned with that noise in them. So no operation here may be reordered.
 */
#ifndef VH_METRICS_SSIMULACRA2_BLUR_H
#define VH_METRICS_SSIMULACRA2_BLUR_H

#include "metrics/ssimulacra2/lanes.h"

enum { S2_AHEAD = 4, S2_BEHIND = 6, S2_DELAY = S2_AHEAD + S2_BEHIND, S2_RESONATORS = 3 };

/* The last two outputs of each resonator. It starts as zeros, S2_AHEAD samples before the edge. */
typedef struct S2Memory {
    S2Floats last[S2_RESONATORS], earlier[S2_RESONATORS];
} S2Memory;

VH_INLINE double s2_gain(int k)
{
    if (k == 0)
        return 0.05529523572608663;
    return k == 1 ? -0.05883668702694999 : 0.012955819110517089;
}

/* What is left of an impulse after 0 to 4 steps. All of this folds to constants. */
VH_INLINE double s2_echo(int k, int steps)
{
    /* 2 cos((2k + 1) pi / 10) */
    const double inner = k == 1 ? 1.1755705045849463 : 1.2246467991473532e-16;
    const double turn = k == 0 ? 1.902113032590307 : inner, square = turn * turn;
    switch (steps) {
    case 0:
        return 1;
    case 1:
        return turn;
    case 2:
        return square - 1;
    case 3:
        return (square - 2) * turn;
    default:
        return (square - 3) * square + 1;
    }
}

VH_INLINE S2Floats s2_output(const S2Floats resonators[S2_RESONATORS])
{
    return resonators[0] + (resonators[1] + resonators[2]);
}

VH_INLINE S2Floats s2_step_down(S2Memory *memory, S2Floats drive)
{
#pragma unroll
    for (int k = 0; k < S2_RESONATORS; k++) {
        const S2Floats swing =
            s2_add_weighted(-memory->earlier[k], (float)s2_echo(k, 1), memory->last[k]);
        memory->earlier[k] = memory->last[k];
        memory->last[k] = s2_add_weighted(swing, (float)s2_gain(k), drive);
    }
    return s2_output(memory->last);
}

VH_INLINE S2Floats s2_step_across(S2Memory *memory, S2Floats drive)
{
#pragma unroll
    for (int k = 0; k < S2_RESONATORS; k++) {
        const S2Floats pushed = drive * (float)s2_gain(k) - memory->earlier[k];
        memory->earlier[k] = memory->last[k];
        memory->last[k] = s2_add_weighted(pushed, (float)s2_echo(k, 1), memory->last[k]);
    }
    return s2_output(memory->last);
}

/* Resonator k's output at the last of 1 + ahead steps, straight from the memory before them. */
VH_INLINE S2Floats s2_leap(const S2Memory *memory, int k, const S2Floats drives[4], int ahead)
{
    S2Floats sum = drives[0] * (float)(s2_gain(k) * s2_echo(k, ahead));
    if (ahead >= 1)
        sum = s2_add_weighted(sum, (float)(s2_gain(k) * s2_echo(k, ahead - 1)), drives[1]);
    if (ahead >= 2)
        sum = s2_add_weighted(sum, (float)(s2_gain(k) * s2_echo(k, ahead - 2)), drives[2]);
    if (ahead >= 3)
        sum = s2_add_weighted(sum, (float)s2_gain(k), drives[3]);
    sum = s2_add_weighted(sum, (float)-s2_echo(k, ahead), memory->earlier[k]);
    return s2_add_weighted(sum, (float)s2_echo(k, ahead + 1), memory->last[k]);
}

VH_INLINE S2Floats s2_leap_all(const S2Memory *memory, const S2Floats drives[4], int ahead,
                               S2Floats outputs[S2_RESONATORS])
{
    outputs[0] = s2_leap(memory, 0, drives, ahead);
    outputs[1] = s2_leap(memory, 1, drives, ahead);
    outputs[2] = s2_leap(memory, 2, drives, ahead);
    return s2_output(outputs);
}

VH_INLINE void s2_leap_across(S2Memory *memory, const S2Floats drives[4], S2Floats blurred[4])
{
    const S2Memory before = *memory;
    blurred[0] = s2_leap_all(&before, drives, 0, memory->earlier);
    blurred[1] = s2_leap_all(&before, drives, 1, memory->last);
    blurred[2] = s2_leap_all(&before, drives, 2, memory->earlier);
    blurred[3] = s2_leap_all(&before, drives, 3, memory->last);
}

/* The four samples from x, a multiple of 4. Near a row's ends the reference takes single steps. */
VH_INLINE void s2_blur_across(S2Memory *memory, int x, int width, const S2Floats drives[4],
                              S2Floats blurred[4])
{
    if (x >= 8 && x + 8 <= width) {
        s2_leap_across(memory, drives, blurred);
        return;
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        blurred[i] = s2_step_across(memory, drives[i]);
}

#endif
