/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "core/lanes.h"

#include <stdlib.h>
#include <string.h>

/* Capturing costs as much as several frames' launches, so short runs do without. */
enum { USES_BEFORE_CAPTURE = 2 };

int vh_lanes_add_buffers(VhLanes *lanes, VhEngine *engine, int count)
{
    VhDevice *device = &lanes->device;
    for (int i = 0; i < 2 * count && !device->status; i++) {
        void *memory = vh_device_alloc(device, engine->layout.size);
        if (!vh_ring_add(&engine->rings[i % 2], memory)) {
            vh_device_fail(device, -ENOMEM, "out of host memory");
            vh_device_free(device, memory);
        }
    }
    return device->status;
}

static void open_lane(VhDevice *device, VhLane *lane, VhSlot *slot)
{
    const VhEngine *engine = slot->engine;
    lane->stream = vh_stream_create(device, false);
    lane->finished = vh_event_create(device);
    lane->results = vh_device_alloc(device, engine->results_size);
    slot->results = vh_pinned_alloc(device, engine->results_size);
    slot->scratch = vh_device_alloc(device, engine->gpu_scratch_size);
    vh_upload_port_open(device, &lane->port, &engine->layout);
    for (int side = 0; side < 2; side++)
        slot->staging[side] = lane->port.pinned[side];
}

static void close_lane(VhDevice *device, VhLane *lane, VhSlot *slot)
{
    for (int i = 0; i < lane->n_graphs; i++) {
        if (lane->graphs[i].exec)
            VH_GPU_ALWAYS(device, graph_exec_destroy, lane->graphs[i].exec);
    }
    vh_upload_port_close(device, &lane->port);
    vh_device_free(device, slot->scratch);
    vh_pinned_free(device, slot->results);
    vh_device_free(device, lane->results);
    vh_event_destroy(device, lane->finished);
    vh_stream_destroy(device, lane->stream);
    free(lane->launches.entries);
    memset(lane, 0, sizeof *lane);
    slot->scratch = slot->results = NULL;
}

static void close_slots(VhLanes *lanes, VhEngine *engine)
{
    VhDevice *device = &lanes->device;
    vh_stream_drain(device, lanes->upload_stream);
    for (int i = 0; i < engine->n_slots; i++)
        vh_stream_drain(device, lanes->at[i].stream);
    for (int i = 0; i < engine->n_slots; i++)
        close_lane(device, &lanes->at[i], &engine->slots[i]);
    for (int side = 0; side < 2; side++) {
        while (engine->rings[side])
            vh_device_free(device, vh_ring_remove(&engine->rings[side]));
    }
}

int vh_lanes_open(VhLanes *lanes, VhEngine *engine, int n_wanted, void *constants)
{
    VhDevice *device = &lanes->device;
    for (int i = 0; i < engine->n_steps; i++)
        vh_device_module(device, engine->steps[i].module);
    /* Urgent, so that importing a frame does not queue behind other frames' kernels. */
    lanes->upload_stream = vh_stream_create(device, true);
    if (engine->constants_size) {
        lanes->constants = vh_device_alloc(device, engine->constants_size);
        VH_GPU(device, upload, lanes->constants, constants, engine->constants_size,
               lanes->upload_stream);
    }

    for (int count = n_wanted; !device->status; count /= 2) {
        engine->n_slots = count;
        for (int i = 0; i < count; i++)
            open_lane(device, &lanes->at[i], &engine->slots[i]);
        if (vh_lanes_add_buffers(lanes, engine, count + engine->history) != -ENOMEM || count == 1)
            break;
        device->status = 0;
        close_slots(lanes, engine);
    }
    return device->status;
}

static void queue_work(VhDevice *device, const VhLane *lane, const VhSlot *slot)
{
    const size_t size = slot->engine->results_size;
    VH_GPU(device, fill, lane->results, 0, size, lane->stream);
    vh_device_launch_all(device, lane->stream, &lane->launches);
    VH_GPU(device, download, slot->results, lane->results, size, lane->stream);
}

/* One stream: frames already overlap one another, and a forked graph measures no faster. */
static VhGraphExec capture_work(VhDevice *device, const VhLane *lane, const VhSlot *slot)
{
    if (VH_GPU(device, capture_begin, lane->stream, VH_GPU_CAPTURE_THREAD_LOCAL))
        return NULL;
    queue_work(device, lane, slot);
    VhGraph graph = NULL;
    VhGraphExec exec = NULL;
    VH_GPU_ALWAYS(device, capture_end, lane->stream, &graph);
    VH_GPU(device, graph_instantiate, &exec, graph, 0);
    if (graph)
        VH_GPU_ALWAYS(device, graph_destroy, graph);
    return exec;
}

/* The graph of the slot's work, or NULL if it is to be launched one call at a time. */
static VhGraphExec find_graph(VhDevice *device, VhLane *lane, const VhSlot *slot)
{
    VhGraphKey key = {.all = slot->all};
    memcpy((void *)key.buffers, (const void *)slot->buffers, sizeof key.buffers);
    int i = 0;
    while (i < lane->n_graphs && memcmp(&lane->graphs[i].key, &key, sizeof key) != 0)
        i++;
    if (i == VH_LANE_GRAPHS)
        return NULL;
    if (i == lane->n_graphs)
        lane->graphs[lane->n_graphs++].key = key;
    if (!lane->graphs[i].exec && lane->graphs[i].n_uses++ == USES_BEFORE_CAPTURE)
        lane->graphs[i].exec = capture_work(device, lane, slot);
    return lane->graphs[i].exec;
}

int vh_lanes_enqueue(VhLanes *lanes, const VhSlot *slot)
{
    VhDevice *device = &lanes->device;
    VhLane *lane = &lanes->at[slot->index];
    vh_upload(device, lanes->upload_stream, &lane->port, &slot->engine->layout, slot->transfers,
              lane->stream);
    VhGraphExec graph = device->api.use_graphs ? find_graph(device, lane, slot) : NULL;
    if (graph)
        VH_GPU(device, graph_launch, graph, lane->stream);
    else
        queue_work(device, lane, slot);
    return VH_GPU(device, event_record, lane->finished, lane->stream);
}

int vh_lanes_poll(VhLanes *lanes, const VhSlot *slot)
{
    const int result = lanes->device.api.event_query(lanes->at[slot->index].finished);
    if (result == VH_GPU_SUCCESS || result == VH_GPU_NOT_READY)
        return result == VH_GPU_SUCCESS;
    return vh_device_check(&lanes->device, result, offsetof(VhGpuApi, event_query));
}

void vh_lanes_close(VhLanes *lanes, VhEngine *engine)
{
    close_slots(lanes, engine);
    vh_device_free(&lanes->device, lanes->constants);
    vh_stream_destroy(&lanes->device, lanes->upload_stream);
}
