/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

enum { BAR_WIDTH = 20 };
#define SECONDS_BETWEEN_BARS 0.1
#define SECONDS_BETWEEN_PLAIN_LINES 60.0

double seconds_to_score(const Row *row)
{
    const double seconds = fmin(row->encode.info.seconds, row->reference->info.seconds);
    return seconds > 0 ? seconds : NAN;
}

void progress_start(Progress *p, const ScoreOptions *options, const Rows *rows)
{
    *p = (Progress){.on_terminal = isatty(STDERR_FILENO),
                    .key = options->keys.keys[options->first_key]};
    vh_lock_init(&p->lock);
    p->start_time = vh_seconds();
    p->last_time = p->on_terminal ? 0 : p->start_time;
    for (int i = 0; i < rows->count; i++)
        if (rows->items[i].state == ROW_WAITING)
            p->total += seconds_to_score(&rows->items[i]);
}

static void draw(Progress *p, double score, double now)
{
    const double share = p->total > 0 ? fmin(p->done / p->total, 1) : NAN,
                 elapsed = now - p->start_time;
    const int left = share > 0 ? (int)fmin(elapsed * (1 - share) / share, 1e6) : 0;
    VhText line = {0};
    if (p->on_terminal && share >= 0)
        vh_text_printf(&line, "[%-*.*s] ", BAR_WIDTH, (int)(share * BAR_WIDTH),
                       "####################");
    if (share >= 0)
        vh_text_printf(&line, "%3.0f%%  ", floor(100 * share));
    vh_text_printf(&line, "%.0f fps  ", p->n_frames / elapsed);
    if (share > 0)
        vh_text_printf(&line, "%d:%02d left  ", left / 60, left % 60);
    vh_text_printf(&line, "%.20s %.2f", p->key, score);
    (void)fprintf(stderr, p->on_terminal ? "\r%s\033[K" : "%s\n", vh_text_string(&line));
    vh_text_free(&line);
    p->is_drawn = p->on_terminal;
    p->last_time = now;
}

void progress_add_frame(PassProgress *pass, double seconds, double score)
{
    Progress *p = pass->progress;
    const double now = vh_seconds();
    const double done = fmin(fmax(seconds * pass->n_rungs, pass->done), pass->seconds);
    vh_lock(&p->lock);
    p->done += done - pass->done;
    p->n_frames += pass->n_rungs;
    pass->done = done;
    pass->score_sum += isfinite(score) ? score : 0;
    pass->n_scores += isfinite(score);
    if (pass->n_scores > 0 &&
        now - p->last_time > (p->on_terminal ? SECONDS_BETWEEN_BARS : SECONDS_BETWEEN_PLAIN_LINES))
        draw(p, pass->score_sum / pass->n_scores, now);
    vh_unlock(&p->lock);
}

void progress_end_pass(PassProgress *pass)
{
    vh_lock(&pass->progress->lock);
    pass->progress->done += pass->seconds - pass->done;
    vh_unlock(&pass->progress->lock);
}

void progress_end(Progress *p)
{
    (void)fputs(p->is_drawn ? "\r\033[K" : "", stderr);
    vh_lock_destroy(&p->lock);
}
