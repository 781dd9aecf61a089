/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a kernel's blocks on the host, each thread as a fiber. */
#ifndef TESTS_MOCK_BLOCK_H
#define TESTS_MOCK_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct MockIndex {
    unsigned x, y, z;
} MockIndex;

typedef struct MockKernel {
    const char *module, *name;
    void (*entry)(const void *args, uint32_t *n_launches, bool only_counts);
    size_t args_size;
    unsigned max_threads;
    char *shared, *shared_end; /* the module's __shared__ variables, if known */
    struct MockKernel *next;
} MockKernel;

#pragma GCC visibility push(hidden)
extern MockKernel *mock_kernels;
extern MockIndex threadIdx, blockIdx;
extern unsigned mock_lane;

void mock_barrier(void);
uint32_t mock_wave_read(uint32_t word, unsigned lane);

/* A broken kernel counts its launch, but leaves out its first block. */
void mock_run(const MockKernel *kernel, MockIndex grid, MockIndex block, const void *args,
              uint32_t *n_launches, unsigned wave, bool is_broken);

__attribute__((noreturn, format(printf, 1, 2))) void mock_misuse(const char *format, ...);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
