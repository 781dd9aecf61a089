/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The HIP and CUDA backends. One thread makes every call to the runtime, so that the caller can
 * copy the next frame meanwhile, and can give up on a device that no longer answers.
 */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "engine/borrowed_frames.h"
#include "engine/streams.h"
#include "engine/targets.h"
#include "gpu/open.h"

/* With the driver's own context, which takes half of that on an H100, this makes about 1 GiB. */
#define DEVICE_BUDGET ((size_t)448 << 20)
#define PINNED_BUDGET ((size_t)192 << 20)
#define SHORTEST_POLL 20e-6
#define LONGEST_POLL 1e-3
#define STUCK_GRACE 0.5
/* Packing, PCIe, kernels and reduction overlap, with some slack between them. */
enum { USEFUL_SLOTS = 6 };
/* Two for each stream, so that none runs dry while a result is on its way back. */
enum { USEFUL_SLOTS_WITHOUT_PCIE = 8 };
enum { MAP_PIECE_BYTES = 512 << 10 };

typedef enum Task { NONE, OPEN, GROW, KEEP_TABLES, CLOSE } Task;

typedef struct Gpu {
    VhEngine *engine;
    int index, n_wanted;
    void *cuda_context;
    uint8_t *constants;
    void *tables; /* a copy for KEEP_TABLES, since a caller may give up on the task */
    size_t tables_size;
    VhThread thread;
    bool has_thread;
    /* If the caller times out, whichever of it and the thread finishes last frees everything. */
    atomic_bool one_has_left;
    VhStreams streams;

    /* Under the engine's lock. The counts are of pairs; pair n has slot n % n_slots. */
    VhCondition work_came;
    Task task;
    int64_t n_submitted, n_enqueued, n_returned, n_finished;
} Gpu;

static void free_gpu(Gpu *gpu)
{
    vh_cond_destroy(&gpu->work_came);
    free(gpu->tables);
    free(gpu);
}

static VhSlot *slot_of(const Gpu *gpu, int64_t pair)
{
    return &gpu->engine->slots[pair % gpu->engine->n_slots];
}

static bool caller_must_wait(const VhSlot *slot)
{
    return vh_slot_reads_device_frames(slot) && !slot->borrowed.release;
}

/* The device's thread. Each of its steps holds the lock on entry and on exit. */

static void lock_and_publish_failure(Gpu *gpu)
{
    const VhDevice *device = &gpu->streams.device;
    vh_lock(&gpu->engine->lock);
    if (device->status)
        vh_engine_fail(gpu->engine, device->status, "%s", device->error);
}

static void run_task(Gpu *gpu)
{
    VhEngine *engine = gpu->engine;
    VhDevice *device = &gpu->streams.device;
    const Task task = gpu->task;
    vh_unlock(&engine->lock);
    if (task == GROW)
        vh_streams_add_buffers(&gpu->streams, engine, 0);
    else if (task == KEEP_TABLES)
        vh_streams_add_tables(&gpu->streams, engine, gpu->tables, gpu->tables_size);
    else if (!vh_device_open(device, engine->kind, gpu->index, gpu->cuda_context))
        vh_streams_open(&gpu->streams, engine, gpu->n_wanted, gpu->constants);
    lock_and_publish_failure(gpu);
    engine->runtime_missing = !device->runtime_found;
    if (gpu->task == task)
        gpu->task = NONE;
    vh_cond_broadcast(&engine->progress);
}

static void enqueue_next(Gpu *gpu)
{
    VhEngine *engine = gpu->engine;
    VhSlot *slot = slot_of(gpu, gpu->n_enqueued);
    const bool caller_waits = caller_must_wait(slot);
    vh_unlock(&engine->lock);
    vh_streams_enqueue(&gpu->streams, slot);
    if (caller_waits || gpu->streams.device.status)
        vh_stream_drain(&gpu->streams.device, gpu->streams.uploader.stream);
    lock_and_publish_failure(gpu);
    if (gpu->streams.device.status && !engine->stuck)
        vh_slot_done(slot, false);
    gpu->n_enqueued++;
    if (caller_waits)
        vh_cond_broadcast(&engine->progress);
}

