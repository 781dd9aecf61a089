/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream of the pool: one thread cuts it into pieces, and its reader takes their frames in order.
 */
#include "compute/portable.h"
#include "tools/media/frames.h"
#include "tools/media/pool_state.h"

/* Software takes pieces far ahead of the reader, so so many may wait. */
enum { MOST_PENDING = 24, MOST_PENDING_BYTES = 64 << 20, LEAST_PENDING = 2 };

static bool has_enough_pending(const MediaStream *s)
{
    int count = 0;
    size_t bytes = 0;
    for (const Task *task = s->tasks; task; task = task->next) {
        count += task->state == PENDING;
        bytes += task->state == PENDING ? task->piece.bytes : 0;
    }
    return count >=
           (bytes > MOST_PENDING_BYTES || !s->suits_hardware ? LEAST_PENDING : MOST_PENDING);
}

static int cut_task(MediaStream *s, Task **task)
{
    MediaPiece piece;
    const int status = media_cut_piece(&s->cutter, &piece);
    if (status < 0)
        return status;
    *task = av_mallocz(sizeof **task + piece.n_frames * sizeof(AVFrame *));
    if (!*task) {
        media_piece_free(&piece);
        return AVERROR(ENOMEM);
    }
    **task = (Task){.stream = s, .piece = piece};
    return 0;
}

static void *cut(void *argument)
{
    MediaStream *s = argument;
    VhLock *lock = &s->pool->lock;
    vh_thread_setup("demux");
    for (bool goes_on = true; goes_on;) {
        Task *task = NULL, **end = &s->tasks;
        const int status = cut_task(s, &task);
        vh_lock(lock);
        while (*end)
            end = &(*end)->next;
        *end = task;
        s->status = status;
        if (task)
            media_guess_speeds(s->pool, s->profile, &task->piece);
        media_start_tasks(s->pool);
        vh_cond_signal(&s->has_frames);
        while (status == 0 && !s->is_closing && has_enough_pending(s))
            vh_cond_wait(&s->has_room, lock);
        goes_on = status == 0 && !s->is_closing;
        vh_unlock(lock);
    }
    return NULL;
}

/* Each piece empties a decoder's pipeline, and each of its frames waits in memory. */
static int least_frames(const MediaPool *pool, const Profile *profile)
{
    enum { PIXELS = 50000000, FEWEST = 24, MOST = 400 };
    return pool->piece_frames ?: (int)av_clipd(PIXELS / profile->pixels, FEWEST, MOST);
}

static void leave_pool(MediaStream *s)
{
    MediaPool *pool = s->pool;
    MediaStream **link = &pool->streams;
    vh_lock(&pool->lock);
    while (*link != s)
        link = &(*link)->next;
    *link = s->next;
    s->is_closing = true;
    vh_cond_broadcast(&s->has_room);
    while (s->n_running)
        vh_cond_wait(&s->has_frames, &pool->lock);
    s->profile->n_streams--;
    media_start_tasks(pool);
    vh_unlock(&pool->lock);
}

static void free_task(Task *task)
{
    for (int i = task->n_read; i < task->n_decoded; i++)
        av_frame_free(&task->frames[i]);
    media_piece_free(&task->piece);
    av_free(task);
}

static void free_stream(MediaStream *s)
{
    for (Task *task; (task = s->tasks); free_task(task))
        s->tasks = task->next;
    media_piece_free(&s->cutter.next);
    av_frame_free(&s->first);
    vh_cond_destroy(&s->has_frames);
    vh_cond_destroy(&s->has_room);
    av_free(s);
}

MediaStream *media_stream_open(MediaPool *pool, MediaInput *input, MediaClock *clock,
                               bool suits_hardware)
{
    enum { USUAL_RATE = 25 };
    MediaStream *s = av_malloc(sizeof *s), **end = &pool->streams;
    Profile *profile = s ? media_join_profile(pool, input->stream) : NULL;
    if (!profile) {
        av_free(s);
        return NULL;
    }
    *s = (MediaStream){
        .pool = pool,
        .profile = profile,
        .cutter = {input, clock, .least_frames = least_frames(pool, profile)},
        .frame_rate = input->frame_rate.num > 0 ? av_q2d(input->frame_rate) : USUAL_RATE,
        .suits_hardware = suits_hardware,
    };
    vh_cond_init(&s->has_frames);
    vh_cond_init(&s->has_room);
    vh_lock(&pool->lock);
    while (*end)
        end = &(*end)->next;
    *end = s;
    vh_unlock(&pool->lock);
    if (vh_thread_start(&s->cutter_thread, cut, s) == 0)
        return s;
    leave_pool(s);
    free_stream(s);
    return NULL;
}

