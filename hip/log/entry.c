/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/entry.h"

#include <math.h>
#include <stdlib.h>

#include "log/escape.h"

int vh_entry_init(VhEntry *entry, const VhTable *table)
{
    entry->numbers = calloc(table->n_columns, sizeof *entry->numbers);
    entry->texts = (const char **)calloc(table->n_columns, sizeof *entry->texts);
    if (!entry->numbers || !entry->texts)
        return -ENOMEM;
    for (int k = 0; k < table->n_columns; k++) {
        entry->texts[k] = entry->numbers[k];
        vh_add_json_string(&entry->keys, table->keys[k]);
        vh_text_end_item(&entry->keys);
    }
    return entry->keys.failed ? -ENOMEM : 0;
}

int vh_entry_format(VhEntry *entry, const VhLog *log, const VhRow *row)
{
    char number[VH_NUMBER_SIZE];
    VhText *json = &entry->json;
    vh_text_clear(json);
    vh_text_add(json, "{\"frameNum\":");
    vh_text_add(json, vh_format_short(number, (double)row->frame));
    if (log->table.has_reference_frames) {
        vh_text_add(json, ",\"reference_frame\":");
        vh_text_add(json, vh_format_short(number, (double)row->reference_frame));
    }
    vh_text_add(json, ",\"pts_time\":");
    vh_text_add(json, isfinite(row->time) ? vh_format_short(number, row->time) : "null");
    vh_text_add(json, ",\"metrics\":{");
    const char *key = NULL;
    for (int k = 0; (key = vh_text_next_item(&entry->keys, key)); k++) {
        vh_format_score(entry->numbers[k], row->scores[k], log->max_precision);
        vh_text_add(json, k ? "," : "");
        vh_text_add(json, key);
        vh_text_add(json, ":");
        vh_text_add(json, isfinite(row->scores[k]) ? entry->numbers[k] : "null");
    }
    vh_text_add(json, "}}");
    return json->failed ? -ENOMEM : 0;
}

void vh_entry_free(VhEntry *entry)
{
    vh_text_free(&entry->keys);
    vh_text_free(&entry->json);
    free(entry->numbers);
    free((void *)entry->texts);
}
