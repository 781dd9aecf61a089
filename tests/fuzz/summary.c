/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is a JSON summary. It serves as a baseline, and then goes into a report. */
#include "fuzz.h"
#include "tools/common/console.h"
#include "tools/report/summary_data.h"
#include "tools/score/baseline.h"

static bool has_error;
const VmafHipMessages console = {note_error, &has_error};

static const char *file;
static size_t file_size;

int __wrap_vh_file_read(const char *path, size_t limit, VhText *content)
{
    (void)path, (void)limit;
    vh_text_append(content, file, file_size);
    return 0;
}

static void judge(const Baseline *baseline, const ScoreOptions *options)
{
    Rows rows = {0};
    if (rows_add(&rows, "/r.mov", "/a.mp4", NULL, NULL, NULL) < 0)
        abort();
    vh_values_set(&rows.items->scores, "vmaf", 90);
    rows.items->settings = json_pack("{s:{s:s, s:s}}", "vmaf", "pool", "mean", "fingerprint", "1");
    baseline_judge(baseline, options, rows.items);
    rows_free(&rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file = (const char *)data;
    file_size = size;
    has_error = false;
    ScoreOptions options = {.baseline = "b", .max_drop.data = "vmaf=1"};
    vh_values_set(&options.keys.aggregates, "vmaf", 0);
    Baseline baseline = {0};
    const int status = baseline_read(&baseline, &options);
    require_reason(status, has_error);
    if (status == 0) {
        VhText page = {0};
        judge(&baseline, &options);
        report_add_summary(&page, baseline.summary);
        require_page_data(&page);
        vh_text_free(&page);
    }
    baseline_free(&baseline);
    vh_table_free(&options.keys);
    return 0;
}
