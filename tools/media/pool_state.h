/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the pool's files share. Its lock guards all of it. */
#ifndef VH_TOOLS_MEDIA_POOL_STATE_H
#define VH_TOOLS_MEDIA_POOL_STATE_H

#include "tools/media/piece_decoder.h"
#include "tools/media/pool.h"

/* The cores are device 0, and the GPUs follow. */
enum { CORES = MEDIA_NO_GPU, MOST_DEVICES = 1 + MEDIA_MOST_GPUS, MOST_DECODERS = 32 };

/* The frames that a decoder is ahead of its reader where there is no room for a whole piece. */
enum { STREAMED_FRAMES = 4 };

typedef struct Device {
    const AVBufferRef *context; /* NULL for the cores */
    int most, n_open, n_running, n_buffering;
    double memory, decoder_memory; /* that it may take; that its decoders have taken */

    /* For finding `most`: what it has delivered since its decoders were last not all busy. */
    double busy_since, pixels, best_rate;
    int best_count;
    bool is_settled;
} Device;

/* Streams with the same parameters share decoders, since a GPU's take long to open. */
typedef struct Profile {
    struct Profile *next;
    AVCodecParameters *parameters;
    AVRational time_base;
    double pixels, frame_bytes;
    /* Of one decoder, in pixels a second: guessed from the first piece, and then measured. */
    double software_speed, hardware_speed;
    int n_streams;
    struct {
        MediaBuffers buffers;
        MediaPieceDecoder *idle[MOST_DECODERS];
        int n_idle, n_open;
        int n_decoded, n_failed; /* pieces */
    } on[MOST_DEVICES];
} Profile;

typedef enum TaskState { PENDING, RUNNING, DONE } TaskState;

typedef struct Task {
    struct Task *next;
    MediaStream *stream;
    MediaPiece piece;
    TaskState state;
    int status;
    bool needs_software;

    /* Set when it starts. */
    int device;
    bool stays_on_device;
    int room;         /* for so many unread frames, after which its decoder waits */
    bool is_buffered; /* that is all of them */
    MediaPieceDecoder *decoder;

    AVRational rate;
    int n_decoded, n_read;
    AVFrame *frames[];
} Task;

struct MediaStream {
    MediaStream *next;
    MediaPool *pool;
    Profile *profile;
    MediaCutter cutter;
    VhThread cutter_thread;
    double frame_rate;
    bool suits_hardware, has_gpu, keeps_frames, may_take_cores, is_closing;
    int gpu;

    VhCondition has_frames, has_room;
    Task *tasks; /* the first is being read */
    int status;  /* of the cutter, once that has ended */
    int n_running;
    int n_finished[2]; /* pieces: in software, and in hardware */
    AVFrame *first;    /* has the first frame's properties */
};

struct MediaPool {
    VhLock lock;
    Device devices[MOST_DEVICES];
    int n_devices;
    bool expects_gpus, cuts_for_software, cores_help_gpus;
    double hardware_pixels;
    int n_cores, n_threads; /* the second: of a software decoder */
    double start_time;
    MediaStream *streams;
    Profile *profiles;

    /* From VMAF_HIP_DECODERS, or 0. */
    int hardware_decoders, piece_frames;
};

/* A hardware decoder's own surfaces. */
static inline double decoder_memory(const Profile *profile, int device)
{
    enum { SURFACES = 16, OVERHEAD = 32 << 20 };
    return device == CORES ? 0 : SURFACES * profile->frame_bytes + OVERHEAD;
}

static inline void count_decoders(MediaPool *pool, Profile *profile, int device, int change)
{
    pool->devices[device].decoder_memory += change * decoder_memory(profile, device);
    pool->devices[device].n_open += change;
    profile->on[device].n_open += change;
}

static inline bool is_refused(const Profile *profile, int device)
{
    enum { MOST_FAILURES = 3 };
    return profile->on[device].n_failed >= (profile->on[device].n_decoded ? MOST_FAILURES : 1);
}

/* schedule.c: the task that a device should start now, with its "set when it starts"; or NULL. */
Task *media_choose_task(MediaPool *pool, int device);

/* Sets the speeds of a profile that has none yet. */
void media_guess_speeds(const MediaPool *pool, Profile *profile, const MediaPiece *piece);

/* Counts a decoded frame, and adjusts the number of the device's decoders. */
void media_count_delivery(Device *device, double pixels);

/* tasks.c: starts whatever can start. */
void media_start_tasks(MediaPool *pool);

/* pool.c: takes the lock itself. NULL if memory is short. */
Profile *media_join_profile(MediaPool *pool, const AVStream *stream);

#endif
