/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * @file
 * Calculate VMAF and other quality metrics between videos, on a GPU or the CPU.
 */

#include "config_components.h"

#include <limits.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/internal.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

#include "avfilter.h"
#include "filters.h"
#include "framesync.h"
#include "version.h"
#include "vmaf_hip_formats.h"
#include "vmaf_hip_map.h"
#include "vmaf_hip_old_options.h"
#include "vmaf_hip_run.h"
#include "vmaf_hip_still.h"

/* An option whose default depends on the filter's name or on other options. */
#define UNSET (-1)
/* An option's limit is a double. */
#define MAX_FRAME 0x1p53

enum { PAIR_AUTO = UNSET, PAIR_BY_TIME, PAIR_BY_INDEX, PAIR_BY_CONTENT };
enum { PRECISION_DEFAULT = 6, PRECISION_MAX = 17 };

typedef struct VMAFHIPContext {
    const AVClass *class;
    VmafHipRun *run;

    char *log_path, *log_fmt, *pool;
    int n_threads, n_subsample;
    char *model, *feature, *preset;
    int backend, device, in_flight;
    int64_t timeout;
    int precision;
    char *fail_below, *fail_above;
    int nb_distorted;
    int pair, align, guard;
    int eof_action, shortest, repeatlast, ts_sync_mode;
    int64_t first_frame, start_frame, end_frame, first_reference;
    int64_t first_margin_end; /* the end of the frames that the first score may need */
    int strict;
    char *allow, *match;
    char *title_id;
    double title_end;
    char *scale;
    int width, height;
    VmafHipColourOptions colour;
    char *map;
    int map_style;

    bool is_alias; /* runs under the name libvmaf or libvmaf_cuda */
    VmafHipOldOptions old;
    VmafHipNegotiation negotiation;
} VMAFHIPContext;

#define OFFSET(x) offsetof(VMAFHIPContext, x)
#define FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)

