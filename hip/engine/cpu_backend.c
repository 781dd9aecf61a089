/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU backend. A pair's metrics run in turn as one task, and spread their loops further. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/thread.h"
#include "compute/executor.h"
#include "compute/processor.h"
#include "engine/backend.h"
#include "engine/targets.h"

#define MEMORY_BUDGET ((size_t)256 << 20)
enum { MOST_THREADS = 256 };

static void score_slot(void *context, void *local)
{
    static VhPaint *const painters[] = VH_CPU_VARIANTS(vh_paint_cpu);
    VhSlot *slot = context;
    const VhEngine *engine = slot->engine;
    VhExecutor executor = {.workers = engine->workers, .local = local};
    VhJob job = {.executor = &executor, .scratch = slot->scratch};
    memset(slot->results, 0, engine->results_size);
    for (int i = 0; i < engine->n_steps; i++) {
        const VhInstance *instance = slot->instances[i];
        vh_slot_point_job(slot, i, &job);
        job.constants = instance->needs.constants;
        vh_slot_point_results(slot, i, slot->results, &job);
        if (vh_slot_runs(slot, i) && !vh_slot_is_fused(slot, i))
            instance->metric->run_cpu[engine->level](instance->state, &job);
        if (job.terms) {
            job.constants = &instance->needs.map;
            painters[engine->level](&job, &engine->canvas, slot->records->map->pixels);
        }
    }
    vh_slot_reduce(slot, local);
}

/* On the caller's thread, since the pairs after this one may read the pictures too. */
static void derive(VhSlot *slot)
{
    const VhEngine *engine = slot->engine;
    VhExecutor executor = {.workers = engine->workers};
    vh_slot_convert(slot, &executor);
    for (int i = 0; i < engine->n_steps; i++) {
        const VhInstance *instance = slot->instances[i];
        for (int side = 0; side < 2; side++) {
            if (!vh_slot_derives(slot, i, side))
                continue;
            VhJob job = {.executor = &executor, .constants = instance->needs.constants};
            vh_slot_point_job(slot, i, &job);
            instance->needs.derivation->run_cpu[engine->level](instance->state, &job, side);
        }
    }
}

static int run(VhSlot *slot)
{
    VhEngine *engine = slot->engine;
    derive(slot);
    vh_lock(&engine->lock);
    slot->state = VH_SLOT_WITH_WORKERS;
    vh_unlock(&engine->lock);
    slot->task = (VhPostedTask){.run = score_slot, .context = slot};
    vh_workers_post(engine->workers, &slot->task);
    return 0;
}

static int out_of_memory(VhEngine *engine)
{
    vh_lock(&engine->lock);
    vh_engine_fail(engine, -ENOMEM, "out of host memory");
    vh_unlock(&engine->lock);
    return -ENOMEM;
}

static int add_buffers(VhEngine *engine, int n_slots)
{
    for (int ring = 0; ring < VH_RINGS; ring++) {
        for (int i = 0; i < vh_ring_share(engine, ring, n_slots); i++) {
            void *memory = vh_alloc_aligned(vh_ring_buffer_size(engine, ring));
            if (!vh_ring_add(&engine->rings[ring], memory)) {
                free(memory);
                return out_of_memory(engine);
            }
        }
    }
    return 0;
}

static int grow(VhEngine *engine)
{
    return add_buffers(engine, 0);
}

static int open_cpu(VhEngine *engine, const VhEngineConfig *config)
{
    const int n_threads =
        VH_MIN(config->n_threads > 0 ? config->n_threads : vh_usable_cores(), MOST_THREADS);
    const size_t slot_size =
        2 * (engine->buffer_size + engine->history_buffer_size) + engine->cpu_scratch_size;
    vh_cpu_model(engine->device_name, sizeof engine->device_name);
    engine->n_slots = vh_slot_count(config, slot_size, MEMORY_BUDGET, n_threads + 1);
    for (int i = 0; i < engine->n_slots; i++) {
        VhSlot *slot = &engine->slots[i];
        slot->scratch = vh_alloc_aligned(engine->cpu_scratch_size);
        slot->results = vh_alloc_aligned(engine->results_size);
        slot->terms = config->mapped ? vh_alloc_aligned(engine->terms_size) : NULL;
        if (!slot->scratch || !slot->results || (config->mapped && !slot->terms))
            return out_of_memory(engine);
    }
    engine->workspace = engine->workspace_size ? vh_alloc_aligned(engine->workspace_size) : NULL;
    if (engine->workspace_size && !engine->workspace)
        return out_of_memory(engine);
    const int status = add_buffers(engine, engine->n_slots);
    return status ? status : vh_engine_start_workers(engine, n_threads);
}

static bool close_cpu(VhEngine *engine)
{
    vh_workers_destroy(&engine->workers);
    free(engine->workspace);
    for (int i = 0; i < engine->n_slots; i++) {
        free(engine->slots[i].scratch);
        free(engine->slots[i].results);
        free(engine->slots[i].terms);
    }
    for (int ring = 0; ring < VH_RINGS; ring++) {
        while (engine->rings[ring])
            free(vh_ring_remove(&engine->rings[ring]));
    }
    return true;
}

const VhBackend vh_cpu_backend = {open_cpu, grow, NULL, run, NULL, close_cpu};
