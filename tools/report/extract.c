/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/extract.h"

#include <libavutil/pixdesc.h>

#include "base/option_syntax.h"
#include "match/tags.h"
#include "scorer/result.h"
#include "tools/common/quote.h"
#include "tools/media/messages.h"
#include "tools/report/keys.h"

#define EXACTLY "+accurate_rnd+bitexact"
/* In seconds: a log's times are rounded. */
#define SAME_TIME 0.0005

enum { WORD_SIZE = 24, ASSUMED_FRAME_RATE = 25 };

const char *const layer_names[N_LAYERS] = {"distorted", "reference", "map"};

/* A side's part of a log's "conversion". The words are empty if it has none. */
typedef struct Scaling {
    char size[WORD_SIZE], format[WORD_SIZE], kernel[WORD_SIZE];
} Scaling;

typedef struct Pair {
    const ReportEntry *entry;
    const WorstFrame *worst;
    const MediaVideo *videos; /* by side */
    Scaling scalings[2];
    /* By side: the frames that the map's metric reads. The pair's own are at `place`. */
    AVFrame *frames[2][VH_MAX_HISTORY + 1];
    int counts[2], history, place;
} Pair;

/* A model has no map. Of VMAF's features, VIF sees the whole frame, where ADM skips its border. */
static const char *choose_map(const PictureOptions *options, const ReportEntry *entry)
{
    const char *map = options->map ? options->map : map_of_key(entry->key.data);
    return map ? map : vh_key_meaning(entry->key.data, NULL)->rank == VH_KEY_MODEL ? "vif" : "psnr";
}

/* How many earlier frames a metric reads. */
static int history_of(const char *metric, AVRational rate)
{
    if (!strcmp(metric, "cvvdp"))
        return (int)fmin(2 * ceil((rate.num > 0 ? av_q2d(rate) : ASSUMED_FRAME_RATE) / 8),
                         VH_MAX_HISTORY);
    return strcmp(metric, "xpsnr") ? 0 : VH_MAX_PLANE_HISTORY;
}

static int64_t logged_number(const Pair *pair, int side, int64_t frame)
{
    const WorstFrame *worst = pair->worst;
    return pair->entry->skipped[side] +
           (side == VH_DISTORTED ? frame : worst->references[frame - worst->first]);
}

/*
 * The pair's own frame lies `shift` from where the log has it. At the title's start, later frames
 * stand in for the history, as far as there are any.
 */
static int read_frames(Pair *pair, int side, MediaVideo *video, int64_t shift)
{
    int *count = &pair->counts[side];
    while (*count)
        av_frame_free(&pair->frames[side][--*count]);
    for (; *count <= pair->history; ++*count) {
        const int64_t number = logged_number(pair, side, pair->worst->frame - pair->place + *count);
        const int status = media_video_read(video, VH_MAX(number + shift, 0));
        if (status < 0)
            return status == AVERROR_EOF && *count > pair->place ? 0 : status;
        pair->frames[side][*count] = av_frame_clone(video->frame);
        if (!pair->frames[side][*count])
            return AVERROR(ENOMEM);
    }
    return 0;
}

static int read_around_current(Pair *pair, int side, MediaVideo *video)
{
    return read_frames(pair, side, video,
                       video->number - logged_number(pair, side, pair->worst->frame));
}

static bool is_at(const AVFrame *frame, double time)
{
    return fabs(media_seconds(frame) - time) < SAME_TIME;
}

/* Its number mostly leads to its time. If no frame has that time, the run had another clock. */
static int find_distorted(Pair *pair, MediaVideo *video)
{
    const double time = pair->worst->time;
    const int status = read_frames(pair, VH_DISTORTED, video, 0);
    if (status < 0 || isnan(time) || is_at(pair->frames[VH_DISTORTED][pair->place], time))
        return status;
    if (media_video_read_at(video, time) < 0 || !is_at(video->frame, time))
        return 0;
    return read_around_current(pair, VH_DISTORTED, video);
}

static int find_reference(Pair *pair, MediaVideo *video)
{
    if (!pair->entry->by_time || isnan(pair->worst->time))
        return read_frames(pair, VH_REFERENCE, video, 0);
    return media_video_read_at(video, pair->worst->time)
               ?: read_around_current(pair, VH_REFERENCE, video);
}

