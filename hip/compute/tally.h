/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels add up, so that the host can tell that all of its launches and copies ran. */
#ifndef VH_COMPUTE_TALLY_H
#define VH_COMPUTE_TALLY_H

#include "compute/portable.h"

/* Both only ever grow, modulo 2^32. A checksum is a sum of 32-bit words. */
typedef struct VhTally {
    uint32_t n_launches, checksum;
} VhTally;

typedef struct VhChecksumArgs {
    void *from;
    void *to; /* or NULL. If set, it gets the words, and `from` gets zeros. */
    uint32_t n_vectors;
    VhTally *tally;
} VhChecksumArgs;

/* A thread takes VH_CHECKSUM_STEPS vectors of VH_CHECKSUM_VECTOR bytes. */
enum { VH_CHECKSUM_VECTOR = 16, VH_CHECKSUM_STEPS = 4, VH_CHECKSUM_THREADS = 256 };

#endif
