/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The machine's decoders, in hardware and in software. They take the pieces of every open stream as
 * they come free, and each stream's reader gets its frames in order. Any thread may call these.
 */
#ifndef VH_TOOLS_MEDIA_POOL_H
#define VH_TOOLS_MEDIA_POOL_H

#include "tools/media/timestamps.h"

enum { MEDIA_MOST_GPUS = 16, MEDIA_NO_GPU = 0 };

typedef struct MediaPool MediaPool;
typedef struct MediaStream MediaStream;

/*
 * Frames that are decoded ahead may take `host_memory` bytes. `hardware_pixels` is about how many
 * the GPUs to come may be asked for, or 0 if none will be added. NULL if memory is short.
 */
MediaPool *media_pool_open(double host_memory, double hardware_pixels, bool has_cores_to_spare);

/*
 * Returns the GPU's number in the pool. The device must outlive the pool. `n_engines` is how many
 * decoders it is known to have, and `memory` what they and their frames may take.
 */
int media_pool_add_gpu(MediaPool *pool, const AVBufferRef *device, int n_engines, double memory);

/* Says that no more GPUs will be added. Until then, software makes a start. */
void media_pool_expect_no_gpus(MediaPool *pool);

/* Whether it has a GPU, or may yet get one. */
bool media_pool_has_gpus(MediaPool *pool);

/* Whether software alone gains by cutting a stream. */
bool media_pool_cuts_for_software(const MediaPool *pool);

/* NULL for MEDIA_NO_GPU. */
const AVBufferRef *media_pool_device(MediaPool *pool, int gpu);

/* Frees the decoders and the buffers that no open stream can use. */
void media_pool_trim(MediaPool *pool);

/* Once its streams are closed. Takes NULL. */
void media_pool_close(MediaPool *pool);

/* Starts to read and cut an input that media_may_cut. NULL if memory is short. */
MediaStream *media_stream_open(MediaPool *pool, MediaInput *input, MediaClock *clock,
                               bool suits_hardware);

/* Lets software take pieces that hardware could. */
void media_stream_offer_cores(MediaStream *stream);

/* Hardware waits for this. With `keeps_frames`, frames that this GPU decodes stay on it. */
void media_stream_set_gpu(MediaStream *stream, int gpu, bool keeps_frames);

/*
 * Gives the next frame as its decoder left it, and the rate that its bitstream states. Fails as
 * media_cut_piece and media_decode_piece do.
 */
int media_stream_read(MediaStream *stream, AVFrame **frame, AVRational *rate);

/* Whether hardware has shown that it cannot decode the stream. */
bool media_stream_is_refused(MediaStream *stream);

/* Cancels the input. Takes NULL. */
void media_stream_close(MediaStream *stream);

#endif
