/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/streams.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/modules.h"

/* Capturing costs as much as several frames' launches, so short runs do without. */
enum { USES_BEFORE_CAPTURE = 2 };

/* Two NaNs, or bytes that are far apart. It stays in place if a map's download is lost. */
static const uint64_t not_a_map = UINT64_C(0xffc1079e7fe3f105);

/*
 * Four fill a GPU. With more, they share the hardware's queues and hold one another up. ROCm has
 * four queues in all, and two are the uploader's.
 */
static int kernel_streams(const VhDevice *device)
{
    return device->api.is_hip ? 2 : 4;
}

int vh_streams_add_buffers(VhStreams *streams, VhEngine *engine, int n_slots)
{
    VhDevice *device = &streams->device;
    for (int ring = 0; ring < VH_RINGS; ring++) {
        for (int i = 0; i < vh_ring_share(engine, ring, n_slots) && !device->status; i++) {
            void *memory = vh_device_alloc(device, vh_ring_buffer_size(engine, ring));
            if (!vh_ring_add(&engine->rings[ring], memory)) {
                vh_device_fail(device, -ENOMEM, "out of host memory");
                vh_device_free(device, memory);
            }
        }
    }
    return device->status;
}

int vh_streams_add_tables(VhStreams *streams, const VhEngine *engine, void *tables, size_t size)
{
    VhDevice *device = &streams->device;
    void **list = (void **)realloc((void *)streams->tables, (streams->n_tables + 1) * sizeof *list);
    if (!list)
        return vh_device_fail(device, -ENOMEM, "out of host memory");
    streams->tables = list;
    if (!engine->workspace && !streams->uploader.unscaled) {
        vh_want_module(device, "scale");
        vh_load_modules(device);
        streams->uploader.unscaled = vh_device_alloc(device, engine->upload_sizes.unscaled);
    }
    list[streams->n_tables++] = vh_upload_table(device, &streams->uploader, tables, size);
    return device->status;
}

static size_t download_size(const VhEngine *engine)
{
    return sizeof(VhDownload) + engine->results_size;
}

static void open_slot(VhDevice *device, VhSlotStream *own, VhSlot *slot)
{
    const VhEngine *engine = slot->engine;
    const int n_streams = kernel_streams(device);
    own->stream =
        slot->index < n_streams ? vh_stream_create(device, false) : own[-n_streams].stream;
    own->uploaded = vh_event_create(device);
    own->finished = vh_event_create(device);
    own->results = vh_device_alloc(device, engine->results_size);
    own->outgoing = vh_device_alloc(device, download_size(engine));
    own->arrived = vh_pinned_alloc(device, download_size(engine));
    slot->results = own->arrived ? own->arrived->results : NULL;
    slot->scratch = vh_device_alloc(device, engine->gpu_scratch_size);
    if (engine->canvas.size) {
        slot->terms = vh_device_alloc(device, engine->terms_size);
        own->map = vh_device_alloc(device, engine->canvas.size);
        slot->pinned_map = vh_pinned_alloc(device, engine->canvas.size);
    }
    slot->packed.memory = vh_pinned_alloc(device, engine->upload_sizes.packed);
}

static void close_slot(VhDevice *device, VhSlotStream *own, VhSlot *slot)
{
    for (int i = 0; i < own->n_graphs; i++) {
        if (own->graphs[i].exec)
            VH_GPU_ALWAYS(device, graph_exec_destroy, own->graphs[i].exec);
    }
    vh_pinned_free(device, slot->packed.memory);
    vh_pinned_free(device, slot->pinned_map);
    vh_device_free(device, own->map);
    vh_device_free(device, slot->terms);
    vh_device_free(device, slot->scratch);
    vh_pinned_free(device, own->arrived);
    vh_device_free(device, own->outgoing);
    vh_device_free(device, own->results);
    vh_event_destroy(device, own->finished);
    vh_event_destroy(device, own->uploaded);
    if (slot->index < kernel_streams(device))
        vh_stream_destroy(device, own->stream);
    free(own->derivations.entries);
    free(own->launches.entries);
    memset(own, 0, sizeof *own);
    slot->scratch = slot->results = slot->pinned_map = slot->packed.memory = NULL;
    slot->terms = NULL;
}

static void close_slots(VhStreams *streams, VhEngine *engine)
{
    VhDevice *device = &streams->device;
    vh_uploader_drain(device, &streams->uploader);
    for (int i = 0; i < engine->n_slots; i++)
        vh_stream_drain(device, streams->at[i].stream);
    for (int i = 0; i < engine->n_slots; i++)
        close_slot(device, &streams->at[i], &engine->slots[i]);
    for (int ring = 0; ring < VH_RINGS; ring++) {
        while (engine->rings[ring])
            vh_device_free(device, vh_ring_remove(&engine->rings[ring]));
    }
}

