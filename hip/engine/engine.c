/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizes an engine for its metrics, starts its backend, and records its failures. */
#include "engine/engine.h"

#include <stdlib.h>

#include "base/c_locale.h"
#include "base/clock.h"
#include "base/thread.h"
#include "compute/processor.h"
#include "engine/backend.h"
#include "engine/targets.h"
#include "gpu/proof.h"
#include "gpu/survey.h"
#include "gpu/trust.h"

enum { DEFAULT_TIMEOUT = 60, TIMEOUT_STEPS = 16, BLOCK_ALIGN = 256 };

static const char *const backend_names[] = {"auto", "hip", "cuda", "cpu", "gpu"};

const char *vh_backend_name(VmafHipBackend backend)
{
    return backend_names[backend];
}

void vh_engine_fail(VhEngine *engine, int status, const char *format, ...)
{
    if (!engine->status) {
        va_list values;
        va_start(values, format);
        vh_vsnprintf(engine->error, sizeof engine->error, format, values);
        va_end(values);
        engine->status = status;
    }
    vh_cond_broadcast(&engine->progress);
}

void vh_engine_distrust(VhEngine *engine, const char *why)
{
    vh_distrust(engine->kind, engine->device);
    vh_engine_fail(engine, -EIO, "%s. " VH_ASK_FOR_REPORT, why);
}

bool vh_engine_wait(VhEngine *engine)
{
    if (engine->kind == VMAFHIP_BACKEND_CPU) {
        vh_cond_wait(&engine->progress, &engine->lock);
        return true;
    }
    /* Waits in short steps, so that time spent suspended does not count towards the timeout. */
    const double deadline = vh_seconds() + engine->timeout / TIMEOUT_STEPS;
    if (engine->stuck)
        return false;
    if (vh_cond_wait_until(&engine->progress, &engine->lock, deadline)) {
        engine->n_silences = 0;
    } else if (++engine->n_silences >= TIMEOUT_STEPS) {
        engine->stuck = true;
        vh_engine_fail(engine, -ETIMEDOUT, VH_NO_ANSWER, engine->timeout);
    }
    return !engine->stuck;
}

unsigned vh_planes_read(const VhEngineConfig *config)
{
    unsigned planes = 0;
    for (int i = 0; i < config->n_instances; i++) {
        const VhNeeds *needs = &config->instances[i]->needs;
        planes |= needs->reference_planes | needs->distorted_planes;
        if (config->instances[i]->target.lines)
            planes |= VH_LUMA | VH_CHROMA;
    }
    return planes & ((1U << config->geometry.n_planes) - 1);
}

static VhLayout rgb_layout_of(const VhGeometry *geometry)
{
    if (!geometry->rgb_depth)
        return (VhLayout){0};
    const VhGeometry rgb = vh_geometry(geometry->width[0], geometry->height[0], geometry->rgb_depth,
                                       VMAFHIP_CHROMA_444);
    return vh_layout(&rgb, VH_LUMA | VH_CHROMA);
}

static VhLayout alpha_layout_of(const VhGeometry *geometry)
{
    if (!vh_has_alpha(geometry))
        return (VhLayout){0};
    const VhLayout rgb = rgb_layout_of(geometry);
    return vh_layout(&rgb.geometry, VH_LUMA);
}

static void widen_room(VhUploadSizes *room, const VhGeometry *geometry, unsigned planes)
{
    const VhLayout layout = vh_layout(geometry, planes);
    room->unscaled = VH_MAX(room->unscaled, layout.size);
    room->packed = VH_MAX(room->packed, 2 * vh_max_packed_size(&layout));
}

VhUploadSizes vh_upload_sizes(const VhEngineConfig *config)
{
    VhUploadSizes room = {0};
    widen_room(&room, &config->geometry, vh_planes_read(config));
    for (int side = 0; side < 2; side++) {
        const VmafHipFormat *format =
            side == VH_REFERENCE ? &config->reference : &config->distorted;
        const VhGeometry own =
            vh_geometry(format->width, format->height, format->depth, format->chroma);
        widen_room(&room, &own, vh_planes_read(config));
    }
    const VhLayout rgb = rgb_layout_of(&config->geometry);
    const VhLayout alpha = alpha_layout_of(&config->geometry);
    room.packed += 2 * (vh_max_packed_size(&rgb) + vh_max_packed_size(&alpha));
    return room;
}

