/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's form of a matrix unit. compute/matrix.h says which thread holds what. */
#ifndef TESTS_MOCK_MATRIX_H
#define TESTS_MOCK_MATRIX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C"
#endif
    void
    mock_matrix_product(const uint32_t left[4], const uint32_t right[2], uint32_t sums[4])
        __attribute__((visibility("hidden")));

#endif
