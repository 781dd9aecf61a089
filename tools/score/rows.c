/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "tools/common/console.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"

static bool locate(Rows *rows, Video *video, const char *name, const char *folder)
{
    VhText beside = {0};
    video->name = distinct_public_name(&rows->urls, name);
    if (folder && !vh_is_absolute(name))
        vh_text_printf(&beside, "%s/%s", folder, name);
    if (beside.length && access(beside.data, F_OK) == 0)
        add_ffmpeg_path(&video->location, beside.data);
    else
        add_ffmpeg_location(&video->location, name);
    const bool whole = video->name && !beside.failed && !video->location.failed;
    vh_text_free(&beside);
    return whole;
}

static void video_free(Video *video)
{
    free(video->name);
    vh_text_free(&video->location);
    vh_text_free(&video->flags);
    vh_text_free(&video->problem);
    json_decref(video->own);
    manifest_free(&video->manifest);
}

/* Rows share a reference only if they read it in the same way. */
static void add_reference_key(VhText *key, const char *name, const json_t *own)
{
    static const char *const columns[] = {"reference_filter", "raw_size", "raw_format", "raw_rate"};
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
        const char *cell = vh_json_text(json_object_get(own, columns[i]));
        vh_text_printf(key, "%zu:%s", strlen(cell), cell);
    }
    vh_text_add(key, name);
}

static Video *find_reference(Rows *rows, const char *key, const char *name, const char *folder,
                             json_t *own)
{
    rows->reference_places = rows->reference_places ? rows->reference_places : json_object();
    const json_t *place = json_object_get(rows->reference_places, key);
    if (place)
        return rows->references[json_integer_value(place)];
    if (json_object_set_new_nocheck(rows->reference_places, key, json_integer(rows->n_references)))
        return NULL;
    Video **list =
        (Video **)realloc((void *)rows->references, (rows->n_references + 1) * sizeof *list);
    if (!list)
        return NULL;
    rows->references = list;
    Video *video = list[rows->n_references] = malloc(sizeof *video);
    if (!video)
        return NULL;
    rows->n_references++;
    *video = (Video){.own = json_incref(own), .info.seconds = NAN};
    return locate(rows, video, name, folder) ? video : NULL;
}

Row row_of(Video *reference, const char *group, json_t *own)
{
    return (Row){.encode = {.own = json_incref(own), .info.seconds = NAN},
                 .reference = reference,
                 .group = group ? strdup(group) : NULL,
                 .kbps = NAN,
                 .bytes = NAN,
                 .comparison = -1};
}

int rows_add(Rows *rows, const char *reference, const char *encode, const char *group,
             const char *folder, json_t *own)
{
    if (rows->count == rows->capacity) {
        Row *items = realloc(rows->items, (2 * rows->count + 1) * sizeof *items);
        if (!items)
            return vh_out_of_memory(&console);
        rows->items = items;
        rows->capacity = 2 * rows->count + 1;
    }
    Row *row = &rows->items[rows->count++];
    VhText key = {0};
    add_reference_key(&key, reference, own);
    *row = row_of(key.failed ? NULL : find_reference(rows, key.data, reference, folder, own), group,
                  own);
    vh_text_free(&key);
    rows->has_groups |= group != NULL;
    if (!locate(rows, &row->encode, encode, folder) || !row->reference || (group && !row->group))
        return vh_out_of_memory(&console);
    return 0;
}

void row_reset(Row *row)
{
    vh_values_free(&row->scores);
    vh_warnings_free(&row->warnings);
    vh_text_free(&row->errors);
    json_decref(row->match);
    json_decref(row->events);
    json_decref(row->models);
    json_decref(row->segments);
    report_entry_free(&row->entry);
    row->match = row->events = row->models = row->segments = NULL;
    row->entry = (ReportEntry){0};
    row->doubt = VH_NO_WEIGHT;
    row->n_frames = 0;
    row->state = ROW_WAITING;
}

void row_free(Row *row)
{
    video_free(&row->encode);
    free(row->group);
    row_reset(row);
    vh_text_free(&row->gates[0]);
    vh_text_free(&row->gates[1]);
    vh_gates_free(&row->segment_gates);
    vh_text_free(&row->known_match);
    vh_text_free(&row->log_path);
    json_decref(row->settings);
}

void rows_free(Rows *rows)
{
    for (int i = 0; i < rows->count; i++)
        row_free(&rows->items[i]);
    for (int i = 0; i < rows->n_references; i++) {
        video_free(rows->references[i]);
        free(rows->references[i]);
    }
    free(rows->items);
    free((void *)rows->references);
    json_decref(rows->reference_places);
    json_decref(rows->urls);
}

bool row_is_still(const Row *row)
{
    if (!row->n_frames)
        return row->encode.info.is_picture && row->encode.file_bytes > 0;
    return row->n_frames == 1 && (row->encode.info.is_picture || row->reference->info.is_picture);
}

double row_kbps(const Row *row)
{
    return row_is_still(row) ? NAN : row->kbps;
}

double row_bytes(const Row *row)
{
    return row_is_still(row) && row->encode.file_bytes > 0 ? row->encode.file_bytes : row->bytes;
}

double row_bpp(const Row *row)
{
    const MediaInfo *info = &row->encode.info;
    return row_is_still(row) && info->width ? 8 * row_bytes(row) / info->width / info->height : NAN;
}

double row_score(const Row *row, const char *key)
{
    return vh_values_get(&row->scores, key, NAN);
}

const char *row_status(const Row *row)
{
    if (row->state == ROW_SCORED)
        return row->errors.length ? "missed" : "passed";
    return row->state == ROW_PARTIAL ? "partial" : "failed";
}

bool row_has_scores(const Row *row)
{
    return row->state == ROW_SCORED || row->state == ROW_PARTIAL;
}

void row_fail_to_read(Row *row, const Video *video, const char *cause)
{
    row->state = ROW_FAILED;
    if (video == row->reference)
        row_add_error(row, "cannot read its reference '%s': %s", video->name, cause);
    else
        row_add_error(row, "cannot read it: %s", cause);
}

void row_join_errors(VhText *text, const Row *row, const char *between)
{
    for (const char *error = NULL; (error = vh_text_next_item(&row->errors, error));)
        vh_text_printf(text, "%s%s", text->length ? between : "", error);
}