void media_stream_offer_cores(MediaStream *s)
{
    vh_lock(&s->pool->lock);
    s->may_take_cores = s->pool->cores_help_gpus;
    media_start_tasks(s->pool);
    vh_unlock(&s->pool->lock);
}

void media_stream_set_gpu(MediaStream *s, int gpu, bool keeps_frames)
{
    vh_lock(&s->pool->lock);
    s->has_gpu = true;
    s->gpu = gpu;
    s->keeps_frames = keeps_frames;
    media_start_tasks(s->pool);
    vh_unlock(&s->pool->lock);
}

/* Holds the lock. Gives a frame, or else a piece that has been read to its end, or a failure. */
static int take_next(MediaStream *s, AVFrame **frame, AVRational *rate, Task **finished)
{
    Task *task;
    while ((task = s->tasks) ? task->n_read == task->n_decoded && task->state != DONE : !s->status)
        vh_cond_wait(&s->has_frames, &s->pool->lock);
    if (!task || (task->n_read == task->n_decoded && task->status < 0))
        return task ? task->status : s->status;
    if (task->n_read < task->n_decoded) {
        *frame = task->frames[task->n_read++];
        *rate = task->rate;
    } else {
        s->tasks = task->next;
        *finished = task;
    }
    /* Each frame that leaves makes room, but it is enough to look now and then. */
    const bool looks = *finished || task->n_read % STREAMED_FRAMES == 0;
    if (looks)
        media_start_tasks(s->pool);
    if (looks || !task->is_buffered)
        vh_cond_broadcast(&s->has_room);
    return 0;
}

/* A decoder carries some properties over from earlier pieces, so they must not change at all. */
static int check_properties(MediaStream *s, const AVFrame *frame)
{
    if (!s->first) {
        s->first = av_frame_alloc();
        if (!s->first || av_frame_copy_props(s->first, frame) < 0)
            return AVERROR(ENOMEM);
        s->first->format = media_planar_format(frame);
        s->first->width = frame->width;
        s->first->height = frame->height;
    }
    const AVFrame *first = s->first;
    const bool is_alike =
        first->format == media_planar_format(frame) &&
        first->width - first->crop_right == frame->width - frame->crop_right &&
        first->height - first->crop_bottom == frame->height - frame->crop_bottom &&
        first->colorspace == frame->colorspace && first->color_range == frame->color_range &&
        first->color_trc == frame->color_trc && first->color_primaries == frame->color_primaries &&
        first->chroma_location == frame->chroma_location &&
        !((first->flags ^ frame->flags) & AV_FRAME_FLAG_INTERLACED);
    return is_alike && !av_frame_get_side_data(frame, AV_FRAME_DATA_FILM_GRAIN_PARAMS)
               ? 0
               : MEDIA_UNCUTTABLE;
}

int media_stream_read(MediaStream *s, AVFrame **frame, AVRational *rate)
{
    int status = 0;
    for (*frame = NULL; status == 0 && !*frame;) {
        Task *finished = NULL;
        vh_lock(&s->pool->lock);
        status = take_next(s, frame, rate, &finished);
        vh_unlock(&s->pool->lock);
        if (finished)
            free_task(finished);
    }
    status = status ?: check_properties(s, *frame);
    if (status < 0)
        av_frame_free(frame);
    return status;
}

bool media_stream_is_refused(MediaStream *s)
{
    vh_lock(&s->pool->lock);
    const bool refused = s->gpu != CORES && is_refused(s->profile, s->gpu);
    vh_unlock(&s->pool->lock);
    return refused;
}

void media_stream_close(MediaStream *s)
{
    if (!s)
        return;
    s->cutter.input->is_cancelled = true;
    leave_pool(s);
    vh_thread_join(s->cutter_thread);
    av_log(NULL, AV_LOG_INFO, "%s: %d pieces, %d in hardware.\n", s->cutter.input->source.location,
           s->n_finished[0] + s->n_finished[1], s->n_finished[1]);
    free_stream(s);
}
