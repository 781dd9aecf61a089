/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The pool of buffers for pictures. vmaf_picture_alloc has no context, so there is one pool for the
 * process. It keeps returned buffers while any context is open. Any thread may call these.
 */
#ifndef VH_LIBVMAF_BUFFER_POOL_H
#define VH_LIBVMAF_BUFFER_POOL_H

#include <stdatomic.h>

#include "compute/workers.h"
#include "gpu/persistent.h"
#include "libvmaf/api.h"

/* A buffer. */
struct VmafRef {
    VmafRef *next;
    void *memory;
    size_t size; /* a multiple of 16 */
    VhMemoryKind kind;
    VhPlace place; /* its GPU, unless the kind is VH_MEMORY_PLAIN */
    bool is_blank;
    VhPostedTask blanking;
    atomic_int n_users;
    struct VhPicturePool *pool; /* the pool whose limit it counts against, or NULL */
    VmafPictureWrapped wrapped; /* where `memory` is NULL: the program's own planes */
};

/* Allocates a buffer of zeros. */
int vh_buffer_create(VmafRef **created, VhMemoryKind kind, const VhPlace *place, size_t size,
                     const VmafHipMessages *messages);
/* Frees a list of buffers. Takes NULL. */
void vh_buffers_destroy(VmafRef *first);

/* A zeroed buffer on the host, or NULL if memory is short. */
VmafRef *vh_buffer_pool_take(size_t size);
/* If `workers` is not NULL, one of them zeroes the buffer, which saves its next user the time. */
void vh_buffer_pool_put(VmafRef *buffer, VhWorkers *workers);

/* Each context calls these when it opens and when it closes. */
void vh_buffer_pool_open(void);
void vh_buffer_pool_close(void);

/*
 * While this request is registered, new buffers of its size are page-locked for its GPU, if
 * possible.
 */
typedef struct VhPinRequest {
    struct VhPinRequest *next;
    VhPlace place;
    size_t size;
    bool failed;
} VhPinRequest;

void vh_add_pin_request(VhPinRequest *request);
void vh_remove_pin_request(const VhPinRequest *request);

#endif
