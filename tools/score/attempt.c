/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/attempt.h"

#include "base/option_syntax.h"
#include "compute/job.h"
#include "gpu/trust.h"
#include "tools/common/argv.h"
#include "tools/common/signals.h"
#include "tools/survey/survey.h"

bool must_start_over(const ScoreOptions *options)
{
    return vh_any_is_distrusted() && (!options->backend || !strcmp(options->backend, "auto"));
}

static bool attempt(Scoring *s, const Ladder *ladder)
{
    return ladder->n_rungs && !was_interrupted() && !must_start_over(s->options) &&
           run_pass(s, ladder);
}

static void score_with_retries(Scoring *s, const Ladder *ladder)
{
    const bool used_hardware = attempt(s, ladder);
    Ladder rest = {.is_retry = true};
    for (int i = 0; i < ladder->n_rungs; i++)
        if (ladder->rungs[i]->state == ROW_WAITING)
            rest.rungs[rest.n_rungs++] = ladder->rungs[i];
    if (used_hardware && rest.n_rungs) {
        /* The GPU may have been short of memory. */
        media_pool_trim(s->machine.pool);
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
    Ladder again = {0};
    for (int i = 0; i < ladder->n_rungs; i++)
        ladder->rungs[i]->may_be_repeated = !ladder->has_pipe;
    score_with_retries(s, ladder);
    for (int i = 0; i < ladder->n_rungs && !ladder->has_pipe; i++) {
        if (learns_more(s->options, ladder->rungs[i]) && !was_interrupted()) {
            row_reset(ladder->rungs[i]);
            again.rungs[again.n_rungs++] = ladder->rungs[i];
        }
    }
    score_with_retries(s, &again);
}
