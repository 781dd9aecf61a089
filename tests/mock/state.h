/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the mock runtime's files share. Every API call holds one lock from enter to leave. */
#ifndef TESTS_MOCK_STATE_H
#define TESTS_MOCK_STATE_H

#include "mock/block.h"
#include "mock/mock.h"

#pragma GCC visibility push(hidden)

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    NO_BINARY_FOR_GPU = 209,
    NOT_FOUND = 500,
    NOT_READY = 600,
    INJECTED_FAULT = 719,
};

extern MockSettings settings;
extern MockCounts counts;

/* Returns the injected fault, if this call gets it. */
int enter(const char *call);
int leave(int status);

/* Counts a chance for it. */
bool strikes(MockMishap mishap);
/* The settings choose the bit. Results are mostly padding, which `spares_zeros` passes over. */
void flip_bit(uint8_t *bytes, size_t size, bool spares_zeros);

/* Starts a call that does nothing when it fails. */
#define ENTER()                                                                                    \
    do {                                                                                           \
        const int fault = enter(__func__);                                                         \
        if (fault)                                                                                 \
            return leave(fault);                                                                   \
    } while (0)

typedef struct Gpu {
    char arch[64];
    int multiprocessors;
    bool is_integrated;
} Gpu;

/* The one that the calling thread has selected. */
Gpu current_gpu(void);

/* Zeros that count as a live object until they are dropped. */
void *new_object(size_t size);
void drop_object(void *object);

typedef enum MemoryKind { PAGEABLE, PINNED, DEVICE } MemoryKind;
MemoryKind memory_kind(const void *start, size_t size);

/*
 * Whether a queued copy, fill or launch count is in the range. A kernel's arguments are not
 * searched, since the garbage in their padding can look like an address.
 */
bool queued_work_uses(const void *start, size_t size);

#pragma GCC visibility pop

#endif
