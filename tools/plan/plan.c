/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip plan: prints the commands that score a title in chunks. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/terminal.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/plan/job.h"
#include "tools/survey/survey.h"

static const char help[] =
    "Usage: vmaf-hip plan DISTORTED REFERENCE --chunks N [OPTION]...\n"
    "Prints POSIX shell commands, one a line, that score a title in chunks for 'vmaf-hip merge'.\n"
    "\n"
    "  -n, --chunks N                the number of chunks\n"
    "      --frames N                or the frames in each\n"
    "  -o, --output FOLDER           for the chunks' logs (default: chunks)\n"
    "  -s, --set KEY=VALUE           an option of the filter, with no escaping; may be repeated\n"
    "      --distorted-filter CHAIN  filters for that input, such as crop=1920:800\n"
    "      --reference-filter CHAIN\n"
    "      --input-flags FLAGS       for both inputs, such as '-hwaccel cuda'\n"
    "      --allow DOUBTS            codes of doubts that fail no job; give them to merge too\n"
    "      --gpus N                  each job takes a free one of its machine's N GPUs\n"
    "      --preroll N               start decoding N keyframes earlier\n"
    "      --ffmpeg PROGRAM          for the commands (default: beside vmaf-hip, else on PATH)\n"
    "  -h, --help\n"
    "\n"
    "  vmaf-hip plan encode.mp4 master.mov --chunks 8 | parallel -j2\n"
    "  vmaf-hip merge chunks/*.json -o scores.json\n"
    "\n"
    "Exit status: 0 planned, 1 refused or failed, 2 bad usage.\n";

