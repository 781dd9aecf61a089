/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/attempt.h"

#include <string.h>
#include <unistd.h>

#include "tools/common/secrets.h"
#include "tools/common/words.h"
#include "tools/score/outputs.h"
#include "tools/score/results.h"

/* ffmpeg exits with the low byte of its error. */
enum { STATUS_OF_A_MISSED_GATE = 256 - ERANGE };

typedef struct Ending {
    bool reached_end, used_hardware;
    VhText said;
} Ending;

static void show(Scoring *s, const VhText *words)
{
    VhText line = {0}, public = {0};
    for (const char *word = NULL; (word = vh_text_next_item(words, word));) {
        add_public_text(&public, word);
        vh_text_end_item(&public);
    }
    add_as_command(&line, &public);
    vh_text_add(&line, "\n");
    progress_print(&s->progress, vh_text_string(&line));
    vh_text_free(&line);
    vh_text_free(&public);
}

static Ending run_ffmpeg(Scoring *s, const Ladder *ladder, RunProgress *run)
{
    VhText words = {0};
    Ending ending = {.used_hardware = add_ladder_command(&words, s->options, ladder)};
    if (s->options->verbose)
        show(s, &words);
    const int status = run_words(&words, progress_take_line, run, &ending.said);
    if (s->options->verbose)
        progress_print(&s->progress, vh_text_string(&ending.said));
    ending.reached_end = status == 0 || status == STATUS_OF_A_MISSED_GATE;
    vh_text_free(&words);
    return ending;
}

/* A GPU's decoder does not flag a damaged frame, so any complaint is a reason to do without it. */
static bool decoder_complained(const VhText *said)
{
    static const char *const decoders[] = {"[h264 @", "[hevc @", "[vp9 @",
                                           "[av1 @",  "[dec:",   "] corrupt"};
    for (size_t i = 0; i < sizeof decoders / sizeof *decoders; i++)
        if (strstr(vh_text_string(said), decoders[i]))
            return true;
    return false;
}

/* The filter shows a whole graph, where this command takes a chain for either side. */
static void add_as_flags(VhText *text, const char *graph)
{
    for (const char *end; *graph == '[' && (end = strchr(graph, ';')); graph = end + 1) {
        const char *chain = strchr(graph, ']') + 1, *label = end - strlen("[d]");
        if (label > chain)
            vh_text_printf(text, " --%s-filter '%.*s'", label[1] == 'r' ? "reference" : "distorted",
                           (int)(label - chain), chain);
    }
}

static void add_failure(Row *row, const char *cause)
{
    const char *graph = strstr(cause, ": [");
    if (graph && !strstr(graph, "]vmaf_hip"))
        graph = NULL;
    vh_text_append(&row->errors, cause, graph ? (size_t)(graph + 1 - cause) : strlen(cause));
    if (graph)
        add_as_flags(&row->errors, graph + strlen(": "));
    vh_text_end_item(&row->errors);
}

static void fail_row(Row *row, LogFinding finding, const Ending *ending)
{
    VhText cause = {0};
    row->state = ROW_FAILED;
    if (finding == LOG_OF_A_FAILURE)
        vh_text_add(&cause, row->errors.data);
    else
        add_cause(&cause, &ending->said);
    vh_text_clear(&row->errors);
    add_failure(row, cause.length ? cause.data : "ffmpeg failed, and did not say why");
    vh_text_free(&cause);
}

/* Leaves the row waiting if a plainer run may do better. */
static void settle(Scoring *s, const Ladder *ladder, int rung, const Ending *ending)
{
    Row *row = ladder->rungs[rung];
    VhText path = {0};
    vh_text_printf(&path, "%s%d.json", ladder->log_prefix, rung);
    const LogFinding finding = take_log(s->options, row, vh_text_string(&path));
    const bool is_plainest = ladder->n_rungs == 1 && !ending->used_hardware;
    const bool whole = ending->reached_end && finding > LOG_OF_A_FAILURE;
    const bool trusted =
        finding == LOG_SOUND && !(ending->used_hardware && decoder_complained(&ending->said));
    if (whole && (trusted || is_plainest))
        row->state = ROW_SCORED;
    else if (was_interrupted())
        row->state = row->n_frames ? ROW_PARTIAL : ROW_WAITING;
    else if (is_plainest)
        fail_row(row, finding, ending);
    if (s->options->logs && row->state != ROW_WAITING && finding != LOG_MISSING)
        keep_log(row, path.data);
    unlink(vh_text_string(&path));
    vh_text_free(&path);
}

/* Returns whether it decoded on a GPU. */
static bool attempt(Scoring *s, const Ladder *ladder)
{
    RunProgress run = {.progress = &s->progress, .n_rungs = ladder->n_rungs};
    for (int i = 0; i < ladder->n_rungs; i++)
        run.seconds += seconds_to_score(ladder->rungs[i]);
    Ending ending = run_ffmpeg(s, ladder, &run);
    for (int i = 0; i < ladder->n_rungs; i++) {
        settle(s, ladder, i, &ending);
        if (ladder->rungs[i]->state == ROW_WAITING)
            run.seconds -= seconds_to_score(ladder->rungs[i]);
    }
    progress_end_run(&run);
    vh_text_free(&ending.said);
    return ending.used_hardware;
}

void score_ladder(Scoring *s, const Ladder *ladder)
{
    Ladder rest = *ladder;
    rest.may_use_hardware = true;
    if (attempt(s, &rest) && ladder->n_rungs > 1 && !was_interrupted()) {
        rest.may_use_hardware = false;
        rest.n_rungs = 0;
        for (int i = 0; i < ladder->n_rungs; i++)
            if (ladder->rungs[i]->state == ROW_WAITING)
                rest.rungs[rest.n_rungs++] = ladder->rungs[i];
        if (rest.n_rungs)
            attempt(s, &rest);
    }
    rest.may_use_hardware = false;
    rest.n_rungs = 1;
    for (int i = 0; i < ladder->n_rungs && !was_interrupted(); i++) {
        rest.rungs[0] = ladder->rungs[i];
        if (rest.rungs[0]->state == ROW_WAITING)
            attempt(s, &rest);
    }
}
