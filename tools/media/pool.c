/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pool's devices, and the decoders that it keeps between pieces. */
#include <libavutil/imgutils.h>

#include "base/clock.h"
#include "compute/processor.h"
#include "tools/common/parallel.h"
#include "tools/media/pool_state.h"

/* In pixels a second. */
#define ENGINE_SPEED 1e9
/* To open and close a hardware decoder, during which the GPU's others wait. */
#define OPENING_SECONDS 0.14

/* One decoder's threads wait for one another, so several decoders use many cores better. */
enum { CORES_A_DECODER = 4, THREADS_A_DECODER = 6 };

static int setting(const AVDictionary *settings, const char *name, int usual)
{
    const AVDictionaryEntry *entry = av_dict_get(settings, name, NULL, 0);
    return entry ? av_clip((int)strtol(entry->value, NULL, 10), 0, INT16_MAX) : usual;
}

MediaPool *media_pool_open(double host_memory, double hardware_pixels, bool has_cores_to_spare)
{
    MediaPool *pool = av_mallocz(sizeof *pool);
    if (!pool)
        return NULL;
    AVDictionary *settings = NULL;
    av_dict_parse_string(&settings, getenv("VMAF_HIP_DECODERS"), "=", ":", 0);
    const int n_cores = vh_usable_cores();
    const int count =
        setting(settings, "software", 0) ?: av_clip(n_cores / CORES_A_DECODER, 1, MOST_DECODERS);
    vh_lock_init(&pool->lock);
    pool->n_devices = 1;
    pool->expects_gpus = hardware_pixels > 0;
    pool->hardware_pixels = hardware_pixels;
    pool->cuts_for_software = count > 2 && (has_cores_to_spare || setting(settings, "software", 0));
    pool->cores_help_gpus = setting(settings, "software", 1);
    pool->start_time = vh_seconds();
    pool->hardware_decoders = setting(settings, "hardware", 0);
    pool->n_cores = n_cores;
    pool->n_threads = FFMIN(n_cores + 1, THREADS_A_DECODER);
    pool->piece_frames = setting(settings, "frames", 0);
    pool->devices[CORES] = (Device){
        .most = count,
        .memory = setting(settings, "memory", 0) * 0x1p20 ?: host_memory,
        .is_settled = true,
    };
    av_dict_free(&settings);
    return pool;
}

int media_pool_add_gpu(MediaPool *pool, const AVBufferRef *device, int n_engines, double memory)
{
    const double worth_opening = sqrt(pool->hardware_pixels / ENGINE_SPEED / OPENING_SECONDS);
    vh_lock(&pool->lock);
    const int gpu = pool->n_devices++;
    pool->devices[gpu] = (Device){
        .context = device,
        .most = pool->hardware_decoders
                    ?: (int)av_clipd(worth_opening + 0.5, 2, FFMAX(n_engines, 1) + 1),
        .memory = memory,
        .busy_since = vh_seconds(),
        .is_settled = pool->hardware_decoders,
    };
    vh_unlock(&pool->lock);
    return gpu;
}

void media_pool_expect_no_gpus(MediaPool *pool)
{
    vh_lock(&pool->lock);
    pool->expects_gpus = false;
    media_start_tasks(pool);
    vh_unlock(&pool->lock);
}

bool media_pool_has_gpus(MediaPool *pool)
{
    vh_lock(&pool->lock);
    const bool has_gpus = pool->expects_gpus || pool->n_devices > 1;
    vh_unlock(&pool->lock);
    return has_gpus;
}

bool media_pool_cuts_for_software(const MediaPool *pool)
{
    return pool->cuts_for_software;
}

const AVBufferRef *media_pool_device(MediaPool *pool, int gpu)
{
    return pool->devices[gpu].context;
}

