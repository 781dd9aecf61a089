/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Aligned memory that free() takes back, and a sort that keeps equal items in order, as glibc's. */
#include <stdbool.h>

#undef free

/* Precedes aligned memory. `seal` tells it from whatever precedes any other. */
typedef struct Header {
    void *allocation;
    uintptr_t seal;
} Header;

enum { LEAST_ALIGNMENT = 256, PAGE = 4096 };

static uintptr_t seal_of(const Header *header)
{
    return ((uintptr_t)header ^ 0x9e3779b97f4a7c15U) + (uintptr_t)header->allocation;
}

/* A header is never on another page, where it might not be readable. */
static bool may_have_header(const void *memory)
{
    return (uintptr_t)memory % LEAST_ALIGNMENT == 0 && (uintptr_t)memory % PAGE != 0;
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    if (alignment >= PAGE)
        return EINVAL;
    alignment = alignment < LEAST_ALIGNMENT ? LEAST_ALIGNMENT : alignment;
    char *allocation = size < SIZE_MAX / 2 ? malloc(size + 2 * alignment) : NULL;
    if (!allocation)
        return ENOMEM;
    /* malloc's own alignment is a header's size. */
    char *start = allocation + alignment - (uintptr_t)allocation % alignment;
    start += may_have_header(start) ? 0 : alignment;
    Header *header = (Header *)start - 1;
    header->allocation = allocation;
    header->seal = seal_of(header);
    *memory = start;
    return 0;
}

void win_free(void *memory)
{
    volatile Header *header = may_have_header(memory) ? (Header *)memory - 1 : NULL;
    if (header && header->seal == seal_of((const Header *)header)) {
        memory = header->allocation;
        header->seal = 0;
    }
    free(memory);
}

typedef struct Sort {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare;
} Sort;

/* NOLINTNEXTLINE(misc-no-recursion): it halves the count */
static void merge_sort(const Sort *s, char *items, size_t count)
{
    if (count < 2)
        return;
    const size_t half = count / 2 * s->size;
    merge_sort(s, items, count / 2);
    merge_sort(s, items + half, count - count / 2);
    const char *left = memcpy(s->spare, items, half), *right = items + half;
    const char *end = items + count * s->size;
    for (; left < s->spare + half; items += s->size) {
        const char **next = right < end && s->compare(left, right) > 0 ? &right : &left;
        memcpy(items, *next, s->size);
        *next += s->size;
    }
}

#undef qsort
void win_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    const Sort sort = {size, compare, _aligned_malloc(count / 2 * size + 1, sizeof(Header))};
    if (sort.spare)
        merge_sort(&sort, items, count);
    else
        qsort(items, count, size, compare);
    _aligned_free(sort.spare);
}
