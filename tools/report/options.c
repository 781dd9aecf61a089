/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "metrics/metric.h"
#include "tools/common/argv.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/report/page.h"

const char report_help[] =
    "Usage: vmaf-hip report LOG... -o FILE [OPTION]...\n"
    "       vmaf-hip report SUMMARY -o FILE [OPTION]...\n"
    "Writes one self-contained web page: each metric over time, the pooled scores, and the worst\n"
    "moments. A LOG is vmaf_hip's or libvmaf's, in JSON, XML or CSV. Several are overlaid. The\n"
    "JSON summary of vmaf-hip score adds rate against quality.\n"
    "\n"
    "  -o, --output FILE             the page; or for a name in .csv, the pooled scores\n"
    "      --reference FILE          the reference video\n"
    "      --distorted FILE          a log's distorted video: one for each log, in their order\n"
    "      --label TEXT              a log's name: one for each log (default: its file's)\n"
    "      --title TEXT              the page's heading\n"
    "\n"
    "      --pictures                show the worst moments' frames, and where they are damaged\n"
    "      --map METRIC              whose map shows that (default: the first metric's)\n"
    "      --distorted-filter CHAIN  the filters that came before the scoring, such as bwdif\n"
    "      --reference-filter CHAIN\n"
    "      --distorted-flags FLAGS   ffmpeg's flags for that input, such as '-ss 60'\n"
    "      --reference-flags FLAGS\n"
    "      --feature NAME:OPTIONS    a feature's options, if its keys do not show them\n"
    "      --ffmpeg PROGRAM          the one that the page's commands name\n"
    "  -h, --help                    print this\n";

enum { FILTER = 256, FLAGS = FILTER + 2 };

static const struct option known[] = {
    {"output", required_argument, NULL, 'o'},
    {"reference", required_argument, NULL, 'r'},
    {"distorted", required_argument, NULL, 'd'},
    {"label", required_argument, NULL, 'l'},
    {"title", required_argument, NULL, 't'},
    {"pictures", no_argument, NULL, 'p'},
    {"map", required_argument, NULL, 'm'},
    {"distorted-filter", required_argument, NULL, FILTER + VH_DISTORTED},
    {"reference-filter", required_argument, NULL, FILTER + VH_REFERENCE},
    {"distorted-flags", required_argument, NULL, FLAGS + VH_DISTORTED},
    {"reference-flags", required_argument, NULL, FLAGS + VH_REFERENCE},
    {"feature", required_argument, NULL, 'f'},
    {"ffmpeg", required_argument, NULL, 'F'},
    {"help", no_argument, NULL, 'h'},
    /* Short forms that the longer names above would make ambiguous. */
    {"ref", required_argument, NULL, 'r'},
    {"dis", required_argument, NULL, 'd'},
    {"dist", required_argument, NULL, 'd'},
    {0},
};

static int take_option(ReportOptions *o, int option, char **argv)
{
    if (option == 'o')
        o->output = optarg;
    else if (option == 'r' && o->reference)
        return usage_error("report", "give --reference once: all logs share it");
    else if (option == 'r')
        o->reference = optarg;
    else if (option == 'd')
        o->distorted[o->n_distorted++] = optarg;
    else if (option == 'l')
        o->labels[o->n_labels++] = optarg;
    else if (option == 't')
        o->title = optarg;
    else if (option == 'p')
        o->wants_pictures = true;
    else if (option == 'm')
        o->map = optarg;
    else if (option >= FLAGS)
        return split_flags(&o->flags[option - FLAGS], optarg, "report");
    else if (option >= FILTER)
        o->filters[option - FILTER] = *optarg ? optarg : NULL;
    else if (option == 'f')
        vh_text_printf(&o->features, "%s%s", o->features.length ? "|" : "", optarg);
    else if (option == 'F')
        o->ffmpeg = optarg;
    else if (option == 'h')
        o->wants_help = true;
    else
        return option_error(option, argv);
    return EXIT_SUCCESS;
}

static int check_map(const char *name)
{
    const VhMetric *chosen = vh_metric_named(name);
    if (chosen && chosen->has_map && !strcmp(chosen->name, name))
        return EXIT_SUCCESS;
    VhText names = {0};
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        if ((*metric)->has_map)
            vh_text_list(&names, (*metric)->name);
    usage_error("report", "'%s' has no map. These have: %s", name, vh_text_string(&names));
    vh_text_free(&names);
    return EXIT_USAGE;
}

static int check_one_for_each_log(const ReportOptions *o, const char *option, int count)
{
    if (!count || count == o->n_logs)
        return EXIT_SUCCESS;
    return usage_error("report", "give one %s for each log: there are %d, for %d log(s)", option,
                       count, o->n_logs);
}

static int check(ReportOptions *o)
{
    if (!o->n_logs)
        return usage_error("report", "name at least one log");
    if (!o->output)
        return usage_error("report", "name the page with -o FILE");
    const char *ending = report_foreign_ending(o->output);
    o->wants_csv = ending && !strcmp(ending, ".csv");
    if (o->wants_pictures && o->wants_csv)
        return usage_error("report", "a CSV file cannot hold --pictures: name a page in .html");
    if (o->map && !o->wants_pictures)
        return usage_error("report", "--map needs --pictures");
    if (o->map && check_map(o->map) != EXIT_SUCCESS)
        return EXIT_USAGE;
    const int status = check_one_for_each_log(o, "--distorted", o->n_distorted);
    return status ? status : check_one_for_each_log(o, "--label", o->n_labels);
}

int report_options_parse(ReportOptions *o, int argc, char **argv)
{
    o->distorted = (const char **)calloc(2 * (size_t)argc, sizeof *o->distorted);
    if (!o->distorted)
        return vh_fail(&console, EXIT_FAILURE, "out of host memory");
    o->labels = o->distorted + argc;
    o->title = REPORT_TITLE;
    int status = EXIT_SUCCESS;
    for (int option; !status && (option = getopt_long(argc, argv, ":o:h", known, NULL)) != -1;)
        status = take_option(o, option, argv);
    o->logs = argv + optind;
    o->n_logs = argc - optind;
    return status || o->wants_help ? status : check(o);
}

void report_options_free(ReportOptions *o)
{
    free((void *)o->distorted);
    vh_text_free(&o->flags[VH_DISTORTED]);
    vh_text_free(&o->flags[VH_REFERENCE]);
    vh_text_free(&o->features);
}