/* Returns whether the oldest pair that may have borrowed device frames is done with them. */
static bool return_oldest(Gpu *gpu)
{
    VhSlot *slot = slot_of(gpu, gpu->n_returned);
    if (slot->borrowed.release) {
        vh_unlock(&gpu->engine->lock);
        const bool is_read = vh_streams_has_read(&gpu->streams, slot);
        lock_and_publish_failure(gpu);
        if (!is_read || gpu->engine->stuck)
            return false;
        vh_borrow_end(slot);
        /* The caller's code has run on this thread, and may have chosen another GPU. */
        vh_unlock(&gpu->engine->lock);
        vh_device_enter(&gpu->streams.device);
        lock_and_publish_failure(gpu);
    }
    gpu->n_returned++;
    return true;
}

typedef struct Arrival {
    const VhSlot *slot;
    atomic_uint checksum;
} Arrival;

static void copy_map_piece(void *context, int piece, void *local)
{
    (void)local;
    Arrival *arrival = context;
    const VhSlot *slot = arrival->slot;
    const size_t at = (size_t)piece * MAP_PIECE_BYTES;
    const size_t size = VH_MIN(slot->engine->canvas.size - at, MAP_PIECE_BYTES);
    atomic_fetch_add(&arrival->checksum, vh_checksum(slot->pinned_map + at, size));
    memcpy(slot->records->map->pixels + at, slot->pinned_map + at, size);
}

/* Copies a map out of pinned memory, since its user may keep it after the device is closed. */
static void reduce_slot(void *context, void *local)
{
    VhSlot *slot = context;
    VhEngine *engine = slot->engine;
    Arrival arrival = {slot, vh_checksum(slot->results, engine->results_size)};
    if (vh_slot_paints(slot))
        vh_workers_for(engine->workers, (int)VH_DIV_UP(engine->canvas.size, MAP_PIECE_BYTES),
                       copy_map_piece, &arrival, local);
    if (arrival.checksum == slot->checksum) {
        vh_slot_reduce(slot, local);
        return;
    }
    vh_lock(&engine->lock);
    vh_engine_distrust(engine, "results were changed on their way from the GPU");
    vh_slot_done(slot, false);
    vh_unlock(&engine->lock);
}

/* Returns whether the oldest pair has left the device. */
static bool finish_oldest(Gpu *gpu)
{
    VhEngine *engine = gpu->engine;
    VhSlot *slot = slot_of(gpu, gpu->n_finished);
    if (slot->state == VH_SLOT_ON_DEVICE) {
        vh_unlock(&engine->lock);
        const int ready = vh_streams_poll(&gpu->streams, slot);
        lock_and_publish_failure(gpu);
        if (!ready || engine->stuck)
            return false;
        if (ready < 0) {
            vh_slot_done(slot, false);
        } else {
            slot->state = VH_SLOT_WITH_WORKERS;
            slot->records->was_rescored |= slot->n_tries > 0;
            slot->task = (VhPostedTask){.run = reduce_slot, .context = slot};
            vh_workers_post(engine->workers, &slot->task);
        }
    }
    gpu->n_finished++;
    return true;
}

static bool move_on(Gpu *gpu)
{
    return (gpu->n_returned < gpu->n_enqueued && return_oldest(gpu)) ||
           (gpu->n_finished < gpu->n_returned && finish_oldest(gpu));
}

static bool can_enqueue(const Gpu *gpu)
{
    return gpu->n_enqueued < gpu->n_submitted && !slot_of(gpu, gpu->n_enqueued)->is_packing;
}

