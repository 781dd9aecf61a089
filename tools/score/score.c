/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip score: from the command line to the table. */
#include <stdio.h>
#include <stdlib.h>

#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/signals.h"
#include "tools/media/messages.h"
#include "tools/score/baseline.h"
#include "tools/score/batches.h"
#include "tools/score/machine.h"
#include "tools/score/outputs.h"
#include "tools/score/pairs_file.h"
#include "tools/score/probe.h"
#include "tools/score/row_gates.h"
#include "tools/score/settings.h"

typedef struct Run {
    ScoreOptions options;
    Rows rows;
    Baseline baseline;
    Outputs outputs;
} Run;

static void fail_unreadable(Rows *rows)
{
    for (Row *row = rows->items; row < rows->items + rows->count; row++) {
        if (row->encode.problem.length)
            row_fail_to_read(row, &row->encode, row->encode.problem.data);
        if (row->reference->problem.length)
            row_fail_to_read(row, row->reference, row->reference->problem.data);
    }
}

/* The gates that the filter does not judge: doubts, and the drop from an earlier run. */
static void judge_row(const Run *run, Row *row)
{
    for (const VhWarning *w = row->warnings.items;
         w && w < row->warnings.items + row->warnings.count; w++)
        if (!is_allowed(&run->options, w->code))
            row_add_error(row, "in doubt (%s): %s To accept that, add --allow %s.", w->code,
                          w->text, w->code);
    row->settings = settings_of_row(&run->options, row);
    baseline_judge(&run->baseline, &run->options, row);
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
        if (row->state == ROW_SCORED)
            judge_row(run, row);
        if (row->state != ROW_SCORED)
            status = EXIT_FAILURE;
        else if (row->errors.length && status == EXIT_SUCCESS)
            status = EXIT_GATE_MISSED;
    }
    return status;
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

static void prepare_process(const ScoreOptions *o, const Rows *rows)
{
    catch_signals();
    if (o->verbose)
        media_show_log();
    machine_preload(o, rows);
}

static int score(Run *run)
{
    const ScoreOptions *o = &run->options;
    if ((o->pairs && read_pairs_file(&run->rows, o->pairs) < 0) ||
        baseline_read(&run->baseline, o) < 0 || (!o->dry_run && outputs_open(&run->outputs, o) < 0))
        return EXIT_FAILURE;
    if (!o->dry_run)
        prepare_process(o, &run->rows);
    if (probe_videos(o, &run->rows) < 0)
        return EXIT_FAILURE;
    name_render_nodes(o, &run->rows);
    if (run->rows.count > 1 && o->writes_heat_maps)
        return usage_error("score", "heatmaps_path has room for one encode, whose heat maps the "
                                    "next would replace. Score each in a run of its own.");
    if (choose_row_gates(o, &run->rows) < 0 ||
        (o->logs && !o->dry_run && outputs_name_logs(&run->outputs, o->logs, &run->rows) < 0))
        return EXIT_FAILURE;
    if (!was_interrupted())
        fail_unreadable(&run->rows);
    if (o->dry_run)
        return rehearse(run);
    if (score_rows(o, &run->rows) < 0)
        return EXIT_FAILURE;

    const int status = judge_rows(run);
    Outcome outcome = {.options = o, .rows = &run->rows};
    const bool compared = compare_groups(o, &run->rows, &outcome.groups) == 0;
    const bool written = outputs_write(&run->outputs, &outcome, status == EXIT_SUCCESS);
    groups_free(&outcome.groups);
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
    outputs_free(&run.outputs);
    baseline_free(&run.baseline);
    rows_free(&run.rows);
    score_options_free(&run.options);
    return status;
}
