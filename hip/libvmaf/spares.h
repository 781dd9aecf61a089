/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The memory behind pictures. vmaf_picture_alloc has no context, so the process keeps the buffers
 * that come back, as long as any context is open. Any thread may call these.
 */
#ifndef VH_LIBVMAF_SPARES_H
#define VH_LIBVMAF_SPARES_H

#include <stdatomic.h>

#include "compute/workers.h"
#include "gpu/lasting.h"
#include "libvmaf/api.h"

/* A buffer. */
struct VmafRef {
    VmafRef *next;
    void *memory;
    size_t size; /* a multiple of 16 */
    VhMemoryKind kind;
    VhPlace place; /* unless it is plain */
    bool is_blank;
    VhChore blanking;
    atomic_int n_users;
    struct VhStock *stock; /* that counts it as the program's, or NULL */
};

/* New, and blank. */
int vh_buffer_create(VmafRef **created, VhMemoryKind kind, const VhPlace *place, size_t size,
                     const VmafHipMessages *messages);
/* With those that follow it. Takes NULL. */
void vh_buffers_destroy(VmafRef *first);

/* A blank buffer on the host, or NULL if memory is short. */
VmafRef *vh_spares_take(size_t size);
/* `workers` may be NULL. Else one of them blanks it first, so that its next user need not. */
void vh_spares_put(VmafRef *buffer, VhWorkers *workers);

/* Each context calls both. */
void vh_spares_open(void);
void vh_spares_close(void);

/* While a wish stands, buffers of its size are pinned for its GPU, as far as that works. */
typedef struct VhPinWish {
    struct VhPinWish *next;
    VhPlace place;
    size_t size;
    bool failed;
} VhPinWish;

void vh_spares_add_wish(VhPinWish *wish);
void vh_spares_remove_wish(const VhPinWish *wish);

#endif
