/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stand-in's settings, its injected faults and its errors. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "standin/state.h"

#ifndef STANDIN_DEFAULT_ARCH
#define STANDIN_DEFAULT_ARCH "gfx1100"
#endif

StandinSettings settings;
StandinCounts counts;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t reconfigured = PTHREAD_COND_INITIALIZER;

static long number_from(const char *variable, long initial)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : initial;
}

StandinSettings standin_defaults(void)
{
    const char *arch = getenv("STANDIN_ARCH");
    return (StandinSettings){
        .wave = (int)number_from("STANDIN_WAVE", 32),
        .n_devices = (int)number_from("STANDIN_DEVICES", 1),
        .arch = arch ? arch : STANDIN_DEFAULT_ARCH,
        .gpus = getenv("STANDIN_GPUS"),
        .rocm5 = number_from("STANDIN_ROCM5", 0),
        .matrices = number_from("STANDIN_MATRICES", 0),
        .keep_in = getenv("STANDIN_KEEP_IN"),
        .memory_limit = number_from("STANDIN_MEMORY", 0),
        .broken = getenv("STANDIN_BREAK"),
        .fault_at = number_from("STANDIN_FAIL_AT", 0),
        .fault_call = getenv("STANDIN_FAIL_CALL"),
        .hang = number_from("STANDIN_HANG", 0),
    };
}

__attribute__((constructor)) static void start(void)
{
    settings = standin_defaults();
}

void standin_configure(StandinSettings wanted)
{
    pthread_mutex_lock(&lock);
    settings = wanted;
    counts.calls = counts.uploads = counts.launches = counts.graph_launches = 0;
    counts.new_streams = 0;
    counts.uploaded_bytes = 0;
    counts.faulted_call = NULL;
    pthread_cond_broadcast(&reconfigured);
    pthread_mutex_unlock(&lock);
}

StandinCounts standin_counts(void)
{
    pthread_mutex_lock(&lock);
    const StandinCounts copy = counts;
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

int leave(int status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

void *new_object(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        standin_misuse("out of memory");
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
        return "refused by the stand-in";
    }
}