/* The first seven are in the libvmaf filter's order, for commands that leave out the names. */
/* clang-format off */
static const AVOption vmaf_hip_options[] = {
    { "log_path",     "set the file to write the log to",                     OFFSET(log_path),     AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "log_fmt",      "set the log's format (xml, json, csv, sub, jsonl, chunk), else by its extension (default \"xml\")", OFFSET(log_fmt), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "pool",         "set how scores are pooled (mean, min, max, harmonic_mean, median, percN)", OFFSET(pool), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "n_threads",    "set the number of threads (0 = choose)",               OFFSET(n_threads),    AV_OPT_TYPE_INT,      { .i64 = 0 },     0, INT_MAX, FLAGS },
    { "n_subsample",  "score every nth frame",                                OFFSET(n_subsample),  AV_OPT_TYPE_INT,      { .i64 = 1 },     1, INT_MAX, FLAGS },
    { "model",        "set the models, or auto; vmaf_hip gives HDR video an HDR model (default version=vmaf_v0.6.1)", OFFSET(model), AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "feature",      "set further features",                                 OFFSET(feature),      AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "preset",       "use a test-condition set, such as aom_ctc_v7.0",       OFFSET(preset),       AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "backend",      "set where to compute",                                 OFFSET(backend),      AV_OPT_TYPE_INT,      { .i64 = VMAFHIP_BACKEND_AUTO }, VMAFHIP_BACKEND_AUTO, VMAFHIP_BACKEND_GPU, FLAGS, .unit = "backend" },
        { "auto",     "the best GPU, else the CPU",                           0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_BACKEND_AUTO }, 0, 0, FLAGS, .unit = "backend" },
        { "hip",      "an AMD GPU",                                           0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_BACKEND_HIP },  0, 0, FLAGS, .unit = "backend" },
        { "cuda",     "an NVIDIA GPU",                                        0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_BACKEND_CUDA }, 0, 0, FLAGS, .unit = "backend" },
        { "cpu",      "the CPU",                                              0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_BACKEND_CPU },  0, 0, FLAGS, .unit = "backend" },
        { "gpu",      "the best GPU, else fail",                              0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_BACKEND_GPU },  0, 0, FLAGS, .unit = "backend" },
    { "device",       "set the GPU's index",                                  OFFSET(device),       AV_OPT_TYPE_INT,      { .i64 = VMAFHIP_DEVICE_BEST }, VMAFHIP_DEVICE_BEST, INT_MAX, FLAGS, .unit = "device" },
        { "best",     "the largest GPU that works",                           0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_DEVICE_BEST }, 0, 0, FLAGS, .unit = "device" },
    { "in_flight",    "set how many frames are scored at once (0 = choose)",  OFFSET(in_flight),    AV_OPT_TYPE_INT,      { .i64 = 0 },     0, 32, FLAGS },
    { "timeout",      "fail if the GPU gives no answer for this long",        OFFSET(timeout),      AV_OPT_TYPE_DURATION, { .i64 = 60 * (int64_t)AV_TIME_BASE }, 1, 1e15, FLAGS },
    { "precision",    "set the decimals of scores (6 or max)",                OFFSET(precision),    AV_OPT_TYPE_INT,      { .i64 = PRECISION_DEFAULT }, PRECISION_DEFAULT, PRECISION_MAX, FLAGS, .unit = "precision" },
        { "max",      "enough digits to read back the same double",           0,                    AV_OPT_TYPE_CONST,    { .i64 = PRECISION_MAX }, 0, 0, FLAGS, .unit = "precision" },
    { "fail_below",   "fail if a pooled score is lower (KEY[@POOL]=VALUE|...)", OFFSET(fail_below),   AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "fail_above",   "fail if a pooled score is higher (KEY[@POOL]=VALUE|...)", OFFSET(fail_above),   AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "distorted",    "set the number of distorted inputs (-1 = one, with no %d in log_path)", OFFSET(nb_distorted), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, VMAF_HIP_MAX_RUNGS, FLAGS },
    { "pair",         "set which frames meet",                                OFFSET(pair),         AV_OPT_TYPE_INT,      { .i64 = PAIR_AUTO }, PAIR_AUTO, PAIR_BY_CONTENT, FLAGS, .unit = "pair" },
        { "auto",     "by their timestamps, unless the pictures say otherwise", 0,                  AV_OPT_TYPE_CONST,    { .i64 = PAIR_AUTO },     0, 0, FLAGS, .unit = "pair" },
        { "time",     "those with the same timestamp",                        0,                    AV_OPT_TYPE_CONST,    { .i64 = PAIR_BY_TIME },  0, 0, FLAGS, .unit = "pair" },
        { "index",    "the nth frame and the nth frame",                      0,                    AV_OPT_TYPE_CONST,    { .i64 = PAIR_BY_INDEX }, 0, 0, FLAGS, .unit = "pair" },
        { "content",  "as auto, and count the lost and the repeated frames",  0,                    AV_OPT_TYPE_CONST,    { .i64 = PAIR_BY_CONTENT }, 0, 0, FLAGS, .unit = "pair" },
    { "align",        "look this many frames either way for a constant offset", OFFSET(align),      AV_OPT_TYPE_INT,      { .i64 = 0 },     0, 1000, FLAGS },
    { "guard",        "match the inputs by their pictures, and check them",   OFFSET(guard),        AV_OPT_TYPE_BOOL,     { .i64 = 1 },     0, 1, FLAGS },
    { "eof_action",   "set what happens when one input ends first (default pass)", OFFSET(eof_action), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, EOF_ACTION_PASS, FLAGS, .unit = "eof_action" },
        { "repeat",   "repeat its last frame",                                0,                    AV_OPT_TYPE_CONST,    { .i64 = EOF_ACTION_REPEAT }, 0, 0, FLAGS, .unit = "eof_action" },
        { "endall",   "end both inputs",                                      0,                    AV_OPT_TYPE_CONST,    { .i64 = EOF_ACTION_ENDALL }, 0, 0, FLAGS, .unit = "eof_action" },
        { "pass",     "pass the remaining distorted frames through",          0,                    AV_OPT_TYPE_CONST,    { .i64 = EOF_ACTION_PASS },   0, 0, FLAGS, .unit = "eof_action" },
    { "shortest",     "end when the shortest input ends",                     OFFSET(shortest),     AV_OPT_TYPE_BOOL,     { .i64 = 0 },     0, 1, FLAGS },
    { "repeatlast",   "repeat the last frame of the input that ends first",   OFFSET(repeatlast),   AV_OPT_TYPE_BOOL,     { .i64 = UNSET }, UNSET, 1, FLAGS },
    { "ts_sync_mode", "set how timestamps are matched (default nearest)", OFFSET(ts_sync_mode), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, TS_NEAREST, FLAGS, .unit = "ts_sync_mode" },
        { "default",  "the last reference frame that is not later",           0,                    AV_OPT_TYPE_CONST,    { .i64 = TS_DEFAULT }, 0, 0, FLAGS, .unit = "ts_sync_mode" },
        { "nearest",  "the nearest reference frame",                          0,                    AV_OPT_TYPE_CONST,    { .i64 = TS_NEAREST }, 0, 0, FLAGS, .unit = "ts_sync_mode" },
    { "first_frame",  "set the number that the first pair has in the title",  OFFSET(first_frame),  AV_OPT_TYPE_INT64,    { .i64 = 0 },     0, MAX_FRAME, FLAGS },
    { "start_frame",  "set the first frame to score",                         OFFSET(start_frame),  AV_OPT_TYPE_INT64,    { .i64 = 0 },     0, MAX_FRAME, FLAGS },
    { "end_frame",    "set the first frame not to score (0 = none)",          OFFSET(end_frame),    AV_OPT_TYPE_INT64,    { .i64 = 0 },     0, MAX_FRAME, FLAGS },
    { "strict",       "fail on any doubt (1) or on none (0), after the log is written", OFFSET(strict), AV_OPT_TYPE_BOOL, { .i64 = UNSET }, UNSET, 1, FLAGS },
    { "first_reference", "set the number that the first reference frame has in the title (-1 = first_frame)", OFFSET(first_reference), AV_OPT_TYPE_INT64, { .i64 = UNSET }, UNSET, MAX_FRAME, FLAGS },
    { "title_id",     "set what tells a chunk's videos from others",          OFFSET(title_id),     AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "title_end",    "set a time, in seconds, that the last pair must reach", OFFSET(title_end),   AV_OPT_TYPE_DOUBLE,   { .dbl = 0 },     0, 1e15, FLAGS },
    { "scale",        "set the kernel that fits the distorted video (bicubic, bilinear, lanczos, lanczos5, off)", OFFSET(scale), AV_OPT_TYPE_STRING, { .str = "bicubic" }, 0, 0, FLAGS },
    { "size",         "scale both inputs to this size",                       OFFSET(width),        AV_OPT_TYPE_IMAGE_SIZE, { .str = NULL }, 0, 0, FLAGS },
    { "colour",       "override both inputs' tags for colour metrics (TAG=NAME|...)", OFFSET(colour.both), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "distorted_colour", "the same for the distorted inputs alone",          OFFSET(colour.distorted), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "reference_colour", "the same for the reference alone",                 OFFSET(colour.reference), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "map",          "add outputs that show where this metric sees damage",  OFFSET(map),          AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "map_style",    "set how a map looks",                                  OFFSET(map_style),    AV_OPT_TYPE_INT,      { .i64 = VMAFHIP_MAP_HEAT }, VMAFHIP_MAP_HEAT, VMAFHIP_MAP_FLOAT, FLAGS, .unit = "map_style" },
        { "heat",     "from black through purple to yellow",                  0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_MAP_HEAT },    0, 0, FLAGS, .unit = "map_style" },
        { "overlay",  "the same, over the distorted picture",                 0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_MAP_OVERLAY }, 0, 0, FLAGS, .unit = "map_style" },
        { "gray",     "brighter is worse",                                    0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_MAP_GRAY },    0, 0, FLAGS, .unit = "map_style" },
        { "float",    "the metric's own numbers",                             0,                    AV_OPT_TYPE_CONST,    { .i64 = VMAFHIP_MAP_FLOAT },   0, 0, FLAGS, .unit = "map_style" },
    { "allow",        "set the doubts that fail nothing (CODE|CODE, or all)", OFFSET(allow),        AV_OPT_TYPE_STRING,   { .str = NULL },  0, 0, FLAGS },
    { "match",        "set what is known of the offset, crops, turn and colours (KEY=VALUE|...)", OFFSET(match), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { NULL }
};
/* clang-format on */

