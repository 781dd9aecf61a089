/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes each piece on a thread of its own. */
#include <unistd.h>

#include "base/clock.h"
#include "tools/media/pool_state.h"

/* A piece that hardware has failed at is decoded again, and its first frames are there already. */
static bool take_frame(void *opaque, int index, AVFrame *frame, AVRational rate)
{
    Task *task = opaque;
    MediaStream *s = task->stream;
    MediaPool *pool = s->pool;
    vh_lock(&pool->lock);
    if (index == task->n_decoded) {
        task->frames[task->n_decoded++] = frame;
        task->rate = rate;
        frame = NULL;
        media_count_delivery(&pool->devices[task->device], s->profile->pixels);
        if (task == s->tasks)
            vh_cond_signal(&s->has_frames);
    }
    while (!task->is_buffered && task->n_decoded - task->n_read >= task->room && !s->is_closing)
        vh_cond_wait(&s->has_room, &pool->lock);
    const bool goes_on = !s->is_closing;
    vh_unlock(&pool->lock);
    av_frame_free(&frame);
    return goes_on;
}

/* Holds the lock. */
static void end_task(Task *task, int status)
{
    MediaStream *s = task->stream;
    Device *device = &s->pool->devices[task->device];
    const bool may_retry = status < 0 && status != AVERROR_EXIT && task->device != CORES;
    s->profile->on[task->device].n_decoded += status == 0;
    s->profile->on[task->device].n_failed += may_retry;
    s->n_finished[task->device != CORES] += status == 0;
    task->needs_software = may_retry;
    task->state = may_retry ? PENDING : DONE;
    task->status = status;
    device->n_running--;
    device->n_buffering -= task->is_buffered;
    s->n_running--;
    vh_cond_signal(&s->has_frames);
}

static void note_speed(const Task *task, double seconds)
{
    Profile *profile = task->stream->profile;
    double *speed = task->device == CORES ? &profile->software_speed : &profile->hardware_speed;
    if (task->is_buffered && task->piece.n_frames)
        *speed += (task->piece.n_frames * profile->pixels / seconds - *speed) / 8;
}

static MediaPieceDecoder *open_decoder(const Task *task)
{
    enum { LOWER_PRIORITY = 5 };
    const MediaPool *pool = task->stream->pool;
    Profile *profile = task->stream->profile;
    /* Software only helps here, and must not hold up the threads that keep the GPU busy. */
    if (task->device == CORES && task->stream->suits_hardware)
        (void)!nice(LOWER_PRIORITY);
    /* With no other piece under way, a second thread keeps the hardware from waiting for the first.
     */
    const int n_threads = task->device == CORES ? pool->n_threads : task->is_buffered ? 1 : 2;
    return media_piece_decoder_open(profile->parameters, profile->time_base,
                                    pool->devices[task->device].context, n_threads,
                                    &profile->on[task->device].buffers);
}

static void *run_task(void *argument)
{
    Task *task = argument;
    MediaPool *pool = task->stream->pool;
    Profile *profile = task->stream->profile;
    __auto_type own = &profile->on[task->device];
    const bool is_warm = task->decoder;
    const double start = vh_seconds();
    vh_thread_setup("decode");
    MediaPieceDecoder *decoder = task->decoder ?: open_decoder(task);
    const int status = decoder ? media_decode_piece(decoder, &task->piece, !task->stays_on_device,
                                                    take_frame, task)
                               : MEDIA_UNCUTTABLE;
    vh_lock(&pool->lock);
    if (status == 0 && is_warm)
        note_speed(task, vh_seconds() - start);
    if (status == 0 && own->n_idle < MOST_DECODERS) {
        own->idle[own->n_idle++] = decoder;
    } else {
        vh_unlock(&pool->lock);
        media_piece_decoder_close(decoder);
        vh_lock(&pool->lock);
        count_decoders(pool, profile, task->device, -1);
    }
    end_task(task, status);
    media_start_tasks(pool);
    vh_unlock(&pool->lock);
    return NULL;
}

static void start_task(MediaPool *pool, Task *task)
{
    Profile *profile = task->stream->profile;
    Device *device = &pool->devices[task->device];
    __auto_type own = &profile->on[task->device];
    VhThread thread;
    task->state = RUNNING;
    task->stream->n_running++;
    device->n_running++;
    device->n_buffering += task->is_buffered;
    task->decoder = own->n_idle ? own->idle[own->n_idle - 1] : NULL;
    if (vh_thread_start(&thread, run_task, task) < 0) {
        end_task(task, AVERROR(ENOMEM));
        return;
    }
    vh_thread_detach(thread);
    if (own->n_idle)
        own->n_idle--;
    else
        count_decoders(pool, profile, task->device, 1);
}

/* The cores choose last. */
void media_start_tasks(MediaPool *pool)
{
    for (int device = pool->n_devices - 1; device >= 0; device--)
        for (Task *task; (task = media_choose_task(pool, device));)
            start_task(pool, task);
}
