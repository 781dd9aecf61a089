/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each wave runs all the way to the next barrier before another starts, and blocks and waves take
 * their turns in changing orders, so a missing barrier gives a wrong result.
 */
#include "mock/block.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include "base/windows/wide.h"
#else
#include <sys/mman.h>
#endif

#include "mock/matrix.h"

/* The odd size keeps the stacks' tops out of one cache set. */
enum { MAX_THREADS = 1024, STACK_SIZE = (256 << 10) + 320 };

MockKernel *mock_kernels;
MockIndex threadIdx, blockIdx;
unsigned mock_lane;

static void run_threads_forever(void);

#ifdef __x86_64__
/* swapcontext makes a system call, which would be most of the run time. */
typedef void *Context;

__attribute__((naked, noinline, sysv_abi)) static void switch_context(Context *from, Context *to)
{
    __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
            "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

static void make_context(Context *context, char *stack)
{
    void (**top)(void) = (void (**)(void))(stack + STACK_SIZE);
    /* On Windows, a function may use the four words above its return address. */
    top[-6] = run_threads_forever;
    *context = (void *)(top - 12);
}
#else
#include <ucontext.h>
typedef ucontext_t Context;
#define switch_context swapcontext

static void make_context(Context *context, char *stack)
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    makecontext(context, run_threads_forever, 0);
}
#endif

typedef struct Thread {
    Context context;
    MockIndex index;
    enum { READY, AT_BARRIER, DONE } state;
    unsigned n_reads;
    uint32_t offered[2];
} Thread;

static Thread threads[MAX_THREADS];
static Thread *current;
static Context scheduler;
static const MockKernel *running;
static const void *running_args;
static uint32_t *running_count;
static bool only_counts;
static unsigned wave_size;

void mock_misuse(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    /* Some tests send stderr to a file, where the reason would be lost. */
    FILE *terminal = fdopen(2, "w") ?: stderr;
    (void)fputs("mock runtime: ", terminal);
    (void)vfprintf(terminal, format, values);
    (void)fputc('\n', terminal);
    (void)fflush(terminal);
    va_end(values);
    abort();
}

static void run_threads_forever(void)
{
    for (;;) {
        running->entry(running_args, running_count, only_counts);
        current->state = DONE;
        switch_context(&current->context, &scheduler);
    }
}

void mock_barrier(void)
{
    current->state = AT_BARRIER;
    switch_context(&current->context, &scheduler);
}

uint32_t mock_wave_read(uint32_t word, unsigned lane)
{
    const unsigned turn = current->n_reads++;
    current->offered[turn % 2] = word;
    switch_context(&current->context, &scheduler);
    const Thread *source = current - mock_lane + lane % wave_size;
    if (source->n_reads - turn - 1 > 1)
        mock_misuse("%s reads from a lane that is somewhere else", running->name);
    return source->offered[turn % 2];
}

/* The words of `count` lanes from `first` on, for one turn of the wave. */
static void read_lanes(uint32_t word, unsigned first, unsigned count, uint32_t *words)
{
    words[0] = mock_wave_read(word, first);
    const Thread *source = current - mock_lane + first;
    for (unsigned i = 1; i < count; i++)
        words[i] = source[i].offered[(current->n_reads - 1) % 2];
}

void mock_matrix_product(const uint32_t left[4], const uint32_t right[2], uint32_t sums[4])
{
    const unsigned lane = mock_lane;
    uint32_t rows[4][4], columns[2][8];
    for (int i = 0; i < 4; i++)
        read_lanes(left[i], lane / 4 * 4, 4, rows[i]);
    for (int i = 0; i < 2; i++)
        read_lanes(right[i], lane / 32 * 32 + lane % 4 * 8, 8, columns[i]);
    for (int i = 0; i < 4; i++) {
        for (int half = 0; half < 2; half++) {
            const uint8_t *row = (const uint8_t *)rows[2 * half + i / 2];
            const uint8_t *column = (const uint8_t *)&columns[half][i % 2 ? 4 : 0];
            for (int k = 0; k < 16; k++)
                sums[i] += row[k] * column[k];
        }
    }
}

static void run_wave(unsigned first, unsigned size, bool backwards)
{
    for (bool ready = true; ready;) {
        ready = false;
        for (unsigned i = 0; i < size; i++) {
            mock_lane = backwards ? size - 1 - i : i;
            current = &threads[first + mock_lane];
            if (current->state != READY)
                continue;
            threadIdx = current->index;
            switch_context(&scheduler, &current->context);
            ready |= current->state == READY;
        }
    }
}

static void run_block(unsigned n_threads, bool backwards)
{
    if (running->shared)
        memset(running->shared, backwards ? 0xff : 0xa7, running->shared_end - running->shared);
    for (unsigned i = 0; i < n_threads; i++) {
        threads[i].state = READY;
        threads[i].n_reads = 0;
    }
    const unsigned n_waves = (n_threads + wave_size - 1) / wave_size;
    for (bool waiting = true; waiting;) {
        for (unsigned i = 0; i < n_waves; i++) {
            const unsigned first = (backwards ? n_waves - 1 - i : i) * wave_size;
            const unsigned left = n_threads - first;
            run_wave(first, left < wave_size ? left : wave_size, backwards);
        }
        waiting = false;
        for (unsigned i = 0; i < n_threads; i++) {
            if (threads[i].state == AT_BARRIER) {
                threads[i].state = READY;
                waiting = true;
            }
        }
    }
}

static MockIndex unflatten(unsigned at, MockIndex size)
{
    return (MockIndex){at % size.x, at / size.x % size.y, at / size.x / size.y};
}

static void make_fibers(void)
{
    static char *stacks;
    if (stacks)
        return;
#ifdef _WIN32
#define MAP_FAILED NULL
    stacks = VirtualAlloc(NULL, (size_t)MAX_THREADS * STACK_SIZE, MEM_COMMIT, PAGE_READWRITE);
#else
    stacks = mmap(NULL, (size_t)MAX_THREADS * STACK_SIZE, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
#endif
    if (stacks == MAP_FAILED)
        mock_misuse("no memory for the threads' stacks");
    for (size_t i = 0; i < MAX_THREADS; i++)
        make_context(&threads[i].context, stacks + i * STACK_SIZE);
}

void mock_run(const MockKernel *kernel, MockIndex grid, MockIndex block, const void *args,
              uint32_t *n_launches, unsigned wave, bool is_broken)
{
    make_fibers();
    running = kernel;
    running_args = args;
    running_count = n_launches;
    wave_size = wave;
    const unsigned n_threads = block.x * block.y * block.z, n_blocks = grid.x * grid.y * grid.z;
    for (unsigned i = 0; i < n_threads; i++)
        threads[i].index = unflatten(i, block);
    for (unsigned i = 0; i < n_blocks; i++) {
        const unsigned number = wave == 32 ? i : n_blocks - 1 - i;
        blockIdx = unflatten(number, grid);
        only_counts = is_broken && !number;
        run_block(n_threads, (i + wave / 64) % 2);
    }
}