static void *drive_device(void *argument)
{
    Gpu *gpu = argument;
    VhEngine *engine = gpu->engine;
    vh_thread_setup("vmaf_hip gpu");
    double last_progress = 0;
    vh_lock(&engine->lock);
    while (gpu->task != CLOSE) {
        if (gpu->task != NONE) {
            run_task(gpu);
        } else if (engine->stuck || (gpu->n_finished == gpu->n_enqueued && !can_enqueue(gpu))) {
            vh_cond_wait(&gpu->work_came, &engine->lock);
        } else if (can_enqueue(gpu)) {
            enqueue_next(gpu);
        } else if (!move_on(gpu)) {
            const double now = vh_seconds();
            const double pause = fmin(SHORTEST_POLL + (now - last_progress) / 8, LONGEST_POLL);
            if (gpu->task == NONE && !can_enqueue(gpu))
                vh_cond_wait_until(&gpu->work_came, &engine->lock, now + pause);
            continue;
        }
        last_progress = vh_seconds();
    }
    vh_unlock(&engine->lock);
    vh_streams_close(&gpu->streams, engine);
    vh_device_close(&gpu->streams.device);
    if (atomic_exchange(&gpu->one_has_left, true)) {
        free_gpu(gpu);
        vh_engine_free(engine);
    }
    return NULL;
}

/* The caller's thread. */

static int ask(Gpu *gpu, Task task)
{
    VhEngine *engine = gpu->engine;
    vh_lock(&engine->lock);
    gpu->task = task;
    vh_cond_signal(&gpu->work_came);
    while (task != CLOSE && gpu->task == task && vh_engine_wait(engine)) {
    }
    const int status = engine->status;
    vh_unlock(&engine->lock);
    return status;
}

static bool write_launches(Gpu *gpu, const VhSlot *slot)
{
    const VhEngine *engine = gpu->engine;
    VhSlotStream *own = &gpu->streams.at[slot->index];
    VhExecutor executor;
    VhJob job = {.executor = &executor, .scratch = slot->scratch};
    job.has_matrix_unit = gpu->streams.device.has_matrix_unit;
    own->launches.size = own->derivations.size = 0;
    vh_slot_convert(slot, &(VhExecutor){.launches = &own->derivations});
    for (int i = 0; i < engine->n_steps; i++) {
        const VhInstance *instance = slot->instances[i];
        const VhDerivation *derivation = instance->needs.derivation;
        const VhStep *step = &engine->steps[i];
        vh_slot_point_job(slot, i, &job);
        job.constants =
            instance->needs.constants_size ? gpu->streams.constants + step->constants_offset : NULL;
        vh_slot_point_results(slot, i, own->results, &job);
        for (int side = 0; side < 2; side++) {
            if (!vh_slot_derives(slot, i, side))
                continue;
            executor =
                (VhExecutor){.launches = &own->derivations,
                             .module = derivation->module ? derivation->module : step->module};
            derivation->run_gpu(instance->state, &job, side);
        }
        executor = (VhExecutor){.launches = &own->launches, .module = step->module};
        if (vh_slot_runs(slot, i) && !vh_slot_is_fused(slot, i))
            instance->metric->run_gpu(instance->state, &job);
        if (job.terms) {
            job.constants = gpu->streams.constants + engine->recipe_offset;
            vh_paint_gpu(&job, &engine->canvas, own->map);
        }
    }
    return !own->launches.out_of_memory && !own->derivations.out_of_memory;
}

static int run(VhSlot *slot)
{
    VhEngine *engine = slot->engine;
    Gpu *gpu = engine->backend_state;
    const bool written = write_launches(gpu, slot);
    vh_lock(&engine->lock);
    const bool must_wait = caller_must_wait(slot);
    if (written) {
        slot->state = VH_SLOT_ON_DEVICE;
        gpu->n_submitted++;
        vh_cond_signal(&gpu->work_came);
    } else {
        vh_engine_fail(engine, -ENOMEM, "out of host memory");
        vh_slot_done(slot, false);
    }
    while (must_wait && gpu->n_enqueued < gpu->n_submitted && vh_engine_wait(engine)) {
    }
    const int status = engine->status;
    vh_unlock(&engine->lock);
    return status;
}

static void wake(VhEngine *engine)
{
    Gpu *gpu = engine->backend_state;
    vh_cond_signal(&gpu->work_came);
}

