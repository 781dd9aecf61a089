/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Only what cannot make a chunk differ from the same frames of a single run gets through. */
#include "tools/plan/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "log/doubts.h"
#include "tools/common/argv.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/media/chain.h"
#include "tools/media/input.h"

#define SETTINGS                                                                                   \
    "model, feature, preset, scale, size, colour, distorted_colour, reference_colour, pool, "      \
    "n_subsample, pair, shortest, guard, allow, backend, device, "                                 \
    "n_threads, in_flight, timeout"
#define MERGE_SETTINGS "log_path, log_fmt, precision, fail_below, fail_above, strict"
#define INPUT_FLAGS                                                                                \
    "-hwaccel, -hwaccel_device, -hwaccel_output_format, -hwaccel_flags, -extra_hw_frames, "        \
    "-threads, -reinit_filter"

enum { MOST_GPUS = 64, MOST_FRAMES = 1000000000 };

typedef struct Parser {
    PlanOptions *options;
    const char *folder, *ffmpeg;
    VmafHipConfig config; /* what the library can check now */
    bool names_device;
} Parser;

static int take_count(int64_t *count, const char *option, const char *text, long least, long most)
{
    char *end;
    *count = strtoll(text, &end, 10);
    if (end == text || *end || *count < least || *count > most)
        return usage_error("plan", "%s takes a number from %ld to %ld, not '%s'", option, least,
                           most, text);
    return EXIT_SUCCESS;
}

static int take_allowed(Parser *p, const char *codes)
{
    if (vh_allow_parse(&(VhAllowed){0}, codes, &console) < 0)
        return EXIT_USAGE;
    vh_text_printf(&p->options->allowed, "%s%s", p->options->allowed.length ? "|" : "", codes);
    return EXIT_SUCCESS;
}

static int take_setting(Parser *p, const char *setting)
{
    const int length = (int)strcspn(setting, "=");
    if (!setting[length])
        return usage_error("plan", "--set takes KEY=VALUE, not '%s'", setting);
    if (is_listed(MERGE_SETTINGS, setting, length))
        return usage_error("plan", "%.*s is about the whole title: see 'vmaf-hip merge --help'",
                           length, setting);
    if (!is_listed(SETTINGS, setting, length))
        return usage_error("plan", "a chunk cannot take the option '%.*s'. It takes: " SETTINGS,
                           length, setting);
    const char *value = setting + length + 1;
    if (is_listed("allow", setting, length))
        return take_allowed(p, value);
    if (is_listed("model", setting, length))
        p->config.model = value;
    else if (is_listed("feature", setting, length))
        p->config.feature = value;
    else if (is_listed("preset", setting, length))
        p->config.preset = value;
    else if (is_listed("pool", setting, length))
        p->config.pool = value;
    else if (is_listed("scale", setting, length))
        p->config.scale = value;
    else if (is_listed("device", setting, length))
        p->names_device = true;
    else if (is_listed("pair", setting, length)) {
        if (!strcmp(value, "content"))
            return usage_error("plan",
                               "with pair=content, which frames meet depends on all frames before, "
                               "so a chunk cannot equal a single run. Score the title in one.");
        if (!is_listed("auto, time, index", value, strlen(value)))
            return usage_error("plan", "pair is auto, time or index, not '%s'", value);
        p->options->rules.by_index = !strcmp(value, "index");
        p->options->has_fixed_pairs = strcmp(value, "auto") != 0;
    } else if (is_listed("guard", setting, length)) {
        p->options->lacks_guard =
            is_listed("0, false, no, n, off, disable, disabled", value, strlen(value));
    }
    vh_text_printf(&p->options->settings, ":%.*s=", length, setting);
    quote_for_filter(&p->options->settings, value);
    return EXIT_SUCCESS;
}

static int check_input_flags(Parser *p)
{
    const VhText *argv = &p->options->input_flags;
    for (const char *flag, *last = NULL, *value = NULL; (flag = vh_text_next_item(argv, value));
         last = flag) {
        value = vh_text_next_item(argv, flag);
        if (!is_flag(flag))
            return usage_error("plan", "--input-flags has a stray word%s%s", last ? " after " : "",
                               last ? last : "");
        if (!is_listed(INPUT_FLAGS, flag, strlen(flag)))
            return usage_error("plan", "a chunk cannot take the flag '%s'. It takes: " INPUT_FLAGS,
                               flag);
        if (!value)
            return usage_error("plan", "the input flag '%s' needs a value", flag);
        p->names_device |= !strcmp(flag, "-hwaccel_device");
        if (!strcmp(flag, "-hwaccel"))
            p->options->decodes_with_cuda = is_listed("cuda, nvdec", value, strlen(value));
    }
    return EXIT_SUCCESS;
}

static int take_filters(const char **filters, const char *chain)
{
    const char *other = media_find_temporal_filter(chain);
    *filters = chain;
    if (!other)
        return EXIT_SUCCESS;
    if (strchr("[];", *other))
        return usage_error("plan", "'%s' is not a plain chain of filters", chain);
    return usage_error("plan",
                       "the filter '%.*s' may give a chunk other frames than a single run. "
                       "These do not: " ONE_FRAME_FILTERS,
                       (int)strcspn(other, "=, "), other);
}

