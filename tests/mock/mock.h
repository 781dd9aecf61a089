/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A mock of libamdhip64, for tests only. It runs the real kernel source on the host, holds all
 * queued work back until something waits for it, and aborts on a misuse of the API.
 */
#ifndef TESTS_MOCK_MOCK_H
#define TESTS_MOCK_MOCK_H

#include <stdbool.h>
#include <stddef.h>

/* What a faulty GPU does with no error. */
typedef enum MockMishap {
    MOCK_NO_MISHAP,
    MOCK_DROP_LAUNCH,
    MOCK_LOSE_COPY,   /* or a fill */
    MOCK_FLIP_COPY,   /* one bit of what a copy carries */
    MOCK_FLIP_RESULT, /* one bit of a pair's results, as if a kernel had miscalculated */
} MockMishap;

/* Change it only while no engine is open. The variable in brackets gives the first value. */
typedef struct MockSettings {
    int wave;         /* 32 or 64 [MOCK_WAVE] */
    int n_devices;    /* [MOCK_DEVICES] */
    const char *arch; /* [MOCK_ARCH] */
    /* In place of those two: ARCH:MULTIPROCESSORS,..., with an i after an integrated one
     * [MOCK_GPUS] */
    const char *gpus;
    bool rocm5;          /* with no GPU, hipInit fails as in ROCm 5.2 [MOCK_ROCM5] */
    bool matrices;       /* the GPUs have a matrix unit, as NVIDIA's do [MOCK_MATRICES] */
    const char *keep_in; /* a file that gets each loaded code object [MOCK_KEEP_IN] */
    size_t memory_limit; /* in bytes, or 0 [MOCK_MEMORY] */
    bool eager_uploads;  /* copies to the device run at once, while kernels still wait */
    const char *broken;  /* this metric's kernels leave out their first block [MOCK_BREAK] */
    const char *counted; /* only kernels whose names start with this count as launches */

    /* Call number fault_at, counted from 1, fails [MOCK_FAIL_AT] or hangs [MOCK_HANG]. */
    long fault_at;
    const char *fault_call; /* count only calls of this name [MOCK_FAIL_CALL] */
    bool hang;
    bool spoils_captures; /* as another thread does that waits for the whole device */
    bool sticky;          /* all later calls fail too, as on a device that was lost */

    /* [MOCK_MISHAP: drop_launch, lose_copy, flip_copy or flip_result] */
    MockMishap mishap;
    /* It strikes at this chance, counted from 1 [MOCK_MISHAP_AT], and at so many more
     * [MOCK_REPEATS]. */
    long mishap_at, n_repeats;
} MockSettings;

typedef struct MockCounts {
    long calls, uploads, launches, graph_launches, new_streams;
    long prioritised_streams;
    long chances, mishaps;
    long live_objects;
    size_t uploaded_bytes, device_bytes, pinned_bytes;
    const char *faulted_call;
} MockCounts;

MockSettings mock_defaults(void);
/* Also restarts the counts of calls, and lets a hanging call go on. */
void mock_configure(MockSettings wanted);
MockCounts mock_counts(void);
/* The calling thread's. */
int mock_current_device(void);

/* For tests that play a decoder. This queues the writing of a frame to device memory. */
int mock_decode(void *to, const void *from, size_t size, void *stream);
int hipSetDevice(int index);
int hipMalloc(void **memory, size_t size);
int hipFree(void *memory);
int hipStreamCreateWithPriority(void **handle, unsigned flags, int priority);
int hipStreamSynchronize(void *handle);
int hipStreamDestroy(void *handle);

#endif
