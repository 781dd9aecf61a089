/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/outputs.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/terminal.h"
#include "compute/portable.h"
#include "log/log.h"
#include "tools/common/console.h"
#include "tools/common/paths.h"
#include "tools/common/signals.h"
#include "tools/report/page.h"
#include "tools/score/summary.h"

enum { LONGEST_LOG_NAME = 200 };

/* Also if it does not exist yet. */
static bool same_file(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    char folders[2][PATH_MAX];
    const char *names[] = {a, b};
    for (int i = 0; i < 2; i++) {
        const char *name = vh_file_name(names[i]);
        vh_snprintf(folders[i], PATH_MAX, "%.*s.", (int)(name - names[i]), names[i]);
        names[i] = name;
    }
    return vh_same_file(a, b) || (!(VH_ON_WINDOWS ? strcasecmp : strcmp)(names[0], names[1]) &&
                                  vh_same_file(folders[0], folders[1]));
}

static int check_named_once(const Outputs *outputs, int first, const char *path)
{
    for (int i = first; i < N_OUTPUTS; i++)
        if (same_file(path, outputs->paths[i]))
            return vh_fail(&console, -EEXIST,
                           "'%s' is named twice, and one use would replace the other", path);
    return 0;
}

/* False if it is taken. Some file systems do not tell letter cases apart. */
static bool claim_name(json_t *taken, VhText *path)
{
    char folded[PATH_MAX];
    vh_snprintf(folded, sizeof folded, "%s", strrchr(path->data, '/'));
    for (char *c = folded; *c; c++)
        *c = (char)tolower((uint8_t)*c);
    if (json_object_get(taken, folded))
        return false;
    path->failed |= json_object_set_new_nocheck(taken, folded, json_true()) != 0;
    return true;
}

/* As a.mp4.json, then a.mp4.2.json. `counts` saves trying each number again. */
static void name_log(Row *row, const char *folder, json_t *taken, json_t *counts)
{
    const char *name = row->encode.name, *end = name + strlen(name), *start;
    while (end > name && vh_is_separator(end[-1]))
        end--;
    for (start = end; start > name && !vh_is_separator(start[-1]);)
        start--;
    json_int_t number = json_integer_value(json_object_get(counts, start));
    do {
        vh_text_clear(&row->log_path);
        vh_text_printf(&row->log_path, "%s/%.*s", folder,
                       (int)VH_MIN(end - start, LONGEST_LOG_NAME), start);
        number++;
        vh_text_printf(&row->log_path, number > 1 ? ".%d.json" : ".json", (int)number);
    } while (!row->log_path.failed && !claim_name(taken, &row->log_path));
    json_object_set_new_nocheck(counts, start, json_integer(number));
}

static int try_log(const Outputs *outputs, const Row *row)
{
    const char *path = row->log_path.data;
    if (row->log_path.failed)
        return vh_out_of_memory(&console);
    if (check_named_once(outputs, 0, path) < 0)
        return -EEXIST;
    return check_written(path, &vh_log_kind, vh_output_check(path, &vh_log_kind));
}

int outputs_name_logs(const Outputs *outputs, const char *folder, Rows *rows)
{
    json_t *taken = json_object(), *counts = json_object();
    int status = 0;
    for (Row *row = rows->items; row < rows->items + rows->count && status == 0; row++) {
        name_log(row, folder, taken, counts);
        status = try_log(outputs, row);
    }
    json_decref(taken);
    json_decref(counts);
    return status;
}

/* The table then goes to stderr. */
static bool prints_summary(const ScoreOptions *o)
{
    return o->summary && !strcmp(o->summary, "-");
}

/* Of an output that was asked for, other than the report. */
static const SummaryFormat *format_of(const ScoreOptions *o, int which)
{
    return which == OUTPUT_SUMMARY ? summary_format_for(o->summary)
           : which == OUTPUT_JUNIT ? &junit_format
                                   : bd_format_for(o->bd_rates);
}

