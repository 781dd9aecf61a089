/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/kernel.h"
#include "metrics/ciede/ciede.h"

template <bool WIDE>
VH_DEVICE CiedeLab lab_at(const CiedeArgs &args, const VhPlane (&planes)[3], int x, int y)
{
    const CiedeFormat &format = args.format;
    int samples[3];
#pragma unroll
    for (int p = 0; p < 3; p++) {
        const int column = p ? x >> format.shift_x : x, row = p ? y >> format.shift_y : y;
        samples[p] = vh_sample(planes[p].data, row * planes[p].stride + column, WIDE);
    }
    const CiedeLight rgb = ciede_signal(samples[0], samples[1], samples[2], format.range);
    const double red = WIDE ? ciede_linear(rgb.at[0]) : args.tables->red[samples[2]][samples[0]];
    const double blue = WIDE ? ciede_linear(rgb.at[2]) : args.tables->blue[samples[1]][samples[0]];
    const CiedeLight xyz = ciede_xyz(red, ciede_linear(rgb.at[1]), blue);
    return ciede_lab(ciede_perceived(xyz.at[0]), ciede_perceived(xyz.at[1]),
                     ciede_perceived(xyz.at[2]));
}

/* A thread takes one column of a tile. */
template <bool WIDE> VH_DEVICE void add_tile(const CiedeArgs &args)
{
    const int x = (int)(blockIdx.x * CIEDE_THREADS + threadIdx.x);
    const int top = (int)blockIdx.y * CIEDE_TILE_HEIGHT;
    const int height = x < args.reference[0].width ? args.reference[0].height : 0;
    uint64_t sum = 0;
#pragma nounroll
    for (int y = vh_opaque(top); y < VH_MIN(top + CIEDE_TILE_HEIGHT, height); y++) {
        const CiedeLab first = lab_at<WIDE>(args, args.reference, x, y);
        const CiedeLab second = lab_at<WIDE>(args, args.distorted, x, y);
        const double stretch = ciede_stretch(first, second);
        sum += vh_to_fixed(ciede_difference(ciede_lch(first, stretch), ciede_lch(second, stretch)),
                           CIEDE_UNIT);
    }
    vh_block_add<CIEDE_THREADS>(args.difference->halves, vh_fixed_sum(sum).halves);
}

VH_KERNEL(ciede_8, CiedeArgs, CIEDE_THREADS)
{
    add_tile<false>(args);
}

VH_KERNEL(ciede_16, CiedeArgs, CIEDE_THREADS)
{
    add_tile<true>(args);
}
