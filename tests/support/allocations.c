/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/allocations.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "support/check.h"

static atomic_long countdown;
static atomic_bool failed;

void fail_allocation(long nth)
{
    countdown = nth;
    failed = false;
}

bool allocation_failed(void)
{
    return failed;
}

static bool must_fail(void)
{
    /* Relaxed, or it would order the threads for TSan and hide their races. */
    if (atomic_load_explicit(&countdown, memory_order_relaxed) <= 0 ||
        atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    failed = true;
    errno = ENOMEM;
    return true;
}

__attribute__((no_sanitize("address", "thread"))) static void poison(void *memory, size_t size)
{
    uint64_t seed = (uintptr_t)memory;
    uint32_t *words = memory;
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = next_random(&seed);
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
#ifdef _WIN32 /* only the library's calls are renamed there */
#define __real_malloc malloc
#define __real_calloc calloc
#define __real_realloc realloc
#define __real_strdup strdup
#define __real_posix_memalign posix_memalign
#define __real_pthread_create pthread_create
#endif
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
char *__real_strdup(const char *text);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return must_fail() ? NULL : __real_realloc(memory, size);
}

char *__wrap_strdup(const char *text)
{
    return must_fail() ? NULL : __real_strdup(text);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
    const int error = must_fail() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    if (!error)
        poison(*memory, size);
    return error;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    return must_fail() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
