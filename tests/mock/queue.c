/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams, events and graphs. Only the work that a wait depends on ever runs. */
#include <stdlib.h>
#include <string.h>

#include "compute/tally.h"
#include "mock/state.h"

enum { MAX_ARGS_SIZE = 4096, MAX_GRID_SIDE = 65535 };

typedef struct Stream Stream;

/* A place in a stream: after its first `count` operations. */
typedef struct Mark {
    long stream_id, count;
} Mark;

typedef struct Operation {
    struct Operation *next;
    enum { COPY, DECODE, FILL, KERNEL, WAIT } kind;
    void *to; /* a kernel counts itself there */
    const void *from;
    size_t size;
    Mark mark;
    const MockKernel *kernel;
    MockIndex grid, block;
    size_t data_size;
    _Alignas(16) unsigned char data[];
} Operation;

typedef struct Queue {
    Operation *first, *last;
} Queue;

struct Stream {
    long id, n_queued, n_done;
    Queue queue;
    Queue *capture;
    Stream *next;
};

typedef struct Event {
    Mark mark;
    bool asked;
} Event;

static Stream default_stream;
static Stream *streams = &default_stream;

static void append(Queue *queue, Operation *operation)
{
    operation->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = operation;
    queue->last = operation;
}

static Operation *new_operation(Operation fields, const void *data)
{
    Operation *operation = new_object(sizeof fields + fields.data_size);
    *operation = fields;
    if (fields.data_size)
        memcpy(operation->data, data, fields.data_size);
    return operation;
}

static Stream *stream_of(void *handle)
{
    return handle ? handle : &default_stream;
}

static void enqueue(void *handle, Operation fields, const void *data)
{
    Stream *stream = stream_of(handle);
    append(stream->capture ? stream->capture : &stream->queue, new_operation(fields, data));
    stream->n_queued += !stream->capture;
}

static Mark end_of(const Stream *stream)
{
    if (stream->capture)
        mock_misuse("a stream is waited for while it is being captured");
    return (Mark){stream->id, stream->n_queued};
}

static void run_kernel(const Operation *operation)
{
    const MockKernel *kernel = operation->kernel;
    const VhChecksumArgs *sum = (const VhChecksumArgs *)operation->data;
    if (!strcmp(kernel->name, "add_checksum") && sum->to && strikes(MOCK_FLIP_RESULT))
        flip_bit(sum->from, (size_t)sum->n_vectors * VH_CHECKSUM_VECTOR, true);
    mock_run(kernel, operation->grid, operation->block, operation->data, operation->to,
             settings.wave, settings.broken && !strcmp(settings.broken, kernel->module));
}

