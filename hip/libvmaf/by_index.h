/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An array that grows to hold any index. Its new items are zeros. */
#ifndef VH_LIBVMAF_BY_INDEX_H
#define VH_LIBVMAF_BY_INDEX_H

#include <stdlib.h>
#include <string.h>

/* Starts as zeros. Release `items` with free(). */
typedef struct VhByIndex {
    void *items;
    size_t capacity;
} VhByIndex;

/* NULL beyond the end. */
static inline void *vh_item_at(const VhByIndex *array, size_t index, size_t item_size)
{
    return index < array->capacity ? (char *)array->items + index * item_size : NULL;
}

/* NULL if memory is short. */
static inline void *vh_make_item(VhByIndex *array, size_t index, size_t item_size)
{
    if (index >= array->capacity) {
        const size_t capacity = index + index / 2 + 16;
        /* Not realloc and memset, which would touch every page below a far index. */
        void *items = calloc(capacity, item_size);
        if (!items)
            return NULL;
        if (array->items)
            memcpy(items, array->items, array->capacity * item_size);
        free(array->items);
        *array = (VhByIndex){items, capacity};
    }
    return vh_item_at(array, index, item_size);
}

#endif