static void log_errors(void *ctx, VmafHipLevel level, const char *text)
{
    if (level == VMAFHIP_ERROR)
        av_log(ctx, AV_LOG_ERROR, "%s\n", text);
}

/* The three options override each other as they do in FFFrameSync. */
static VmafHipEnding get_ending(const VMAFHIPContext *s)
{
    if (s->shortest || (s->eof_action == EOF_ACTION_ENDALL && s->repeatlast))
        return VMAFHIP_END_STOP;
    if (!s->repeatlast || s->eof_action == EOF_ACTION_PASS)
        return VMAFHIP_END_PASS;
    if (s->repeatlast == 1 || s->eof_action == EOF_ACTION_REPEAT)
        return VMAFHIP_END_REPEAT;
    return VMAFHIP_END_DOUBT;
}

static VmafHipPairing get_pairing(const VMAFHIPContext *s)
{
    if (s->pair == PAIR_BY_INDEX)
        return VMAFHIP_PAIR_BY_INDEX;
    if (s->ts_sync_mode == TS_DEFAULT && s->pair != PAIR_BY_CONTENT)
        return VMAFHIP_PAIR_NOT_LATER;
    return s->pair == PAIR_BY_TIME ? VMAFHIP_PAIR_BY_TIME : VMAFHIP_PAIR_AUTO;
}

