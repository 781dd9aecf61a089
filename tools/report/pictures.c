/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/pictures.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "compute/portable.h"
#include "tools/common/console.h"
#include "tools/common/programs.h"
#include "tools/common/scratch.h"
#include "tools/report/packing.h"
#include "tools/report/script_json.h"

/* In bytes. The first holds the smallest pictures of pure noise, the second a note. */
enum { LEAST_FOR_A_MOMENT = 450000, FOR_TEXT = 8000 };

typedef struct Turn {
    int entry, rank;
    double quality;
} Turn;

typedef struct Gallery {
    const ReportEntry *entries;
    Studio studio;
    Finder *finders; /* for each entry */
    int plan;        /* the last moment's */
    VhText moments, notes;
} Gallery;

/* Each encode's worst moment comes before any second one. */
static int by_urgency(const void *a, const void *b)
{
    const Turn *p = a, *q = b;
    if (p->rank != q->rank)
        return p->rank - q->rank;
    return p->quality == q->quality ? p->entry - q->entry : p->quality > q->quality ? 1 : -1;
}

static void add_note(Gallery *g, Turn turn, const VhText *cause)
{
    const ReportEntry *entry = &g->entries[turn.entry];
    char note[FOR_TEXT / 8];
    vh_snprintf(note, sizeof note, "no pictures of frame %" PRId64 ": %s",
                entry->shots[turn.rank].frame, vh_text_string(cause));
    vh_message(&console, VMAFHIP_WARNING, "%s: %s", entry->label, note);
    vh_text_printf(&g->notes, "%s{\"entry\":%d", g->notes.length ? "," : "", turn.entry);
    script_add_string_member(&g->notes, "text", note);
    vh_text_add(&g->notes, "}");
}

static int add_moment(Gallery *g, Turn turn, size_t share, VhText *cause)
{
    const ReportEntry *entry = &g->entries[turn.entry];
    const Shot *shot = &entry->shots[turn.rank];
    Stills stills;
    VhText packed = {0};
    int status = take_stills(&stills, &g->finders[turn.entry], &g->studio, entry, shot, cause);
    if (status == 0)
        status = pack_stills(&packed, &stills, &g->studio, share, &g->plan, cause);
    if (status == 0) {
        vh_text_printf(&g->moments, "%s{\"entry\":%d,\"rank\":%d,\"row\":%" PRId64 ",\"isHdr\":%s",
                       g->moments.length ? ",\n" : "", turn.entry, turn.rank, shot->row,
                       stills.is_hdr ? "true" : "false");
        script_add_string_member(&g->moments, "key", entry->key.data);
        script_add_string_member(&g->moments, "map", stills.map);
        vh_text_append(&g->moments, packed.data, packed.length);
        vh_text_add(&g->moments, "}");
    }
    vh_text_free(&packed);
    return status;
}

static int take_turns(Gallery *g, const Turn *turns, int count, size_t budget)
{
    int status = 0;
    for (int i = 0; i < count && status == 0 && !was_interrupted(); i++) {
        const Finder *finder = &g->finders[turns[i].entry];
        const size_t used = VH_MIN(g->moments.length + g->notes.length + FOR_TEXT, budget);
        const size_t share = VH_MAX((budget - used) / (count - i), FOR_TEXT) - FOR_TEXT;
        VhText cause = {0};
        const int outcome = finder->has_failed ? 0 : add_moment(g, turns[i], share, &cause);
        if (outcome == -ENOMEM)
            status = vh_out_of_memory(&console);
        else if (was_interrupted())
            status = g->studio.options->needs_videos ? vh_fail(&console, -EINTR, "stopped") : 0;
        else if (outcome == -ENOENT && g->studio.options->needs_videos)
            status = vh_fail(&console, outcome, "%s", vh_text_string(&cause));
        else if (outcome < 0)
            add_note(g, turns[i], &cause);
        vh_text_free(&cause);
    }
    return status;
}

int report_add_pictures(VhText *out, const ReportEntry *entries, int n_entries,
                        const PictureOptions *options, size_t budget)
{
    Gallery g = {.entries = entries,
                 .studio.options = options,
                 .finders = calloc(n_entries, sizeof *g.finders)};
    Turn *turns = calloc(n_entries, MOST_SHOTS * sizeof *turns);
    int status =
        g.finders && turns ? make_scratch_folder(g.studio.folder) : vh_out_of_memory(&console);
    if (status == 0) {
        int count = 0;
        for (int i = 0; i < n_entries; i++)
            for (int rank = 0; rank < entries[i].n_shots; rank++)
                turns[count++] = (Turn){i, rank, entries[i].shots[rank].quality};
        qsort(turns, count, sizeof *turns, by_urgency);
        const int n_taken = VH_MIN(count, (int)(budget / LEAST_FOR_A_MOMENT));
        if (n_taken && isatty(STDERR_FILENO))
            vh_message(&console, VMAFHIP_INFO, "Making pictures of the %d worst moment(s)...",
                       n_taken);
        status = take_turns(&g, turns, n_taken, budget);
        remove_scratch_folder(g.studio.folder);
        vh_text_printf(out, "{\"leftOut\":%d,\"palette\":", count - n_taken);
        add_palette(out);
        vh_text_printf(out, ",\"notes\":[%s],\"moments\":[", vh_text_string(&g.notes));
        vh_text_add(out, vh_text_string(&g.moments));
        vh_text_add(out, "]}");
        out->failed |= g.notes.failed || g.moments.failed;
    }
    vh_text_free(&g.moments);
    vh_text_free(&g.notes);
    free(g.finders);
    free(turns);
    return status;
}
