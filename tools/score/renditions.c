/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/renditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "tools/common/argv.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"

/* A variant goes by the path or the URL of its own playlist. */
static void add_variant_name(VhText *name, const Video *master, const char *uri)
{
    const bool is_remote = is_url(master->location.data);
    const char *base = master->name, *host = strstr(base, "://");
    size_t kept = vh_folder_length(base);
    if (is_url(uri) || (*uri == '/' && !(is_remote && host)))
        kept = 0;
    else if (*uri == '/')
        kept = uri[1] == '/' ? (size_t)(host + 1 - base) : host + 3 + strcspn(host + 3, "/") - base;
    vh_text_printf(name, "%.*s%s", (int)kept, base, uri);
}

static char *name_rendition(Rows *rows, const Video *master, const Rendition *rendition)
{
    VhText name = {0};
    if (!master->manifest.is_dash) {
        add_variant_name(&name, master, rendition->name);
    } else {
        vh_text_add(&name, master->name);
        const size_t start = name.length;
        if (master->manifest.count > 1)
            vh_text_printf(&name, " [%s]", rendition->name);
        /* Logs and baselines go by what follows the last slash. */
        for (char *c = name.data + start; !name.failed && (c = strpbrk(c, VH_SEPARATORS));)
            *c = '_';
    }
    char *public = name.failed ? NULL : distinct_public_name(&rows->urls, name.data);
    vh_text_free(&name);
    return public;
}

static void choose_rendition(Video *video, const Manifest *manifest, int index)
{
    char number[16];
    vh_snprintf(number, sizeof number, "%d", index);
    argv_add(&video->flags, "-rendition", number, NULL);
    /* For the commands that we print: ffmpeg loses the segments of a relative path. */
    if (manifest->is_dash && !is_url(video->location.data)) {
        VhText path = {0};
        add_absolute_path(&path, path_of_location(video->location.data));
        vh_text_free(&video->location);
        video->location = path;
    }
}

static bool make_row(Rows *rows, Row *row, const Row *master, int index)
{
    const Video *from = &master->encode;
    const Rendition *rendition = &from->manifest.renditions[index];
    *row = row_of(master->reference, master->group, from->own);
    Video *video = &row->encode;
    video->name = name_rendition(rows, from, rendition);
    video->filter = from->filter;
    video->needs_probe = true;
    video->rendition = index;
    video->may_be_audio = rendition->may_be_audio;
    vh_text_add(&video->location, from->location.data);
    argv_append(&video->flags, &from->flags);
    if (!video->location.failed)
        choose_rendition(video, &from->manifest, index);
    return video->name && video->location.length && !video->location.failed &&
           !video->flags.failed && (row->group || !master->group);
}

int add_renditions(Rows *rows)
{
    for (int i = 0; i < rows->n_references; i++) {
        Video *reference = rows->references[i];
        if (reference->manifest.count)
            choose_rendition(reference, &reference->manifest, manifest_best(&reference->manifest));
    }
    int count = 0;
    for (int i = 0; i < rows->count; i++)
        count += VH_MAX(rows->items[i].encode.manifest.count, 1);
    Row *items = count ? calloc(count, sizeof *items) : NULL, *next = items;
    if (!items)
        return -ENOMEM;
    bool whole = true;
    for (Row *row = rows->items; row < rows->items + rows->count; row++) {
        for (int i = 0; i < row->encode.manifest.count; i++)
            whole &= make_row(rows, next++, row, i);
        if (row->encode.manifest.count)
            row_free(row);
        else
            *next++ = *row;
    }
    free(rows->items);
    rows->items = items;
    rows->count = rows->capacity = count;
    return whole ? 0 : -ENOMEM;
}

void drop_audio_renditions(Rows *rows)
{
    int kept = 0;
    bool has_row = false; /* of this playlist */
    for (int i = 0; i < rows->count; i++) {
        const Video *video = &rows->items[i].encode;
        const bool is_last = i + 1 == rows->count || !rows->items[i + 1].encode.rendition;
        has_row &= video->rendition > 0;
        if (video->may_be_audio && video->is_audio && (has_row || !is_last)) {
            row_free(&rows->items[i]);
        } else {
            rows->items[kept++] = rows->items[i];
            has_row = true;
        }
    }
    rows->count = kept;
}
