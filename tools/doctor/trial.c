/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* It drives the engine, not the scorer, which would hide the internal metrics. */
#include "tools/doctor/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "engine/feed.h"
#include "scorer/backlog.h"

/* Beside each metric's defaults: the options that reach other kernels. */
static const struct Variant {
    const char *metric, *option, *value;
    double ictcp_scale; /* in place of an option: it sees the HDR models' picture, so much larger */
} variants[] = {
    {"adm", "adm_enhn_gain_limit", .value = "1"},   /* is fused with the default, */
    {"adm", "adm_enhn_gain_limit", .value = "1.5"}, /* so this one runs the plain kernels */
    {"cambi", "full_ref", .value = "true"},
    {"cambi", "window_size", .value = "127"}, /* at 720p, the kernel that 2160p takes by default */
    {"float_adm", "adm_p_norm", .value = "2.5"},
    {"float_motion", "motion_add_scale1", .value = "true"},
    {"float_motion", "motion_add_uv", .value = "true"},
    {"float_ssim", "scale", .value = "2"},
    {"float_vif", "vif_prescale", .value = "0.75"},
    {"motion", "motion_five_frame_window", .value = "true"},
    {"psnr", .ictcp_scale = 0.7}, /* every sample of the conversion counts in it */
    {"psnr", .ictcp_scale = 1.3},
};

static int set_up(VhInstance **instance, const VhMetric *metric, const struct Variant *variant,
                  const VhGeometry *geometry, const VmafHipMessages *messages)
{
    int status = vh_instance_create(instance, metric, messages);
    if (status == 0 && variant && variant->option) {
        status = vh_instance_set(*instance, variant->option, variant->value, messages);
    } else if (status == 0 && variant) {
        const int short_side = VH_MIN(geometry->width[0], geometry->height[0]);
        (*instance)->target = (VhTarget){2 * (int)(short_side * variant->ictcp_scale / 2), true};
        (*instance)->names_target = true;
    }
    return status < 0 ? status : vh_instance_setup(*instance, geometry, messages);
}

static int add_instance(Trial *t, const VhMetric *metric, const struct Variant *variant,
                        const VmafHipMessages *messages)
{
    VhFirstError first_error;
    VhInstance **instance = &t->instances[t->n_instances];
    /* A metric's advice on the clip says nothing about the GPU. */
    vh_first_error_watch(&first_error, &(VmafHipMessages){0}, true);
    const int status = set_up(instance, metric, variant, &t->clip.geometry, &first_error.messages);
    if (status == 0)
        t->n_instances++;
    else
        vh_instance_destroy(instance);
    if (status == 0 || status == -ENOTSUP)
        return 0;
    return vh_fail(messages, status, "%s", vh_first_error_text(&first_error));
}

static uint32_t add_to_hash(uint32_t hash, const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash * 65599 + bytes[i];
    return hash;
}

/* An internal metric has no scores, so a hash of its record stands for them. */
static void read_scores(const Trial *t, const VhBacklog *backlog, TrialScores *scores)
{
    for (int i = 0; i < t->n_instances; i++) {
        const VhNeeds *needs = &t->instances[i]->needs;
        for (int frame = 0; frame < CLIP_FRAMES; frame++) {
            const VhWindow window = vh_backlog_window(backlog, frame, i, needs);
            if (needs->n_outputs)
                vh_instance_outputs(t->instances[i], &window, scores[i].at[frame]);
            else
                scores[i].at[frame][0] =
                    add_to_hash(0, vh_window_at(&window, 0), needs->record_size);
        }
    }
}

static int take_records(VhFeed *feed, VhBacklog *backlog, const VmafHipMessages *messages)
{
    if (vh_backlog_reserve(backlog) < 0)
        return vh_out_of_memory(messages);
    vh_backlog_push(backlog, NAN);
    const int taken = vh_feed_take(feed, true, &vh_backlog_at(backlog, backlog->end - 1)->records);
    if (taken == 0)
        return vh_fail(messages, -EIO, "a frame's scores did not come back");
    return taken < 0 ? taken : 0;
}

static uint32_t hash_of_map(const VmafHipMap *map, const VhGeometry *geometry)
{
    const VhCanvas *canvas = &map->canvas;
    const size_t sample_size = canvas->style == VMAFHIP_MAP_FLOAT ? sizeof(float) : 1;
    uint32_t hash = 0;
    for (int p = 0; p < canvas->n_planes; p++) {
        const int shrink = p ? 2 : 1;
        for (int y = 0; y < VH_DIV_UP(geometry->height[0], shrink); y++)
            hash = add_to_hash(hash, map->pixels + canvas->offset[p] + y * canvas->pitch[p],
                               VH_DIV_UP(geometry->width[0], shrink) * sample_size);
    }
    return hash;
}

/* An engine paints one metric's map, so each takes a short run of its own. */
static int paint(const Trial *t, VhEngineConfig config, int instance, uint32_t *hash)
{
    config.instances = &t->instances[instance];
    config.n_instances = config.frames_in_flight = 1;
    config.mapped = t->instances[instance];
    config.map_style = t->clip.geometry.depth > 8 ? VMAFHIP_MAP_FLOAT : VMAFHIP_MAP_OVERLAY;
    VhFeed *feed;
    VhBacklog backlog = {0};
    int status = vh_feed_open(&feed, &config, NULL);
    if (status == 0)
        status = vh_feed_submit(feed, &t->clip.distorted[0], &t->clip.reference[0], true);
    if (status == 0)
        status = vh_feed_flush(feed);
    if (status == 0)
        status = take_records(feed, &backlog, &config.messages);
    if (status == 0)
        *hash = hash_of_map(vh_backlog_at(&backlog, 0)->records->map, &t->clip.geometry);
    vh_feed_close(&feed);
    vh_backlog_free(&backlog);
    return status;
}

