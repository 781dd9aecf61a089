/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* FNV-1a: detects accidental differences between files. It is not cryptographic. */
#ifndef VH_BASE_HASH_H
#define VH_BASE_HASH_H

#include <stdint.h>

#define VH_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t vh_hash_byte(uint64_t hash, uint8_t byte)
{
    return (hash ^ byte) * UINT64_C(0x100000001b3);
}

/* With its final NUL, so that "a", "bc" differs from "ab", "c". */
static inline uint64_t vh_hash_string(uint64_t hash, const char *string)
{
    for (; *string; string++)
        hash = vh_hash_byte(hash, (uint8_t)*string);
    return vh_hash_byte(hash, 0);
}

#endif
