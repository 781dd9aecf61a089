/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Products of small matrices of bytes, for kernels that run only where VhJob.has_matrix_unit. */
#ifndef VH_COMPUTE_MATRIX_H
#define VH_COMPUTE_MATRIX_H

#include "compute/kernel.h"

/*
 * A group holds a matrix together. The thread with this line and part has bytes 4 * part to
 * 4 * part + 3 of row `line` of the left factor, which is 8x16, and of column `line` of the right
 * one, which is 16x8. Of the product's row `line`, it has entries 2 * part and 2 * part + 1.
 */
VH_DEVICE int vh_matrix_line()
{
    return (int)vh_group_lane() / 4;
}

VH_DEVICE int vh_matrix_part()
{
    return (int)vh_group_lane() % 4;
}

struct VhEntries {
    uint32_t at[2];
};

/* sum + left * right, in unsigned integers. A group operation. */
#ifdef __NVPTX__
VH_DEVICE VhEntries vh_matrix_product(uint32_t left, uint32_t right, VhEntries sum)
{
    VhEntries out;
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%4, %5};"
                 : "=r"(out.at[0]), "=r"(out.at[1])
                 : "r"(left), "r"(right), "r"(sum.at[0]), "r"(sum.at[1]));
    return out;
}
#elif defined(VH_STANDIN)
#include "standin/matrix.h"
VH_DEVICE VhEntries vh_matrix_product(uint32_t left, uint32_t right, VhEntries sum)
{
    standin_matrix_product(left, right, sum.at);
    return sum;
}
#else /* where no kernel calls it */
__device__ VhEntries vh_matrix_product(uint32_t left, uint32_t right, VhEntries sum);
#endif

/* Four values, a word for each of their bytes. */
template <int BYTES> struct VhDigits {
    uint32_t at[BYTES];
};

/* Bytes FIRST to FIRST + BYTES - 1 of each value. */
template <int BYTES, int FIRST = 0>
VH_DEVICE VhDigits<BYTES> vh_digits(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    static_assert(BYTES % 2 == 0 && FIRST + BYTES <= 4, "taken two at a time");
    VhDigits<BYTES> digits;
#pragma unroll
    for (int i = 0; i < BYTES; i += 2) {
        const uint32_t picks = 0x5140 + 0x1111 * (FIRST + i);
        const uint32_t front = vh_pick_bytes(a, b, picks), back = vh_pick_bytes(c, d, picks);
        digits.at[i] = vh_pick_bytes(front, back, 0x5410);
        digits.at[i + 1] = vh_pick_bytes(front, back, 0x7632);
    }
    return digits;
}

#endif
