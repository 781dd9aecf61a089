/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which piece goes to which decoder, and when. */
#include <math.h>

#include "base/clock.h"
#include "compute/portable.h"
#include "tools/media/pool_state.h"

/* What is assumed of a GPU until it has started. */
#define START_SECONDS 0.6
enum { GPU_DECODERS = 4 };

/* The open streams together. They are read side by side, so each gets room for as many frames. */
typedef struct Load {
    int n_streams[2];                                 /* for software alone; for hardware too */
    double host_bytes, device_bytes, hardware_pixels; /* of one frame of each */
    int n_decoders;
    double delay; /* until the GPUs have started */

    /* Of the streams that hardware can decode: the one that software is best at, or NULL. */
    const Profile *cheapest;
    double software_speed, hardware_speed; /* of all such decoders, in pixels a second */
} Load;

/* From an H100 and its Xeon. Software slows with the bit rate, which hardware hardly does. */
void media_guess_speeds(const MediaPool *pool, Profile *profile, const MediaPiece *piece)
{
    if (profile->software_speed)
        return;
    const double bytes_a_pixel = (double)piece->bytes / piece->n_packets / profile->pixels;
    const double seconds_a_pixel =
        1e-9 * (3 * profile->frame_bytes / profile->pixels + 200 * bytes_a_pixel);
    profile->software_speed = (double)pool->n_cores / pool->devices[CORES].most / seconds_a_pixel;
    profile->hardware_speed = profile->parameters->codec_id == AV_CODEC_ID_H264 ? 0.6e9 : 1.2e9;
}

static bool may_use_gpu(const MediaStream *s, int device)
{
    return s->suits_hardware && s->gpu != CORES && !is_refused(s->profile, device);
}

static bool has_hardware(const MediaStream *s)
{
    return s->has_gpu ? may_use_gpu(s, s->gpu)
                      : s->suits_hardware && (s->pool->expects_gpus || s->pool->n_devices > 1);
}

static void add_stream(Load *load, const MediaStream *s, int device)
{
    const Profile *profile = s->profile;
    load->n_streams[has_hardware(s)]++;
    load->host_bytes += profile->frame_bytes;
    if (!has_hardware(s))
        return;
    load->device_bytes += s->gpu == device ? profile->frame_bytes : 0;
    load->hardware_pixels += profile->pixels;
    load->hardware_speed = fmax(load->hardware_speed, profile->hardware_speed);
    if (s->may_take_cores && profile->software_speed > load->software_speed) {
        load->cheapest = profile;
        load->software_speed = profile->software_speed;
    }
}

static Load measure_load(const MediaPool *pool, int device)
{
    Load load = {0};
    int n_hardware = 0;
    for (const MediaStream *s = pool->streams; s; s = s->next)
        add_stream(&load, s, device);
    for (int gpu = 1; gpu < pool->n_devices; gpu++)
        n_hardware += pool->devices[gpu].most;
    if (pool->expects_gpus && !n_hardware) {
        n_hardware = GPU_DECODERS;
        load.delay = fmax(pool->start_time + START_SECONDS - vh_seconds(), START_SECONDS / 4);
    }
    load.n_decoders = pool->devices[CORES].most + n_hardware;
    load.software_speed *= pool->devices[CORES].most;
    load.hardware_speed *= n_hardware;
    return load;
}

static bool stays_on(const MediaStream *s, int device)
{
    return device != CORES && device == s->gpu && s->keeps_frames;
}

/* Where decoders differ, the fast ones go on while the reader waits for a slow one. */
static int most_started(const MediaStream *s, const Load *load)
{
    const bool in_hardware = has_hardware(s);
    const int n_pieces = in_hardware ? 2 * load->n_decoders : s->pool->devices[CORES].most;
    return 1 + VH_DIV_UP(n_pieces, FFMAX(load->n_streams[in_hardware], 1));
}

/* A profile's part of the hardware's work, if software does what it can of the cheapest. */
static double hardware_share(const MediaPool *pool, const Profile *profile, const Load *load)
{
    double own = 0, cheapest = 0;
    for (const MediaStream *s = pool->streams; s; s = s->next) {
        own += has_hardware(s) && s->profile == profile ? profile->pixels : 0;
        cheapest += has_hardware(s) && s->profile == load->cheapest ? s->profile->pixels : 0;
    }
    const double by_software = fmin(load->hardware_pixels * load->software_speed /
                                        (load->software_speed + load->hardware_speed),
                                    0.8 * cheapest);
    return (own - (profile == load->cheapest ? by_software : 0)) /
           (load->hardware_pixels - by_software);
}

/* A hardware decoder is slow to open, so each stays with its profile, which gets only its share. */
static bool has_decoder(const MediaStream *s, int device, const Load *load)
{
    const Device *d = &s->pool->devices[device];
    const int n_open = s->profile->on[device].n_open;
    if (device == CORES || s->profile->on[device].n_idle || !n_open)
        return true;
    const double lacking = d->most * hardware_share(s->pool, s->profile, load) - n_open;
    return d->n_open < d->most ? lacking > 0.4 : lacking > 1.5 && d->n_open < 2 * d->most;
}

/* How many of its frames may wait in memory. */
static int find_room(const Task *task, int device, const Load *load)
{
    const MediaStream *s = task->stream;
    const Device *d = &s->pool->devices[device];
    const bool on_device = stays_on(s, device);
    int n_started = 0, n_held = 0;
    for (const Task *other = s->tasks; other; other = other->next) {
        n_started += other->state != PENDING;
        if (other->state != PENDING && other->stays_on_device == on_device)
            n_held += FFMIN(other->room, other->piece.n_frames - other->n_read);
    }
    const double spare = d->memory - d->decoder_memory -
                         (s->profile->on[device].n_idle ? 0 : decoder_memory(s->profile, device));
    if (n_started >= most_started(s, load) || spare < 0)
        return 0;
    const double share =
        on_device ? spare / load->device_bytes : s->pool->devices[CORES].memory / load->host_bytes;
    return (int)av_clipd(share - n_held, 0, task->piece.n_frames);
}

