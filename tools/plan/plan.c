/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip plan: prints the commands that score a title in chunks. */
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/plan/job.h"

static const char help[] =
    "Usage: vmaf-hip plan DISTORTED REFERENCE --chunks N [OPTION]...\n"
    "Prints shell commands, one a line, that score a title in chunks for 'vmaf-hip merge'.\n"
    "\n"
    "  -n, --chunks N                the number of chunks\n"
    "      --frames N                or the frames in each\n"
    "  -o, --output FOLDER           for the chunks' logs (default: chunks)\n"
    "  -s, --set KEY=VALUE           an option of the filter, with no escaping; may be repeated\n"
    "      --distorted-filter CHAIN  filters for that input, such as crop=1920:800\n"
    "      --reference-filter CHAIN\n"
    "      --input-flags FLAGS       for both inputs, such as '-hwaccel cuda'\n"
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

/* A job that fails leaves an earlier log in place, which the merge would take for its own. */
static int check_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? 0
                               : vh_fail(&console, -EINVAL, "cannot use the folder '%s': %s", path,
                                         strerror(errno));
    bool used = false;
    for (const struct dirent *entry; !used && (entry = readdir(folder));)
        used = !strncmp(entry->d_name, CHUNK_PREFIX, strlen(CHUNK_PREFIX));
    closedir(folder);
    if (used)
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

/* This is the way out for odd and damaged files, so their last packets may give no frame. */
static int keep_whole(Split *split, Timeline *inputs, const PlanOptions *o)
{
    enum { SLACK = 2 };
    *split = (Split){.chunks = calloc(1, sizeof *split->chunks), .n_chunks = 1};
    if (read_timelines(inputs, o, NULL) == 0)
        split->title_end = title_end(inputs, o->rules.by_index, SLACK);
    else
        vh_message(&console, VMAFHIP_WARNING,
                   "the title's end is not known, so the merge cannot tell if the job is stopped "
                   "early. Check the job's exit status.");
    return split->chunks ? 0 : vh_out_of_memory(&console);
}

static int cut_title(Split *split, Timeline *inputs, const PlanOptions *o)
{
    if (o->rules.n_chunks == 1)
        return keep_whole(split, inputs, o);
    int status = read_timelines(inputs, o, &console);
    if (status == 0)
        status = split_title(split, inputs, &o->rules);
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
        (void)fputs(vh_text_string(&jobs), stdout);
        (void)fflush(stdout);
        vh_message(&console, VMAFHIP_INFO,
                   "Planned %" PRId64 " chunk(s). When all have run:\n"
                   "vmaf-hip merge %s/" CHUNK_PREFIX "*.json -o scores.json",
                   split->n_chunks, folder.data);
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
