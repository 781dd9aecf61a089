/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/batches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute/portable.h"
#include "tools/common/console.h"
#include "tools/common/scratch.h"
#include "tools/common/words.h"
#include "tools/score/attempt.h"
#include "tools/score/machine.h"
#include "tools/score/probe.h"

/* Beyond this, the reference's share of the work is too small to matter. */
enum { USEFUL_RUNGS = 16 };

typedef struct Queue {
    Scoring scoring;
    VhLock lock;
    bool *taken; /* by row */
    int next, most_rungs;
    double memory; /* for one ladder */
} Queue;

typedef struct Worker {
    Queue *queue;
    Gpu gpu;
    VhThread thread;
    bool has_thread;
    char log_prefix[PATH_MAX + 16];
} Worker;

/* A decoder's threads and references and the filter hold some 50 frames of an input. */
static double memory_for(const Video *video)
{
    return 50 * 1.5 * video->width * video->height * (video->depth > 8 ? 2 : 1);
}

/* Takes the next row that waits, and as many more of its reference as fit. False if none is left.
 */
static bool take_ladder(Queue *q, Ladder *ladder)
{
    const Rows *rows = q->scoring.rows;
    double memory = 0;
    ladder->n_rungs = 0;
    vh_lock(&q->lock);
    while (q->next < rows->count && q->taken[q->next])
        q->next++;
    for (int i = q->next; i < rows->count && ladder->n_rungs < q->most_rungs; i++) {
        Row *row = &rows->items[i];
        if (q->taken[i] || row->reference != rows->items[q->next].reference)
            continue;
        memory += memory_for(&row->encode) + (ladder->n_rungs ? 0 : memory_for(row->reference));
        if (ladder->n_rungs && memory > q->memory)
            break;
        q->taken[i] = true;
        ladder->rungs[ladder->n_rungs++] = row;
    }
    vh_unlock(&q->lock);
    return ladder->n_rungs;
}

static int open_queue(Queue *q, const ScoreOptions *o, Rows *rows, Gpu *gpus)
{
    *q = (Queue){.scoring = {.options = o, .rows = rows},
                 .taken = calloc(rows->count, sizeof *q->taken)};
    if (!q->taken)
        return vh_out_of_memory(&console);
    vh_lock_init(&q->lock);
    int n_waiting = 0;
    for (int i = 0; i < rows->count; i++) {
        q->taken[i] = rows->items[i].state != ROW_WAITING;
        n_waiting += !q->taken[i];
    }
    const int n_gpus = choose_gpus(o, n_waiting, gpus);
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
    Gpu gpus[MOST_GPUS];
    Ladder ladder = {.may_use_hardware = true};
    const int n_gpus = open_queue(&queue, options, rows, gpus);
    for (int n = 0; n_gpus > 0 && take_ladder(&queue, &ladder); n++) {
        VhText prefix = {0}, words = {0}, line = {0};
        vh_text_printf(&prefix, "batch%d-rung", n);
        ladder.gpu = gpus[n % n_gpus];
        ladder.log_prefix = vh_text_string(&prefix);
        add_ladder_command(&words, options, &ladder);
        add_as_command(&line, &words);
        puts(vh_text_string(&line));
        vh_text_free(&prefix);
        vh_text_free(&words);
        vh_text_free(&line);
    }
    if (n_gpus > 0)
        close_queue(&queue);
}

static void *work(void *argument)
{
    Worker *w = argument;
    Ladder ladder = {.gpu = w->gpu, .log_prefix = w->log_prefix, .reports_progress = true};
    while (!was_interrupted() && take_ladder(w->queue, &ladder))
        score_ladder(&w->queue->scoring, &ladder);
    return NULL;
}

/* It takes a small part of the time that decoding does, so one thread keeps up. */
static void *measure_bit_rates(void *argument)
{
    const Scoring *s = argument;
    for (Row *row = s->rows->items; row < s->rows->items + s->rows->count && !was_interrupted();
         row++)
        if (!row->encode.problem.length)
            measure_bit_rate(s->options, row);
    return NULL;
}

static void run_workers(Queue *queue, const Gpu *gpus, int n_gpus, const char *folder)
{
    Worker workers[MOST_GPUS];
    VhThread measurer;
    const bool has_measurer = vh_thread_start(&measurer, measure_bit_rates, &queue->scoring) == 0;
    for (int i = n_gpus - 1; i >= 0; i--) {
        Worker *w = &workers[i];
        *w = (Worker){.queue = queue, .gpu = gpus[i]};
        vh_snprintf(w->log_prefix, sizeof w->log_prefix, "%s/%d-", folder, i);
        if (i)
            w->has_thread = vh_thread_start(&w->thread, work, w) == 0;
        else
            work(w);
    }
    for (int i = 1; i < n_gpus; i++)
        if (workers[i].has_thread)
            vh_thread_join(workers[i].thread);
    if (has_measurer)
        vh_thread_join(measurer);
    else
        measure_bit_rates(&queue->scoring);
}

int score_rows(const ScoreOptions *options, Rows *rows)
{
    char folder[PATH_MAX];
    if (make_scratch_folder(folder) < 0)
        return -EIO;
    Queue queue;
    Gpu gpus[MOST_GPUS];
    const int n_gpus = open_queue(&queue, options, rows, gpus);
    if (n_gpus > 0) {
        progress_start(&queue.scoring.progress, options, rows);
        run_workers(&queue, gpus, n_gpus, folder);
        progress_end(&queue.scoring.progress);
        close_queue(&queue);
    }
    remove_scratch_folder(folder);
    return VH_MIN(n_gpus, 0);
}
