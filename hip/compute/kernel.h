/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The one header of every .hip file. On top of HIP's __shared__, threadIdx, blockIdx and
 * __syncthreads, it has the operations whose results are the same on every GPU. There is no
 * blockDim or gridDim: an AMD GPU would read them from the dispatch packet, which lies in host
 * memory.
 */
#ifndef VH_COMPUTE_KERNEL_H
#define VH_COMPUTE_KERNEL_H

#include "compute/portable.h"

#ifdef VH_MOCK
#include "mock/builtins.h"
#else
#include "compute/builtins.h"
#endif

/*
 * From those two:
 *   VH_KERNEL(name, Args, max_threads) { ... args ... }   a kernel; its one argument is a struct
 *   VH_DEVICE                                             an inlined device function
 *   vh_wave_lane(), vh_wave_read(word, lane)              for the group operations below
 *   vh_atomic_add(pointer, value), vh_atomic_max          integers, in shared or device memory
 *   vh_dot4, vh_dot2_low, vh_pick_bytes                   where the GPU has them; else below
 */

/* Every kernel starts with this. See gpu/proof.h. */
VH_DEVICE void vh_count_launch(uint32_t *n_launches)
{
    if (!(blockIdx.x | blockIdx.y | blockIdx.z) && !(threadIdx.x | threadIdx.y | threadIdx.z))
        vh_atomic_add(n_launches, 1U);
}

#ifndef VH_HAVE_DOT4
/* sum + the four unsigned bytes of a times those of b, modulo 2^32 */
VH_DEVICE uint32_t vh_dot4(uint32_t a, uint32_t b, uint32_t sum)
{
    for (int at = 0; at < 32; at += 8)
        sum += (a >> at & 0xff) * (b >> at & 0xff);
    return sum;
}
#endif

#ifndef VH_HAVE_DOT2
/* sum + the two unsigned halves of `words` times the two low bytes of `bytes` */
VH_DEVICE uint32_t vh_dot2_low(uint32_t words, uint32_t bytes, uint32_t sum)
{
    return sum + (words & 0xffff) * (bytes & 0xff) + (words >> 16) * (bytes >> 8 & 0xff);
}
#endif

/* The same two where each byte of `picks` is 0 or 1, which needs no multiplier. */
VH_DEVICE uint32_t vh_add_picked_bytes(uint32_t bytes, uint32_t picks, uint32_t sum)
{
#if defined(VH_HAVE_PART_SUMS) && !defined(VH_HAVE_DOT4)
    return vh_add_bytes(bytes & picks * 0xff, sum);
#else
    return vh_dot4(bytes, picks, sum);
#endif
}

VH_DEVICE uint32_t vh_add_picked_halves(uint32_t words, uint32_t picks, uint32_t sum)
{
#if defined(VH_HAVE_PART_SUMS) && !defined(VH_HAVE_DOT2)
    return vh_add_halves(words & ((picks & 1) | (picks & 0x100) << 8) * 0xffff, sum);
#else
    return vh_dot2_low(words, picks, sum);
#endif
}

#ifndef VH_HAVE_PICK_BYTES
/* Nibble n of `picks`, 0 to 7, says which byte of high:low becomes byte n. */
VH_DEVICE uint32_t vh_pick_bytes(uint32_t low, uint32_t high, uint32_t picks)
{
    const uint64_t both = (uint64_t)high << 32 | low;
    uint32_t picked = 0;
    for (int n = 0; n < 4; n++)
        picked |= (uint32_t)(both >> 8 * (picks >> 4 * n & 7) & 0xff) << 8 * n;
    return picked;
}
#endif

/*
 * As a kernel's max_threads: leaves registers for that many blocks at a time on NVIDIA. On AMD the
 * shared memory runs out first, and such a limit would only make the older GPUs spill.
 */