int vh_streams_open(VhStreams *streams, VhEngine *engine, int n_wanted, void *constants)
{
    VhDevice *device = &streams->device;
    vh_want_module(device, "unpack");
    vh_want_module(device, "checksum");
    for (int i = 0; i < engine->n_steps; i++) {
        vh_want_module(device, engine->steps[i].module);
        if (device->has_matrix_unit && engine->steps[i].matrix_module)
            vh_want_module(device, engine->steps[i].matrix_module);
    }
    if (engine->n_targets)
        vh_want_module(device, "ictcp");
    vh_load_modules(device);
    vh_uploader_open(device, &streams->uploader);
    if (engine->workspace_size)
        engine->workspace = vh_device_alloc(device, engine->workspace_size);
    if (engine->constants_size)
        streams->constants =
            vh_upload_table(device, &streams->uploader, constants, engine->constants_size);

    for (int count = n_wanted; !device->status; count /= 2) {
        engine->n_slots = count;
        for (int i = 0; i < count; i++)
            open_slot(device, &streams->at[i], &engine->slots[i]);
        if (vh_streams_add_buffers(streams, engine, count) != -ENOMEM || count == 1)
            break;
        device->status = 0;
        close_slots(streams, engine);
    }
    return device->status;
}

static void queue_work(VhDevice *device, VhSlotStream *own, const VhSlot *slot)
{
    const VhEngine *engine = slot->engine;
    vh_device_launch_all(device, own->stream, &own->scoring, &own->launches);
    if (vh_slot_paints(slot)) {
        vh_add_checksum(device, own->stream, &own->scoring, own->map, NULL, engine->canvas.size);
        VH_GPU(device, download, slot->pinned_map, own->map, engine->canvas.size, own->stream);
    }
    vh_add_checksum(device, own->stream, &own->scoring, own->results, own->outgoing->results,
                    engine->results_size);
    VH_GPU(device, download, own->arrived, own->outgoing, download_size(engine), own->stream);
}

/* One stream: frames already overlap one another, and a forked graph measures no faster. */
static VhGraphExec capture_work(VhDevice *device, VhSlotStream *own, const VhSlot *slot)
{
    if (VH_GPU(device, capture_begin, own->stream, VH_GPU_CAPTURE_THREAD_LOCAL))
        return NULL;
    queue_work(device, own, slot);
    VhGraph graph = NULL;
    VhGraphExec exec = NULL;
    const int result = device->api.capture_end(own->stream, &graph);
    /* Another thread has waited for the context. Nothing has run, so plain launches will do. */
    if (result == VH_GPU_CAPTURE_INVALIDATED) {
        device->status = 0;
        return NULL;
    }
    vh_device_check(device, result, offsetof(VhGpuApi, capture_end));
    VH_GPU(device, graph_instantiate, &exec, graph, 0);
    if (graph)
        VH_GPU_ALWAYS(device, graph_destroy, graph);
    return exec;
}

/*
 * NVDEC waits for its whole context when it closes. NVIDIA's driver can crash if that happens
 * during a capture, so there is none in a caller's context.
 */
static bool may_capture(const VhDevice *device)
{
    return device->api.use_graphs && (device->api.is_hip || device->owns_context);
}

/* Returns false if the slot's work has no graph, and is to be launched one call at a time. */
static bool launch_graph(VhDevice *device, VhSlotStream *own, const VhSlot *slot)
{
    VhGraphKey key = {.all = slot->all, .turn = slot->turn};
    memcpy((void *)key.buffers, (const void *)slot->buffers, sizeof key.buffers);
    int i = 0;
    while (i < own->n_graphs && memcmp(&own->graphs[i].key, &key, sizeof key) != 0)
        i++;
    if (i == VH_GRAPHS_A_SLOT)
        return false;
    if (i == own->n_graphs)
        own->graphs[own->n_graphs++].key = key;
    uint32_t *n_launches = &own->scoring.expected.n_launches;
    if (!own->graphs[i].exec && own->graphs[i].n_uses++ == USES_BEFORE_CAPTURE) {
        const uint32_t before = *n_launches;
        own->graphs[i].exec = capture_work(device, own, slot);
        own->graphs[i].n_launches = *n_launches - before;
        *n_launches = before;
    }
    if (!own->graphs[i].exec)
        return false;
    *n_launches += own->graphs[i].n_launches;
    VH_GPU(device, graph_launch, own->graphs[i].exec, own->stream);
    return true;
}

