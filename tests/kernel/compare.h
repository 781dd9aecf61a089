/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One case of the harness: a plain C version against every backend, on one clip. */
#ifndef TESTS_KERNEL_COMPARE_H
#define TESTS_KERNEL_COMPARE_H

#include "support/pictures.h"

typedef struct Case {
    const PlainC *plain_c;
    const char *options;
    VhGeometry geometry;
    Pattern pattern;
    uint64_t seed;
    VmafHipBackend gpu; /* HIP is the mock runtime; CPU is none */
    bool large;         /* the best CPU variant and one wave size only */
    bool without_plain_c;
} Case;

bool case_is_taken(const Case *test);
void compare_backends(const Case *test);

#endif
