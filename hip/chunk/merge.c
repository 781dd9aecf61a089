/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "chunk/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "chunk/chunk.h"
#include "log/matched.h"
#include "scores/scoresheet.h"

typedef struct Merger {
    const VmafHipMessages *messages;
    int n_chunks;
    VhChunk *chunks; /* by start_frame, once loaded */
    VhRequest request;
    VhScoresheet sheet;
} Merger;

static int by_start_frame(const void *a, const void *b)
{
    const int64_t x = ((const VhChunk *)a)->run.start_frame;
    const int64_t y = ((const VhChunk *)b)->run.start_frame;
    return (x > y) - (x < y);
}

static int load_chunks(Merger *m, const char *const *paths, int count)
{
    if (count < 1 || !paths)
        return vh_fail(m->messages, -EINVAL, "there is no chunk to merge");
    m->chunks = calloc(count, sizeof *m->chunks);
    if (!m->chunks)
        return vh_out_of_memory(m->messages);
    m->n_chunks = count;
    for (int i = 0; i < count; i++) {
        if (!paths[i])
            return vh_fail(m->messages, -EINVAL, "the path of chunk %d is NULL", i);
        const int status = vh_chunk_read(&m->chunks[i], paths[i], m->messages);
        if (status < 0)
            return status;
    }
    qsort(m->chunks, count, sizeof *m->chunks, by_start_frame);
    return 0;
}

static bool agree(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

/* Only the first chunk tells how the title's frames meet. */
static bool match_alike(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"turn", "distorted_crop", "reference_crop", "range",
                                       "matrix"};
    for (size_t i = 0; i < VH_COUNT(keys); i++)
        if (!agree(json_object_get(a, keys[i]), json_object_get(b, keys[i])))
            return false;
    return true;
}

static int check_settings(const Merger *m, const VhChunk *chunk)
{
    const VhChunk *first = &m->chunks[0];
    const char *name, *differs = NULL;
    json_t *value;
    json_object_foreach(first->settings, name, value)
    {
        if (!differs && !agree(value, json_object_get(chunk->settings, name)))
            differs = name;
    }
    for (VhMember member = VH_MEMBER_CONVERSION; member < VH_MEMBER_MATCH && !differs; member++)
        if (!agree(first->log.members[member], chunk->log.members[member]))
            differs = vh_member_names[member];
    if (!differs)
        return 0;
    return vh_fail(m->messages, -EINVAL,
                   "the chunks '%s' and '%s' were made with other settings: they differ in \"%s\"",
                   first->path, chunk->path, differs);
}

/* A chunk that was made by hand, or by the first release, may have no id. */
static int check_titles(const Merger *m)
{
    const VhChunk *named = NULL;
    for (const VhChunk *chunk = m->chunks; chunk < m->chunks + m->n_chunks; chunk++) {
        if (!*chunk->run.title_id)
            continue;
        if (named && strcmp(named->run.title_id, chunk->run.title_id) != 0)
            return vh_fail(m->messages, -EINVAL,
                           "the chunks '%s' and '%s' are of different videos, or of plans that "
                           "filter or pair them differently",
                           named->path, chunk->path);
        named = chunk;
    }
    return 0;
}

static int check_place(const Merger *m, const VhChunk *chunk)
{
    const VhChunkRun *run = &chunk->run;
    const int64_t expected = chunk == m->chunks ? 0 : chunk[-1].run.end_frame;
    if (run->failed)
        return vh_fail(m->messages, -EINVAL, "the chunk '%s' is from a run that failed",
                       chunk->path);
    if (run->start_frame > expected)
        return vh_fail(m->messages, -EINVAL,
                       "there is a gap: no chunk has frames %" PRId64 " to %" PRId64
                       ", before '%s'",
                       expected, run->start_frame - 1, chunk->path);
    if (run->start_frame < expected)
        return vh_fail(m->messages, -EINVAL,
                       "the chunks '%s' and '%s' overlap, from frame %" PRId64, chunk[-1].path,
                       chunk->path, run->start_frame);
    return 0;
}