static void add_up_needs(VhEngine *engine, const VhEngineConfig *config)
{
    for (int i = 0; i < config->n_instances; i++) {
        const VhNeeds *needs = &config->instances[i]->needs;
        engine->steps[i] = (VhStep){
            .module = config->instances[i]->metric->name,
            .matrix_module = config->instances[i]->metric->matrix_module,
            .results_offset = engine->results_size,
            .constants_offset = engine->constants_size,
            .has_long_history = needs->long_history > 0,
            .mapped = config->instances[i] == config->mapped,
        };
        engine->results_size += VH_ALIGN_UP(needs->results_size, BLOCK_ALIGN);
        engine->constants_size += VH_ALIGN_UP(needs->constants_size, BLOCK_ALIGN);
        engine->cpu_scratch_size = VH_MAX(engine->cpu_scratch_size, needs->cpu_scratch_size);
        engine->gpu_scratch_size = VH_MAX(engine->gpu_scratch_size, needs->gpu_scratch_size);
        engine->local_size = VH_MAX(engine->local_size, needs->local_size);
        engine->history = VH_MAX(engine->history, needs->reference_history);
        engine->history = VH_MAX(engine->history, needs->distorted_history);
        engine->long_history = VH_MAX(engine->long_history, needs->long_history);
    }
    engine->n_steps = config->n_instances;
    engine->layouts[VH_YUV_PART] = vh_layout(&config->geometry, vh_planes_read(config));
    engine->upload_sizes = vh_upload_sizes(config);
    engine->gpu_scratch_size = VH_MAX(engine->gpu_scratch_size, engine->upload_sizes.packed);
}

static void make_room_for_map(VhEngine *engine, const VhEngineConfig *config)
{
    const VhNeeds *needs = &config->mapped->needs;
    engine->canvas = vh_canvas(&config->geometry, config->map_style);
    engine->terms_size = needs->map.n_terms * sizeof(float);
    engine->recipe_offset = engine->constants_size;
    engine->constants_size += sizeof needs->map;
    if (config->map_style == VMAFHIP_MAP_OVERLAY && needs->long_history)
        engine->backdrop_history = engine->long_history;
}

/* An earlier instance whose derived picture this one shares, or else itself. */
static int first_to_derive(const VhEngineConfig *config, int instance)
{
    const VhDerivation *derivation = config->instances[instance]->needs.derivation;
    int first = derivation->module ? 0 : instance;
    while (config->instances[first]->needs.derivation != derivation)
        first++;
    return first;
}

static void lay_out_buffers(VhEngine *engine, const VhEngineConfig *config)
{
    engine->layouts[VH_RGB_PART] = rgb_layout_of(&config->geometry);
    engine->layouts[VH_ALPHA_PART] = alpha_layout_of(&config->geometry);
    engine->buffer_size = engine->layouts[VH_YUV_PART].size + engine->layouts[VH_RGB_PART].size +
                          engine->layouts[VH_ALPHA_PART].size;
    for (int i = 0; i < config->n_instances; i++) {
        const VhNeeds *needs = &config->instances[i]->needs;
        if (!needs->derivation)
            continue;
        if (engine->steps[i].has_long_history) {
            engine->steps[i].derived_offset = VH_ALIGN_UP(engine->history_buffer_size, BLOCK_ALIGN);
            engine->history_buffer_size = engine->steps[i].derived_offset + needs->derived_size;
            continue;
        }
        engine->steps[i].derived_offset = engine->steps[first_to_derive(config, i)].derived_offset;
        if (engine->steps[i].derived_offset)
            continue;
        engine->steps[i].derived_offset = VH_ALIGN_UP(engine->buffer_size, BLOCK_ALIGN);
        engine->buffer_size = engine->steps[i].derived_offset + needs->derived_size;
    }
}