/* A decoder starts from these, and copies the rest to its frames. */
static bool fits(const Profile *profile, const AVStream *stream)
{
    const AVCodecParameters *a = profile->parameters, *b = stream->codecpar;
    return a->codec_id == b->codec_id && a->codec_tag == b->codec_tag && a->format == b->format &&
           a->width == b->width && a->height == b->height && a->video_delay == b->video_delay &&
           a->field_order == b->field_order && a->color_range == b->color_range &&
           a->color_primaries == b->color_primaries && a->color_trc == b->color_trc &&
           a->color_space == b->color_space && a->chroma_location == b->chroma_location &&
           !av_cmp_q(profile->time_base, stream->time_base) &&
           !memcmp(&a->sample_aspect_ratio, &b->sample_aspect_ratio, sizeof(AVRational)) &&
           !memcmp(&a->framerate, &b->framerate, sizeof(AVRational)) && !a->nb_coded_side_data &&
           !b->nb_coded_side_data && a->extradata_size == b->extradata_size &&
           (!a->extradata_size || !memcmp(a->extradata, b->extradata, a->extradata_size));
}

static Profile *make_profile(const AVStream *stream)
{
    const AVCodecParameters *p = stream->codecpar;
    Profile *profile = av_mallocz(sizeof *profile);
    AVCodecParameters *copy = avcodec_parameters_alloc();
    if (!profile || !copy || avcodec_parameters_copy(copy, p) < 0) {
        avcodec_parameters_free(&copy);
        av_free(profile);
        return NULL;
    }
    profile->parameters = copy;
    profile->time_base = stream->time_base;
    profile->pixels = (double)p->width * p->height;
    profile->frame_bytes = av_image_get_buffer_size(p->format, p->width, p->height, 512);
    for (int i = 0; i < MOST_DEVICES; i++)
        vh_lock_init(&profile->on[i].buffers.lock);
    return profile;
}

static void free_on_device(Profile *profile, int device)
{
    __auto_type own = &profile->on[device];
    while (own->n_idle)
        media_piece_decoder_close(own->idle[--own->n_idle]);
    media_buffers_free(&own->buffers);
}

/* Frees the oldest that has no stream. Returns whether there was one. */
static bool drop_unused_profile(MediaPool *pool)
{
    Profile **link = &pool->profiles;
    vh_lock(&pool->lock);
    while (*link && (*link)->n_streams)
        link = &(*link)->next;
    Profile *profile = *link;
    *link = profile ? profile->next : NULL;
    for (int i = 0; profile && i < pool->n_devices; i++)
        count_decoders(pool, profile, i, -profile->on[i].n_idle);
    vh_unlock(&pool->lock);
    if (!profile)
        return false;
    for (int i = 0; i < MOST_DEVICES; i++) {
        free_on_device(profile, i);
        vh_lock_destroy(&profile->on[i].buffers.lock);
    }
    avcodec_parameters_free(&profile->parameters);
    av_free(profile);
    return true;
}

/* A new one takes the place of an unused one, so there are never more than were in use at once. */
Profile *media_join_profile(MediaPool *pool, const AVStream *stream)
{
    Profile **link = &pool->profiles;
    vh_lock(&pool->lock);
    while (*link && !fits(*link, stream))
        link = &(*link)->next;
    const bool is_new = !*link;
    Profile *profile = *link = *link ?: make_profile(stream);
    if (profile)
        profile->n_streams++;
    vh_unlock(&pool->lock);
    if (is_new)
        drop_unused_profile(pool);
    return profile;
}

void media_pool_trim(MediaPool *pool)
{
    while (drop_unused_profile(pool)) {
    }
}

static void clear_device(void *pool, int device, void *local)
{
    (void)local;
    for (Profile *profile = ((MediaPool *)pool)->profiles; profile; profile = profile->next)
        free_on_device(profile, device);
}

void media_pool_close(MediaPool *pool)
{
    if (!pool)
        return;
    /* Giving back the host's frames takes as long as closing a GPU's decoders. */
    parallel_for(pool->n_devices, pool->n_devices, clear_device, pool);
    media_pool_trim(pool);
    vh_lock_destroy(&pool->lock);
    av_free(pool);
}
