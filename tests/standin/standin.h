/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stand-in for libamdhip64, for tests only. It runs the real kernel source on the host, holds all
 * queued work back until something waits for it, and aborts on a misuse of the API.
 */
#ifndef TESTS_STANDIN_STANDIN_H
#define TESTS_STANDIN_STANDIN_H

#include <stdbool.h>
#include <stddef.h>

/* Change it only while no engine is open. The variable in brackets gives the first value. */
typedef struct StandinSettings {
    int wave;         /* 32 or 64 [STANDIN_WAVE] */
    int n_devices;    /* [STANDIN_DEVICES] */
    const char *arch; /* [STANDIN_ARCH] */
    /* In place of those two: ARCH:MULTIPROCESSORS,... [STANDIN_GPUS] */
    const char *gpus;
    bool rocm5;          /* with no GPU, hipInit fails as in ROCm 5.2 [STANDIN_ROCM5] */
    bool matrices;       /* the GPUs have a matrix unit, as NVIDIA's do [STANDIN_MATRICES] */
    const char *keep_in; /* a file that gets each loaded code object [STANDIN_KEEP_IN] */
    size_t memory_limit; /* in bytes, or 0 [STANDIN_MEMORY] */
    bool eager_uploads;  /* copies to the device run at once, while kernels still wait */
    const char *broken;  /* this metric's kernels leave out their first block [STANDIN_BREAK] */
    const char *counted; /* only kernels whose names start with this count as launches */

    /* Call number fault_at, counted from 1, fails [STANDIN_FAIL_AT] or hangs [STANDIN_HANG]. */
    long fault_at;
    const char *fault_call; /* count only calls of this name [STANDIN_FAIL_CALL] */
    bool hang;
    bool sticky; /* all later calls fail too, as on a device that was lost */
} StandinSettings;

typedef struct StandinCounts {
    long calls, uploads, launches, graph_launches, new_streams;
    long live_objects;
    size_t uploaded_bytes, device_bytes, pinned_bytes;
    const char *faulted_call;
} StandinCounts;

StandinSettings standin_defaults(void);
/* Also restarts the counts of calls, and lets a hanging call go on. */
void standin_configure(StandinSettings wanted);
StandinCounts standin_counts(void);
/* The calling thread's. */
int standin_current_device(void);

/* For tests that play a decoder. */
int hipSetDevice(int index);
int hipMalloc(void **memory, size_t size);
int hipFree(void *memory);
int hipMemcpyHtoDAsync(void *to, void *from, size_t size, void *stream);
int hipStreamCreateWithPriority(void **handle, unsigned flags, int priority);
int hipStreamSynchronize(void *handle);
int hipStreamDestroy(void *handle);

#endif
