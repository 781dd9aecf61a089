/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds up the words that a copy has brought, or is about to take to the host. */
#include "compute/kernel.h"
#include "compute/tally.h"

using Words = VhVector<uint32_t, VH_CHECKSUM_VECTOR / sizeof(uint32_t)>;

VH_KERNEL(add_checksum, VhChecksumArgs, VH_CHECKSUM_THREADS)
{
    const uint32_t first = blockIdx.x * VH_CHECKSUM_STEPS * VH_CHECKSUM_THREADS + threadIdx.x;
    Words *from = (Words *)args.from, *to = (Words *)args.to;
    Words read[VH_CHECKSUM_STEPS];
    uint32_t sum[1] = {0};
#pragma unroll
    for (uint32_t step = 0; step < VH_CHECKSUM_STEPS; step++) {
        const uint32_t at = first + step * VH_CHECKSUM_THREADS;
        read[step] = at < args.n_vectors ? from[at] : Words{};
    }
#pragma unroll
    for (uint32_t step = 0; step < VH_CHECKSUM_STEPS; step++) {
        const uint32_t at = first + step * VH_CHECKSUM_THREADS;
        for (const uint32_t word : read[step].at)
            sum[0] += word;
        if (to && at < args.n_vectors) {
            to[at] = read[step];
            from[at] = Words{};
        }
    }
    vh_block_add<VH_CHECKSUM_THREADS>(&args.tally->checksum, sum);
}
