/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One case of the harness: a twin against every backend, on one clip. */
#ifndef TESTS_KERNEL_COMPARE_H
#define TESTS_KERNEL_COMPARE_H

#include "support/pictures.h"

typedef struct Case {
    const Twin *twin;
    const char *options;
    VhGeometry geometry;
    Pattern pattern;
    uint64_t seed;
    VmafHipBackend gpu; /* HIP is the stand-in; CPU is none */
    bool large;         /* the best CPU variant and one wave size only */
    bool without_twin;
} Case;

bool case_is_taken(const Case *test);
void compare_backends(const Case *test);

#endif
