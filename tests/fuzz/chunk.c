/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is a chunk log, or two with a form feed between them. */
#include <string.h>

#include "fuzz.h"

/* Here a path is the file's content. */
FILE *__wrap_vh_file_open(const char *path)
{
    return fmemopen((void *)path, strlen(path), "r");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    VhText text = {0};
    vh_text_append(&text, (const char *)data, size);
    char *second = text.data;
    const char *first = strsep(&second, "\f");
    bool has_error = false;
    const int status = vmafhip_merge(&(VmafHipMerge){
        .chunk_paths = (const char *[]){first, second},
        .n_chunks = second ? 2 : 1,
        .messages = {note_error, &has_error},
    });
    require_reason(status, has_error);
    vh_text_free(&text);
    return 0;
}