static int grow(VhEngine *engine)
{
    return ask(engine->backend_state, GROW);
}

static int keep_tables(VhEngine *engine, const uint8_t **tables, size_t size)
{
    Gpu *gpu = engine->backend_state;
    void *copy = malloc(size);
    vh_lock(&engine->lock);
    if (!copy)
        vh_engine_fail(engine, -ENOMEM, "out of host memory");
    int status = engine->status;
    vh_unlock(&engine->lock);
    if (status || !copy) {
        free(copy);
        return status;
    }
    free(gpu->tables);
    gpu->tables = memcpy(copy, *tables, size);
    gpu->tables_size = size;
    status = ask(gpu, KEEP_TABLES);
    if (!status)
        *tables = gpu->streams.tables[gpu->streams.n_tables - 1];
    return status;
}

static Gpu *create_gpu(VhEngine *engine, const VhEngineConfig *config)
{
    Gpu *gpu = calloc(1, sizeof *gpu + engine->constants_size);
    if (!gpu)
        return NULL;
    gpu->engine = engine;
    gpu->index = config->device;
    gpu->cuda_context = config->cuda_context;
    gpu->constants = (uint8_t *)(gpu + 1);
    vh_cond_init(&gpu->work_came);
    for (int i = 0; i < engine->n_steps; i++) {
        const VhNeeds *needs = &config->instances[i]->needs;
        if (needs->constants_size) {
            memcpy(gpu->constants + engine->steps[i].constants_offset, needs->constants,
                   needs->constants_size);
        }
    }
    if (config->mapped)
        memcpy(gpu->constants + engine->recipe_offset, &config->mapped->needs.map,
               sizeof(VhMapRecipe));
    /* Converted pictures are not counted: with only two slots, packing and kernels take turns. */
    const size_t pair_size =
        2 * (engine->buffer_size - engine->targets_size + engine->history_buffer_size);
    const int useful = config->cuda_context ? USEFUL_SLOTS_WITHOUT_PCIE : USEFUL_SLOTS;
    const int most = vh_slot_count(config, engine->upload_sizes.packed, PINNED_BUDGET, useful);
    gpu->n_wanted =
        vh_slot_count(config, pair_size + engine->gpu_scratch_size, DEVICE_BUDGET, most);
    return gpu;
}

static int open_gpu(VhEngine *engine, const VhEngineConfig *config)
{
    Gpu *gpu = engine->backend_state = create_gpu(engine, config);
    if (gpu)
        gpu->has_thread = !vh_thread_start(&gpu->thread, drive_device, gpu);
    if (!gpu || !gpu->has_thread) {
        vh_engine_fail(engine, -ENOMEM, "out of host memory");
        return -ENOMEM;
    }
    const int status = ask(gpu, OPEN);
    if (status)
        return status;
    (void)snprintf(engine->device_name, sizeof engine->device_name, "%s", gpu->streams.device.name);
    if (engine->n_slots < gpu->n_wanted) {
        vh_message(&config->messages, VMAFHIP_WARNING,
                   "memory for the device is short: %d frames in flight instead of %d",
                   engine->n_slots, gpu->n_wanted);
    }
    return vh_engine_start_workers(engine, vh_packing_workers(config->n_threads));
}

static bool close_gpu(VhEngine *engine)
{
    Gpu *gpu = engine->backend_state;
    if (!gpu)
        return true;
    bool ended = true;
    if (gpu->has_thread) {
        ask(gpu, CLOSE);
        ended = vh_thread_join_within(gpu->thread, engine->stuck ? STUCK_GRACE : engine->timeout);
    }
    vh_workers_destroy(&engine->workers);
    if (!ended) {
        vh_thread_detach(gpu->thread);
        if (!atomic_exchange(&gpu->one_has_left, true))
            return false;
    }
    free_gpu(gpu);
    return true;
}

const VhBackend vh_gpu_backend = {open_gpu, grow, keep_tables, run, wake, close_gpu};
