/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/entry.h"

#include <math.h>
#include <stdlib.h>

#include "log/escape.h"

int vh_entry_init(VhEntry *entry, const char *const *keys, int n_keys, bool max_precision)
{
    entry->n_keys = n_keys;
    entry->max_precision = max_precision;
    entry->numbers = calloc(n_keys, sizeof *entry->numbers);
    entry->texts = (const char **)calloc(n_keys, sizeof *entry->texts);
    if (!entry->numbers || !entry->texts)
        return -ENOMEM;
    for (int k = 0; k < n_keys; k++) {
        entry->texts[k] = entry->numbers[k];
        vh_add_json_string(&entry->keys, keys[k]);
        vh_text_end_item(&entry->keys);
    }
    return entry->keys.failed ? -ENOMEM : 0;
}

int vh_entry_format(VhEntry *entry, int64_t frame, int64_t reference_frame, double time,
                    const double *scores)
{
    char number[VH_NUMBER_SIZE];
    VhText *json = &entry->json;
    vh_text_clear(json);
    vh_text_add(json, "{\"frameNum\":");
    vh_text_add(json, vh_format_short(number, (double)frame));
    if (reference_frame >= 0) {
        vh_text_add(json, ",\"reference_frame\":");
        vh_text_add(json, vh_format_short(number, (double)reference_frame));
    }
    vh_text_add(json, ",\"pts_time\":");
    vh_text_add(json, isfinite(time) ? vh_format_short(number, time) : "null");
    vh_text_add(json, ",\"metrics\":{");
    const char *key = NULL;
    for (int k = 0; (key = vh_text_next_item(&entry->keys, key)); k++) {
        vh_format_score(entry->numbers[k], scores[k], entry->max_precision);
        vh_text_add(json, k ? "," : "");
        vh_text_add(json, key);
        vh_text_add(json, ":");
        vh_text_add(json, isfinite(scores[k]) ? entry->numbers[k] : "null");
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
