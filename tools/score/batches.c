/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/batches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/terminal.h"
#include "compute/processor.h"
#include "gpu/proof.h"
#include "tools/common/argv.h"
#include "tools/common/console.h"
#include "tools/common/parallel.h"
#include "tools/common/signals.h"
#include "tools/score/attempt.h"
#include "tools/score/cost.h"

/* Beyond this, the reference's share of the work is too small to matter. */
enum { USEFUL_RUNGS = 16 };
/* For each GPU. So many short passes keep its decoders busy while others start and end. */
enum { FEWEST_PASSES = 8, MOST_PASSES = 16 };
/* A pass of so many pixels keeps a GPU's decoders, or a core, busy by itself. */
#define ENOUGH_FOR_A_GPU 4e9
#define ENOUGH_FOR_A_CORE 5e7

typedef struct Queue {
    Rows *rows;
    bool *taken; /* by row */
    int next, most_rungs, n_gpus;
    double memory; /* for all passes */

    Scoring *scoring;
    double enough_pixels;
    VhLock lock, turn; /* whoever has the turn starts the next pass */
    VhCondition has_ended;
    int n_running;
    double load; /* of those passes: 1 is all that the machine should take */
} Queue;

static bool has_pipe(const Row *row)
{
    return row->encode.is_pipe || row->reference->is_pipe;
}

