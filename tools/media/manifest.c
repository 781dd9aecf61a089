/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/manifest.h"

#include <stdlib.h>
#include <string.h>

int manifest_add(Manifest *m, Rendition rendition, const char *name, size_t length, VhText *cause)
{
    if (m->count == MOST_RENDITIONS) {
        vh_text_printf(cause, "it lists more than %d renditions", MOST_RENDITIONS);
        return -EINVAL;
    }
    Rendition *list = realloc(m->renditions, (m->count + 1) * sizeof *list);
    if (!list)
        return -ENOMEM;
    m->renditions = list;
    rendition.name = strndup(name, length);
    list[m->count] = rendition;
    m->count += rendition.name != NULL;
    return rendition.name ? 0 : -ENOMEM;
}

void manifest_note_entry(Manifest *m, Span span)
{
    m->has_entries = true;
    vh_text_append(&m->spans, (const char *)&span, sizeof span);
}

static int by_start(const void *a, const void *b)
{
    const size_t first = ((const Edit *)a)->span.start, second = ((const Edit *)b)->span.start;
    return (first > second) - (first < second);
}

void manifest_keep_only(const Manifest *m, int rendition, char *text, size_t size, VhText *kept)
{
    Rendition own = m->renditions[rendition];
    for (size_t at = 0; at < m->spans.length; at += sizeof(Span)) {
        Span span;
        memcpy(&span, m->spans.data + at, sizeof span);
        if (span.start > own.span.start || span.end < own.span.end)
            memset(text + span.start, '\n', span.end - span.start);
    }
    qsort(own.edits, MOST_EDITS, sizeof *own.edits, by_start);
    size_t copied = 0;
    for (const Edit *edit = own.edits; edit < own.edits + MOST_EDITS; edit++) {
        if (edit->span.start < copied)
            continue;
        vh_text_append(kept, text + copied, edit->span.start - copied);
        vh_text_add(kept, edit->text);
        copied = edit->span.end;
    }
    vh_text_append(kept, text + copied, size - copied);
}

int manifest_best(const Manifest *m)
{
    int best = 0;
    for (int i = 1; i < m->count; i++)
        best = m->renditions[i].bandwidth > m->renditions[best].bandwidth ? i : best;
    return best;
}

void manifest_free(Manifest *m)
{
    for (int i = 0; i < m->count; i++)
        free(m->renditions[i].name);
    free(m->renditions);
    vh_text_free(&m->spans);
    *m = (Manifest){0};
}
