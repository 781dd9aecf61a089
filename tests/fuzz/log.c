/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is a log in JSON, jsonl, XML or CSV, of which the report makes its data. */
#include "fuzz.h"
#include "tools/common/console.h"
#include "tools/report/entry.h"
#include "tools/report/log_reader.h"
#include "tools/report/pools.h"

static bool has_error;
const VmafHipMessages console = {note_error, &has_error};

static const uint8_t *file;
static size_t file_size;

FILE *__wrap_vh_file_open(const char *path)
{
    (void)path;
    return fmemopen((void *)file, file_size, "r");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file = data;
    file_size = size;
    has_error = false;
    VhLog log = {0};
    const int status = report_log_read(&log, NULL, "log");
    require_reason(status, has_error);
    if (status == 0) {
        ReportEntry entry = {.label = "log"};
        VhText table = {0};
        if (report_entry_fill(&entry, &log, NULL) < 0)
            abort();
        require_page_data(&entry.data);
        add_pool_rows(&table, &log.table, "log");
        vh_text_free(&table);
        report_entry_free(&entry);
    }
    vh_log_free(&log);
    return 0;
}
