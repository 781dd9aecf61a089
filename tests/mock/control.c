/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mock runtime's settings, its injected faults and its errors. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "mock/state.h"

#ifndef MOCK_DEFAULT_ARCH
#define MOCK_DEFAULT_ARCH "gfx1100"
#endif

MockSettings settings;
MockCounts counts;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t reconfigured = PTHREAD_COND_INITIALIZER;

static long number_from(const char *variable, long initial)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : initial;
}

static MockMishap mishap_named(const char *name)
{
    static const char *const names[] = {"", "drop_launch", "lose_copy", "flip_copy", "flip_result"};
    for (MockMishap mishap = MOCK_NO_MISHAP; mishap <= MOCK_FLIP_RESULT; mishap++)
        if (!strcmp(name ? name : "", names[mishap]))
            return mishap;
    mock_misuse("MOCK_MISHAP cannot be %s", name);
}

MockSettings mock_defaults(void)
{
    const char *arch = getenv("MOCK_ARCH");
    return (MockSettings){
        .wave = (int)number_from("MOCK_WAVE", 32),
        .n_devices = (int)number_from("MOCK_DEVICES", 1),
        .arch = arch ? arch : MOCK_DEFAULT_ARCH,
        .gpus = getenv("MOCK_GPUS"),
        .rocm5 = number_from("MOCK_ROCM5", 0),
        .matrices = number_from("MOCK_MATRICES", 0),
        .keep_in = getenv("MOCK_KEEP_IN"),
        .memory_limit = number_from("MOCK_MEMORY", 0),
        .broken = getenv("MOCK_BREAK"),
        .fault_at = number_from("MOCK_FAIL_AT", 0),
        .fault_call = getenv("MOCK_FAIL_CALL"),
        .hang = number_from("MOCK_HANG", 0),
        .mishap = mishap_named(getenv("MOCK_MISHAP")),
        .mishap_at = number_from("MOCK_MISHAP_AT", 1),
        .n_repeats = number_from("MOCK_REPEATS", 0),
    };
}

__attribute__((constructor)) static void start(void)
{
    settings = mock_defaults();
}

void mock_configure(MockSettings wanted)
{
    pthread_mutex_lock(&lock);
    settings = wanted;
    counts.calls = counts.uploads = counts.launches = counts.graph_launches = 0;
    counts.new_streams = counts.prioritised_streams = 0;
    counts.chances = counts.mishaps = 0;
    counts.uploaded_bytes = 0;
    counts.faulted_call = NULL;
    pthread_cond_broadcast(&reconfigured);
    pthread_mutex_unlock(&lock);
}

MockCounts mock_counts(void)
{
    pthread_mutex_lock(&lock);
    const MockCounts copy = counts;
    pthread_mutex_unlock(&lock);
    return copy;
}

int enter(const char *call)
{
    pthread_mutex_lock(&lock);
    if (settings.sticky && counts.faulted_call)
        return INJECTED_FAULT;
    if (settings.fault_call && strcmp(settings.fault_call, call) != 0)
        return 0;
    if (++counts.calls != settings.fault_at)
        return 0;
    counts.faulted_call = call;
    if (!settings.hang)
        return INJECTED_FAULT;
    while (settings.hang)
        pthread_cond_wait(&reconfigured, &lock);
    return 0;
}

bool strikes(MockMishap mishap)
{
    if (mishap != settings.mishap)
        return false;
    const long since = ++counts.chances - settings.mishap_at;
    const bool is_due = since >= 0 && since <= settings.n_repeats;
    counts.mishaps += is_due;
    return is_due;
}

void flip_bit(uint8_t *bytes, size_t size, bool spares_zeros)
{
    const uint64_t random = (uint64_t)settings.mishap_at * 0x9e3779b97f4a7c15U >> 20;
    size_t at = random / 8 % size;
    for (size_t left = size; spares_zeros && left && !bytes[at]; left--)
        at = (at + 1) % size;
    bytes[at] ^= 1U << random % 8;
}

int leave(int status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

void *new_object(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        mock_misuse("out of memory");
    counts.live_objects++;
    return object;
}

void drop_object(void *object)
{
    counts.live_objects--;
    free(object);
}

const char *hipGetErrorString(int status)
{
    switch (status) {
    case OUT_OF_MEMORY:
        return "out of memory";
    case NO_DEVICE:
        return "no ROCm-capable device is detected";
    case INVALID_DEVICE:
        return "hipErrorInvalidDevice";
    case INJECTED_FAULT:
        return "injected fault";
    default:
        return "refused by the mock runtime";
    }
}