/* A logged crop lies in the video's first frame, and follows a size that changes in mid-stream. */
static VhFraming framing_of(const Pair *pair, int side, int place)
{
    VhFraming framing = pair->entry->findings.framings[side];
    const AVFrame *frame = pair->frames[side][place];
    const MediaVideo *video = &pair->videos[side];
    const int from[2] = {video->width, video->height}, to[2] = {frame->width, frame->height};
    const int x = (framing.turn & VH_TRANSPOSE) != 0, y = !x;
    VhRect *crop = &framing.crop;
    const int right = (int)av_rescale(crop->x + crop->width, to[x], from[x]);
    const int bottom = (int)av_rescale(crop->y + crop->height, to[y], from[y]);
    crop->x = (int)av_rescale(crop->x, to[x], from[x]);
    crop->y = (int)av_rescale(crop->y, to[y], from[y]);
    crop->width = right - crop->x;
    crop->height = bottom - crop->y;
    return framing;
}

static VhColourChange colour_change_of(const Pair *pair)
{
    const VhFindings *logged = &pair->entry->findings;
    return pair->worst->frame < logged->colour_from ? (VhColourChange){0} : logged->colour;
}

static Scaling scaling_of(const ReportEntry *entry, int side)
{
    Scaling s;
    const char *text = strstr(vh_text_string(&entry->conversion), layer_names[side]);
    if (text && sscanf(text, "%*s %*s %*s to %23[0-9x] %23[a-z0-9], %23[a-z0-9]", s.size, s.format,
                       s.kernel) == 3)
        return s;
    return (Scaling){0};
}

static void add_option(VhText *graph, const char *name, const char *value)
{
    if (!*value)
        return;
    vh_text_printf(graph, ":%s=", name);
    quote_for_filter(graph, value);
}

/* The metric's entry in a list of features. Scoring a pair again must replace no heat maps. */
static void add_features(VhText *graph, const Pair *pair, const char *features, const char *metric)
{
    json_t *entries = NULL, *entry, *value;
    const char *name;
    size_t i;
    VhText feature = {0};
    vh_parse_option_list(&entries, features ? features : "", "feature", NULL);
    json_array_foreach(entries, i, entry)
    {
        if (feature.length || vh_metric_named(vh_json_text(json_object_get(entry, "name"))) !=
                                  vh_metric_named(metric))
            continue;
        json_object_del(entry, "heatmaps_path");
        json_object_foreach(entry, name, value)
        {
            vh_text_printf(&feature, "%s%s=%s", feature.length ? ":" : "", name,
                           vh_json_text(value));
        }
    }
    /* The filter converts the reference only for a metric that is blind to colour tags. */
    if (vh_changes_colour(colour_change_of(pair)) && vh_metric_named(metric)->sees_colour)
        vh_text_add(&feature, feature.length ? "|float_moment" : "float_moment");
    add_option(graph, "feature", vh_text_string(&feature));
    graph->failed |= feature.failed;
    json_decref(entries);
    vh_text_free(&feature);
}

static void add_match(VhText *graph, const Pair *pair)
{
    const int64_t first = pair->worst->frame - pair->place;
    const VhFindings findings = {
        .framings = {framing_of(pair, 0, 0), framing_of(pair, 1, 0)},
        .colour = colour_change_of(pair),
        .colour_from = VH_MAX(pair->entry->findings.colour_from - first, 0),
    };
    VhText match = {0};
    vh_findings_format(&match, &findings);
    add_option(graph, "match", vh_text_string(&match));
    graph->failed |= match.failed;
    vh_text_free(&match);
}

/* The CPU gives a GPU's bits, and scores one pair before a driver has started. */
static void add_scoring(VhText *graph, const Pair *pair, const MediaVideo *reference,
                        const char *map, const char *features)
{
    /* Both sides go to one size with one kernel. */
    const Scaling *scaling =
        &pair->scalings[*pair->scalings[VH_DISTORTED].size ? VH_DISTORTED : VH_REFERENCE];
    vh_text_printf(
        graph,
        "[0:V:0][1:V:0]vmaf_hip=model='':backend=cpu:pair=index:guard=0:map_style=gray:map=%s",
        map);
    add_features(graph, pair, features, map);
    add_match(graph, pair);
    /* The reference may change its size, and a map would be padded to that. */
    const VhRect crop = pair->entry->findings.framings[VH_REFERENCE].crop;
    if (*scaling->size)
        add_option(graph, "size", scaling->size);
    else
        vh_text_printf(graph, ":size=%dx%d", crop.width ?: reference->width,
                       crop.height ?: reference->height);
    add_option(graph, "scale", scaling->kernel);
    add_option(graph, "distorted_colour", vh_text_string(&pair->entry->colour[VH_DISTORTED]));
    add_option(graph, "reference_colour", vh_text_string(&pair->entry->colour[VH_REFERENCE]));
    vh_text_add(graph, "[out0][out1]");
}