/* libvmaf's filter writes XML whatever the log's name. */
static const char *get_log_format(const VMAFHIPContext *s)
{
    const char *dot = s->log_path ? strrchr(s->log_path, '.') : NULL;
    static const char *const formats[] = {"json", "csv", "sub", "jsonl"};

    if (s->is_alias || !dot || (s->log_fmt && *s->log_fmt))
        return s->log_fmt;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++)
        if (!av_strcasecmp(dot + 1, formats[i]))
            return formats[i];
    return NULL;
}

static VmafHipParams get_params(AVFilterContext *ctx)
{
    const VMAFHIPContext *s = ctx->priv;
    const VmafHipConfig config = {
        .model = s->model,
        .feature = s->feature,
        .preset = s->preset,
        .libvmaf_compatible = s->is_alias,
        .backend = s->backend,
        .device = s->device,
        .n_threads = s->n_threads,
        .frames_in_flight = s->in_flight,
        .device_timeout = (double)s->timeout / AV_TIME_BASE,
        .n_subsample = s->n_subsample,
        .disable_guard = !s->guard,
        .first_frame = s->first_frame,
        .start_frame = s->start_frame,
        .end_frame = s->end_frame,
        .pool = s->pool,
        .fail_below = s->fail_below,
        .fail_above = s->fail_above,
        .log_format = get_log_format(s),
        .max_precision = s->precision == PRECISION_MAX,
        .messages = {log_errors, ctx},
        .strict = s->strict == 1,
        .may_stop_early = true,
        .title_id = s->title_id,
        .title_end = s->title_end,
        .scale = s->scale ? s->scale : "",
        .width = s->width,
        .height = s->height,
        .pair_by_content = s->pair == PAIR_BY_CONTENT,
        .map_style = s->map_style,
        .map = s->map,
        .pairing = get_pairing(s),
        .ending = get_ending(s),
        .align = s->align,
        .first_reference = s->first_reference == UNSET ? s->first_frame : s->first_reference,
        .match = s->match,
        .allow = s->strict ? s->allow : "all",
    };

    return (VmafHipParams){
        .config = config,
        .log_path = s->log_path && *s->log_path ? s->log_path : NULL,
        .number_logs = s->nb_distorted != UNSET,
        .has_long_history = s->first_margin_end > 1 + VMAFHIP_MARGIN_AFTER,
        .colour = s->colour,
        .negotiation = &s->negotiation,
    };
}

/* A program may run this on an instance that it throws away: so no log, device or warning here. */
static av_cold int check_options(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;
    const VmafHipParams params = get_params(ctx);
    VmafHip *scorer = NULL;
    int ret;

    if (s->precision != PRECISION_DEFAULT && s->precision != PRECISION_MAX) {
        av_log(ctx, AV_LOG_ERROR, "precision must be 6 or max.\n");
        return AVERROR(EINVAL);
    }
    if (!s->nb_distorted) {
        av_log(ctx, AV_LOG_ERROR, "distorted must be at least 1.\n");
        return AVERROR(EINVAL);
    }
    if (s->nb_distorted > 1 && params.log_path && !strstr(params.log_path, "%d")) {
        av_log(ctx, AV_LOG_ERROR, "With distorted=%d, log_path needs a %%d to number the logs.\n",
               s->nb_distorted);
        return AVERROR(EINVAL);
    }
    vmafhip_preload(s->backend);
    ret = vmafhip_create(&scorer, &params.config);
    s->negotiation.sees_colour = vmafhip_sees_colour(scorer);
    s->first_margin_end = 1;
    vmafhip_add_margins(scorer, &(int64_t){0}, &s->first_margin_end);
    vmafhip_destroy(&scorer);
    return ret;
}

