/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip score: from the command line to the table. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/programs.h"
#include "tools/report/page.h"
#include "tools/score/batches.h"
#include "tools/score/pairs_file.h"
#include "tools/score/probe.h"
#include "tools/score/summary.h"
#include "tools/score/verdicts.h"

enum { SUMMARY, JUNIT, REPORT, N_OUTPUTS };

typedef struct Run {
    ScoreOptions options;
    Rows rows;
    Baseline baseline;
    const char *paths[N_OUTPUTS];
    VhOutputFile *files[N_OUTPUTS];
} Run;

/* Also if it does not exist yet. */
static bool same_file(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    char folders[2][PATH_MAX];
    const char *names[] = {a, b};
    for (int i = 0; i < 2; i++) {
        const char *slash = strrchr(names[i], '/'), *name = slash ? slash + 1 : names[i];
        vh_snprintf(folders[i], PATH_MAX, "%.*s.", (int)(name - names[i]), names[i]);
        names[i] = name;
    }
    return vh_same_file(a, b) ||
           (!strcmp(names[0], names[1]) && vh_same_file(folders[0], folders[1]));
}

/* Now, and not after an hour's scoring. */
static int open_outputs(Run *run)
{
    const ScoreOptions *o = &run->options;
    run->paths[SUMMARY] = o->summary;
    run->paths[JUNIT] = o->junit;
    run->paths[REPORT] = o->report;
    if (o->logs && make_folders(o->logs) < 0)
        return -EIO;
    for (int i = 0; i < N_OUTPUTS; i++) {
        const char *path = run->paths[i];
        if (same_file(path, o->pairs) || same_file(path, run->paths[(i + 1) % N_OUTPUTS]))
            return vh_fail(&console, -EEXIST,
                           "'%s' is named twice, and one use would replace the other", path);
        const int status = path ? vh_output_open(&run->files[i], path, false) : 0;
        if (status < 0)
            return check_written(path, status);
    }
    return 0;
}

static void fail_unreadable(Rows *rows)
{
    for (Row *row = rows->items; row < rows->items + rows->count; row++) {
        if (row->encode.problem.length)
            row_add_error(row, "cannot read it: %s", row->encode.problem.data);
        if (row->reference->problem.length)
            row_add_error(row, "cannot read its reference '%s': %s", row->reference->name,
                          row->reference->problem.data);
        row->state = row->errors.length ? ROW_FAILED : ROW_WAITING;
    }
}

static int judge_rows(Run *run)
{
    int status = EXIT_SUCCESS;
    for (Row *row = run->rows.items; row < run->rows.items + run->rows.count; row++) {
        if (row->state == ROW_WAITING || row->state == ROW_PARTIAL)
            vh_text_clear(&row->errors);
        if (row->state == ROW_WAITING)
            row_add_error(row, "not scored: the run was stopped");
        if (row->state == ROW_PARTIAL)
            row_add_error(row, "partial: the run was stopped after %lld frames",
                          (long long)row->n_frames);
        judge_row(&run->options, &run->baseline, row);
        if (row->state != ROW_SCORED)
            status = EXIT_FAILURE;
        else if (row->errors.length && status == EXIT_SUCCESS)
            status = EXIT_GATE_MISSED;
    }
    return status;
}

static int write_report(const Run *run, const Outcome *outcome)
{
    const ScoreOptions *o = &run->options;
    const PictureOptions pictures = {.ffmpeg = o->ffmpeg.data, .features = o->features.data};
    ReportEntry *entries = calloc(run->rows.count, sizeof *entries);
    Report report = {REPORT_TITLE, entries, run->rows.count,
                     .pictures = o->no_pictures || was_interrupted() ? NULL : &pictures};
    for (int i = 0; entries && i < run->rows.count; i++)
        entries[i] = run->rows.items[i].entry;
    VhText summary = {0};
    VhScanner scanner;
    add_json_summary(&summary, outcome);
    const int status =
        entries && !summary.failed &&
                vh_json_parse(&report.summary, summary.data, summary.length, &scanner) == 0
            ? report_page_write(run->files[REPORT], o->report, &report)
            : vh_out_of_memory(&console);
    json_decref(report.summary);
    vh_text_free(&summary);
    free(entries);
    return status;
}

static bool write_outputs(const Run *run, const Outcome *outcome)
{
    VhText text = {0};
    add_plain_table(&text, outcome);
    (void)fputs(vh_text_string(&text), stdout);
    bool written = !text.failed;
    for (int i = 0; i < REPORT; i++) {
        if (!run->files[i])
            continue;
        vh_text_clear(&text);
        (i == JUNIT ? add_junit : summary_writer_for(run->paths[i]))(&text, outcome);
        written &= check_written(run->paths[i], vh_output_complete_with(run->files[i], &text)) == 0;
    }
    vh_text_free(&text);
    /* The pictures take a while. */
    (void)fflush(stdout);
    return (!run->files[REPORT] || write_report(run, outcome) == 0) && written;
}

static int rehearse(Run *run)
{
    int status = EXIT_SUCCESS;
    print_commands(&run->options, &run->rows);
    for (const Row *row = run->rows.items; row < run->rows.items + run->rows.count; row++)
        if (row->state == ROW_FAILED)
            status = vh_fail(&console, EXIT_FAILURE, "%s: %s", row->encode.name, row->errors.data);
    return status;
}

static int score(Run *run)
{
    const ScoreOptions *o = &run->options;
    if ((o->pairs && read_pairs_file(&run->rows, o->pairs) < 0) ||
        baseline_read(&run->baseline, o) < 0 || (!o->dry_run && open_outputs(run) < 0))
        return EXIT_FAILURE;
    probe_videos(o, &run->rows);
    fail_unreadable(&run->rows);
    if (o->dry_run)
        return rehearse(run);
    pass_signals_on();
    if (score_rows(o, &run->rows) < 0)
        return EXIT_FAILURE;

    const int status = judge_rows(run);
    Outcome outcome = {.options = o, .rows = &run->rows};
    const bool compared = compare_groups(o, &run->rows, &outcome.comparisons) == 0;
    const bool written = write_outputs(run, &outcome);
    free(outcome.comparisons.items);
    return compared && written ? status : EXIT_FAILURE;
}

int score_command(int argc, char **argv)
{
    Run run = {0};
    int status = score_options_parse(&run.options, &run.rows, argc, argv);
    if (run.options.wants_help)
        (void)fputs(score_help, stdout);
    else if (status == EXIT_SUCCESS)
        status = score(&run);
    for (int i = 0; i < N_OUTPUTS; i++)
        vh_output_free(&run.files[i]);
    baseline_free(&run.baseline);
    rows_free(&run.rows);
    score_options_free(&run.options);
    return status;
}
