/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "compute/job.h"
#include "tools/common/argv.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/report/page.h"
#include "tools/score/folders.h"
#include "tools/score/metrics.h"
#include "tools/score/summary.h"

const char score_help[] =
    "Usage: vmaf-hip score --reference FILE [--group NAME] ENCODE... [OPTION]...\n"
    "       vmaf-hip score --pairs CSV [OPTION]...\n"
    "Scores each encode against its reference, and prints one table.\n"
    "\n"
    "  -r, --reference FILE          a file, folder, URL, playlist, pipe or -, as are encodes\n"
    "  -g, --group NAME              of the encodes that follow; groups get BD-rates\n"
    "      --pairs CSV               a table with the columns reference, encode and others\n"
    "\n"
    "  -m, --metric NAME             a model or a feature: vmaf, auto, cambi...; may be repeated\n"
    "      --preset NAME             a set of test conditions, such as aom_ctc_v7.0\n"
    "      --size WxH                scale both videos to this size first\n"
    "      --pair METHOD             auto (default), time, index or content\n"
    "  -s, --set KEY=VALUE           any other option of the filter; may be repeated\n"
    "      --distorted-filter CHAIN  filters for that side, such as bwdif\n"
    "      --reference-filter CHAIN\n"
    "      --distorted-flags FLAGS   ffmpeg's flags for that side's inputs, such as '-t 60'\n"
    "      --reference-flags FLAGS\n"
    "      --raw-size WxH            of .yuv and .raw files (default: by name or partner)\n"
    "      --raw-format NAME         likewise\n"
    "      --raw-rate FPS            likewise\n"
    "      --segments SECONDS        also pool each stretch of that length, or 'scenes'\n"
    "\n"
    "      --fail-below GATES        KEY[@POOL]=VALUE or KEY@segment=VALUE; may be repeated\n"
    "      --fail-above GATES\n"
    "      --baseline JSON           an earlier summary, for\n"
    "      --max-drop KEY=VALUE      how much worse than that a score may be; may be repeated\n"
    "      --allow DOUBTS            codes of doubts that fail nothing, such as length,range or "
    "all\n"
    "\n"
    "      --summary FILE            the table as .json, .csv or .md; - prints it as JSON\n"
    "      --bd-rates FILE           the table of BD-rates as .csv or .md\n"
    "      --junit FILE              a test case for each encode\n"
    "      --report FILE             a web page with charts, and pictures of the worst moments\n"
    "      --no-pictures             leave those out\n"
    "      --logs FOLDER             keep each encode's JSON log\n"
    "\n"
    "      --batch N                 the most encodes in one pass (default: what fits the memory)\n"
    "      --software-decoding       do not decode on a GPU\n"
    "  -n, --dry-run                 only print ffmpeg commands that give the same scores\n"
    "      --ffmpeg PROGRAM          for those (default: beside vmaf-hip, else on PATH)\n"
    "  -v, --verbose                 show each pass, and FFmpeg's messages\n"
    "  -h, --help\n"
    "\n"
    "Exit status: 0 all passed, 1 some encode was not scored to its end, 2 bad usage,\n"
    "3 a gate was missed or a score is in doubt.\n";

typedef struct Parser {
    ScoreOptions *o;
    const char *group;
    VhText encodes; /* items: each one's group or "", then its name */
} Parser;

static int add_to_list(VhText *list, const char *more)
{
    vh_text_printf(list, "%s%s", list->length ? "|" : "", more);
    return EXIT_SUCCESS;
}

static int add_item(VhText *items, const char *item)
{
    vh_text_add(items, item);
    vh_text_end_item(items);
    return EXIT_SUCCESS;
}

static int allow(ScoreOptions *o, const char *codes)
{
    add_to_list(&o->allowed_codes, codes);
    return vh_allow_parse(&o->allowed, codes, &console) < 0 ? EXIT_USAGE : EXIT_SUCCESS;
}

