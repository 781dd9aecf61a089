/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip report: the command line. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/report/data.h"
#include "tools/report/page.h"

static const char help[] =
    "Usage: vmaf-hip report LOG... -o FILE [OPTION]...\n"
    "Writes one self-contained web page: each metric over time, the pooled scores, and the worst\n"
    "moments. A LOG is vmaf_hip's json, jsonl or chunk, or libvmaf's JSON. Several are overlaid.\n"
    "\n"
    "  -o, --output FILE     the page\n"
    "      --reference FILE  the reference video, for the commands that extract frames\n"
    "      --distorted FILE  a log's distorted video: one for each log, in their order\n"
    "      --label TEXT      a log's name on the page: one for each log (default: its file's)\n"
    "      --title TEXT      the page's heading\n"
    "  -h, --help            print this\n";

typedef struct Options {
    char **logs;
    const char **distorted, **labels; /* with room for every argument; NULL where not given */
    int n_logs, n_distorted, n_labels;
    const char *output, *reference, *title;
    bool wants_help;
} Options;

static int check_one_for_each_log(const Options *options, const char *option, int count)
{
    if (!count || count == options->n_logs)
        return EXIT_SUCCESS;
    return usage_error("report", "give one %s for each log: there are %d, for %d log(s)", option,
                       count, options->n_logs);
}

static int parse(Options *options, int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"reference", required_argument, NULL, 'r'},
        {"distorted", required_argument, NULL, 'd'},
        {"label", required_argument, NULL, 'l'},
        {"title", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;) {
        if (option == 'o')
            options->output = optarg;
        else if (option == 'r' && options->reference)
            return usage_error("report", "give --reference once: all logs share it");
        else if (option == 'r')
            options->reference = optarg;
        else if (option == 'd')
            options->distorted[options->n_distorted++] = optarg;
        else if (option == 'l')
            options->labels[options->n_labels++] = optarg;
        else if (option == 't')
            options->title = optarg;
        else if (option == 'h')
            options->wants_help = true;
        else
            return option_error(option, argv);
    }
    options->logs = argv + optind;
    options->n_logs = argc - optind;
    return EXIT_SUCCESS;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static bool output_is_an_input(const Options *options)
{
    struct stat output;
    if (stat(options->output, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    for (int i = 0; i < options->n_logs; i++)
        if (is_file(options->logs[i], &output) || is_file(options->distorted[i], &output))
            return true;
    return is_file(options->reference, &output);
}

static int check(const Options *options)
{
    if (!options->n_logs)
        return usage_error("report", "name at least one log");
    if (!options->output)
        return usage_error("report", "name the page with -o FILE");
    if (output_is_an_input(options))
        return usage_error("report", "the page would overwrite the input '%s'", options->output);
    const int status = check_one_for_each_log(options, "--distorted", options->n_distorted);
    return status ? status : check_one_for_each_log(options, "--label", options->n_labels);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A log's file name, with its folder where another log has the same. */
static const char *default_label(const Options *options, int index)
{
    const char *name = file_name(options->logs[index]);
    for (int i = 0; i < options->n_logs; i++)
        if (i != index && !strcmp(file_name(options->logs[i]), name))
            return options->logs[index];
    return name;
}

/* Only one log at a time is held unpacked. */
static int pack_logs(const Options *options, VhText *packed)
{
    int status = 0;
    for (int i = 0; status == 0 && i < options->n_logs; i++) {
        const ReportNames names = {
            .label = options->n_labels ? options->labels[i] : default_label(options, i),
            .distorted = options->distorted[i],
            .reference = options->reference,
        };
        ReportLog log;
        status = report_log_read(&log, options->logs[i]);
        vh_text_add(packed, i ? ",\n" : "");
        if (status == 0)
            report_add_data(packed, &log, &names);
        report_log_free(&log);
    }
    return status;
}

static int write_report(const Options *options)
{
    if (check(options) != EXIT_SUCCESS)
        return EXIT_USAGE;
    VhOutputFile *file = NULL;
    VhText packed = {0};
    int status = vh_output_open(&file, options->output, false);
    const bool has_logs = status == 0 && pack_logs(options, &packed) == 0;
    if (has_logs)
        status = report_page_write(file, options->title, &packed);
    if (status < 0)
        vh_message(&console, VMAFHIP_ERROR, "cannot write '%s': %s", options->output,
                   vh_output_error(options->output, status));
    vh_text_free(&packed);
    vh_output_free(&file);
    return has_logs && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int report_command(int argc, char **argv)
{
    const char **lists = (const char **)calloc(2 * (size_t)argc, sizeof *lists);
    if (!lists)
        return vh_fail(&console, EXIT_FAILURE, "out of host memory");
    Options options = {.distorted = lists, .labels = lists + argc, .title = "Video quality report"};
    int status = parse(&options, argc, argv);
    if (status == EXIT_SUCCESS && options.wants_help)
        (void)fputs(help, stdout);
    else if (status == EXIT_SUCCESS)
        status = write_report(&options);
    free((void *)lists);
    return status;
}
