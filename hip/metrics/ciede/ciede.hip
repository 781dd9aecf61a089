/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/kernel.h"
#include "metrics/ciede/ciede.h"
#include "metrics/ciede/fast_lch.h"
#include "metrics/common/registers.h"

template <bool WIDE, double LINEAR(double)>
VH_DEVICE CiedeLight light_at(const CiedeArgs &args, const VhPlane (&planes)[3], int x, int y)
{
    const CiedeFormat &format = args.format;
    int samples[3];
#pragma unroll
    for (int p = 0; p < 3; p++) {
        const int column = p ? x >> format.shift_x : x, row = p ? y >> format.shift_y : y;
        samples[p] = vh_sample(planes[p].data, row * planes[p].stride + column, WIDE);
    }
    const CiedeLight rgb = ciede_signal(samples[0], samples[1], samples[2], format.range);
    return {{WIDE ? LINEAR(rgb.at[0]) : args.tables->red[samples[2]][samples[0]], LINEAR(rgb.at[1]),
             WIDE ? LINEAR(rgb.at[2]) : args.tables->blue[samples[1]][samples[0]]}};
}

template <bool WIDE>
VH_DEVICE CiedeLab lab_at(const CiedeArgs &args, const VhPlane (&planes)[3], int x, int y)
{
    const CiedeLight rgb = light_at<WIDE, ciede_linear>(args, planes, x, y);
    const CiedeLight xyz = ciede_xyz(rgb.at[0], rgb.at[1], rgb.at[2]);
    return ciede_lab(ciede_perceived(xyz.at[0]), ciede_perceived(xyz.at[1]),
                     ciede_perceived(xyz.at[2]));
}

struct Pair {
    CiedeLch first, second;
};

template <bool WIDE> VH_DEVICE Pair plain_pair(const CiedeArgs &args, int x, int y)
{
    const CiedeLab first = lab_at<WIDE>(args, args.reference, x, y);
    const CiedeLab second = lab_at<WIDE>(args, args.distorted, x, y);
    const double stretch = ciede_stretch(first, second);
    return {ciede_lch(first, stretch), ciede_lch(second, stretch)};
}

template <bool WIDE> VH_DEVICE Pair pair_at(const CiedeArgs &args, int x, int y)
{
    uint32_t margin = UINT32_MAX;
    const CiedeLab first =
        ciede_fast_lab(light_at<WIDE, ciede_fast_linear>(args, args.reference, x, y), &margin);
    const CiedeLab second =
        ciede_fast_lab(light_at<WIDE, ciede_fast_linear>(args, args.distorted, x, y), &margin);
    const double stretch = ciede_fast_stretch(first, second, &margin);
    const Pair pair = {ciede_fast_lch(first, stretch, &margin),
                       ciede_fast_lch(second, stretch, &margin)};
    /* The samples are read again, so that nothing waits in registers for so rare a case. */
    return __builtin_expect(ciede_is_sure(margin), true)
               ? pair
               : plain_pair<WIDE>(args, vh_right_now(x), vh_right_now(y));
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
        const Pair pair = pair_at<WIDE>(args, x, y);
        sum += vh_to_fixed(ciede_difference(pair.first, pair.second), CIEDE_UNIT);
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
