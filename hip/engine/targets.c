/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/targets.h"

#include "compute/executor.h"
#include "engine/backend.h"

/* Planes of the target's size: enough for any smaller rung, which can then share the engine. */
enum { PLANES_TO_ENLARGE = 5 };

int vh_list_targets(const VhEngineConfig *config, VhTarget targets[VH_MAX_TARGETS])
{
    int count = 0;
    for (int i = 0; i < config->n_instances; i++) {
        const VhTarget target = config->instances[i]->target;
        if (target.lines && vh_find_target(targets, count, target) < 0)
            targets[count++] = target;
    }
    return count;
}

static int plan_converter(VhConverter *converter, const VhEngineConfig *config, int side,
                          bool is_unscaled, bool is_scaled, VhTarget target)
{
    const VmafHipFormat *format = side == VH_REFERENCE ? &config->reference : &config->distorted;
    const VhGeometry own =
        vh_geometry(format->width, format->height, format->depth, format->chroma);
    const VhGeometry converted = vh_target_geometry(target, &config->geometry);
    const VhConverterInput input = {
        .layout = vh_layout(is_unscaled ? &own : &config->geometry, VH_LUMA | VH_CHROMA),
        .depth = is_scaled && !is_unscaled ? config->geometry.depth : format->depth,
        .has_chroma = format->chroma != VMAFHIP_CHROMA_NONE,
        .colour = config->sample_colours[side],
    };
    if (target.is_ictcp)
        return vh_converter_to_ictcp(converter, &input, &converted,
                                     vh_ictcp_kernel(&input.layout.geometry, &converted),
                                     &config->messages);
    return vh_converter_to_size(converter, &input, &converted,
                                vh_kernel_or_bicubic(&config->kernel), &config->messages);
}

static void note_due(VhConverters *converters, const VhEngineConfig *config,
                     const VhTarget *targets, int n_targets)
{
    for (int i = 0; i < config->n_instances; i++) {
        const VhInstance *instance = config->instances[i];
        const int target = vh_find_target(targets, n_targets, instance->target);
        for (int all = 0; all < 2 && target >= 0; all++)
            for (int side = 0; side < 2; side++)
                if (vh_planes_needed(&instance->needs, side, all))
                    converters->due[all][side] |= 1U << target;
    }
}

/* A scaled side has two converters, since a frame that changes its size comes scaled already. */
int vh_converters_plan(VhConverters *converters, const VhEngineConfig *config,
                       const bool is_scaled[2])
{
    VhTarget targets[VH_MAX_TARGETS];
    const int n_targets = vh_list_targets(config, targets);
    note_due(converters, config, targets, n_targets);
    for (int t = 0; t < n_targets; t++) {
        for (int side = 0; side < 2; side++) {
            for (int unscaled = 0; unscaled <= is_scaled[side]; unscaled++) {
                VhConverter *converter = &converters->of[side][unscaled][t];
                const int status =
                    plan_converter(converter, config, side, unscaled, is_scaled[side], targets[t]);
                if (status < 0)
                    return status;
                const size_t plane = targets[t].is_ictcp ? converter->target.offset[1] : 0;
                converters->work_size = VH_MAX(converters->work_size, converter->work_size);
                converters->work_size = VH_MAX(converters->work_size, PLANES_TO_ENLARGE * plane);
            }
        }
    }
    return 0;
}

static VhConverter *converter_at(VhConverters *converters, int index)
{
    return &converters->of[index % 2][index / 2 % 2][index / 4];
}

int vh_converters_join(VhConverters *converters, VhEngine *engine)
{
    int status = 0;
    for (int i = 0; i < 4 * VH_MAX_TARGETS && engine->backend->keep_tables && !status; i++) {
        VhConverter *converter = converter_at(converters, i);
        if (converter->tables_size)
            status =
                engine->backend->keep_tables(engine, &converter->tables, converter->tables_size);
    }
    return status;
}

void vh_converters_free(VhConverters *converters)
{
    for (int i = 0; i < 4 * VH_MAX_TARGETS; i++)
        vh_converter_free(converter_at(converters, i));
}

void *vh_unscaled_room(const VhEngine *engine, int side)
{
    return (uint8_t *)engine->workspace + side * engine->upload_sizes.unscaled;
}

void vh_slot_convert(const VhSlot *slot, VhExecutor *executor)
{
    const VhEngine *engine = slot->engine;
    const VhJob job = {.executor = executor};
    for (int side = 0; side < 2; side++) {
        const VhTransfer *transfer = &slot->transfers[VH_YUV_PART][side];
        for (int t = 0; t < engine->n_targets && transfer->planes; t++) {
            if (!(slot->converters->due[slot->all][side] >> t & 1))
                continue;
            const VhConverter *converter = &slot->converters->of[side][!!transfer->unscaled][t];
            const VhAreas areas = {{
                [VH_IN_SOURCE] = transfer->unscaled ? transfer->unscaled : transfer->to,
                [VH_IN_WORK] = vh_unscaled_room(engine, 2),
                [VH_IN_TARGET] = (uint8_t *)transfer->to + engine->targets[t].offset,
            }};
            if (executor->launches)
                vh_convert_gpu(converter, &job, areas);
            else
                vh_convert_cpu(converter, &job, areas, engine->level);
        }
    }
}
