/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is a table for vmaf-hip score --pairs. Files exist if their names end in "4". */
#include <sys/stat.h>

#include "fuzz.h"
#include "tools/common/console.h"
#include "tools/score/pairs_file.h"

static bool has_error;
const VmafHipMessages console = {note_error, &has_error};

static const char *file; /* NULL between inputs, when libFuzzer looks at real files */
static size_t file_size;

int __real_stat(const char *path, struct stat *about);
int __real_access(const char *path, int mode);

int __wrap_vh_file_read(const char *path, size_t limit, VhText *content)
{
    (void)path, (void)limit;
    vh_text_append(content, file, file_size);
    return 0;
}

int __wrap_access(const char *path, int mode)
{
    if (!file)
        return __real_access(path, mode);
    return *path && path[strlen(path) - 1] == '4' ? 0 : -1;
}

int __wrap_stat(const char *path, struct stat *about)
{
    if (!file)
        return __real_stat(path, about);
    *about = (struct stat){.st_mode = S_IFREG};
    return __wrap_access(path, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file = (const char *)data;
    file_size = size;
    has_error = false;
    Rows rows = {0};
    const int status = read_pairs_file(&rows, size % 2 ? "pairs" : "folder/pairs");
    require_reason(status, has_error);
    if (status == 0 && !rows.count)
        abort();
    for (int i = 0; status == 0 && i < rows.count; i++)
        if (!rows.items[i].encode.location.length || !rows.items[i].reference->location.length)
            abort();
    rows_free(&rows);
    file = NULL;
    return 0;
}
