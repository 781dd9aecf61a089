/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the C tests share. Each prints "ok NAME", "FAIL NAME" or "skip NAME: why", a line a test. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/message.h"

/* Fails the running test, which goes on. Both yield the condition. */
#define CHECK(condition) check_that(condition, __FILE__, __LINE__, "%s", #condition)
#define CHECK_THAT(condition, ...) check_that(condition, __FILE__, __LINE__, __VA_ARGS__)
bool check_that(bool holds, const char *file, int line, const char *format, ...) VH_PRINTF(4, 5);

/* Sanitized builds are slow, so tests do less there. */
#ifdef VH_SANITIZED
#define SANITIZED true
#else
#define SANITIZED false
#endif

#define RUN(test) (test(), check_end(#test))
/* Prints the verdict on the checks since the last one. A test that checked nothing fails. */
void check_end(const char *name);
void check_skip(const char *name, const char *why);
int check_exit_status(void);

/* Bit for bit, except that any NaN equals any other. */
bool same_score(double a, double b);

uint32_t next_random(uint64_t *seed);

/* Collects the library's messages, a line each. */
VmafHipMessages capture_messages(void); /* also forgets the earlier ones */
const char *captured_text(void);
bool captured(const char *part);

#endif