static int query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                         AVFilterFormatsConfig **cfg_out)
{
    VMAFHIPContext *s = ctx->priv;
    int ret;

    s->negotiation.has_earlier = s->run && s->run->reference.queue;
    for (int i = 0; s->negotiation.has_earlier && i < (int)ctx->nb_inputs; i++)
        s->negotiation.earlier[i] = ff_vmaf_hip_run_input(s->run, i)->first_format;
    ret = ff_vmaf_hip_query_formats(ctx, &s->negotiation, cfg_in, cfg_out);
    for (unsigned i = ctx->nb_inputs - 1; i < ctx->nb_outputs && ret >= 0; i++)
        ret = ff_vmaf_hip_map_set_formats(s->map_style, cfg_out[i]);
    return ret;
}

static bool is_gray(const AVFilterLink *link)
{
    int count = av_pix_fmt_desc_get(link->format)->nb_components;

    return count == 1 || count == 2;
}

/* Says where libvmaf's own filter has FFmpeg convert an input silently. */
static void announce_alias(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;
    VmafHipLogContext *log = &s->run->log;
    const AVFilterLink *distorted = ctx->inputs[0], *reference = ctx->inputs[1];

    av_log(ctx, AV_LOG_INFO, "vmaf_hip " VMAFHIP_VERSION " is doing the work of libvmaf.\n");
    ff_vmaf_hip_old_options_announce(&s->old, log);
    if (s->negotiation.chroma_converted)
        ff_vmaf_hip_warn(
            log, "advice",
            "The chroma layouts differ: one input is converted, as libvmaf's own filter does. "
            "Put format on an input to choose for yourself.");
    if (s->negotiation.libvmaf_would_dither)
        ff_vmaf_hip_warn(
            log, "advice",
            "The bit depths differ: the deeper input keeps its bits. libvmaf's own filter "
            "dithers it down, and gives other scores.");
    if (is_gray(distorted) || is_gray(reference))
        ff_vmaf_hip_warn(
            log, "advice",
            "Gray samples are compared as they are. libvmaf's own filter converts them to "
            "limited range, and gives other scores.");
}

VmafHipRun **ff_vmaf_hip_run_of(AVFilterContext *ctx)
{
    const AVClass *class = ctx->filter->priv_class;

    return class && class->option == vmaf_hip_options ? &((VMAFHIPContext *)ctx->priv)->run : NULL;
}

bool ff_vmaf_hip_is_still(const AVFilterLink *link)
{
    const VMAFHIPContext *s = link->dst->priv;
    const AVVmafHipSource source = ff_vmaf_hip_describe_source(link, s->run ? s->run->host : NULL);

    return (!s->is_alias || s->negotiation.sees_colour) && ff_vmaf_hip_is_picture_format(&source);
}

/* With whichever output is configured first. */
static int bind_run(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;
    const VmafHipParams params = get_params(ctx);
    int ret;

    if (!s->run)
        s->run = ff_vmaf_hip_run_alloc(ctx, NULL);
    if (!s->run)
        return AVERROR(ENOMEM);
    if (s->run->ctx)
        return s->run->failure;
    ret = ff_vmaf_hip_run_bind(s->run, ctx, &params);
    if (ret >= 0 && s->is_alias && !s->negotiation.has_earlier)
        announce_alias(ctx);
    return ret;
}

/* FFmpeg gives every output the side data of the first input, such as its HDR metadata. */
static int copy_side_data(AVFilterLink *outlink, const AVFilterLink *inlink)
{
    int ret = 0;

#if LIBAVFILTER_VERSION_MAJOR >= 11
    av_frame_side_data_free(&outlink->side_data, &outlink->nb_side_data);
    for (int i = 0; i < inlink->nb_side_data && ret >= 0; i++)
        ret = av_frame_side_data_clone(&outlink->side_data, &outlink->nb_side_data,
                                       inlink->side_data[i], 0);
#endif
    return ret;
}