/* A chunk begins without knowing what the one before it has met. */
static int check_pairs(const Merger *m, const VhChunk *chunk, VhAllowed allowed)
{
    if (!match_alike(m->chunks[0].log.members[VH_MEMBER_MATCH],
                     chunk->log.members[VH_MEMBER_MATCH]))
        return vh_fail(
            m->messages, -EINVAL,
            "the chunks '%s' and '%s' differ in \"match\": they crop, turn or convert "
            "the pictures differently. Make them with one plan, or score this title in one run.",
            m->chunks[0].path, chunk->path);
    /* Only a plan's chunks are sure to number the reference's frames alike. */
    if (chunk > m->chunks && *chunk->run.title_id && *chunk[-1].run.title_id &&
        chunk->run.seams[0] != chunk[-1].run.seams[1])
        return vh_fail(m->messages, -EINVAL,
                       "the chunks '%s' and '%s' pair the frames differently where they meet, as "
                       "after a drop or a freeze. Score this title in one run.",
                       chunk[-1].path, chunk->path);
    const json_t *events = chunk->log.members[VH_MEMBER_EVENTS];
    const json_t *last = json_array_get(events, json_array_size(events) - 1);
    const double end = json_number_value(json_object_get(last, "frameNum")) +
                       json_number_value(json_object_get(last, "frames"));
    if (vh_json_is(json_object_get(last, "kind"), "freeze") &&
        end >= (double)chunk->run.end_frame && !chunk->run.title_ended)
        return vh_fail(
            m->messages, -EINVAL,
            "a freeze goes on past the end of the chunk '%s'. Score this title in one run.",
            chunk->path);
    for (int i = 0; i < chunk->log.warnings.count; i++) {
        const VhWarning *warning = &chunk->log.warnings.items[i];
        if (!strcmp(warning->code, "misaligned") && vh_weight_of(warning->code, allowed) &&
            m->n_chunks > 1)
            return vh_fail(
                m->messages, -EINVAL,
                "the chunk '%s' is out of line, so the chunks would not give what one run does: %s",
                chunk->path, warning->text);
    }
    return 0;
}

static int check_end(const Merger *m)
{
    const VhChunk *last = &m->chunks[m->n_chunks - 1];
    if (!last->run.title_ended)
        return vh_fail(m->messages, -EINVAL,
                       "there is a gap: the title goes on after '%s', from frame %" PRId64
                       ". A chunk is missing, or that one was stopped.",
                       last->path, last->run.end_frame);
    for (const VhChunk *chunk = m->chunks; chunk <= last; chunk++)
        if (chunk->run.assumed_length && chunk->run.assumed_length != last->run.end_frame)
            return vh_fail(m->messages, -EINVAL,
                           "the chunk '%s' lacks its margin: its input ended before frame %" PRId64
                           ", which its scores depend on",
                           chunk->path, chunk->run.assumed_length);
    return 0;
}

/* Settings go first, since another version also makes other ids for one title. */
static int check_chunks(const Merger *m, const char *allow)
{
    VhAllowed allowed = 0;
    for (int i = 0; i < m->n_chunks; i++)
        if (check_settings(m, &m->chunks[i]) < 0)
            return -EINVAL;
    if (vh_allow_parse(&allowed, allow, m->messages) < 0 || check_titles(m) < 0)
        return -EINVAL;
    for (int i = 0; i < m->n_chunks; i++)
        if (check_place(m, &m->chunks[i]) < 0 || check_pairs(m, &m->chunks[i], allowed) < 0)
            return -EINVAL;
    return check_end(m);
}

