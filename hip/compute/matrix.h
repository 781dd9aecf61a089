/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Products of small matrices of bytes, for kernels that run only where VhJob.has_matrix_unit.
 * mk/gpus.mk must list their module in MATRIX_MODULES.
 */
#ifndef VH_COMPUTE_MATRIX_H
#define VH_COMPUTE_MATRIX_H

#include "compute/kernel.h"

/* A group holds a matrix together. Each of its threads has one of 8 lines and one of 4 parts. */
VH_DEVICE int vh_matrix_line()
{
    return (int)vh_group_lane() / 4;
}

VH_DEVICE int vh_matrix_part()
{
    return (int)vh_group_lane() % 4;
}

/* 16x32 bytes. Word i: row line + 8 * (i % 2), four columns from 16 * (i / 2) + 4 * part on. */
struct VhLeftFactor {
    uint32_t at[4];
};

/* 32x8 bytes. Word i: column `line`, four rows from 16 * i + 4 * part on. */
struct VhRightFactor {
    uint32_t at[2];
};

/* 16x8. Entry i: row line + 8 * (i / 2), column 2 * part + i % 2. */
struct VhEntries {
    uint32_t at[4];
};

/* sum + left * right, in unsigned integers. A group operation. */
#ifdef __NVPTX__
VH_DEVICE VhEntries vh_matrix_product(VhLeftFactor left, VhRightFactor right, VhEntries sum)
{
    VhEntries out;
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
                 : "=r"(out.at[0]), "=r"(out.at[1]), "=r"(out.at[2]), "=r"(out.at[3])
                 : "r"(left.at[0]), "r"(left.at[1]), "r"(left.at[2]), "r"(left.at[3]),
                   "r"(right.at[0]), "r"(right.at[1]), "r"(sum.at[0]), "r"(sum.at[1]),
                   "r"(sum.at[2]), "r"(sum.at[3]));
    return out;
}
#elif defined(VH_MOCK)
#include "mock/matrix.h"
VH_DEVICE VhEntries vh_matrix_product(VhLeftFactor left, VhRightFactor right, VhEntries sum)
{
    mock_matrix_product(left.at, right.at, sum.at);
    return sum;
}
#else /* where no kernel calls it */
__device__ VhEntries vh_matrix_product(VhLeftFactor left, VhRightFactor right, VhEntries sum);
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
