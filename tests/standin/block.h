/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a kernel's blocks on the host, each thread as a fiber. */
#ifndef TESTS_STANDIN_BLOCK_H
#define TESTS_STANDIN_BLOCK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct StandinIndex {
    unsigned x, y, z;
} StandinIndex;

typedef struct StandinKernel {
    const char *module, *name;
    void (*entry)(const void *args);
    size_t args_size;
    unsigned max_threads;
    char *shared, *shared_end; /* the module's __shared__ variables, if known */
    struct StandinKernel *next;
} StandinKernel;

#pragma GCC visibility push(hidden)
extern StandinKernel *standin_kernels;
extern StandinIndex threadIdx, blockIdx;
extern unsigned standin_lane;

void standin_barrier(void);
uint32_t standin_wave_read(uint32_t word, unsigned lane);

void standin_run(const StandinKernel *kernel, StandinIndex grid, StandinIndex block,
                 const void *args, unsigned wave, unsigned first_block);

__attribute__((noreturn, format(printf, 1, 2))) void standin_misuse(const char *format, ...);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