#ifdef __AMDGCN__
#define VH_ROOM_FOR(blocks, threads) (threads)
#else
#define VH_ROOM_FOR(blocks, threads) ((blocks) * (threads))
#endif

/*
 * Hides `value` from the AMD compiler's optimiser. It would otherwise keep every comparison with it
 * in scalar registers throughout a loop, and spill some.
 */
template <typename T> VH_DEVICE T vh_opaque(T value)
{
#if defined(__AMDGCN__) && defined(__HIP_DEVICE_COMPILE__)
    asm volatile("" : "+v"(value));
#endif
    return value;
}

/* planes[index], without the variable index that would copy a kernel's argument to memory. */
VH_DEVICE VhPlane vh_plane_of(const VhPlane (&planes)[3], unsigned index)
{
    const VhPlane y = planes[0], u = planes[1], v = planes[2];
    const auto pick = [index](auto a, auto b, auto c) { return index ? (index == 1 ? b : c) : a; };
    return {pick(y.data, u.data, v.data), pick(y.width, u.width, v.width),
            pick(y.height, u.height, v.height), pick(y.stride, u.stride, v.stride)};
}

/* For wide loads and stores. */
template <typename T, int N> struct alignas(sizeof(T) * N) VhVector {
    T at[N];
};

/*
 * A group is 32 threads with consecutive indices, whatever the wave size. Blocks that use groups
 * hold whole ones, and all 32 threads must reach each group operation together.
 */
constexpr unsigned VH_GROUP = 32;

VH_DEVICE unsigned vh_group_lane()
{
    return vh_wave_lane() % VH_GROUP;
}

/* `value` with each of its 32-bit words replaced by move(word). */
template <typename T, typename Move> VH_DEVICE T vh_move_words(T value, Move move)
{
    static_assert(sizeof(T) % 4 == 0, "moved as 32-bit words");
    uint32_t words[sizeof(T) / 4];
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (uint32_t &word : words)
        word = move(word);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

/* The value that the group's thread `lane`, modulo 32, passes. */
template <typename T> VH_DEVICE T vh_group_read(T value, unsigned lane)
{
    const unsigned source = vh_wave_lane() / VH_GROUP * VH_GROUP + lane % VH_GROUP;
    return vh_move_words(value, [source](uint32_t word) { return vh_wave_read(word, source); });
}

#ifndef VH_HAVE_TREE_PARTNER
/* The word of a thread STEP lanes away, in a group whose words repeat every 2 * STEP lanes. */
template <unsigned STEP> VH_DEVICE uint32_t vh_tree_partner(uint32_t word)
{
    return vh_group_read(word, vh_group_lane() ^ STEP);
}
#endif

/* Every thread gets the sum, added as a tree: lanes 16 apart first, neighbours last. */
template <typename T, unsigned STEP = VH_GROUP / 2> VH_DEVICE T vh_group_sum(T value)
{
    value += vh_move_words(value, [](uint32_t word) { return vh_tree_partner<STEP>(word); });
    if constexpr (STEP > 1)
        return vh_group_sum<T, STEP / 2>(value);
    return value;
}

/* Adds the N integers of each thread to totals[N]. All of a THREADS x 1 block must call it. */
template <int THREADS, int N, typename T>
VH_DEVICE void vh_block_add(T *totals, const T (&values)[N])
{
    __shared__ T sums[THREADS / VH_GROUP][N];
    const unsigned thread = threadIdx.x;
    __syncthreads(); /* an earlier call may still be reading */
#pragma unroll
    for (int i = 0; i < N; i++) {
        const T sum = vh_group_sum(values[i]);
        if (vh_group_lane() == 0)
            sums[thread / VH_GROUP][i] = sum;
    }
    __syncthreads();
    if (thread < N) {
        T sum = 0;
        for (unsigned group = 0; group < THREADS / VH_GROUP; group++)
            sum += sums[group][thread];
        vh_atomic_add(&totals[thread], sum);
    }
}

#endif