static int check_file(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return vh_fail(&console, -ENOENT, "cannot read '%s': %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return vh_fail(&console, -EINVAL, "'%s' is not a file, and each chunk must open it", path);
    return 0;
}

static int is_chunk(const struct dirent *entry)
{
    return !strncmp(entry->d_name, CHUNK_PREFIX, strlen(CHUNK_PREFIX));
}

/* A job that fails leaves an earlier log in place, which the merge would take for its own. */
static int check_folder(const char *path)
{
    struct dirent **chunks;
    const int count = scandir(path, &chunks, is_chunk, NULL);
    if (count < 0)
        return errno == ENOENT ? 0
                               : vh_fail(&console, -EINVAL, "cannot use the folder '%s': %s", path,
                                         strerror(errno));
    for (int i = 0; i < count; i++)
        free(chunks[i]);
    free((void *)chunks);
    if (count)
        return vh_fail(&console, -EEXIST,
                       "'%s' holds the chunks of an earlier run: remove them, or name another "
                       "folder with --output",
                       path);
    return 0;
}

static int read_timelines(Timeline *inputs, const PlanOptions *o, const VmafHipMessages *refusals)
{
    VhText cause = {0};
    int status = 0;
    for (int i = 0; i < N_INPUTS && status == 0; i++) {
        const MediaSource source = {o->paths[i].data, &o->literal_flags[i], NULL};
        status = timeline_read(&inputs[i], &source, true, &cause);
        if (status < 0)
            vh_message(status == -ENOTSUP ? refusals : &console, VMAFHIP_ERROR,
                       "cannot %s '%s': %s", status == -ENOTSUP ? "seek exactly in" : "read",
                       source.location, vh_text_string(&cause));
    }
    vh_text_free(&cause);
    return status;
}

/* The first chunk starts as a single run does, and the others are told what that finds. */
static void pass_on(Split *split, SplitRules *rules, const Survey *survey, bool follows)
{
    VhText *match = &split->matches[1];
    vh_findings_format(match, &survey->findings);
    if (!follows)
        return;
    rules->is_matched = true;
    rules->by_index = survey->findings.by_index;
    rules->n_early = survey->firsts[DISTORTED];
    rules->offset = survey->last_offset;
    rules->shift = survey->findings.shift;
    vh_text_printf(match, "|shift=%.17g%s", rules->shift, rules->by_index ? "|pace=index" : "");
}

static int match_title(Split *split, SplitRules *rules, const PlanOptions *o)
{
    VhText settings = {0}, cause = {0};
    MediaSource sources[N_INPUTS];
    Survey survey;
    for (int i = 0; i < N_INPUTS; i++)
        sources[i] = (MediaSource){o->paths[i].data, &o->literal_flags[i], o->filters[i]};
    vh_text_add(&settings, vh_text_string(&o->settings));
    int status = survey_start(&survey, sources, vh_text_string(&settings), &cause);
    if (status == 0 && !o->has_fixed_pairs && !(survey.is_sound && survey.has_seen_detail))
        survey_title(&split->matches[0], sources, vh_text_string(&settings));
    if (split->matches[0].length) {
        vh_text_add(&settings, ":match=");
        quote_for_filter(&settings, split->matches[0].data);
        status = survey_start(&survey, sources, vh_text_string(&settings), &cause);
    }
    if (status == 0)
        pass_on(split, rules, &survey, !o->has_fixed_pairs);
    else
        vh_message(&console, VMAFHIP_WARNING,
                   "the videos cannot be matched here, so each chunk does that for itself: %s",
                   vh_text_string(&cause));
    status = settings.failed || split->matches[0].failed || split->matches[1].failed
                 ? vh_out_of_memory(&console)
                 : 0;
    vh_text_free(&settings);
    vh_text_free(&cause);
    return status;
}

/* This is the way out for odd and damaged files, so their last packets may give no frame. */
static int keep_whole(Split *split, const Timeline *inputs, const SplitRules *rules)
{
    enum { SLACK = 2 };
    split->chunks = calloc(1, sizeof *split->chunks);
    split->n_chunks = 1;
    if (inputs)
        split->title_end = title_end(inputs, rules, SLACK);
    else
        vh_message(&console, VMAFHIP_WARNING,
                   "the title's end is not known, so the merge cannot tell if the job is stopped "
                   "early. Check the job's exit status.");
    return split->chunks ? 0 : vh_out_of_memory(&console);
}

static int cut_title(Split *split, Timeline *inputs, const PlanOptions *o)
{
    const bool is_whole = o->rules.n_chunks == 1;
    SplitRules rules = o->rules;
    int status = read_timelines(inputs, o, is_whole ? NULL : &console);
    if (is_whole && status < 0)
        return keep_whole(split, NULL, &rules);
    if (status == 0 && !o->lacks_guard)
        status = match_title(split, &rules, o);
    if (status == 0)
        status = is_whole ? keep_whole(split, inputs, &rules) : split_title(split, inputs, &rules);
    if (status == -ENOTSUP)
        vh_message(&console, VMAFHIP_INFO, "With --chunks 1, the title is scored in one piece.");
    return status;
}

static int print_jobs(const PlanOptions *o, const Timeline *inputs, const Split *split)
{
    VhText jobs = {0};
    VhText folder = {0};
    for (int64_t i = 0; i < split->n_chunks; i++) {
        add_job(&jobs, o, inputs, split, i);
        vh_text_add(&jobs, "\n");
    }
    quote_for_shell(&folder, o->folder.data);
    const int status = jobs.failed || folder.failed ? vh_out_of_memory(&console) : 0;
    if (status == 0) {
        vh_terminal_printf(stdout, "%s", vh_text_string(&jobs));
        (void)fflush(stdout);
        vh_message(&console, VMAFHIP_INFO,
                   "Planned %" PRId64 " chunk(s)%s. When all have run:\n"
                   "vmaf-hip merge %s/" CHUNK_PREFIX "*.json -o scores.json",
                   split->n_chunks, VH_ON_WINDOWS ? ", for a POSIX shell such as Git Bash" : "",
                   folder.data);
    }
    vh_text_free(&jobs);
    vh_text_free(&folder);
    return status;
}

static bool run_plan(const PlanOptions *o)
{
    Timeline inputs[N_INPUTS] = {0};
    Split split = {0};
    const bool done = check_file(o->paths[DISTORTED].data) == 0 &&
                      check_file(o->paths[REFERENCE].data) == 0 &&
                      check_folder(o->folder.data) == 0 && cut_title(&split, inputs, o) == 0 &&
                      make_folders(o->folder.data) == 0 && print_jobs(o, inputs, &split) == 0;
    free(split.chunks);
    vh_text_free(&split.matches[0]);
    vh_text_free(&split.matches[1]);
    for (int i = 0; i < N_INPUTS; i++)
        timeline_free(&inputs[i]);
    return done;
}

int plan_command(int argc, char **argv)
{
    PlanOptions options = {0};
    int status = plan_options_parse(&options, argc, argv);
    if (options.wants_help)
        (void)fputs(help, stdout);
    else if (status == EXIT_SUCCESS && !run_plan(&options))
        status = EXIT_FAILURE;
    plan_options_free(&options);
    return status;
}