static void make_room_for_targets(VhEngine *engine, const VhEngineConfig *config)
{
    VhTarget targets[VH_MAX_TARGETS];
    engine->n_targets = vh_list_targets(config, targets);
    for (int t = 0; t < engine->n_targets; t++) {
        const VhGeometry geometry = vh_target_geometry(targets[t], &config->geometry);
        engine->targets[t].layout = vh_layout(&geometry, VH_LUMA | VH_CHROMA);
        engine->targets[t].offset = VH_ALIGN_UP(engine->buffer_size, BLOCK_ALIGN);
        engine->targets_size += engine->targets[t].layout.size;
        engine->buffer_size = engine->targets[t].offset + engine->targets[t].layout.size;
        engine->workspace_size = 2 * engine->upload_sizes.unscaled + config->work_size;
    }
    for (int i = 0; i < config->n_instances; i++)
        engine->steps[i].target =
            vh_find_target(targets, engine->n_targets, config->instances[i]->target);
}

double vh_engine_timeout(const VhEngineConfig *config)
{
    return config->device_timeout > 0 ? config->device_timeout : DEFAULT_TIMEOUT;
}

static VhEngine *create_engine(const VhEngineConfig *config, VmafHipBackend kind)
{
    VhEngine *engine = calloc(1, sizeof *engine + config->n_instances * sizeof(VhStep));
    if (!engine)
        return NULL;
    engine->backend = kind == VMAFHIP_BACKEND_CPU ? &vh_cpu_backend : &vh_gpu_backend;
    engine->kind = kind;
    engine->device = config->device;
    engine->timeout = vh_engine_timeout(config);
    engine->level = vh_cpu_level();
    vh_lock_init(&engine->lock);
    vh_cond_init(&engine->progress);
    for (int i = 0; i < VH_MAX_SLOTS; i++)
        engine->slots[i] = (VhSlot){.engine = engine, .index = i};
    add_up_needs(engine, config);
    if (config->mapped)
        make_room_for_map(engine, config);
    lay_out_buffers(engine, config);
    make_room_for_targets(engine, config);
    return engine;
}

void vh_engine_free(VhEngine *engine)
{
    vh_cond_destroy(&engine->progress);
    vh_lock_destroy(&engine->lock);
    free(engine);
}

void vh_engine_close(VhEngine *engine)
{
    if (engine->backend->close(engine))
        vh_engine_free(engine);
}

void vh_report_no_start(const VmafHipMessages *messages, VmafHipBackend kind, bool required,
                        bool runtime_missing, const char *why)
{
    const VmafHipLevel optional_level = runtime_missing ? VMAFHIP_VERBOSE : VMAFHIP_WARNING;
    vh_message(messages, required ? VMAFHIP_ERROR : optional_level,
               "the %s backend cannot start: %s", vh_backend_name(kind), why);
}

int vh_engine_try(VhEngine **opened, const VhEngineConfig *config, VmafHipBackend kind,
                  bool required)
{
    const VmafHipMessages *messages = &config->messages;
    if (!required && config->backend != kind && vh_is_distrusted(kind, config->device)) {
        vh_report_no_start(messages, kind, false, false, "its GPU has given a wrong result");
        return 0;
    }
    VhEngine *engine = create_engine(config, kind);
    if (!engine)
        return vh_out_of_memory(messages);
    const int status = engine->backend->open(engine, config);
    if (!status) {
        vh_message(messages, VMAFHIP_INFO, "backend: %s (%s)", vh_backend_name(kind),
                   engine->device_name);
        *opened = engine;
        return 0;
    }
    vh_lock(&engine->lock);
    vh_report_no_start(messages, kind, required, engine->runtime_missing, engine->error);
    vh_unlock(&engine->lock);
    vh_engine_close(engine);
    return required ? status : 0;
}

static void keep_error(void *engine, VmafHipLevel level, const char *text)
{
    (void)level;
    vh_engine_fail(engine, -ENOMEM, "%s", text);
}

int vh_engine_start_workers(VhEngine *engine, int n_workers)
{
    const VmafHipMessages messages = {keep_error, engine};
    vh_lock(&engine->lock);
    const int status =
        vh_workers_create(&engine->workers, n_workers, engine->local_size, &messages);
    vh_unlock(&engine->lock);
    return status;
}
