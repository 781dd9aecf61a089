/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/ring.h"

#include <stdlib.h>

bool vh_ring_add(VhBuffer **ring, void *memory)
{
    VhBuffer *buffer = memory ? calloc(1, sizeof *buffer) : NULL;
    if (!buffer)
        return false;
    buffer->memory = memory;
    if (!*ring)
        *ring = buffer->next = buffer;
    buffer->next = (*ring)->next;
    (*ring)->next = buffer;
    return true;
}

void *vh_ring_remove(VhBuffer **ring)
{
    if (!*ring)
        return NULL;
    VhBuffer *buffer = (*ring)->next;
    void *memory = buffer->memory;
    (*ring)->next = buffer->next;
    if (buffer == *ring)
        *ring = NULL;
    free(buffer);
    return memory;
}

VhBuffer *vh_ring_take(VhBuffer **ring)
{
    do
        *ring = (*ring)->next;
    while ((*ring)->n_users);
    return *ring;
}

void vh_buffer_hold(VhBuffer **holder, VhBuffer *buffer)
{
    if (buffer)
        buffer->n_users++;
    if (*holder)
        (*holder)->n_users--;
    *holder = buffer;
}