static int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    AVFilterLink *inlink = ctx->inputs[FF_OUTLINK_IDX(outlink)];
    FilterLink *il = ff_filter_link(inlink);
    FilterLink *ol = ff_filter_link(outlink);
    int ret = bind_run(ctx);

    if (ret < 0)
        return ret;
    outlink->w = inlink->w;
    outlink->h = inlink->h;
    outlink->time_base = inlink->time_base;
    outlink->sample_aspect_ratio = inlink->sample_aspect_ratio;
    ol->frame_rate = il->frame_rate;
    ret = av_buffer_replace(&ol->hw_frames_ctx, il->hw_frames_ctx);
    return ret < 0 ? ret : copy_side_data(outlink, inlink);
}

static int config_map_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    VMAFHIPContext *s = ctx->priv;
    int n_rungs = (int)ctx->nb_inputs - 1;

    /* The scores keep their size if the reference changes its own in mid-stream. */
    const VmafHipFormat *first = s->run && !s->width ? &s->run->reference.reader.first : NULL;

    ff_vmaf_hip_map_config(outlink, ctx->inputs[FF_OUTLINK_IDX(outlink) - n_rungs],
                           ctx->inputs[n_rungs], first ? first->width : s->width,
                           first ? first->height : s->height);
    return bind_run(ctx);
}

static av_cold int append_map_pad(AVFilterContext *ctx, int index, bool numbered)
{
    AVFilterPad output = {
        .name = numbered ? av_asprintf("map%d", index) : av_strdup("map"),
        .type = AVMEDIA_TYPE_VIDEO,
        .config_props = config_map_output,
    };

    return output.name ? ff_append_outpad_free_name(ctx, &output) : AVERROR(ENOMEM);
}

static av_cold int append_pads(AVFilterContext *ctx, int index, bool numbered)
{
    AVFilterPad input = {
        .name = numbered ? av_asprintf("distorted%d", index) : av_strdup("main"),
        .type = AVMEDIA_TYPE_VIDEO,
    };
    AVFilterPad output = {.type = AVMEDIA_TYPE_VIDEO, .config_props = config_output};
    int ret = input.name ? ff_append_inpad_free_name(ctx, &input) : AVERROR(ENOMEM);

    if (ret < 0)
        return ret;
    output.name = numbered ? av_asprintf("output%d", index) : av_strdup("default");
    return output.name ? ff_append_outpad_free_name(ctx, &output) : AVERROR(ENOMEM);
}

static av_cold int init(AVFilterContext *ctx)
{
    const VMAFHIPContext *s = ctx->priv;
    AVFilterPad reference = {.name = "reference", .type = AVMEDIA_TYPE_VIDEO};
    int ret = check_options(ctx);

    for (int i = 0; i < FFMAX(s->nb_distorted, 1) && ret >= 0; i++)
        ret = append_pads(ctx, i, s->nb_distorted > 1);
    for (int i = 0; s->map && *s->map && i < FFMAX(s->nb_distorted, 1) && ret >= 0; i++)
        ret = append_map_pad(ctx, i, s->nb_distorted > 1);
    return ret < 0 ? ret : ff_append_inpad(ctx, &reference);
}

static int activate(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;

    return ff_vmaf_hip_run_activate(s->run);
}

static av_cold void uninit(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;

    if (s->run)
        ff_vmaf_hip_run_unbind(s->run);
    if (s->run && !s->run->host) {
        ff_vmaf_hip_run_finish(s->run);
        ff_vmaf_hip_run_free(&s->run);
    }
    ff_vmaf_hip_old_options_uninit(&s->old);
}

/* FFmpeg 8 moved a filter's public fields into a struct of their own. */
#if LIBAVFILTER_VERSION_MAJOR < 11
#define FFFilter AVFilter
#define PUBLIC(field) field
#else
#define PUBLIC(field) p.field
#endif

AVFILTER_DEFINE_CLASS(vmaf_hip);