/* Returns whether the ladder has room for more. */
static bool add_rung(const Queue *q, Ladder *ladder, Row *row, double *memory)
{
    const double more =
        host_memory_for(&row->encode) + (ladder->n_rungs ? 0 : host_memory_for(row->reference));
    const bool is_full = ladder->n_rungs == q->most_rungs ||
                         (ladder->n_rungs && *memory + more > q->memory / q->n_gpus);
    if (is_full && !ladder->has_pipe)
        return false;
    *memory += more;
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
static bool take_ladder(Queue *q, Ladder *ladder, double *memory)
{
    const Rows *rows = q->rows;
    *memory = 0;
    ladder->n_rungs = 0;
    while (q->next < rows->count && q->taken[q->next])
        q->next++;
    for (Row *first = rows->items + q->next, *row = first; row < rows->items + rows->count; row++) {
        ladder->has_pipe = has_pipe(first);
        if (!q->taken[row - rows->items] && row->reference == first->reference &&
            has_pipe(row) == ladder->has_pipe && !add_rung(q, ladder, row, memory))
            break;
    }
    return ladder->n_rungs;
}

static int count_waiting(const Rows *rows)
{
    int count = 0;
    for (int i = 0; i < rows->count; i++)
        count += rows->items[i].state == ROW_WAITING;
    return count;
}

static int open_queue(Queue *q, const ScoreOptions *o, Rows *rows, int n_gpus)
{
    *q = (Queue){
        .rows = rows,
        .taken = calloc(rows->count, sizeof *q->taken),
        .most_rungs = o->batch ?: vh_clamp(VH_DIV_UP(count_waiting(rows), n_gpus), 1, USEFUL_RUNGS),
        .n_gpus = n_gpus,
        .memory = HOST_FOR_PASSES * vh_usable_memory(),
    };
    for (int i = 0; q->taken && i < rows->count; i++)
        q->taken[i] = rows->items[i].state != ROW_WAITING;
    return q->taken ? 0 : vh_out_of_memory(&console);
}

void print_commands(const ScoreOptions *options, Rows *rows)
{
    Queue queue;
    Ladder ladder = {0};
    Gpu gpus[MEDIA_MOST_GPUS] = {0};
    const int n_gpus = count_waiting(rows) > 1 ? choose_gpus(options, gpus) : 1;
    open_queue(&queue, options, rows, n_gpus);
    for (int n = 0; queue.taken && take_ladder(&queue, &ladder, &(double){0}); n++) {
        VhText prefix = {0}, argv = {0}, line = {0};
        vh_text_printf(&prefix, "batch%d-rung", n);
        ladder.gpu = gpus[n % n_gpus];
        add_ladder_command(&argv, options, &ladder, vh_text_string(&prefix));
        add_as_command(&line, &argv);
        vh_terminal_printf(stdout, "%s\n", vh_text_string(&line));
        vh_text_free(&prefix);
        vh_text_free(&argv);
        vh_text_free(&line);
    }
    free(queue.taken);
}

/* Two long passes on a GPU cover each other's pauses. On the cores they would only take memory. */
static double load_of(const Queue *q, const Ladder *ladder, double memory)
{
    double pixels = 0;
    for (int i = 0; i < ladder->n_rungs; i++)
        pixels += pixels_to_score(ladder->rungs[i]);
    const double most = q->enough_pixels == ENOUGH_FOR_A_GPU ? 0.5 : 1;
    return fmax(memory / q->memory, fmin(pixels / q->enough_pixels, most) / q->n_gpus);
}

/* Waits until the machine has room for the next pass. Returns its load, or -1 if none is left. */
static double start_pass(Queue *q, Ladder *ladder)
{
    double memory;
    vh_lock(&q->turn);
    const double load = take_ladder(q, ladder, &memory) ? load_of(q, ladder, memory) : -1;
    vh_lock(&q->lock);
    while (load >= 0 && q->n_running && q->load + load > 1)
        vh_cond_wait(&q->has_ended, &q->lock);
    q->n_running += load >= 0;
    q->load += fmax(load, 0);
    vh_unlock(&q->lock);
    vh_unlock(&q->turn);
    return load;
}

static void work(void *context, int index, void *local)
{
    (void)index, (void)local;
    Queue *q = context;
    Ladder ladder = {0};
    for (double load; !was_interrupted() && !must_start_over(q->scoring->options) &&
                      (load = start_pass(q, &ladder)) >= 0;) {
        score_ladder(q->scoring, &ladder);
        vh_lock(&q->lock);
        q->n_running--;
        q->load -= load;
        vh_cond_signal(&q->has_ended);
        vh_unlock(&q->lock);
    }
}

static int run_passes(Scoring *scoring, Rows *rows)
{
    Machine *machine = &scoring->machine;
    const int n_waiting = count_waiting(rows), n_cores = vh_usable_cores();
    Queue q;
    if (open_queue(&q, scoring->options, rows, n_waiting > 1 ? machine_count_gpus(machine) : 1) < 0)
        return -ENOMEM;
    const bool has_gpu = machine->has_driver || q.n_gpus > 1;
    const int n_threads = q.n_gpus * vh_clamp(n_cores, has_gpu ? FEWEST_PASSES : 1, MOST_PASSES);
    q.scoring = scoring;
    scoring->has_many_passes = rows->n_references >= FEWEST_PASSES;
    q.enough_pixels = has_gpu ? ENOUGH_FOR_A_GPU : ENOUGH_FOR_A_CORE * n_cores;
    vh_lock_init(&q.lock);
    vh_lock_init(&q.turn);
    vh_cond_init(&q.has_ended);
    progress_start(&scoring->progress, scoring->options, rows);
    parallel_for(VH_MIN(n_threads, n_waiting), n_threads, work, &q);
    progress_end(&scoring->progress);
    vh_cond_destroy(&q.has_ended);
    vh_lock_destroy(&q.turn);
    vh_lock_destroy(&q.lock);
    free(q.taken);
    return 0;
}

static int score_on_machine(const ScoreOptions *options, Rows *rows)
{
    Scoring scoring = {.options = options};
    int status = machine_open(&scoring.machine, options, pixels_for_hardware(rows));
    if (status == 0) {
        status = run_passes(&scoring, rows);
        machine_close(&scoring.machine);
    }
    return status;
}

static int score_on_cpu(const ScoreOptions *options, Rows *rows)
{
    ScoreOptions chosen = *options;
    chosen.backend = "cpu";
    chosen.settings = (VhText){0};
    vh_text_printf(&chosen.settings, "%s:backend=cpu", vh_text_string(&options->settings));
    const int status =
        chosen.settings.failed ? vh_out_of_memory(&console) : score_on_machine(&chosen, rows);
    vh_text_free(&chosen.settings);
    return status;
}

/* Even rows that passed their own checks are not to be trusted. Only a pipe's result stands. */
static int start_over_on_cpu(const ScoreOptions *options, Rows *rows)
{
    for (Row *row = rows->items; row < rows->items + rows->count; row++)
        if (row->may_be_repeated)
            row_reset(row);
    if (!count_waiting(rows))
        return 0;
    vh_message(
        &console, VMAFHIP_WARNING,
        "the GPU has given a wrong result, so the CPU scores the files again. " VH_ASK_FOR_REPORT);
    return score_on_cpu(options, rows);
}

int score_rows(const ScoreOptions *options, Rows *rows)
{
    if (!count_waiting(rows))
        return 0;
    if (!options->backend && !options->device && is_small_job(options, rows))
        return score_on_cpu(options, rows);
    const int status = score_on_machine(options, rows);
    return status == 0 && must_start_over(options) && !was_interrupted()
               ? start_over_on_cpu(options, rows)
               : status;
}