/* A metric's variants follow its defaults. */
static bool is_to_be_mapped(const Trial *t, int instance)
{
    const VhMetric *metric = t->instances[instance]->metric;
    return t->maps && metric->has_map &&
           (!instance || t->instances[instance - 1]->metric != metric);
}

static int score(const Trial *t, VmafHipBackend backend, int device, double timeout,
                 TrialScores *scores, const VmafHipMessages *messages)
{
    const VhEngineConfig config = {
        .instances = t->instances,
        .n_instances = t->n_instances,
        .geometry = t->clip.geometry,
        .distorted = t->clip.format,
        .reference = t->clip.format,
        .sample_colours = {t->clip.geometry.colour[0], t->clip.geometry.colour[1]},
        .backend = backend,
        .device = device,
        .device_timeout = timeout,
        .frames_in_flight = CLIP_FRAMES - 1, /* so that a slot is used again */
        .messages = *messages,
    };
    if (!t->n_instances)
        return 0;
    VhFeed *feed;
    VhBacklog backlog = {0};
    int status = vh_feed_open(&feed, &config, NULL);
    for (int frame = 0; frame < CLIP_FRAMES && status == 0; frame++)
        status = vh_feed_submit(feed, &t->clip.distorted[frame], &t->clip.reference[frame], true);
    if (status == 0)
        status = vh_feed_flush(feed);
    for (int frame = 0; frame < CLIP_FRAMES && status == 0; frame++)
        status = take_records(feed, &backlog, messages);
    if (status == 0)
        read_scores(t, &backlog, scores);
    /* Keeping this feed open saves restarting the driver for each map. */
    for (int i = 0; i < t->n_instances && status == 0; i++)
        if (is_to_be_mapped(t, i))
            status = paint(t, config, i, &scores[i].map_hash);
    vh_feed_close(&feed);
    vh_backlog_free(&backlog);
    return status;
}

static bool is_wanted(const TrialMetrics *metrics, const VhMetric *metric)
{
    for (int other = 0; other < metrics->n_others; other++)
        for (int i = 0; i < metrics->others[other].n_instances; i++)
            if (metrics->others[other].instances[i]->metric == metric)
                return false;
    return !metrics->only || metric == metrics->only;
}

int trial_prepare(Trial *t, const ClipFormat *format, const TrialMetrics *metrics,
                  const VmafHipMessages *messages)
{
    size_t most = VH_COUNT(variants);
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        most++;
    *t = (Trial){
        .maps = metrics->maps,
        .instances = (VhInstance **)calloc(most, sizeof *t->instances),
        .on_cpu = calloc(most, sizeof *t->on_cpu),
        .on_gpu = calloc(most, sizeof *t->on_gpu),
    };
    if (!t->instances || !t->on_cpu || !t->on_gpu || clip_generate(&t->clip, format) < 0)
        return vh_out_of_memory(messages);
    int status = 0;
    for (const VhMetric *const *metric = vh_metrics; *metric && status == 0; metric++) {
        if (!is_wanted(metrics, *metric))
            continue;
        status = add_instance(t, *metric, NULL, messages);
        for (size_t i = 0; i < VH_COUNT(variants) && status == 0; i++)
            if (!strcmp(variants[i].metric, (*metric)->name))
                status = add_instance(t, *metric, &variants[i], messages);
    }
    return status < 0 ? status : score(t, VMAFHIP_BACKEND_CPU, 0, 0, t->on_cpu, messages);
}

int trial_run_on_gpu(Trial *t, VmafHipBackend backend, int device, double timeout,
                     const VmafHipMessages *messages)
{
    return score(t, backend, device, timeout, t->on_gpu, messages);
}

int trial_compare(const Trial *t, const VhMetric *metric, VhText *difference)
{
    int count = 0;
    for (int i = 0; i < t->n_instances; i++) {
        const VhInstance *instance = t->instances[i];
        const int n_outputs = instance->needs.n_outputs;
        for (int frame = 0; frame < CLIP_FRAMES && instance->metric == metric; frame++) {
            for (int k = 0; k < VH_MAX(n_outputs, 1); k++) {
                const double cpu = t->on_cpu[i].at[frame][k];
                const double gpu = t->on_gpu[i].at[frame][k];
                count += isnormal(cpu) != 0;
                if (!vh_same_score(cpu, gpu) && !difference->length)
                    vh_text_printf(difference, "%s of frame %d is %.17g, and %.17g on the CPU",
                                   n_outputs ? instance->keys[k] : "the hash", frame, gpu, cpu);
            }
        }
        if (instance->metric == metric && t->on_cpu[i].map_hash != t->on_gpu[i].map_hash &&
            !difference->length)
            vh_text_add(difference, "its map is not the one on the CPU");
    }
    return count;
}

void trial_free(Trial *t)
{
    for (int i = 0; i < t->n_instances; i++)
        vh_instance_destroy(&t->instances[i]);
    free((void *)t->instances);
    free(t->on_cpu);
    free(t->on_gpu);
    free(t->clip.memory);
    *t = (Trial){0};
}
