/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/batches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute/portable.h"
#include "tools/common/argv.h"
#include "tools/common/console.h"
#include "tools/common/parallel.h"
#include "tools/common/signals.h"
#include "tools/score/attempt.h"
#include "tools/score/machine.h"

/* Beyond this, the reference's share of the work is too small to matter. */
enum { USEFUL_RUNGS = 16 };

typedef struct Queue {
    const ScoreOptions *options;
    Rows *rows;
    Progress progress;
    Gpu gpus[MOST_GPUS];
    VhLock lock;
    bool *taken; /* by row */
    int next, most_rungs;
    double memory; /* for one ladder */
} Queue;

/* A decoder holds some 30 frames of an input, and matching as a rule no more than 80. */
static double memory_for(const Video *video)
{
    return 110 * 1.5 * video->info.width * video->info.height * (video->info.depth > 8 ? 2 : 1);
}

static bool has_pipe(const Row *row)
{
    return row->encode.is_pipe || row->reference->is_pipe;
}

/* Returns whether the ladder has room for more. */
static bool add_rung(const Queue *q, Ladder *ladder, Row *row, double *memory)
{
    *memory += memory_for(&row->encode) + (ladder->n_rungs ? 0 : memory_for(row->reference));
    const bool is_full =
        ladder->n_rungs == q->most_rungs || (ladder->n_rungs && *memory > q->memory);
    if (is_full && !ladder->has_pipe)
        return false;
    q->taken[row - q->rows->items] = true;
    if (ladder->n_rungs < MOST_RUNGS)
        ladder->rungs[ladder->n_rungs++] = row;
    else
        row_fail_to_read(row, row->encode.is_pipe ? &row->encode : row->reference,
                         "rows with a pipe share one pass, which holds 256 at most");
    return true;
}

/*
 * Takes the next pending row, and as many more of its reference as fit. False if none is left. The
 * rows with a pipe all go together, and apart from the others, which can then be retried.
 */
static bool take_ladder(Queue *q, Ladder *ladder)
{
    const Rows *rows = q->rows;
    double memory = 0;
    ladder->n_rungs = 0;
    vh_lock(&q->lock);
    while (q->next < rows->count && q->taken[q->next])
        q->next++;
    for (Row *first = rows->items + q->next, *row = first; row < rows->items + rows->count; row++) {
        ladder->has_pipe = has_pipe(first);
        if (!q->taken[row - rows->items] && row->reference == first->reference &&
            has_pipe(row) == ladder->has_pipe && !add_rung(q, ladder, row, &memory))
            break;
    }
    vh_unlock(&q->lock);
    return ladder->n_rungs;
}

static int open_queue(Queue *q, const ScoreOptions *o, Rows *rows)
{
    *q = (Queue){.options = o, .rows = rows, .taken = calloc(rows->count, sizeof *q->taken)};
    if (!q->taken)
        return vh_out_of_memory(&console);
    vh_lock_init(&q->lock);
    int n_waiting = 0;
    for (int i = 0; i < rows->count; i++) {
        q->taken[i] = rows->items[i].state != ROW_WAITING;
        n_waiting += !q->taken[i];
    }
    const int n_gpus = choose_gpus(o, n_waiting, q->gpus);
    q->memory = usable_memory() / 2 / n_gpus;
    q->most_rungs = o->batch ? o->batch : vh_clamp(VH_DIV_UP(n_waiting, n_gpus), 1, USEFUL_RUNGS);
    return n_gpus;
}

static void close_queue(Queue *q)
{
    vh_lock_destroy(&q->lock);
    free(q->taken);
}

void print_commands(const ScoreOptions *options, Rows *rows)
{
    Queue queue;
    Ladder ladder = {0};
    const int n_gpus = open_queue(&queue, options, rows);
    for (int n = 0; n_gpus > 0 && take_ladder(&queue, &ladder); n++) {
        VhText prefix = {0}, argv = {0}, line = {0};
        vh_text_printf(&prefix, "batch%d-rung", n);
        ladder.gpu = queue.gpus[n % n_gpus];
        add_ladder_command(&argv, options, &ladder, vh_text_string(&prefix));
        add_as_command(&line, &argv);
        puts(vh_text_string(&line));
        vh_text_free(&prefix);
        vh_text_free(&argv);
        vh_text_free(&line);
    }
    if (n_gpus > 0)
        close_queue(&queue);
}

static void work(void *context, int gpu, void *local)
{
    (void)local;
    Queue *q = context;
    Scoring scoring = {q->options, &q->progress, {.lock = VH_LOCK_INIT}};
    Ladder ladder = {.gpu = q->gpus[gpu]};
    while (!was_interrupted() && take_ladder(q, &ladder))
        score_ladder(&scoring, &ladder);
    media_devices_close(&scoring.devices);
}

int score_rows(const ScoreOptions *options, Rows *rows)
{
    Queue queue;
    const int n_gpus = open_queue(&queue, options, rows);
    if (n_gpus < 0)
        return n_gpus;
    progress_start(&queue.progress, options, rows);
    parallel_for(n_gpus, n_gpus, work, &queue);
    progress_end(&queue.progress);
    close_queue(&queue);
    return 0;
}
