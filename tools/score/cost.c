/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/cost.h"

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#include "compute/processor.h"

/* Of a driver's start and end. */
#define GPU_START_SECONDS 0.7

/* In nanoseconds of one core for a pixel, after docs/performance.md. */
enum { MODEL_COST = 15, USUAL_COST = 4, DECODING_COST = 8, HEAVY_COST = 40 };
/* The first use of a pass's buffers takes as long as so many frames. */
enum { FIRST_USE_FRAMES = 2 };
static const struct {
    const char *metrics;
    int cost;
} costs[] = {
    {"butteraugli,cvvdp", 130},
    {"ssimulacra2", 50},
    {"ciede,float_ms_ssim", 35},
    {"vif,float_vif", 12},
};

static int cost_of_key(const json_t *settings)
{
    const char *metric = json_string_value(json_object_get(settings, "metric"));
    for (size_t i = 0; metric && i < VH_COUNT(costs); i++)
        if (av_match_name(metric, costs[i].metrics))
            return costs[i].cost;
    return metric ? USUAL_COST : MODEL_COST;
}

static int cost_of_metrics(const ScoreOptions *o)
{
    int cost = 0;
    for (int c = 0; c < o->keys.n_columns; c++)
        if (is_headline(o, c))
            cost += cost_of_key(json_object_get(o->key_settings, o->keys.keys[c]));
    return cost;
}

static double count_frames(const Video *video)
{
    enum { USUAL_RATE = 30 };
    const AVOutputFormat *format = av_guess_format(NULL, video->name, NULL);
    if (video->info.seconds > 0)
        return fmax(round(video->info.seconds * USUAL_RATE), 1);
    return format && !strcmp(format->name, "image2") && !av_filename_number_test(video->name)
               ? 1
               : INFINITY;
}

static double frame_pixels(const Video *video)
{
    return (double)video->info.width * video->info.height;
}

double pixels_to_score(const Row *row)
{
    const double pixels = fmax(frame_pixels(&row->encode), frame_pixels(row->reference));
    return fmax(pixels, 1) * fmin(count_frames(&row->encode), count_frames(row->reference));
}

bool is_still(const Ladder *ladder)
{
    return count_frames(ladder->rungs[0]->reference) == 1;
}

bool is_short(const Ladder *ladder)
{
    enum { MOST_FRAMES = 300 };
    return count_frames(ladder->rungs[0]->reference) <= MOST_FRAMES;
}

static double hardware_pixels(const Video *video)
{
    return video->info.suits_hardware ? frame_pixels(video) * count_frames(video) : 0;
}

double pixels_for_hardware(const Rows *rows)
{
    double pixels = 0;
    for (const Row *row = rows->items; row < rows->items + rows->count; row++)
        if (row->state == ROW_WAITING)
            pixels += hardware_pixels(&row->encode) + hardware_pixels(row->reference);
    return pixels;
}

static double frame_bytes(const Video *video)
{
    return 1.5 * frame_pixels(video) * (video->info.depth > 8 ? 2 : 1);
}

/* A decoder holds some 30 frames, and matching as a rule no more than 80. */
double host_memory_for(const Video *video)
{
    return fmin(count_frames(video) + 10, 110) * frame_bytes(video);
}

double device_memory_for(const ScoreOptions *o, const Ladder *ladder)
{
    enum { USUAL_BYTES = 60, HEAVY_BYTES = 300, HELD_FRAMES = 16 };
    double bytes = frame_pixels(ladder_input(ladder, ladder->n_rungs)) *
                   (cost_of_metrics(o) > HEAVY_COST ? HEAVY_BYTES : USUAL_BYTES);
    for (int i = 0; i <= ladder->n_rungs; i++)
        bytes += HELD_FRAMES * frame_bytes(ladder_input(ladder, i));
    return bytes;
}

bool is_small_job(const ScoreOptions *o, const Rows *rows)
{
    const int cost = cost_of_metrics(o);
    double nanoseconds = 0;
    for (const Row *row = rows->items; row < rows->items + rows->count; row++)
        if (row->state == ROW_WAITING)
            nanoseconds +=
                pixels_to_score(row) * (cost + DECODING_COST * row->encode.info.suits_hardware) +
                FIRST_USE_FRAMES * frame_pixels(row->reference) * cost;
    return nanoseconds / 1e9 / vh_usable_cores() < GPU_START_SECONDS;
}