const FFFilter ff_vf_vmaf_hip = {
    .PUBLIC(name) = "vmaf_hip",
    .PUBLIC(description) = NULL_IF_CONFIG_SMALL("Calculate VMAF and other metrics on a GPU."),
    .PUBLIC(priv_class) = &vmaf_hip_class,
    .PUBLIC(flags) =
        AVFILTER_FLAG_DYNAMIC_INPUTS | AVFILTER_FLAG_DYNAMIC_OUTPUTS | AVFILTER_FLAG_METADATA_ONLY,
    .init = init,
    .uninit = uninit,
    .activate = activate,
    .priv_size = sizeof(VMAFHIPContext),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
    FILTER_QUERY_FUNC2(query_formats),
};

#if CONFIG_VMAF_HIP_ALIAS_FILTER || CONFIG_VMAF_HIP_CUDA_ALIAS_FILTER

static av_cold int preinit_alias(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;

    ff_vmaf_hip_old_options_preinit(&s->old);
    return 0;
}

static av_cold int init_alias(AVFilterContext *ctx)
{
    VMAFHIPContext *s = ctx->priv;
    int ret;

    if (s->nb_distorted > 1) {
        av_log(ctx, AV_LOG_ERROR, "Several distorted inputs need the filter's name vmaf_hip.\n");
        return AVERROR(EINVAL);
    }
    if (s->map && *s->map) {
        av_log(ctx, AV_LOG_ERROR, "A map needs the filter's name vmaf_hip.\n");
        return AVERROR(EINVAL);
    }
    s->is_alias = true;
    ret = ff_vmaf_hip_old_options_apply(&s->old, ctx, &s->model, &s->feature);
    if (ret < 0)
        return ret;
    /* The default model reads no chroma, and so needs no conversion. */
    s->negotiation.match_chroma = s->model || s->feature || s->preset;
    ret = check_options(ctx);
    if (ret == AVERROR(ENOENT) && s->old.unusable)
        av_log(ctx, AV_LOG_ERROR, "model_path %s %s, and no embedded model has that name.\n",
               s->old.model_path, s->old.unusable);
    return ret;
}

static const AVFilterPad alias_inputs[] = {
    {.name = "main", .type = AVMEDIA_TYPE_VIDEO},
    {.name = "reference", .type = AVMEDIA_TYPE_VIDEO},
};

static const AVFilterPad alias_outputs[] = {
    {.name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output},
};

static void *next_child(void *context, void *previous)
{
    VMAFHIPContext *s = context;

    return previous ? NULL : &s->old;
}

static const AVClass *next_child_class(void **state)
{
    const AVClass *class = *state ? NULL : &ff_vmaf_hip_old_options_class;

    *state = (void *)&ff_vmaf_hip_old_options_class;
    return class;
}

static const AVClass alias_class = {
    .class_name = "libvmaf",
    .item_name = av_default_item_name,
    .option = vmaf_hip_options,
    .version = LIBAVUTIL_VERSION_INT,
    .category = AV_CLASS_CATEGORY_FILTER,
    .child_next = next_child,
    .child_class_iterate = next_child_class,
};

#define ALIAS(alias_name)                                                                          \
    {                                                                                              \
        .PUBLIC(name) = (alias_name),                                                              \
        .PUBLIC(description) =                                                                     \
            NULL_IF_CONFIG_SMALL("Calculate the VMAF between two video streams, with vmaf_hip."),  \
        .PUBLIC(priv_class) = &alias_class,                                                        \
        .PUBLIC(flags) = AVFILTER_FLAG_METADATA_ONLY,                                              \
        .preinit = preinit_alias,                                                                  \
        .init = init_alias,                                                                        \
        .uninit = uninit,                                                                          \
        .activate = activate,                                                                      \
        .priv_size = sizeof(VMAFHIPContext),                                                       \
        .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,                                            \
        FILTER_INPUTS(alias_inputs),                                                               \
        FILTER_OUTPUTS(alias_outputs),                                                             \
        FILTER_QUERY_FUNC2(query_formats),                                                         \
    }

/* configure lists each only where FFmpeg's own filter of that name is not built. */
const FFFilter ff_vf_vmaf_hip_alias = ALIAS("libvmaf");
const FFFilter ff_vf_vmaf_hip_cuda_alias = ALIAS("libvmaf_cuda");

#endif /* CONFIG_VMAF_HIP_ALIAS_FILTER || CONFIG_VMAF_HIP_CUDA_ALIAS_FILTER */
