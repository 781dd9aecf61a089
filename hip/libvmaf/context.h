/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the calls on a context share. Each holds the lock throughout, unless it says otherwise. */
#ifndef VH_LIBVMAF_CONTEXT_H
#define VH_LIBVMAF_CONTEXT_H

#include "libvmaf/messages.h"
#include "libvmaf/picture_pool.h"
#include "libvmaf/sources.h"

/* Scores are stored by index, so a huge index would take all memory. This is 51 days at 60 fps. */
#define VH_INDEX_LIMIT (1U << 28)

struct VmafContext {
    VhLock lock;
    enum VmafLogLevel log_level;
    VmafHipMessages messages; /* they also keep each warning, for the log */
    VhWarnings warnings;
    VhSettings settings;

    VhRequest wanted;    /* the features, which are never set up here */
    VhFeature **waiting; /* points to the list's features that have no extraction yet */
    VhExtraction *extractions;
    VhSources sources;
    VhNamedValues aggregates;

    VmafHipFormat
        formats[2]; /* by side: of all pictures, as is pictures_context, once n_pairs is not 0 */
    void *pictures_context;
    unsigned n_pairs, last_index;
    unsigned end; /* one past the last index that has any score */
    bool is_flushed;
    int failure; /* that stopped the reading */
    double start_time, end_time;

    VhPicturePool *pool, *cuda_pool;
    VhPlace cuda; /* has a context once a state is imported */
};

/* Returns `status` as libvmaf would. */
static inline int vh_context_unlock(VmafContext *context, int status)
{
    vh_unlock(&context->lock);
    return vh_libvmaf_status(status);
}

/* Fails for an index beyond the limit. */
int vh_context_check_index(const VmafContext *context, unsigned index);

/* Sends the warnings that a request has gathered, and empties them. */
void vh_context_give_advice(VmafContext *context, VhRequest *request);

/* These two take the lock themselves. `pool` is one of the context's. */
int vh_context_replace_pool(VmafContext *context, VhPicturePool **pool, const VmafHipFormat *format,
                            unsigned limit, const VhPlace *device);
int vh_context_fetch(VmafContext *context, VhPicturePool *const *pool, VmafPicture *picture);

#endif