static int set(ScoreOptions *o, const char *key, size_t length, const char *value)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz_";
    if (!length || strspn(key, letters) < length)
        return usage_error("score", "'%.*s' is no option of the filter", (int)length, key);
    if (is_listed("log_path,log_fmt,precision,distorted,strict", key, length))
        return usage_error("score", "this command sets %.*s itself: see --logs and --allow",
                           (int)length, key);
    if (is_listed("map,map_style", key, length))
        return usage_error("score", "this command writes no map: use --report, or the filter");
    if (is_listed("model,feature", key, length))
        return usage_error("score", "give each model or feature with --metric");
    if (is_listed("allow", key, length))
        return allow(o, value);
    if (is_listed("fail_below", key, length))
        return add_to_list(&o->fail_below, value);
    if (is_listed("fail_above", key, length))
        return add_to_list(&o->fail_above, value);
    const char *const names[] = {"preset", "pool", "backend", "device"};
    const char **const places[] = {&o->preset, &o->pool, &o->backend, &o->device};
    for (size_t i = 0; i < VH_COUNT(names); i++)
        if (is_listed(names[i], key, length))
            *places[i] = value;
    if (is_listed("pair", key, length)) {
        if (!is_listed("auto,time,index,content", value, strlen(value)))
            return usage_error("score", "--pair is auto, time, index or content, not '%s'", value);
        o->by_content = !strcmp(value, "content");
    }
    o->given = o->given ? o->given : json_object();
    o->settings.failed |=
        json_object_setn_new_nocheck(o->given, key, length, json_string_nocheck(value)) != 0;
    vh_text_printf(&o->settings, ":%.*s=", (int)length, key);
    quote_for_filter(&o->settings, value);
    return EXIT_SUCCESS;
}

bool is_allowed(const ScoreOptions *o, const char *code)
{
    return !vh_weight_of(code, o->allowed);
}

static int take_batch(ScoreOptions *o, const char *text)
{
    char *end;
    const long count = strtol(text, &end, 10);
    o->batch = (int)count;
    return *end || count < 1 || count > 256
               ? usage_error("score", "--batch takes a number from 1 to 256, not '%s'", text)
               : EXIT_SUCCESS;
}

static int take_flags(VhText *argv, const char *option, const char *line)
{
    VhText cause = {0};
    vh_text_clear(argv);
    int status = split_flags(argv, line, "score");
    if (status == EXIT_SUCCESS && media_check_flags(argv, &cause) < 0)
        status = usage_error("score", "--%s: %s", option, vh_text_string(&cause));
    vh_text_free(&cause);
    return status;
}

/* The options that only name a string. Their codes count from FIRST_STRING. */
#define PLACE(member) offsetof(ScoreOptions, member)
static const struct {
    const char *name;
    size_t offset;
} strings[] = {
    {"pairs", PLACE(pairs)},
    {"logs", PLACE(logs)},
    {"report", PLACE(report)},
    {"junit", PLACE(junit)},
    {"summary", PLACE(summary)},
    {"bd-rates", PLACE(bd_rates)},
    {"baseline", PLACE(baseline)},
    {"distorted-filter", PLACE(filters[VH_DISTORTED])},
    {"reference-filter", PLACE(filters[VH_REFERENCE])},
    {"raw-size", PLACE(raw_size)},
    {"raw-format", PLACE(raw_format)},
    {"raw-rate", PLACE(raw_rate)},
};
enum { OPERAND = 1, FIRST_STRING = 256 };

static const struct option others[] = {
    {"reference", required_argument, NULL, 'r'},
    {"group", required_argument, NULL, 'g'},
    {"metric", required_argument, NULL, 'm'},
    {"preset", required_argument, NULL, 'S'},
    {"size", required_argument, NULL, 'S'},
    {"pair", required_argument, NULL, 'S'},
    {"set", required_argument, NULL, 's'},
    {"fail-below", required_argument, NULL, 'B'},
    {"fail-above", required_argument, NULL, 'A'},
    {"max-drop", required_argument, NULL, 'D'},
    {"allow", required_argument, NULL, 'W'},
    {"segments", required_argument, NULL, 'T'},
    {"batch", required_argument, NULL, 'N'},
    {"ffmpeg", required_argument, NULL, 'F'},
    {"distorted-flags", required_argument, NULL, 'd'},
    {"reference-flags", required_argument, NULL, 'f'},
    {"software-decoding", no_argument, NULL, 'C'},
    {"dry-run", no_argument, NULL, 'n'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"no-pictures", no_argument, NULL, 'I'},
};

static int take_switch(ScoreOptions *o, int option, char **argv)
{
    o->software_decoding |= option == 'C';
    o->no_pictures |= option == 'I';
    o->dry_run |= option == 'n';
    o->verbose |= option == 'v';
    o->wants_help |= option == 'h';
    return option == '?' || option == ':' ? option_error(option, argv) : EXIT_SUCCESS;
}