static int take_option(Parser *p, int option, char **argv)
{
    PlanOptions *o = p->options;
    switch (option) {
    case 'n':
        return take_count(&o->rules.n_chunks, "--chunks", optarg, 1, MOST_FRAMES);
    case 'f':
        return take_count(&o->rules.frames_a_chunk, "--frames", optarg, 1, MOST_FRAMES);
    case 'g':
        return take_count(&o->n_gpus, "--gpus", optarg, 1, MOST_GPUS);
    case 'k':
        return take_count(&o->preroll, "--preroll", optarg, 0, MOST_FRAMES);
    case 's':
        return take_setting(p, optarg);
    case 'w':
        return take_allowed(p, optarg);
    case 'i':
        return split_flags(&o->input_flags, optarg, "plan") ?: check_input_flags(p);
    case 'd':
        return take_filters(&o->filters[DISTORTED], optarg);
    case 'r':
        return take_filters(&o->filters[REFERENCE], optarg);
    case 'o':
        p->folder = optarg;
        return EXIT_SUCCESS;
    case 'm':
        p->ffmpeg = optarg;
        return EXIT_SUCCESS;
    case 'h':
        o->wants_help = true;
        return EXIT_SUCCESS;
    default:
        return option_error(option, argv);
    }
}

static int choose_ffmpeg(VhText *program, const char *given)
{
    if (given && vh_folder_length(given))
        return add_absolute_path(program, given);
    if (given)
        vh_text_add(program, given);
    else
        find_ffmpeg(program);
    return program->failed ? vh_out_of_memory(&console) : 0;
}

static int complete(const Parser *p, int n_operands, char **operands)
{
    PlanOptions *o = p->options;
    if (n_operands != N_INPUTS)
        return usage_error("plan", "name two videos: the distorted one, then its reference");
    if (!o->rules.n_chunks == !o->rules.frames_a_chunk)
        return usage_error("plan", "give either --chunks or --frames");
    if (o->n_gpus && p->names_device)
        return usage_error("plan", "--gpus picks the device, so do not name one");
    if (o->rules.n_chunks != 1 && strstr(vh_text_string(&o->settings), "heatmaps_path"))
        return usage_error("plan", "each chunk would replace the heat maps of the others: leave "
                                   "heatmaps_path out, or give --chunks 1");
    if (o->settings.failed || o->allowed.failed || o->input_flags.failed)
        return vh_fail(&console, EXIT_FAILURE, "out of host memory");

    if (vmafhip_create(&o->rules.scorer, &p->config) < 0)
        return EXIT_FAILURE;
    if (add_absolute_path(&o->paths[DISTORTED], operands[DISTORTED]) < 0 ||
        add_absolute_path(&o->paths[REFERENCE], operands[REFERENCE]) < 0 ||
        add_absolute_path(&o->folder, p->folder) < 0 || choose_ffmpeg(&o->ffmpeg, p->ffmpeg) < 0)
        return EXIT_FAILURE;
    for (int i = 0; i < N_INPUTS; i++) {
        MediaInput input = {0};
        media_add_literal_flags(&o->literal_flags[i], o->paths[i].data);
        if (!is_pipe(o->paths[i].data))
            media_input_open(&input, &(MediaSource){o->paths[i].data, &o->literal_flags[i], NULL});
        o->infos[i] = input.info;
        media_input_close(&input);
    }
    return EXIT_SUCCESS;
}

int plan_options_parse(PlanOptions *options, int argc, char **argv)
{
    static const struct option known[] = {
        {"chunks", required_argument, NULL, 'n'},
        {"frames", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"set", required_argument, NULL, 's'},
        {"distorted-filter", required_argument, NULL, 'd'},
        {"reference-filter", required_argument, NULL, 'r'},
        {"allow", required_argument, NULL, 'w'},
        {"input-flags", required_argument, NULL, 'i'},
        {"gpus", required_argument, NULL, 'g'},
        {"preroll", required_argument, NULL, 'k'},
        {"ffmpeg", required_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Parser p = {.options = options, .folder = "chunks", .config.messages = console};
    for (int option; (option = getopt_long(argc, argv, ":n:o:s:h", known, NULL)) != -1;) {
        const int status = take_option(&p, option, argv);
        if (status != EXIT_SUCCESS || options->wants_help)
            return status;
    }
    return complete(&p, argc - optind, argv + optind);
}

void plan_options_free(PlanOptions *options)
{
    vmafhip_destroy(&options->rules.scorer);
    for (int i = 0; i < N_INPUTS; i++) {
        vh_text_free(&options->paths[i]);
        vh_text_free(&options->literal_flags[i]);
    }
    vh_text_free(&options->folder);
    vh_text_free(&options->ffmpeg);
    vh_text_free(&options->settings);
    vh_text_free(&options->allowed);
    vh_text_free(&options->input_flags);
}
