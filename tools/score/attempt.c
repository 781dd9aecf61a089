/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/attempt.h"

#include "base/option_syntax.h"
#include "compute/job.h"
#include "tools/common/argv.h"
#include "tools/common/secrets.h"
#include "tools/common/signals.h"
#include "tools/survey/survey.h"

/* Secrets go before the quoting, which would disguise them. */
static void show_command(const ScoreOptions *options, const Ladder *ladder)
{
    VhText argv = {0}, public = {0}, line = {0};
    add_ladder_command(&argv, options, ladder, NULL);
    for (const char *arg = NULL; (arg = vh_text_next_item(&argv, arg));) {
        add_public_text(&public, arg);
        vh_text_end_item(&public);
    }
    add_as_command(&line, &public);
    av_log(NULL, AV_LOG_INFO, "%s\n", vh_text_string(&line));
    vh_text_free(&argv);
    vh_text_free(&public);
    vh_text_free(&line);
}

static bool attempt(Scoring *s, const Ladder *ladder)
{
    if (!ladder->n_rungs || was_interrupted())
        return false;
    if (s->options->verbose)
        show_command(s->options, ladder);
    return run_pass(s, ladder);
}

static void score_with_retries(Scoring *s, const Ladder *ladder)
{
    const bool used_hardware = attempt(s, ladder);
    Ladder rest = {.gpu = ladder->gpu, .is_retry = true};
    for (int i = 0; i < ladder->n_rungs; i++)
        if (ladder->rungs[i]->state == ROW_WAITING)
            rest.rungs[rest.n_rungs++] = ladder->rungs[i];
    if (used_hardware && rest.n_rungs) {
        /* An error can leave a GPU's context useless. */
        media_devices_close(&s->devices);
        attempt(s, &rest);
    }
    rest.n_rungs = 1;
    for (int i = 0; i < ladder->n_rungs; i++) {
        rest.rungs[0] = ladder->rungs[i];
        if (rest.rungs[0]->state == ROW_WAITING)
            attempt(s, &rest);
    }
}

static bool is_out_of_line(const Row *row)
{
    for (int i = 0; i < row->warnings.count; i++)
        if (!strcmp(row->warnings.items[i].code, "misaligned") ||
            !strcmp(row->warnings.items[i].code, "unrelated"))
            return row->state == ROW_SCORED;
    return false;
}

/* The filter looks only at the first frames. Returns whether the whole title has told more. */
static bool learns_more(const ScoreOptions *o, Row *row)
{
    const char *pair = vh_option_in(o->given, "pair");
    const MediaSource sources[2] = {
        [VH_DISTORTED] = {row->encode.location.data, &row->encode.flags, row->encode.filter},
        [VH_REFERENCE] = {row->reference->location.data, &row->reference->flags,
                          row->reference->filter},
    };
    if (!is_out_of_line(row) || row->doubt != VH_FAILS_THE_RUN ||
        json_object_get(o->given, "match") || json_object_get(o->given, "align") ||
        (pair && !is_listed("auto,content", pair, strlen(pair))))
        return false;
    survey_title(&row->known_match, sources, vh_text_string(&o->settings));
    return row->known_match.length && !row->known_match.failed;
}

void score_ladder(Scoring *s, const Ladder *ladder)
{
    Ladder again = {.gpu = ladder->gpu};
    score_with_retries(s, ladder);
    for (int i = 0; i < ladder->n_rungs && !ladder->has_pipe; i++) {
        if (learns_more(s->options, ladder->rungs[i]) && !was_interrupted()) {
            row_reset(ladder->rungs[i]);
            again.rungs[again.n_rungs++] = ladder->rungs[i];
        }
    }
    score_with_retries(s, &again);
}