static int take_option(Parser *p, int option, const char *name, char **argv)
{
    ScoreOptions *o = p->o;
    if (optarg && !*optarg)
        return usage_error("score", "an argument is empty");
    if (option >= FIRST_STRING) {
        *(const char **)((char *)o + strings[option - FIRST_STRING].offset) = optarg;
        return EXIT_SUCCESS;
    }
    if (!optarg)
        return take_switch(o, option, argv);
    switch (option) {
    case OPERAND:
        add_item(&p->encodes, p->group);
        return add_item(&p->encodes, optarg);
    case 'r':
        if (o->reference)
            return usage_error("score", "give --reference once; --pairs takes several");
        o->reference = optarg;
        return EXIT_SUCCESS;
    case 'g':
        p->group = optarg;
        return EXIT_SUCCESS;
    case 'm':
        o->writes_heat_maps |= strstr(optarg, "heatmaps_path") != NULL;
        return add_item(&o->metrics, optarg);
    case 'S':
        return set(o, name, strlen(name), optarg);
    case 's':
        if (!strchr(optarg, '='))
            return usage_error("score", "--set takes KEY=VALUE, not '%s'", optarg);
        return set(o, optarg, strcspn(optarg, "="), strchr(optarg, '=') + 1);
    case 'B':
    case 'A':
        return add_to_list(option == 'B' ? &o->fail_below : &o->fail_above, optarg);
    case 'D':
        return add_to_list(&o->max_drop, optarg);
    case 'W':
        return allow(o, optarg);
    case 'd':
    case 'f':
        return take_flags(&o->input_flags[option == 'd' ? VH_DISTORTED : VH_REFERENCE], name,
                          optarg);
    case 'T':
        return segments_parse(&o->segmenting, optarg);
    case 'N':
        return take_batch(o, optarg);
    default:
        vh_text_clear(&o->ffmpeg);
        vh_text_add(&o->ffmpeg, optarg);
        return EXIT_SUCCESS;
    }
}

static int check(const Parser *p)
{
    const ScoreOptions *o = p->o;
    if (o->pairs && (o->reference || p->encodes.length))
        return usage_error("score", "give either --pairs, or --reference and encodes");
    if (!o->pairs && (!o->reference || !p->encodes.length))
        return usage_error("score", "name the reference with --reference, and at least one encode");
    if (!o->baseline != !o->max_drop.length)
        return usage_error("score", "--baseline and --max-drop go together");
    if (o->summary && !summary_format_for(o->summary))
        return usage_error("score", "the summary's name must end in .json, .csv or .md");
    if (o->bd_rates && !bd_format_for(o->bd_rates))
        return usage_error("score", "the name for --bd-rates must end in .csv or .md");
    if (o->report && report_foreign_ending(o->report))
        return usage_error("score",
                           "--report writes a web page, not %s. For a table, use --summary",
                           report_foreign_ending(o->report));
    return EXIT_SUCCESS;
}

static int complete(const Parser *p, Rows *rows)
{
    ScoreOptions *o = p->o;
    if (!o->ffmpeg.length)
        find_ffmpeg(&o->ffmpeg);
    if (p->encodes.failed || o->metrics.failed || o->settings.failed || o->fail_below.failed ||
        o->fail_above.failed || o->max_drop.failed || o->ffmpeg.failed ||
        o->input_flags[0].failed || o->input_flags[1].failed)
        return vh_fail(&console, EXIT_FAILURE, "out of host memory");
    if (score_choose_metrics(o) < 0)
        return EXIT_USAGE;
    return o->reference && add_operands(rows, o->reference, &p->encodes) < 0 ? EXIT_FAILURE
                                                                             : EXIT_SUCCESS;
}

int score_options_parse(ScoreOptions *options, Rows *rows, int argc, char **argv)
{
    struct option known[VH_COUNT(others) + VH_COUNT(strings) + 1] = {0};
    memcpy(known, others, sizeof others);
    for (size_t i = 0; i < VH_COUNT(strings); i++)
        known[VH_COUNT(others) + i] =
            (struct option){strings[i].name, required_argument, NULL, FIRST_STRING + (int)i};
    Parser p = {.o = options, .group = ""};
    int status = EXIT_SUCCESS;
    /* The leading '-' keeps the operands in order with --group. */
    for (int option, at = 0;
         !status && (option = getopt_long(argc, argv, "-:r:g:m:s:nvh", known, &at)) != -1;)
        status = take_option(&p, option, known[at].name, argv);
    for (; !status && optind < argc; optind++) {
        optarg = argv[optind];
        status = take_option(&p, OPERAND, "", argv);
    }
    if (!status && !options->wants_help)
        status = check(&p);
    if (!status && !options->wants_help)
        status = complete(&p, rows);
    vh_text_free(&p.encodes);
    return status;
}

void score_options_free(ScoreOptions *o)
{
    VhText *const texts[] = {&o->metrics,        &o->models,         &o->features,
                             &o->fail_below,     &o->fail_above,     &o->max_drop,
                             &o->allowed_codes,  &o->settings,       &o->ffmpeg,
                             &o->input_flags[0], &o->input_flags[1], &o->given_gates[0],
                             &o->given_gates[1]};
    for (size_t i = 0; i < VH_COUNT(texts); i++)
        vh_text_free(texts[i]);
    vh_gates_free(&o->segment_gates);
    vh_table_free(&o->keys);
    json_decref(o->given);
    json_decref(o->key_settings);
}
