/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip report: from the logs, or a summary that names them, to the file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "compute/job.h"
#include "tools/common/argv.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"
#include "tools/common/signals.h"
#include "tools/report/log_reader.h"
#include "tools/report/options.h"
#include "tools/report/page.h"
#include "tools/report/pools.h"

/* The status of a mistake in the command line that only the files show. */
enum { MISUSED = -EBADMSG };

typedef struct Input {
    VhText location, flags;
} Input;

typedef struct Run {
    const ReportOptions *options;
    json_t *summary;
    ReportEntry *entries;
    Input (*inputs)[2]; /* each entry's, by side */
    int n_entries;
    VhText table; /* for a CSV file */
} Run;

static bool output_is_an_input(const ReportOptions *o)
{
    struct stat output;
    if (stat(o->output, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    for (int i = 0; i < o->n_logs; i++)
        if (vh_same_file(o->logs[i], o->output) || vh_same_file(o->distorted[i], o->output))
            return true;
    return vh_same_file(o->reference, o->output);
}

/* A log's file name, with its folder where another log has the same. */
static const char *default_label(const ReportOptions *o, int index)
{
    const char *name = vh_file_name(o->logs[index]);
    for (int i = 0; i < o->n_logs; i++)
        if (i != index && !strcmp(vh_file_name(o->logs[i]), name))
            return o->logs[index];
    return name;
}

static int make_entries(Run *run, int count)
{
    run->entries = calloc(count, sizeof *run->entries);
    run->inputs = calloc(count, sizeof *run->inputs);
    if (!run->entries || !run->inputs)
        return vh_out_of_memory(&console);
    run->n_entries = count;
    return 0;
}

/* The entry's locations are set already. */
static int take_log(Run *run, int index, const VhLog *log, const char *label, const char *key)
{
    const ReportOptions *o = run->options;
    ReportEntry *entry = &run->entries[index];
    if (o->wants_csv) {
        add_pool_rows(&run->table, &log->table, label);
        return 0;
    }
    entry->label = label;
    entry->ffmpeg = o->ffmpeg;
    for (int side = 0; side < 2; side++) {
        Input *in = &run->inputs[index][side];
        argv_append(&in->flags, &o->flags[side]);
        if (in->location.length)
            media_add_literal_flags(&in->flags, in->location.data);
        entry->videos[side] = (MediaSource){in->location.data, &in->flags, o->filters[side]};
        note_secrets(vh_text_string(&in->location), &in->flags);
    }
    return report_entry_fill(entry, log, key);
}

/* A summary's paths are relative to where it was made, which is mostly here or beside it. */
static void locate(VhText *path, const char *summary, const char *name)
{
    if (!vh_is_absolute(name) && access(name, F_OK) != 0)
        vh_text_printf(path, "%.*s%s", vh_folder_length(summary), summary, name);
    if (!path->length || access(path->data, F_OK) != 0) {
        vh_text_clear(path);
        vh_text_add(path, name);
    }
}

static void locate_video(VhText *location, const char *summary, const char *name)
{
    VhText path = {0};
    locate(&path, summary, name);
    add_ffmpeg_location(location, vh_text_string(&path));
    vh_text_free(&path);
}

static int take_encode(Run *run, int index, const char *summary)
{
    const json_t *encode = json_array_get(json_object_get(run->summary, "encodes"), index);
    const char *file = json_string_value(json_object_get(encode, "file"));
    const char *name = json_string_value(json_object_get(encode, "log"));
    if (!name || !json_object_size(json_object_get(encode, "scores")))
        return 0;
    locate_video(&run->inputs[index][VH_DISTORTED].location, summary, file);
    locate_video(&run->inputs[index][VH_REFERENCE].location, summary,
                 json_string_value(json_object_get(encode, "reference")));
    run->entries[index].segments = json_object_get(encode, "segments");
    VhText path = {0};
    VhLog log = {0};
    locate(&path, summary, name);
    const bool is_gone = access(vh_text_string(&path), F_OK) != 0;
    int status = is_gone ? 0 : report_log_read(&log, NULL, path.data);
    if (is_gone)
        vh_message(&console, VMAFHIP_WARNING, "'%s' is gone, so %s has no scores over time", name,
                   file);
    else if (status == 0)
        status = take_log(run, index, &log, file,
                          json_string_value(json_object_get(run->summary, "first_metric")));
    vh_log_free(&log);
    vh_text_free(&path);
    return status;
}

static int take_summary(Run *run, const char *path)
{
    const ReportOptions *o = run->options;
    if (o->n_logs > 1 || o->n_labels || o->n_distorted || o->reference) {
        usage_error("report", "'%s' is a summary, which names its logs and videos: give it alone",
                    path);
        return MISUSED;
    }
    int status = make_entries(run, (int)json_array_size(json_object_get(run->summary, "encodes")));
    const size_t length_of_titles = run->table.length;
    bool has_logs = false;
    for (int i = 0; i < run->n_entries && status == 0; i++) {
        status = take_encode(run, i, path);
        has_logs |= run->entries[i].data.length || run->table.length > length_of_titles;
    }
    if (status == 0 && !has_logs && (o->wants_pictures || o->wants_csv))
        return vh_fail(&console, -EINVAL, "%s the logs, and '%s' leads to none. Score with --logs",
                       o->wants_csv ? "the table needs" : "pictures need", path);
    return status;
}

static int take_operand(Run *run, int index, const VhLog *log)
{
    const ReportOptions *o = run->options;
    const char *const videos[2] = {
        [VH_DISTORTED] = o->distorted[index], [VH_REFERENCE] = o->reference};
    if (run->summary)
        return take_summary(run, o->logs[index]);
    if (o->wants_pictures && (!o->reference || !o->n_distorted)) {
        usage_error("report", "--pictures needs --reference, and --distorted for each log");
        return MISUSED;
    }
    if (!index && make_entries(run, o->n_logs) < 0)
        return -ENOMEM;
    for (int side = 0; side < 2; side++)
        if (videos[side])
            add_ffmpeg_location(&run->inputs[index][side].location, videos[side]);
    return take_log(run, index, log, o->n_labels ? o->labels[index] : default_label(o, index),
                    NULL);
}

static int write_page(const Run *run, VhOutputFile *file)
{
    const ReportOptions *o = run->options;
    if (o->wants_pictures)
        catch_signals();
    const PictureOptions pictures = {o->map, o->features.data, .needs_videos = true};
    const Report report = {o->title, run->entries, run->n_entries, run->summary,
                           o->wants_pictures ? &pictures : NULL};
    return report_page_write(file, o->output, &report);
}

static int write_output(Run *run, VhOutputFile *file)
{
    const ReportOptions *o = run->options;
    int status = 0;
    add_pool_titles(&run->table);
    for (int i = 0; i < o->n_logs && status == 0; i++) {
        VhLog log = {0};
        status = report_log_read(&log, &run->summary, o->logs[i]);
        if (status == 0)
            status = take_operand(run, i, &log);
        vh_log_free(&log);
    }
    if (status < 0)
        return status;
    return o->wants_csv ? check_written(o->output, &pool_table_kind,
                                        vh_output_complete_with(file, &run->table))
                        : write_page(run, file);
}

static int report(const ReportOptions *o)
{
    if (output_is_an_input(o))
        return usage_error("report", "the page would overwrite the input '%s'", o->output);
    if (report_foreign_ending(o->output) && !o->wants_csv)
        return usage_error("report", "cannot write %s: name a page in .html, or a table in .csv",
                           report_foreign_ending(o->output));
    Run run = {.options = o};
    VhOutputFile *file = NULL;
    const VhOutputKind *kind = o->wants_csv ? &pool_table_kind : &page_kind;
    int status = check_written(o->output, kind, vh_output_open(&file, o->output, kind, false));
    if (status == 0)
        status = write_output(&run, file);
    for (int i = 0; i < run.n_entries; i++) {
        report_entry_free(&run.entries[i]);
        for (int side = 0; side < 2; side++) {
            vh_text_free(&run.inputs[i][side].location);
            vh_text_free(&run.inputs[i][side].flags);
        }
    }
    free(run.entries);
    free(run.inputs);
    json_decref(run.summary);
    vh_text_free(&run.table);
    vh_output_free(&file);
    return status == 0 ? EXIT_SUCCESS : status == MISUSED ? EXIT_USAGE : EXIT_FAILURE;
}

int report_command(int argc, char **argv)
{
    ReportOptions options = {0};
    int status = report_options_parse(&options, argc, argv);
    if (status == EXIT_SUCCESS && options.wants_help)
        (void)fputs(report_help, stdout);
    else if (status == EXIT_SUCCESS)
        status = report(&options);
    report_options_free(&options);
    return status;
}