static void perform(const Operation *operation)
{
    if (operation->kind == DECODE) {
        memcpy(operation->to, operation->data, operation->size);
    } else if (strikes(operation->kind == KERNEL ? MOCK_DROP_LAUNCH : MOCK_LOSE_COPY)) {
        return;
    } else if (operation->kind == COPY) {
        memcpy(operation->to, operation->from, operation->size);
        if (strikes(MOCK_FLIP_COPY))
            flip_bit(operation->to, operation->size, false);
    } else if (operation->kind == FILL) {
        memset(operation->to, operation->data[0], operation->size);
    } else {
        run_kernel(operation);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the chain of waiting streams */
static void run_to(Mark mark)
{
    Stream *stream = streams;
    while (stream && stream->id != mark.stream_id)
        stream = stream->next;
    while (stream && stream->n_done < mark.count) {
        Operation *operation = stream->queue.first;
        if (operation->kind == WAIT)
            run_to(operation->mark);
        else
            perform(operation);
        stream->queue.first = operation->next;
        stream->n_done++;
        drop_object(operation);
    }
}

bool queued_work_uses(const void *start, size_t size)
{
    for (const Stream *stream = streams; stream; stream = stream->next) {
        for (const Operation *at = stream->queue.first; at; at = at->next) {
            if ((uintptr_t)at->to - (uintptr_t)start < size ||
                (uintptr_t)at->from - (uintptr_t)start < size)
                return true;
        }
    }
    return false;
}

int hipStreamCreateWithPriority(void **handle, unsigned flags, int priority)
{
    static long n_created;
    ENTER();
    if (flags > 1 || abs(priority) > 1)
        return leave(INVALID_VALUE);
    Stream *stream = *handle = new_object(sizeof *stream);
    *stream = (Stream){.id = ++n_created, .next = streams};
    streams = stream;
    counts.new_streams++;
    counts.prioritised_streams += priority != 0;
    return leave(0);
}

int hipStreamDestroy(void *handle)
{
    const int fault = enter(__func__);
    Stream *stream = handle;
    if (stream->queue.first || stream->capture)
        mock_misuse("a stream is destroyed with work in it");
    Stream **link = &streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    drop_object(stream);
    return leave(fault);
}

static void clear(Queue *queue)
{
    while (queue->first) {
        Operation *next = queue->first->next;
        drop_object(queue->first);
        queue->first = next;
    }
}

int hipStreamSynchronize(void *handle)
{
    const int fault = enter(__func__);
    Stream *stream = stream_of(handle);
    if (!fault) {
        run_to(end_of(stream));
    } else if (settings.sticky) {
        /* A lost device drops its work. */
        clear(&stream->queue);
        stream->n_done = stream->n_queued;
    }
    return leave(fault);
}

int hipStreamWaitEvent(void *stream, const Event *event, unsigned flags)
{
    ENTER();
    enqueue(stream, (Operation){.kind = WAIT, .mark = event->mark}, NULL);
    return leave(flags ? INVALID_VALUE : 0);
}

int hipEventCreateWithFlags(Event **event, unsigned flags)
{
    ENTER();
    if (flags > 3)
        return leave(INVALID_VALUE);
    *event = new_object(sizeof **event);
    return leave(0);
}

int hipEventDestroy(Event *event)
{
    const int fault = enter(__func__);
    drop_object(event);
    return leave(fault);
}

int hipEventRecord(Event *event, void *stream)
{
    ENTER();
    *event = (Event){.mark = end_of(stream_of(stream))};
    return leave(0);
}

/* Asking twice counts as waiting. */
int hipEventQuery(Event *event)
{
    ENTER();
    if (!event->asked) {
        event->asked = true;
        return leave(NOT_READY);
    }
    run_to(event->mark);
    return leave(0);
}

int hipMemcpyHtoDAsync(void *to, void *from, size_t size, void *stream)
{
    ENTER();
    if (memory_kind(to, size) != DEVICE)
        return leave(INVALID_VALUE);
    if (memory_kind(from, size) != PINNED)
        mock_misuse("an upload is not from pinned memory, and some AMD GPUs would lose it");
    enqueue(stream, (Operation){.kind = COPY, .to = to, .from = from, .size = size}, NULL);
    counts.uploads++;
    counts.uploaded_bytes += size;
    if (settings.eager_uploads)
        run_to(end_of(stream_of(stream)));
    return leave(0);
}

int mock_decode(void *to, const void *from, size_t size, void *stream)
{
    ENTER();
    enqueue(stream, (Operation){.kind = DECODE, .to = to, .size = size, .data_size = size}, from);
    return leave(0);
}

int hipMemcpyDtoHAsync(void *to, void *from, size_t size, void *stream)
{
    ENTER();
    if (memory_kind(to, size) != PINNED || memory_kind(from, size) != DEVICE)
        return leave(INVALID_VALUE);
    enqueue(stream, (Operation){.kind = COPY, .to = to, .from = from, .size = size}, NULL);
    return leave(0);
}

int hipMemsetD8Async(void *to, unsigned char value, size_t size, void *stream)
{
    ENTER();
    if (memory_kind(to, size) != DEVICE)
        return leave(INVALID_VALUE);
    enqueue(stream, (Operation){.kind = FILL, .to = to, .size = size, .data_size = 1}, &value);
    return leave(0);
}

int hipModuleLaunchKernel(const MockKernel *kernel, unsigned grid_x, unsigned grid_y,
                          unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                          unsigned shared_size, void *stream, void **args, void **extra)
{
    ENTER();
    const unsigned n_threads = block_x * block_y * block_z;
    if (!n_threads || n_threads > kernel->max_threads || !grid_x || grid_y - 1 >= MAX_GRID_SIDE ||
        grid_z - 1 >= MAX_GRID_SIDE || shared_size || extra || kernel->args_size > MAX_ARGS_SIZE)
        mock_misuse("%s is launched with an impossible shape", kernel->name);
    const Operation launch = {
        .kind = KERNEL,
        .to = *(void **)args[1],
        .kernel = kernel,
        .grid = {grid_x, grid_y, grid_z},
        .block = {block_x, block_y, block_z},
        .data_size = kernel->args_size,
    };
    if (memory_kind(launch.to, sizeof(uint32_t)) != DEVICE)
        mock_misuse("%s has nowhere to count itself", kernel->name);
    counts.launches +=
        !settings.counted || !strncmp(kernel->name, settings.counted, strlen(settings.counted));
    enqueue(stream, launch, args[0]);
    return leave(0);
}

int hipStreamBeginCapture(Stream *stream, int mode)
{
    ENTER();
    if (stream->capture || mode > 2)
        return leave(INVALID_VALUE);
    stream->capture = new_object(sizeof *stream->capture);
    return leave(0);
}

static int destroy_graph(Queue *graph, int status)
{
    clear(graph);
    drop_object(graph);
    return leave(status);
}

int hipStreamEndCapture(Stream *stream, Queue **graph)
{
    enum { CAPTURE_INVALIDATED = 901 };
    const int fault = enter(__func__) ?: settings.spoils_captures ? CAPTURE_INVALIDATED : 0;
    Queue *captured = stream->capture;
    stream->capture = NULL;
    *graph = fault ? NULL : captured;
    return fault ? destroy_graph(captured, fault) : leave(0);
}

int hipGraphInstantiateWithFlags(Queue **exec, const Queue *graph, unsigned long long flags)
{
    ENTER();
    if (flags)
        return leave(INVALID_VALUE);
    *exec = new_object(sizeof **exec);
    for (const Operation *at = graph->first; at; at = at->next)
        append(*exec, new_operation(*at, at->data));
    return leave(0);
}

int hipGraphLaunch(const Queue *exec, void *stream)
{
    ENTER();
    for (const Operation *at = exec->first; at; at = at->next)
        enqueue(stream, *at, at->data);
    counts.graph_launches++;
    return leave(0);
}

int hipGraphDestroy(Queue *graph)
{
    return destroy_graph(graph, enter(__func__));
}

int hipGraphExecDestroy(Queue *exec)
{
    return destroy_graph(exec, enter(__func__));
}