/* A log may have only six decimals, and libvmaf's assembly rounds floats in its own way. */
static bool is_same(double logged, double again)
{
    if (!isfinite(logged) || !isfinite(again))
        return !isfinite(logged) && !isfinite(again);
    return fabs(logged - again) <= 1e-6 * (2 + fabs(logged));
}

static int compare_scores(const Pair *pair, const VhTable *again, VhText *cause)
{
    for (int c = 0; c < again->n_columns; c++) {
        const VhNamedValue *logged = vh_values_find(&pair->worst->scores, again->keys[c]);
        const double score = vh_table_score(again, pair->place, c);
        if (logged && !vh_is_missing(logged->value) && !is_same(logged->value, score))
            return media_refuse(cause, "%s is %.6f in the log, but %.6f in these videos",
                                logged->name, logged->value, score);
    }
    return 0;
}

static int make_map(Pictures *pictures, const Pair *pair, const char *features, VhText *cause)
{
    VhText description = {0};
    MediaGraphInput inputs[2];
    for (int side = 0; side < 2; side++)
        inputs[side] = (MediaGraphInput){.frames = pair->frames[side],
                                         pair->counts[side],
                                         pair->videos[side].frame_rate,
                                         &pair->videos[side].decoder.input};
    add_scoring(&description, pair, &pair->videos[VH_REFERENCE], pictures->map, features);
    MediaGraph graph = {description.data, inputs, .n_inputs = 2, .n_outputs = 2};
    int status = description.failed ? AVERROR(ENOMEM) : 0;
    for (int n_maps = 0; status >= 0 && n_maps <= pair->place; n_maps += status == 1)
        status = media_graph_read(&graph, pictures->layers[LAYER_MAP]);
    if (status >= 0)
        status = compare_scores(
            pair, &vh_scorer_log(avfilter_vmaf_hip_scorer(graph.session, 0))->table, cause);
    else
        vh_text_add(cause, graph.cause.length ? graph.cause.data : "the pair gave no map");
    media_graph_close(&graph);
    vh_text_free(&description);
    return status;
}

/* What the pictures showed, else the log's tag, else the frame's, else "". */
static void find_tag(char tag[WORD_SIZE], const char *shown, const VhText *logged, const char *name,
                     const char *own)
{
    const char *found = strstr(vh_text_string(logged), name);
    const char *word = found ? found + strlen(name) : own && strcmp(own, "unknown") != 0 ? own : "";
    word = shown ?: word;
    vh_snprintf(tag, WORD_SIZE, "%.*s", (int)strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-"),
                word);
}

/* By the colour metrics' rules. Both sides get one siting, since a shift would look like damage. */
static void add_rgb_conversion(VhText *chain, const Pair *pair, int side, const AVFrame *frame)
{
    const AVFrame *reference = pair->frames[VH_REFERENCE][pair->place];
    char matrix[WORD_SIZE], range[WORD_SIZE];
    const VhColourChange change = colour_change_of(pair);
    const int end = side == VH_DISTORTED;
    enum AVColorSpace tag = frame->colorspace;
    tag = tag == AVCOL_SPC_UNSPECIFIED ? pair->frames[!side][pair->place]->colorspace : tag;
    find_tag(matrix, vh_matrix_name(change.matrices[end]), &pair->entry->colour[side],
             "matrix=", tag == AVCOL_SPC_RGB ? NULL : av_color_space_name(tag));
    find_tag(range, vh_range_name(change.ranges[end]), &pair->entry->colour[side],
             "range=", av_color_range_name(frame->color_range));
    const char *guess = reference->width >= 1280 || reference->height > 576 ? "bt709" : "bt601";
    vh_text_add(chain, ",scale=flags=bicubic+full_chroma_int" EXACTLY);
    if (frame->colorspace != AVCOL_SPC_RGB)
        vh_text_printf(chain, ":in_chroma_loc=left:in_color_matrix=%s:in_range=%s",
                       *matrix && strcmp(matrix, "rgb") != 0 ? matrix : guess,
                       *range ? range : "auto");
}

