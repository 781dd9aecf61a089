/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip merge: the command line of vmafhip_merge. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "log/doubts.h"
#include "log/log.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"

static const char help[] =
    "Usage: vmaf-hip merge CHUNK... [-o LOG] [OPTION]...\n"
    "Joins the chunk logs of one title, in any order, into the log of a single run.\n"
    "\n"
    "  -o, --output LOG        the log to write (default: only print the scores)\n"
    "      --format FORMAT     xml, json, jsonl, csv or sub (default: LOG's extension)\n"
    "      --pool METHOD       mean, min, max, harmonic_mean, median or percN\n"
    "                          (default: the chunks' own)\n"
    "      --precision DIGITS  6 (default) or max\n"
    "      --fail-below GATES  KEY=VALUE or KEY@POOL=VALUE, split by '|'; may be repeated\n"
    "      --fail-above GATES  likewise\n"
    "      --strict            any doubt of a chunk counts as a missed gate\n"
    "      --allow DOUBTS      codes of doubts that fail nothing, such as length,range or all\n"
    "  -h, --help\n"
    "\n"
    "Exit status: 0 merged, 1 refused or failed, 2 bad usage,\n"
    "3 merged, but a gate was missed or a doubt counts.\n";

static bool log_is_a_chunk(const VmafHipMerge *merge)
{
    for (int i = 0; i < merge->n_chunks; i++)
        if (vh_same_file(merge->chunk_paths[i], merge->log_path))
            return true;
    return false;
}

static int run_merge(VmafHipMerge *merge)
{
    if (merge->n_chunks < 1)
        return usage_error("merge", "name the chunks to merge");
    if (merge->log_path && log_is_a_chunk(merge))
        return usage_error("merge", "the log '%s' would replace one of the chunks",
                           merge->log_path);
    if (merge->log_path && !merge->log_format) {
        const VhLogFormat format = vh_log_format_of_path(merge->log_path);
        if (format == VH_LOG_FORMATS)
            return usage_error("merge", "the name '%s' does not tell the format: give --format",
                               merge->log_path);
        merge->log_format = vh_log_format_names[format];
    }
    const int status = vmafhip_merge(merge);
    if (status == -ERANGE)
        return EXIT_GATE_MISSED;
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A repeated option must not drop the earlier ones. */
static void add_to_list(VhText *list, const char *more)
{
    vh_text_printf(list, "%s%s", list->length ? "|" : "", more);
}

static int parse_and_merge(int argc, char **argv, VhText *below, VhText *above, VhText *allowed)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"format", required_argument, NULL, 'f'},
        {"pool", required_argument, NULL, 'p'},
        {"precision", required_argument, NULL, 'd'},
        {"fail-below", required_argument, NULL, 'b'},
        {"fail-above", required_argument, NULL, 'a'},
        {"strict", no_argument, NULL, 's'},
        {"allow", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    VmafHipMerge merge = {.messages = console, .names_flags = true};
    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            merge.log_path = optarg;
            break;
        case 'f':
            merge.log_format = optarg;
            break;
        case 'p':
            merge.pool = optarg;
            break;
        case 'd':
            merge.max_precision = !strcmp(optarg, "max");
            if (!merge.max_precision && strcmp(optarg, "6") != 0)
                return usage_error("merge", "--precision is 6 or max, not '%s'", optarg);
            break;
        case 'b':
            add_to_list(below, optarg);
            break;
        case 'a':
            add_to_list(above, optarg);
            break;
        case 's':
            merge.strict = true;
            break;
        case 'w':
            add_to_list(allowed, optarg);
            break;
        case 'h':
            (void)fputs(help, stdout);
            return EXIT_SUCCESS;
        default:
            return option_error(option, argv);
        }
    }
    if (below->failed || above->failed || allowed->failed)
        return vh_fail(&console, EXIT_FAILURE, "out of host memory");
    if (vh_allow_parse(&(VhAllowed){0}, allowed->data, &console) < 0)
        return EXIT_USAGE;
    merge.allow = allowed->data;
    merge.fail_below = below->data;
    merge.fail_above = above->data;
    merge.chunk_paths = (const char *const *)argv + optind;
    merge.n_chunks = argc - optind;
    return run_merge(&merge);
}

int merge_command(int argc, char **argv)
{
    VhText below = {0}, above = {0}, allowed = {0};
    const int status = parse_and_merge(argc, argv, &below, &above, &allowed);
    vh_text_free(&allowed);
    vh_text_free(&below);
    vh_text_free(&above);
    return status;
}
