/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The C tests are linked so that the library's allocations come through here. Memory that was not
 * asked to be zero is garbage, and any one allocation can be made to fail.
 */
#ifndef TESTS_SUPPORT_ALLOCATIONS_H
#define TESTS_SUPPORT_ALLOCATIONS_H

#include <stdbool.h>

/* Makes the nth allocation or thread start from now fail; 0: none. */
void fail_allocation(long nth);
bool allocation_failed(void);

#endif
