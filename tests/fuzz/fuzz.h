/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The linker sends the library's calls here: vh_file_open for chunks and logs, else vh_file_read.
 */
FILE *__wrap_vh_file_open(const char *path);
int __wrap_vh_file_read(const char *path, size_t limit, VhText *content);

static inline void note_error(void *has_error, VmafHipLevel level, const char *text)
{
    *(bool *)has_error |= level == VMAFHIP_ERROR && *text;
}

/* A call fails if, and only if, it says why. */
static inline void require_reason(int status, bool has_error)
{
    if ((status < 0) != has_error)
        abort();
}

/* The page's script must be able to parse its data, and no '<' may end the element. */
static inline void require_page_data(const VhText *data)
{
    json_t *value = json_loadb(data->data, data->length, JSON_DECODE_INT_AS_REAL, NULL);
    if (!value || strchr(data->data, '<'))
        abort();
    json_decref(value);
}

#endif