/* Zeros add nothing to the checksum, which so proves that the results were cleared. */
static void clean(VhStreams *streams, VhSlotStream *own, const VhEngine *engine)
{
    VhDevice *device = &streams->device;
    VhStream stream = streams->uploader.stream;
    own->upload = (VhProof){&own->outgoing->upload, {0}};
    own->scoring = (VhProof){&own->outgoing->scoring, {0}};
    memset(own->arrived, 0, sizeof *own->arrived);
    VH_GPU(device, fill, own->outgoing, 0, sizeof *own->outgoing, stream);
    VH_GPU(device, fill, own->results, 0, engine->results_size, stream);
    vh_add_checksum(device, stream, &own->upload, own->results, NULL, engine->results_size);
    own->is_clean = true;
}

static void queue_upload(VhStreams *streams, VhSlotStream *own, const VhSlot *slot)
{
    const VhUpload upload = {&slot->packed,   slot->scratch, slot->engine->layouts,
                             slot->transfers, VH_PARTS,      &own->upload};
    vh_upload(&streams->device, &streams->uploader, &upload);
    vh_device_launch_all(&streams->device, streams->uploader.stream, &own->upload,
                         &own->derivations);
}

static int enqueue(VhStreams *streams, const VhSlot *slot, bool uploads)
{
    VhDevice *device = &streams->device;
    VhSlotStream *own = &streams->at[slot->index];
    if (!own->is_clean)
        clean(streams, own, slot->engine);
    own->is_stale = false;
    if (vh_slot_paints(slot))
        memcpy(slot->pinned_map, &not_a_map, sizeof not_a_map);
    if (uploads)
        queue_upload(streams, own, slot);
    /* This also waits for all earlier uploads, which may include a shared reference. */
    vh_stream_follow(device, own->stream, streams->uploader.stream, own->uploaded);
    if (!may_capture(device) || !launch_graph(device, own, slot))
        queue_work(device, own, slot);
    return VH_GPU(device, event_record, own->finished, own->stream);
}

int vh_streams_enqueue(VhStreams *streams, const VhSlot *slot)
{
    return enqueue(streams, slot, true);
}

bool vh_streams_has_read(VhStreams *streams, const VhSlot *slot)
{
    VhDevice *device = &streams->device;
    const int result = device->api.event_query(streams->at[slot->index].uploaded);
    if (result == VH_GPU_SUCCESS || result == VH_GPU_NOT_READY)
        return result == VH_GPU_SUCCESS;
    vh_device_check(device, result, offsetof(VhGpuApi, event_query));
    vh_stream_drain(device, streams->uploader.stream);
    return true;
}

static bool is_scored(const VhSlotStream *own, const VhSlot *slot)
{
    return own->arrived->scoring.n_launches == own->scoring.expected.n_launches &&
           !(vh_slot_paints(slot) && !memcmp(slot->pinned_map, &not_a_map, sizeof not_a_map));
}

/* Later slots may have read this one's pictures, as their history or as their reference. */
static int try_again(VhStreams *streams, VhSlot *slot, bool is_uploaded)
{
    VhDevice *device = &streams->device;
    for (int i = 0; i < slot->engine->n_slots && !is_uploaded; i++)
        streams->at[i].is_stale = true;
    if (device->status)
        return device->status;
    if (!is_uploaded && vh_slot_reads_device_frames(slot))
        return vh_device_fail(device, -EIO,
                              "the GPU lost a launch or a copy, and the frames that were on it "
                              "have been given back. " VH_ASK_FOR_REPORT);
    if (++slot->n_tries == VH_MOST_TRIES)
        return vh_give_up(device);
    streams->at[slot->index].is_clean = false;
    return enqueue(streams, slot, !is_uploaded);
}

int vh_streams_poll(VhStreams *streams, VhSlot *slot)
{
    VhSlotStream *own = &streams->at[slot->index];
    const int result = streams->device.api.event_query(own->finished);
    if (result == VH_GPU_NOT_READY)
        return 0;
    if (result != VH_GPU_SUCCESS)
        return vh_device_check(&streams->device, result, offsetof(VhGpuApi, event_query));
    const bool is_uploaded = vh_proof_holds(&own->upload, own->arrived->upload);
    if (!is_uploaded || !is_scored(own, slot) || own->is_stale)
        return try_again(streams, slot, is_uploaded);
    slot->checksum = own->arrived->scoring.checksum - own->scoring.expected.checksum;
    own->scoring.expected.checksum += slot->checksum;
    return 1;
}

void vh_streams_close(VhStreams *streams, VhEngine *engine)
{
    close_slots(streams, engine);
    for (int i = 0; i < streams->n_tables; i++)
        vh_device_free(&streams->device, streams->tables[i]);
    free((void *)streams->tables);
    vh_device_free(&streams->device, streams->constants);
    vh_device_free(&streams->device, engine->workspace);
    vh_uploader_close(&streams->device, &streams->uploader);
}
