/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* HIP's basics on clang's builtins, so that kernels compile with no vendor SDK. See kernel.h. */
#ifndef VH_COMPUTE_BUILTINS_H
#define VH_COMPUTE_BUILTINS_H

#include <stdint.h>

#define VH_DEVICE static inline __attribute__((device, always_inline, unused))

#ifdef VH_HIPCC
#include <hip/hip_runtime.h>
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct VhIndex {
    unsigned x, y, z;
};
#define VH_INDEX(prefix)                                                                           \
    (VhIndex{(unsigned)prefix##x(), (unsigned)prefix##y(), (unsigned)prefix##z()})

#ifdef __NVPTX__
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))
#define threadIdx VH_INDEX(__nvvm_read_ptx_sreg_tid_)
#define blockIdx VH_INDEX(__nvvm_read_ptx_sreg_ctaid_)
#else
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define threadIdx VH_INDEX(__builtin_amdgcn_workitem_id_)
#define blockIdx VH_INDEX(__builtin_amdgcn_workgroup_id_)

VH_DEVICE void __syncthreads()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#endif
#endif

/* Without __restrict__, AMD's compiler would fear the count, and use no scalar load after it. */
#define VH_KERNEL(name, Args, max_threads)                                                         \
    VH_DEVICE void body_of_##name(const Args args);                                                \
    extern "C" __global__ __launch_bounds__(max_threads) void name(                                \
        const Args args, uint32_t *__restrict__ n_launches)                                        \
    {                                                                                              \
        vh_count_launch(n_launches);                                                               \
        body_of_##name(args);                                                                      \
    }                                                                                              \
    VH_DEVICE void body_of_##name(const Args args)

#ifdef __NVPTX__
VH_DEVICE unsigned vh_wave_lane()
{
    const unsigned lane = __nvvm_read_ptx_sreg_laneid();
    __builtin_assume(lane < 32);
    return lane;
}

VH_DEVICE uint32_t vh_wave_read(uint32_t word, unsigned lane)
{
    return __nvvm_shfl_sync_idx_i32(~0U, (int)word, (int)lane, 31);
}

#define VH_HAVE_DOT4
#define VH_HAVE_DOT2
#define VH_HAVE_PICK_BYTES
#define VH_PACKED_OP(name, instruction)                                                            \
    VH_DEVICE uint32_t name(uint32_t a, uint32_t b, uint32_t c)                                    \
    {                                                                                              \
        uint32_t result;                                                                           \
        asm(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));               \
        return result;                                                                             \
    }
VH_PACKED_OP(vh_dot4, "dp4a.u32.u32")
VH_PACKED_OP(vh_dot2_low, "dp2a.lo.u32.u32")
VH_PACKED_OP(vh_pick_bytes, "prmt.b32")
#else
VH_DEVICE unsigned vh_wave_lane()
{
    return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

VH_DEVICE uint32_t vh_wave_read(uint32_t word, unsigned lane)
{
    return __builtin_amdgcn_ds_bpermute((int)(lane * 4), (int)word);
}

/* Within a row of 16 lanes, the instruction that uses the word can fetch it too (DPP). */
#define VH_HAVE_TREE_PARTNER
template <unsigned STEP> VH_DEVICE uint32_t vh_tree_partner(uint32_t word)
{
    constexpr int ROTATE_ROW = 0x120, EVERY_LANE = 0xf;
    if constexpr (STEP < 16)
        return __builtin_amdgcn_update_dpp(0, (int)word, ROTATE_ROW + STEP, EVERY_LANE, EVERY_LANE,
                                           true);
#if __has_builtin(__builtin_amdgcn_permlanex16)
    return __builtin_amdgcn_permlanex16(word, word, 0x76543210, 0xfedcba98, false, false);
#else
    constexpr int SWAP_ROWS = 0x401f;
    return __builtin_amdgcn_ds_swizzle((int)word, SWAP_ROWS);
#endif
}

/* The instruction takes a byte for each pick, not a nibble. */
#define VH_HAVE_PICK_BYTES
VH_DEVICE uint32_t vh_pick_bytes(uint32_t low, uint32_t high, uint32_t picks)
{
    const uint32_t pairs = (picks & 0xff) | (picks & 0xff00) << 8;
    return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707);
}

/* sum + the four bytes, or the two halves, of a word: their distances from 0. */
#define VH_HAVE_PART_SUMS
VH_DEVICE uint32_t vh_add_bytes(uint32_t word, uint32_t sum)
{
    return __builtin_amdgcn_sad_u8(word, 0, sum);
}

VH_DEVICE uint32_t vh_add_halves(uint32_t word, uint32_t sum)
{
    return __builtin_amdgcn_sad_u16(word, 0, sum);
}

/* In both dot products, `false` means: wrap, do not saturate. */
#if __has_builtin(__builtin_amdgcn_udot4)
#define VH_HAVE_DOT4
VH_DEVICE uint32_t vh_dot4(uint32_t a, uint32_t b, uint32_t sum)
{
    return __builtin_amdgcn_udot4(a, b, sum, false);
}
#endif

#if __has_builtin(__builtin_amdgcn_udot2)
#define VH_HAVE_DOT2
VH_DEVICE uint32_t vh_dot2_low(uint32_t words, uint32_t bytes, uint32_t sum)
{
    using Halves = uint16_t __attribute__((ext_vector_type(2)));
    const Halves widened = {(uint8_t)bytes, (uint8_t)(bytes >> 8)};
    return __builtin_amdgcn_udot2(__builtin_bit_cast(Halves, words), widened, sum, false);
}
#endif
#endif

#ifdef __NVPTX__
template <typename T> VH_DEVICE T vh_atomic_add(T *to, T value)
{
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

template <typename T> VH_DEVICE T vh_atomic_max(T *to, T value)
{
    return __atomic_fetch_max(to, value, __ATOMIC_RELAXED);
}
#else
template <typename T> VH_DEVICE T vh_atomic_add(T *to, T value)
{
    return __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <typename T> VH_DEVICE T vh_atomic_max(T *to, T value)
{
    return __hip_atomic_fetch_max(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
#endif

#endif