/*
 * The reader cannot pass a piece, so software takes only one that it will finish in time. A clip of
 * one piece may be late, since that holds up no other.
 */
static bool software_is_in_time(const Task *task, double pixels_before, const Load *load)
{
    const Profile *profile = task->stream->profile;
    const double pixels = task->piece.n_frames * profile->pixels;
    const double patience = task->piece.is_first && task->piece.end_pts == INT64_MAX ? 3 : 1;
    return pixels / profile->software_speed <
           load->delay + patience * pixels_before / (load->software_speed + load->hardware_speed) +
               pixels / profile->hardware_speed / 2;
}

/* The one that must decode it if no other does; -1 if that is not known yet. */
static int usual_device(const Task *task)
{
    const MediaStream *s = task->stream;
    return !has_hardware(s) || task->needs_software ? CORES : s->has_gpu ? s->gpu : -1;
}

static bool may_decode(const Task *task, int device, double pixels_before, const Load *load)
{
    if (device != CORES)
        return may_use_gpu(task->stream, device) && !task->needs_software;
    return !has_hardware(task->stream) || task->needs_software ||
           (task->stream->may_take_cores && software_is_in_time(task, pixels_before, load));
}

typedef struct Choice {
    Task *task;
    int room;
    double seconds; /* of video, until the reader gets there */
} Choice;

/*
 * A stream's next piece must start even if there is no room for it, and is then decoded as it is
 * read. Such a decoder may wait for its reader, so nothing waits for that decoder.
 */
static Choice choose_in(MediaStream *s, int device, double queued_pixels, const Load *load)
{
    const Device *d = &s->pool->devices[device];
    int n_ahead = 0, n_undecoded = 0;
    bool is_next = true;
    for (Task *task = s->tasks; task; task = task->next) {
        const double pixels_before = queued_pixels + n_undecoded * load->hardware_pixels;
        if (task->state == PENDING && may_decode(task, device, pixels_before, load)) {
            const bool must_start = is_next && usual_device(task) == device;
            const int room = find_room(task, device, load), n_frames = task->piece.n_frames;
            const bool is_free = d->n_running < d->most && has_decoder(s, device, load);
            const Choice choice = {task, room, n_ahead / s->frame_rate};
            if (room == n_frames && (is_free || (must_start && !d->n_buffering)))
                return choice;
            if (room < n_frames && must_start)
                return (Choice){task, STREAMED_FRAMES, choice.seconds};
            if (is_free && device == usual_device(task) && room > n_frames / 4 + STREAMED_FRAMES)
                return choice;
            break;
        }
        is_next &= task->state == DONE;
        n_ahead += task->piece.n_frames - task->n_read;
        n_undecoded += task->piece.n_frames - task->n_decoded;
    }
    return (Choice){0};
}

static double bytes_a_pixel(const Task *task)
{
    return (double)task->piece.bytes / (task->piece.n_packets * task->stream->profile->pixels);
}

/*
 * A device's own streams go first. Of the others, software takes the lowest bit rate, which makes
 * much difference to it and little to hardware.
 */
static bool is_better(Choice a, Choice b, int device)
{
    if (!a.task || !b.task)
        return a.task;
    const bool is_own = usual_device(a.task) == device;
    if (is_own != (usual_device(b.task) == device))
        return is_own;
    const double ratio =
        device == CORES && !is_own ? bytes_a_pixel(a.task) / bytes_a_pixel(b.task) : 1;
    return ratio < 0.5 || (ratio < 2 && a.seconds < b.seconds);
}

Task *media_choose_task(MediaPool *pool, int device)
{
    const Load load = measure_load(pool, device);
    Choice best = {0};
    double queued_pixels = 0;
    for (MediaStream *s = pool->streams; s; s = s->next) {
        const Choice choice = choose_in(s, device, queued_pixels, &load);
        best = is_better(choice, best, device) ? choice : best;
        if (s->tasks && s->tasks->state == PENDING && has_hardware(s))
            queued_pixels += s->tasks->piece.n_frames * s->profile->pixels;
    }
    if (best.task) {
        best.task->device = device;
        best.task->stays_on_device = stays_on(best.task->stream, device);
        best.task->room = best.room;
        best.task->is_buffered = best.room >= best.task->piece.n_frames;
    }
    return best.task;
}

/* While all of a GPU's decoders are busy, it gets more for as long as that delivers more. */
void media_count_delivery(Device *d, double pixels)
{
    const double trial_seconds = 5, least_gain = 1.05, now = vh_seconds();
    if (d->is_settled)
        return;
    d->pixels += pixels;
    if (4 * d->n_buffering < 3 * d->most) {
        d->busy_since = now;
        d->pixels = 0;
    }
    if (now - d->busy_since < trial_seconds)
        return;
    const double rate = d->pixels / (now - d->busy_since);
    d->is_settled = rate < least_gain * d->best_rate;
    d->best_count = d->is_settled ? d->best_count : d->most;
    d->best_rate = rate;
    d->most = d->is_settled ? d->best_count : FFMIN(d->most + 1 + d->most / 4, MOST_DECODERS);
    d->busy_since = now;
    d->pixels = 0;
}