int outputs_open(Outputs *outputs, const ScoreOptions *o)
{
    *outputs = (Outputs){
        .paths = {prints_summary(o) ? NULL : o->summary, o->junit, o->bd_rates, o->report}};
    if (check_named_once(outputs, 0, o->pairs) < 0 ||
        check_named_once(outputs, OUTPUT_JUNIT, o->baseline) < 0)
        return -EIO;
    /* The other files may go into it. */
    if (o->logs && make_folders(o->logs) < 0)
        return -EIO;
    for (int i = 0; i < N_OUTPUTS; i++) {
        const char *path = outputs->paths[i];
        if (path)
            outputs->kinds[i] = i == OUTPUT_REPORT ? &page_kind : &format_of(o, i)->kind;
        if (path &&
            (check_named_once(outputs, i + 1, path) < 0 ||
             check_written(path, outputs->kinds[i],
                           vh_output_open(&outputs->files[i], path, outputs->kinds[i], false)) < 0))
            return -EIO;
    }
    return 0;
}

static int write_report(VhOutputFile *file, const Outcome *outcome)
{
    const ScoreOptions *o = outcome->options;
    const PictureOptions pictures = {.features = o->features.data};
    ReportEntry *entries = calloc(outcome->rows->count, sizeof *entries);
    Report report = {REPORT_TITLE, entries, outcome->rows->count,
                     .pictures = o->no_pictures || was_interrupted() ? NULL : &pictures};
    for (int i = 0; entries && i < outcome->rows->count; i++)
        entries[i] = outcome->rows->items[i].entry;
    VhText summary = {0};
    add_json_summary(&summary, outcome);
    const int status =
        entries && !summary.failed &&
                vh_json_parse(&report.summary, summary.data, summary.length, 0, NULL) == 0
            ? report_page_write(file, o->report, &report)
            : vh_out_of_memory(&console);
    json_decref(report.summary);
    vh_text_free(&summary);
    free(entries);
    return status;
}

/* Why an earlier file is worth more than this run's, or NULL. CI needs the JUnit file in any case.
 */
static const char *reason_to_keep(const Outputs *outputs, int which, const Outcome *outcome,
                                  bool all_passed)
{
    if (which == OUTPUT_JUNIT || !vh_output_replaces(outputs->files[which]))
        return NULL;
    if (!all_passed && vh_same_file(outputs->paths[which], outcome->options->baseline))
        return "it is the baseline, and this run did not pass";
    for (int i = 0; i < outcome->rows->count; i++)
        if (outcome->rows->items[i].state == ROW_SCORED)
            return NULL;
    return "this run scored no encode to its end";
}

static int write_summary(VhOutputFile *file, const char *path, const SummaryFormat *format,
                         const Outcome *outcome)
{
    VhText text = {0};
    format->add(&text, outcome);
    const int status = check_written(path, &format->kind, vh_output_complete_with(file, &text));
    vh_text_free(&text);
    return status;
}

bool outputs_write(const Outputs *outputs, const Outcome *outcome, bool all_passed)
{
    VhText table = {0};
    add_tables(&table, outcome, &plain_style);
    if (prints_summary(outcome->options)) {
        vh_terminal_printf(stderr, "%s", vh_text_string(&table));
        vh_text_clear(&table);
        add_json_summary(&table, outcome);
    }
    vh_terminal_printf(stdout, "%s", vh_text_string(&table));
    /* The report's pictures take a while. */
    (void)fflush(stdout);
    bool written = !table.failed;
    vh_text_free(&table);
    for (int i = 0; i < outcome->rows->count; i++)
        written &= !outcome->rows->items[i].lost_log;
    for (int i = 0; i < N_OUTPUTS; i++) {
        const char *path = outputs->paths[i];
        const char *reason = path ? reason_to_keep(outputs, i, outcome, all_passed) : NULL;
        if (reason)
            vh_message(&console, VMAFHIP_WARNING, "'%s' stays as it was: %s", path, reason);
        else if (path && i == OUTPUT_REPORT)
            written &= write_report(outputs->files[i], outcome) == 0;
        else if (path)
            written &= write_summary(outputs->files[i], path, format_of(outcome->options, i),
                                     outcome) == 0;
    }
    return written;
}

void outputs_free(Outputs *outputs)
{
    for (int i = 0; i < N_OUTPUTS; i++)
        vh_output_free(&outputs->files[i]);
}