static int add_notes(Merger *m, const VhChunk *chunk)
{
    VhNamedValues *notes = &m->sheet.log.notes;
    for (int i = 0; i < chunk->log.notes.count; i++) {
        const VhNamedValue *note = &chunk->log.notes.items[i];
        const VhNamedValue *earlier = vh_values_find(notes, note->name);
        /* A chunk that has not seen the title's start counts only those at its end. */
        if (earlier && !strcmp(note->name, VH_UNSCORED)) {
            const double before =
                chunk->run.start_frame > VMAFHIP_MARGIN_BEFORE ? earlier->value : 0;
            vh_values_set(notes, note->name, before + note->value);
        } else if (earlier && !strcmp(note->name, VH_RESCORED)) {
            vh_values_set(notes, note->name, earlier->value + note->value);
        } else if (earlier && earlier->value != note->value)
            vh_message(&m->sheet.messages, VMAFHIP_WARNING,
                       "'%s' has %s %g, but an earlier chunk has %g, which the log keeps",
                       chunk->path, note->name, note->value, earlier->value);
        if (!earlier && vh_values_set(notes, note->name, note->value) < 0)
            return vh_out_of_memory(m->messages);
    }
    return 0;
}

/* Each chunk names the first of its own frames that shows a fault, so numbers do not count. */
static bool say_the_same(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    for (;; a++, b++) {
        a += strspn(a, digits);
        b += strspn(b, digits);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* What a job said may lie unread on another machine. */
static void repeat_warnings(Merger *m, const VhChunk *chunk)
{
    VhWarnings *merged = &m->sheet.log.warnings;
    const int n_earlier = merged->count;
    VhText events = {0};
    vh_describe_events(&events, m->sheet.log.members[VH_MEMBER_EVENTS]);
    for (int i = 0; i < chunk->log.warnings.count; i++) {
        const VhWarning *warning = &chunk->log.warnings.items[i];
        const bool is_of_events = events.length && !strcmp(warning->code, "frames");
        const char *text = is_of_events ? events.data : warning->text;
        int earlier = 0;
        while (earlier < n_earlier && !say_the_same(merged->items[earlier].text, text))
            earlier++;
        if (earlier < n_earlier)
            continue;
        vh_warnings_add(merged, warning->code, text);
        vh_message(m->messages, VMAFHIP_WARNING, "'%s': %s", chunk->path, text);
    }
    merged->failed |= events.failed;
    vh_text_free(&events);
}

/* Each one once. The caller frees the list, which is NULL if memory is short. */
static char *list_names(const Merger *m, VhMember member)
{
    VhText names = {0};
    for (const VhChunk *chunk = m->chunks; chunk < m->chunks + m->n_chunks; chunk++) {
        const VhChunk *first = m->chunks;
        while (!agree(first->log.members[member], chunk->log.members[member]))
            first++;
        if (first == chunk)
            vh_text_list(&names, vh_log_text(&chunk->log, member));
    }
    return vh_text_take(&names);
}

static int add_members(Merger *m)
{
    VhLog *log = &m->sheet.log;
    for (VhMember member = VH_MEMBER_CONVERSION; member < VH_MEMBER_EVENTS; member++)
        log->members[member] = json_incref(m->chunks[0].log.members[member]);
    for (int i = 0; i < m->n_chunks; i++) {
        json_t *events = m->chunks[i].log.members[VH_MEMBER_EVENTS];
        if (json_array_size(events) && !log->members[VH_MEMBER_EVENTS])
            log->members[VH_MEMBER_EVENTS] = json_array();
        if (json_array_size(events) && json_array_extend(log->members[VH_MEMBER_EVENTS], events))
            return vh_out_of_memory(m->messages);
    }
    char *backends = list_names(m, VH_MEMBER_BACKEND), *devices = list_names(m, VH_MEMBER_DEVICE);
    const bool whole = backends && devices && vh_log_set_machine(log, backends, devices) == 0;
    free(backends);
    free(devices);
    return whole ? 0 : vh_out_of_memory(m->messages);
}

static int describe_title(Merger *m)
{
    VhLog *log = &m->sheet.log;
    double seconds = 0;
    int status = add_members(m) ?: vh_chunk_restore_request(&m->chunks[0], &m->request);
    for (int i = 0; i < m->n_chunks && status == 0; i++) {
        const VhChunk *chunk = &m->chunks[i];
        seconds += chunk->run.seconds;
        log->table.has_reference_frames |= chunk->log.table.has_reference_frames;
        repeat_warnings(m, chunk);
        status = vh_chunk_add_totals(chunk, &m->request);
    }
    if (status < 0)
        return status;
    log->width = m->request.geometry.width[0];
    log->height = m->request.geometry.height[0];
    log->fps = (double)m->chunks[m->n_chunks - 1].run.end_frame / seconds;
    log->table.frame_step = m->chunks[0].log.table.frame_step;
    status = vh_chunk_add_columns(&m->chunks[0], &log->table, m->messages);
    return status < 0 ? status : vh_request_aggregate(&m->request, &log->table.aggregates);
}

/* Frees the chunk's table. A tool that sorts JSON may have put its keys in another order. */
static int move_rows(Merger *m, VhTable *from)
{
    VhTable *table = &m->sheet.log.table;
    int *columns = calloc(table->n_columns, sizeof *columns);
    if (!columns)
        return vh_out_of_memory(m->messages);
    for (int c = 0; c < table->n_columns; c++)
        columns[c] = vh_table_find(from, table->keys[c]);
    int status = 0;
    for (int64_t i = 0; i < from->n_rows && status == 0; i++) {
        VhRow *row = vh_table_next_row(table, 0);
        if (row)
            *row = *vh_table_row(from, i);
        for (int c = 0; row && c < table->n_columns; c++)
            row->scores[c] = vh_table_score(from, i, columns[c]);
        status = row ? vh_scoresheet_add_row(&m->sheet) : vh_out_of_memory(m->messages);
    }
    free(columns);
    vh_table_free(from);
    return status;
}

static int join(Merger *m, const VmafHipMerge *merge)
{
    const VmafHipConfig config = {
        .pool = merge->pool ? merge->pool : m->chunks[0].pool,
        .fail_below = merge->fail_below,
        .fail_above = merge->fail_above,
        .log_format = merge->log_format,
        .max_precision = merge->max_precision,
        .strict = merge->strict,
        .allow = merge->allow,
        .names_flags = merge->names_flags,
    };
    int status = vh_scoresheet_configure(&m->sheet, &config, &m->request.warnings);
    if (status == 0 && m->sheet.log.format == VH_LOG_CHUNK)
        return vh_fail(m->messages, -EINVAL, "a merged log is no chunk: choose another format");
    if (status == 0)
        status = describe_title(m);
    if (status == 0)
        status = vh_scoresheet_open(&m->sheet, merge->log_path);
    for (int i = 0; i < m->n_chunks && status == 0; i++)
        status = move_rows(m, &m->chunks[i].log.table);
    /* After the frames, where a single run learns how many went unscored. */
    for (int i = 0; i < m->n_chunks && status == 0; i++)
        status = add_notes(m, &m->chunks[i]);
    VhText line = {0};
    vh_describe_match(&line, m->sheet.log.members[VH_MEMBER_MATCH]);
    if (status == 0 && line.length)
        vh_message(m->messages, VMAFHIP_INFO, "Matched: %s.", line.data);
    vh_text_free(&line);
    return status < 0 ? status : vh_scoresheet_conclude(&m->sheet, NULL);
}

/* The merge's own warnings go into the log too. */
static void pass_on(void *merger, VmafHipLevel level, const char *text)
{
    Merger *m = merger;
    if (level == VMAFHIP_WARNING)
        vh_warnings_add(&m->sheet.log.warnings, VH_ADVICE, text);
    vh_message(m->messages, level, "%s", text);
}

int vh_merge(const VmafHipMerge *merge)
{
    Merger m = {
        .messages = &merge->messages,
        .request.messages = merge->messages,
        .sheet.messages = {pass_on, &m},
    };
    int status = load_chunks(&m, merge->chunk_paths, merge->n_chunks);
    if (status == 0)
        status = check_chunks(&m, merge->allow);
    if (status == 0)
        status = join(&m, merge);
    const VhWarnings *warnings = &m.sheet.log.warnings;
    for (int i = 0; merge->on_warning && i < warnings->count; i++)
        merge->on_warning(merge->messages.opaque, warnings->items[i].code, warnings->items[i].text);
    for (int i = 0; i < m.n_chunks; i++)
        vh_chunk_free(&m.chunks[i]);
    free(m.chunks);
    vh_scoresheet_free(&m.sheet);
    vh_request_free(&m.request);
    return status;
}
