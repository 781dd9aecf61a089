/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's form of a matrix unit. compute/matrix.h says which thread holds what. */
#ifndef TESTS_STANDIN_MATRIX_H
#define TESTS_STANDIN_MATRIX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C"
#endif
    void
    standin_matrix_product(uint32_t left, uint32_t right, uint32_t sums[2])
        __attribute__((visibility("hidden")));

#endif
