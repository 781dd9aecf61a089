/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/stills.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compute/job.h"
#include "tools/common/quote.h"
#include "tools/common/words.h"
#include "tools/report/keys.h"
#include "tools/report/log_reader.h"
#include "tools/report/ways.h"
#include "tools/report/witness.h"

#define EXACTLY "+accurate_rnd+bitexact"

const char *const layer_names[N_LAYERS] = {"distorted", "reference", "map"};

/* A side's part of a log's "conversion". The words are empty if it has none. */
typedef struct Scaling {
    char size[TAG_SIZE], format[TAG_SIZE], kernel[TAG_SIZE];
} Scaling;

typedef struct Job {
    const Studio *studio;
    const ReportEntry *entry;
    const Shot *shot;
    const FirstFrame *firsts;
    Stills *stills;
    Witness witness;
    Scaling scalings[2];
    int history, place; /* the frames that a lookup leaves before its last, and before the shot's */
} Job;

void studio_path(char path[PATH_MAX], const Studio *studio, const char *name, const char *ending)
{
    vh_snprintf(path, PATH_MAX, "%s/%s.%s", studio->folder, name, ending);
}

void add_studio_file(VhText *words, const Studio *studio, const char *name, const char *ending)
{
    vh_text_printf(words, "file:%s/%s.%s", studio->folder, name, ending);
    vh_text_end_item(words);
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

/* Either side's, since both go to one size with one kernel. */
static const Scaling *any_scaling(const Job *job)
{
    return &job->scalings[*job->scalings[VH_DISTORTED].size ? VH_DISTORTED : VH_REFERENCE];
}

static bool is_rgb(const FirstFrame *first)
{
    return !strcmp(first->matrix, "gbr");
}

/* The graph that the filter's own scaling equals. */
static void add_scaling(VhText *graph, const Job *job, int side)
{
    const Scaling *s = &job->scalings[side];
    const int length = (int)strcspn(s->kernel, "0123456789");
    vh_text_printf(graph, "scale=%d:%d:flags=%s%.*s" EXACTLY, job->stills->width,
                   job->stills->height, length ? "" : "bicubic", length, s->kernel);
    if (s->kernel[length])
        vh_text_printf(graph, ":param0=%s", s->kernel + length);
    if (*s->format && !is_rgb(&job->firsts[side]))
        vh_text_printf(graph, ",format=%s", s->format);
}

/* By the colour metrics' rules, but with one siting: a shift of colours would look like damage. */
static void add_conversion_to_rgb(VhText *graph, const Job *job, int side)
{
    FirstFrame own = job->firsts[side];
    const FirstFrame *other = &job->firsts[!side], *reference = &job->firsts[VH_REFERENCE];
    copy_tag(own.matrix, vh_text_string(&job->entry->colour[side]), "matrix=");
    copy_tag(own.range, vh_text_string(&job->entry->colour[side]), "range=");
    const char *guess = reference->width >= 1280 || reference->height > 576 ? "bt709" : "bt601";
    const char *matrix = *own.matrix                        ? own.matrix
                         : *other->matrix && !is_rgb(other) ? other->matrix
                                                            : guess;
    vh_text_add(graph, ",scale=flags=bicubic+full_chroma_int" EXACTLY);
    if (!is_rgb(&own))
        vh_text_printf(graph, ":in_chroma_loc=left:in_color_matrix=%s:in_range=%s", matrix,
                       *own.range ? own.range : "auto");
    vh_text_add(graph, ",format=rgb24");
}

static void add_option(VhText *graph, const char *name, const char *value)
{
    if (!*value)
        return;
    vh_text_printf(graph, ":%s=", name);
    quote_for_filter(graph, value);
}

/* The CPU gives a GPU's bits, and scores one pair before a driver has started. */
static void add_scoring(VhText *graph, const Job *job)
{
    char path[PATH_MAX];
    VhText features = {0};
    studio_path(path, job->studio, "log", "json");
    add_features(&features, &job->witness, job->studio->options->features);
    vh_text_add(graph, "[in0][in1]vmaf_hip=model='':backend=cpu:pair=index:guard=0:log_fmt=json:"
                       "precision=max:map_style=gray");
    add_option(graph, "map", job->stills->map);
    add_option(graph, "feature", vh_text_string(&features));
    add_option(graph, "log_path", path);
    add_option(graph, "size", any_scaling(job)->size);
    add_option(graph, "scale", any_scaling(job)->kernel);
    add_option(graph, "distorted_colour", vh_text_string(&job->entry->colour[VH_DISTORTED]));
    add_option(graph, "reference_colour", vh_text_string(&job->entry->colour[VH_REFERENCE]));
    vh_text_add(graph, "[scored][all2]");
    graph->failed |= features.failed;
    vh_text_free(&features);
}

static void add_graph(VhText *graph, const Job *job, const Way *way)
{
    for (int side = 0; side < 2; side++) {
        const char *filter = job->entry->videos[side].filter;
        vh_text_printf(graph, "[%d:V:0]%s,", side, filter ? filter : "null");
        add_lookup(graph, way, side, job->shot, job->firsts[side].rate, job->history);
        vh_text_printf(graph, ",split[in%d][all%d];", side, side);
    }
    add_scoring(graph, job);
    for (int layer = 0; layer < N_LAYERS; layer++) {
        vh_text_printf(graph, ";[all%d]select=eq(n\\,%d),", layer, job->place);
        if (layer == LAYER_MAP) {
            vh_text_add(graph, "format=gray");
        } else {
            add_scaling(graph, job, layer);
            add_conversion_to_rgb(graph, job, layer);
        }
        vh_text_printf(graph, "[%s]", layer_names[layer]);
    }
}

/* With an end, since a filter that changes timestamps could make it read on for hours. */
static void add_seek(VhText *words, const Way *way, int side, const Job *job)
{
    enum { SPARE_SECONDS = 5 };
    char start[32], length[32];
    const double last = way->times[side] + job->history / job->firsts[side].rate;
    vh_snprintf(start, sizeof start, "%.0f", way->seeks[side]);
    vh_snprintf(length, sizeof length, "%.0f", last - way->seeks[side] + SPARE_SECONDS);
    add_words(words, "-ss", start, "-t", length, NULL);
}

static void add_command(VhText *words, const Job *job, const Way *way)
{
    char word[32];
    add_words(words, job->studio->options->ffmpeg, "-nostdin", "-y", "-v", "level+error", NULL);
    /* A seek would otherwise shift the timestamps, and round them. */
    if (way->seeks[0] || way->seeks[1])
        add_words(words, "-copyts", "-start_at_zero", NULL);
    for (int side = 0; side < 2; side++) {
        if (way->seeks[side])
            add_seek(words, way, side, job);
        add_video_input(words, &job->entry->videos[side]);
    }
    add_words(words, "-lavfi", NULL);
    add_graph(words, job, way);
    vh_text_end_item(words);
    add_words(words, "-map", "[scored]", "-fps_mode", "passthrough", "-f", "null", "-", NULL);
    for (int layer = 0; layer < N_LAYERS; layer++) {
        vh_snprintf(word, sizeof word, "[%s]", layer_names[layer]);
        add_words(words, "-map", word, "-fps_mode", "passthrough", "-f", "rawvideo", NULL);
        add_studio_file(words, job->studio, layer_names[layer], "raw");
    }
}

static bool are_whole(const Job *job)
{
    for (int layer = 0; layer < N_LAYERS; layer++) {
        char path[PATH_MAX];
        struct stat file;
        const int64_t n_pixels = (int64_t)job->stills->width * job->stills->height;
        studio_path(path, job->studio, layer_names[layer], "raw");
        if (stat(path, &file) != 0 || file.st_size != n_pixels * (layer == LAYER_MAP ? 1 : 3))
            return false;
    }
    return true;
}

static bool try_way(const Job *job, const Way *way, VhText *cause)
{
    char path[PATH_MAX];
    VhText words = {0}, said = {0};
    VhLog log = {0};
    bool is_right = false;
    studio_path(path, job->studio, "log", "json");
    unlink(path);
    add_command(&words, job, way);
    if (run_words(&words, NULL, NULL, &said) != 0)
        add_cause(cause, &said);
    else if (are_whole(job) && report_log_read(&log, NULL, path) == 0)
        is_right = witness_agrees(&job->witness, job->shot, &log, job->place, cause);
    else
        vh_text_add(cause, "these videos have no such frame");
    vh_log_free(&log);
    vh_text_free(&words);
    vh_text_free(&said);
    return is_right;
}

static int try_ways(const Job *job, Finder *finder, VhText *cause)
{
    Way ways[MOST_WAYS];
    VhText ignored = {0};
    bool is_found = false;
    const int count = list_ways(ways, job->entry, job->shot, job->firsts, job->history);
    for (int i = 0; i < 2 * count && !is_found && !was_interrupted(); i++) {
        const Way *way = &ways[i % count];
        if ((way->kind == finder->kind) != (i < count))
            continue;
        is_found = try_way(job, way, cause->length ? &ignored : cause);
        finder->kind = is_found ? way->kind : finder->kind;
    }
    vh_text_free(&ignored);
    if (is_found)
        return 0;
    vh_text_add(cause, cause->length && cause->data[cause->length - 1] == '.' ? "" : ".");
    vh_text_add(cause, " Pictures need the videos, flags, filters and features that were scored.");
    return -ESRCH;
}

/* A model has no map. Of VMAF's features, VIF sees the whole frame, where ADM skips its border. */
static const char *choose_map(const Studio *studio, const ReportEntry *entry)
{
    const char *map = map_of_key(entry->key.data);
    if (studio->options->map)
        return studio->options->map;
    return map ? map : vh_key_meaning(entry->key.data, NULL)->rank == VH_KEY_MODEL ? "vif" : "psnr";
}

static int find(Job *job, Finder *finder, VhText *cause)
{
    const char *map = choose_map(job->studio, job->entry);
    if (!choose_witness(&job->witness, job->shot, map)) {
        vh_text_add(cause, "the log has no score by which to check them. Add the feature psnr.");
        return -ESRCH;
    }
    for (int side = 0; side < 2; side++) {
        job->scalings[side] = scaling_of(job->entry, side);
        if (!finder->has_firsts &&
            read_first_frame(&finder->firsts[side], job->studio->options->ffmpeg,
                             &job->entry->videos[side], cause) < 0)
            return -ENOENT;
    }
    finder->has_firsts = true;
    const FirstFrame *reference = &finder->firsts[VH_REFERENCE];
    *job->stills = (Stills){reference->width, reference->height, map,
                            reference->is_hdr || finder->firsts[VH_DISTORTED].is_hdr};
    if (*any_scaling(job)->size) {
        char *end;
        job->stills->width = (int)strtol(any_scaling(job)->size, &end, 10);
        job->stills->height = (int)strtol(end + (*end == 'x'), NULL, 10);
    }
    const double rate = finder->firsts[VH_DISTORTED].rate;
    job->history =
        VH_MAX(history_of(job->witness.metric, rate), history_of(job->stills->map, rate));
    job->place = (int)VH_MIN(job->shot->frame, job->history);
    return try_ways(job, finder, cause);
}

int take_stills(Stills *stills, Finder *finder, const Studio *studio, const ReportEntry *entry,
                const Shot *shot, VhText *cause)
{
    Job job = {studio, entry, shot, finder->firsts, .stills = stills};
    const int status = find(&job, finder, cause);
    finder->has_found |= status == 0;
    finder->has_failed = !finder->has_found;
    return status;
}
