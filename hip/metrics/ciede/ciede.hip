/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/kernel.h"
#include "metrics/ciede/ciede.h"

VH_DEVICE CiedeLab lab_at(const VhPlane (&planes)[3], const CiedeFormat &format, int x, int y)
{
    int samples[3];
#pragma unroll
    for (int p = 0; p < 3; p++) {
        const int column = p ? x >> format.shift_x : x, row = p ? y >> format.shift_y : y;
        samples[p] = vh_sample(planes[p].data, row * planes[p].stride + column, format.wide);
    }
    const CiedeLight rgb = ciede_signal(samples[0], samples[1], samples[2], format.range);
    const CiedeLight xyz =
        ciede_xyz(ciede_linear(rgb.at[0]), ciede_linear(rgb.at[1]), ciede_linear(rgb.at[2]));
    return ciede_lab(ciede_perceived(xyz.at[0]), ciede_perceived(xyz.at[1]),
                     ciede_perceived(xyz.at[2]));
}

/* A thread takes one column of a tile. */
VH_KERNEL(ciede, CiedeArgs, CIEDE_THREADS)
{
    const int x = (int)(blockIdx.x * CIEDE_THREADS + threadIdx.x);
    const int top = (int)blockIdx.y * CIEDE_TILE_HEIGHT;
    const int height = x < args.reference[0].width ? args.reference[0].height : 0;
    uint64_t sum = 0;
#pragma nounroll
    for (int y = top; y < VH_MIN(top + CIEDE_TILE_HEIGHT, height); y++) {
        const CiedeLab first = lab_at(args.reference, args.format, x, y);
        const CiedeLab second = lab_at(args.distorted, args.format, x, y);
        const double stretch = ciede_stretch(first, second);
        sum += vh_to_fixed(ciede_difference(ciede_lch(first, stretch), ciede_lch(second, stretch)),
                           CIEDE_UNIT);
    }
    vh_block_add<CIEDE_THREADS>(args.difference->halves, vh_fixed_sum(sum).halves);
}
