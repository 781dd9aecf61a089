/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scorer/caller_structs.h"

#include <string.h>

#include "compute/portable.h"

#define END_OF(Type, member) (offsetof(Type, member) + sizeof(((Type *)0)->member))
/* NOLINTBEGIN(bugprone-sizeof-expression): the members that end these structs are pointers */
#define FIRST_MESSAGES END_OF(VmafHipMessages, opaque)
#define FIRST_FORMAT END_OF(VmafHipFormat, packing)

const VmafHipSizes vh_first_sizes = {
    .sizes = END_OF(VmafHipSizes, thumbnail),
    .messages = FIRST_MESSAGES,
    .format = FIRST_FORMAT,
    .frame = END_OF(VmafHipFrame, cuda_stream),
    .config = offsetof(VmafHipConfig, messages) + FIRST_MESSAGES,
    .inputs = END_OF(VmafHipInputs, share_with) - 2 * (sizeof(VmafHipFormat) - FIRST_FORMAT),
    .scores = END_OF(VmafHipScores, json),
    .merge = offsetof(VmafHipMerge, messages) + FIRST_MESSAGES,
    .thumbnail = END_OF(VmafHipThumbnail, cells),
};
/* NOLINTEND(bugprone-sizeof-expression) */

/* A run of `count` structs within another, which shifts the members behind it when it grows. */
typedef struct Inner {
    size_t offset, own_size, given_size;
    int count;
} Inner;

static void widen(void *own, size_t own_size, const void *given, size_t given_size, Inner inner)
{
    char *to = memset(own, 0, own_size);
    const char *from = given;
    memcpy(to, from, inner.offset);
    to += inner.offset;
    from += inner.offset;
    for (int i = 0; i < inner.count; i++, to += inner.own_size, from += inner.given_size)
        memcpy(to, from, inner.given_size);
    const size_t room = own_size - (size_t)(to - (char *)own);
    memcpy(to, from, VH_MIN(given_size - (size_t)(from - (const char *)given), room));
}

int vh_take_sizes(VmafHipSizes *own, const VmafHipSizes *given)
{
    enum { N = sizeof(VmafHipSizes) / sizeof(size_t) };
    if (!given || given->sizes < vh_first_sizes.sizes)
        return -EINVAL;
    widen(own, sizeof *own, given, given->sizes, (Inner){0});
    size_t theirs[N], least[N], most[N];
    memcpy(theirs, own, sizeof theirs);
    memcpy(least, &vh_first_sizes, sizeof least);
    memcpy(most, vmafhip_header_sizes(), sizeof most);
    int status = 0;
    for (int i = 0; i < N; i++) {
        if (theirs[i] < least[i])
            return -EINVAL;
        if (theirs[i] > most[i])
            status = -ENOTSUP;
    }
    return status;
}

VmafHipFormat vh_take_format(const VmafHipFormat *given, const VmafHipSizes *sizes)
{
    VmafHipFormat own;
    widen(&own, sizeof own, given, sizes->format, (Inner){0});
    return own;
}

VmafHipFrame vh_take_frame(const VmafHipFrame *given, const VmafHipSizes *sizes)
{
    VmafHipFrame own;
    widen(&own, sizeof own, given, sizes->frame, (Inner){0});
    return own;
}

VmafHipInputs vh_take_inputs(const VmafHipInputs *given, const VmafHipSizes *sizes)
{
    VmafHipInputs own;
    widen(&own, sizeof own, given, sizes->inputs,
          (Inner){offsetof(VmafHipInputs, distorted), sizeof own.distorted, sizes->format, 2});
    return own;
}

/* The callback lies at the same place in every header, so a later program can be told why. */
static int check_sizes(VmafHipSizes *own, const VmafHipSizes *sizes, const void *given,
                       size_t messages_offset)
{
    if (!given)
        return -EINVAL;
    VmafHipMessages messages = {0};
    memcpy(&messages, (const char *)given + messages_offset, vh_first_sizes.messages);
    const int status = vh_take_sizes(own, sizes);
    if (status == -ENOTSUP)
        return vh_fail(&messages, status,
                       "this program was built for a later libvmafhip than " VMAFHIP_VERSION);
    return status < 0 ? vh_fail(&messages, status, "the sizes of the structs are invalid") : 0;
}

int vh_take_config(VmafHipConfig *own, VmafHipSizes *own_sizes, const VmafHipConfig *given,
                   const VmafHipSizes *sizes)
{
    const size_t at = offsetof(VmafHipConfig, messages);
    const int status = check_sizes(own_sizes, sizes, given, at);
    if (status == 0)
        widen(own, sizeof *own, given, sizes->config,
              (Inner){at, sizeof own->messages, sizes->messages, 1});
    return status;
}

int vh_take_merge(VmafHipMerge *own, const VmafHipMerge *given, const VmafHipSizes *sizes)
{
    const size_t at = offsetof(VmafHipMerge, messages);
    VmafHipSizes own_sizes;
    const int status = check_sizes(&own_sizes, sizes, given, at);
    if (status == 0)
        widen(own, sizeof *own, given, sizes->merge,
              (Inner){at, sizeof own->messages, sizes->messages, 1});
    return status;
}
