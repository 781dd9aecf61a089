/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's form of compute/builtins.h. MOCK_MODULE names the .hip file. */
#ifndef TESTS_MOCK_BUILTINS_H
#define TESTS_MOCK_BUILTINS_H

#include "mock/block.h"

#define MOCK_QUOTE_TOKENS(tokens) #tokens
#define MOCK_QUOTE(macro) MOCK_QUOTE_TOKENS(macro)
#define MOCK_SECTION "shared_" MOCK_QUOTE(MOCK_MODULE)

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): HIP's names */
#define __device__
#define __syncthreads mock_barrier
/* A section of their own lets us poison the variables; outside one, ASan checks their bounds. */
#if __has_feature(address_sanitizer) || defined(_WIN32)
#define __shared__ static
#else
#define __shared__ __attribute__((section(MOCK_SECTION))) static
#endif
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

#ifdef _WIN32 /* its linker gives a section no bounds */
#define MOCK_BOUND(name, edge) static constexpr char *name = nullptr
#else
#define MOCK_BOUND(name, edge)                                                                     \
    extern char name[] __asm__(edge MOCK_SECTION) __attribute__((weak, visibility("hidden")))
#endif
MOCK_BOUND(mock_shared, "__start_");
MOCK_BOUND(mock_shared_end, "__stop_");

#define VH_DEVICE static inline __attribute__((always_inline, unused))

#define VH_KERNEL(name, Args, max_threads)                                                         \
    static void kernel_##name(Args args);                                                          \
    __attribute__((constructor)) static void register_##name()                                     \
    {                                                                                              \
        static MockKernel kernel = {                                                               \
            MOCK_QUOTE(MOCK_MODULE),                                                               \
            #name,                                                                                 \
            [](const void *args, uint32_t *n_launches, bool only_counts) {                         \
                vh_count_launch(n_launches);                                                       \
                if (!only_counts)                                                                  \
                    kernel_##name(*(const Args *)args);                                            \
            },                                                                                     \
            sizeof(Args),                                                                          \
            max_threads,                                                                           \
            mock_shared,                                                                           \
            mock_shared_end,                                                                       \
            nullptr,                                                                               \
        };                                                                                         \
        kernel.next = mock_kernels;                                                                \
        mock_kernels = &kernel;                                                                    \
    }                                                                                              \
    static void kernel_##name(const Args args)

VH_DEVICE unsigned vh_wave_lane()
{
    return mock_lane;
}

VH_DEVICE uint32_t vh_wave_read(uint32_t word, unsigned lane)
{
    return mock_wave_read(word, lane);
}

template <typename T> VH_DEVICE T vh_atomic_add(T *to, T value)
{
    const T before = *to;
    (void)__builtin_add_overflow(before, value, to);
    return before;
}

template <typename T> VH_DEVICE T vh_atomic_max(T *to, T value)
{
    const T before = *to;
    *to = before > value ? before : value;
    return before;
}

#endif
