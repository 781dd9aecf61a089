/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/attempt.h"

#include "tools/common/argv.h"
#include "tools/common/secrets.h"
#include "tools/common/signals.h"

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

void score_ladder(Scoring *s, const Ladder *ladder)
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