/* From a side's frame to its picture: its turn and crop, the filter's own scaling, and RGB. */
static void add_picture_chain(VhText *chain, const Pair *pair, int side, const AVFrame *frame,
                              const AVFrame *map)
{
    const Scaling *s = &pair->scalings[side];
    const int length = (int)strcspn(s->kernel, "0123456789");
    vh_text_add(chain, "null");
    report_add_framing(chain, framing_of(pair, side, pair->place));
    vh_text_printf(chain, ",scale=%d:%d:flags=%s%.*s" EXACTLY, map->width, map->height,
                   length ? "" : "bicubic", length, s->kernel);
    if (s->kernel[length])
        vh_text_printf(chain, ":param0=%s", s->kernel + length);
    if (*s->format && frame->colorspace != AVCOL_SPC_RGB)
        vh_text_printf(chain, ",format=%s", s->format);
    add_rgb_conversion(chain, pair, side, frame);
    vh_text_add(chain, ",format=rgb24");
}

/* Before any scaling, which would bring hidden colours to light. */
static int show_still(AVFrame *shown, const Pair *pair, int side, VhText *cause)
{
    VhText chain = {0};
    AVFrame *frame = pair->frames[side][pair->place], *planes = av_frame_alloc();
    vh_text_add(&chain, "null");
    add_rgb_conversion(&chain, pair, side, frame);
    vh_text_add(&chain, ",format=rgba,format=gbrap");
    int status = planes ? media_filter_frame(planes, frame, &chain, cause) : AVERROR(ENOMEM);
    if (status == 0)
        status = avfilter_vmaf_hip_show_still(shown, planes, frame);
    av_frame_free(&planes);
    vh_text_free(&chain);
    return status;
}

/* A video's alpha counts against a still. */
static bool is_shown_as_still(const Pair *pair, int side)
{
    const AVFrame *frame = pair->frames[side][pair->place];
    return pair->videos[side].decoder.input.info.is_picture ||
           (pair->videos[VH_REFERENCE].decoder.input.info.is_picture &&
            av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA);
}

static int make_picture(Pictures *pictures, const Pair *pair, int side, VhText *cause)
{
    VhText chain = {0};
    AVFrame *frame = pair->frames[side][pair->place], *still = av_frame_alloc();
    int status = still ? 0 : AVERROR(ENOMEM);
    pictures->is_hdr |=
        frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
    if (status == 0 && is_shown_as_still(pair, side)) {
        status = show_still(still, pair, side, cause);
        frame = still;
    }
    add_picture_chain(&chain, pair, side, frame, pictures->layers[LAYER_MAP]);
    if (status == 0)
        status = media_filter_frame(pictures->layers[side], frame, &chain, cause);
    av_frame_free(&still);
    vh_text_free(&chain);
    return status;
}

int extract_pictures(Pictures *pictures, MediaVideo videos[2], const ReportEntry *entry,
                     const WorstFrame *worst, const PictureOptions *options, VhText *cause)
{
    *pictures = (Pictures){{av_frame_alloc(), av_frame_alloc(), av_frame_alloc()},
                           .map = choose_map(options, entry)};
    Pair pair = {entry,
                 worst,
                 videos,
                 {scaling_of(entry, VH_DISTORTED), scaling_of(entry, VH_REFERENCE)},
                 .history = history_of(pictures->map, videos[VH_DISTORTED].frame_rate)};
    pair.place = (int)VH_MIN(worst->frame, pair.history);
    int status =
        pictures->layers[0] && pictures->layers[1] && pictures->layers[2] ? 0 : AVERROR(ENOMEM);
    for (int side = 0; side < 2 && status == 0; side++) {
        status = side == VH_DISTORTED ? find_distorted(&pair, &videos[side])
                                      : find_reference(&pair, &videos[side]);
        if (status < 0)
            vh_text_printf(cause, "cannot read the %s video: %s", layer_names[side],
                           vh_text_string(&videos[side].cause));
    }
    if (status == 0)
        status = make_map(pictures, &pair, options->features, cause);
    for (int side = 0; side < 2 && status == 0; side++)
        status = make_picture(pictures, &pair, side, cause);
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < pair.counts[side]; i++)
            av_frame_free(&pair.frames[side][i]);
    if (status < 0)
        vh_text_printf(cause,
                       "%s Pictures need the videos, flags, filters and features that were scored.",
                       cause->length && cause->data[cause->length - 1] == '.' ? "" : ".");
    return status;
}
