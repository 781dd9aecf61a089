/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/series.h"

typedef struct Kept {
    double score;
    bool is_there;
} Kept;

VhSeries *vh_series_find(VhSeries *list, const char *key)
{
    while (list && strcmp(list->key, key) != 0)
        list = list->next;
    return list;
}

VhSeries *vh_series_find_or_add(VhSeries **list, const char *key)
{
    while (*list && strcmp((*list)->key, key) != 0)
        list = &(*list)->next;
    if (*list)
        return *list;
    VhSeries *series = calloc(1, sizeof *series);
    if (series)
        series->key = strdup(key);
    if (series && series->key)
        return *list = series;
    free(series);
    return NULL;
}

static int add_outputs(VhSeries **list, VhExtraction *extraction, unsigned late)
{
    for (const VhFeature *f = extraction->request.features; f; f = f->next) {
        const VhNeeds *needs = &f->instance->needs;
        for (int i = 0; i < needs->n_outputs; i++) {
            if ((needs->outputs[i].flags & VH_OUTPUT_LATE) != late)
                continue;
            VhSeries *series = vh_series_find_or_add(list, f->instance->keys[i]);
            if (!series)
                return -ENOMEM;
            if (series->extraction || series->model) {
                vh_message(&extraction->messages, VMAFHIP_WARNING,
                           "two features give the key %s; the log has the first one's",
                           series->key);
                continue;
            }
            series->extraction = extraction;
            series->feature = f;
            series->output = i;
        }
    }
    return 0;
}

int vh_series_add_outputs(VhSeries **list, VhExtraction *extraction)
{
    const int status = add_outputs(list, extraction, 0);
    return status < 0 ? status : add_outputs(list, extraction, VH_OUTPUT_LATE);
}

int vh_series_get(const VhSeries *series, unsigned index, double *score)
{
    const Kept *kept = series ? vh_item_at(&series->kept, index, sizeof *kept) : NULL;
    if (kept && kept->is_there) {
        *score = kept->score;
        return 1;
    }
    if (!series || !series->extraction)
        return 0;
    return vh_extraction_score(series->extraction, series->feature, series->output, index, score);
}

int vh_series_keep(VhSeries *series, unsigned index, double score)
{
    Kept *kept = vh_make_item(&series->kept, index, sizeof *kept);
    if (!kept)
        return -ENOMEM;
    *kept = (Kept){score, true};
    return 0;
}

int vh_series_tabulate(const VhSeries *series, unsigned first, unsigned last, unsigned step,
                       VhTable *table, unsigned *missing)
{
    if (vh_table_add_column(table, "") < 0)
        return -ENOMEM;
    for (int64_t index = vh_round_up(first, step); index <= last; index += step) {
        double *row = vh_table_next_row(table);
        const int status = row ? vh_series_get(series, index, &row[1]) : -ENOMEM;
        if (status <= 0) {
            *missing = index;
            return status;
        }
        vh_table_commit_row(table);
    }
    return 1;
}

void vh_series_free(VhSeries *list)
{
    for (VhSeries *next; list; list = next) {
        next = list->next;
        free(list->key);
        free(list->kept.items);
        free(list);
    }
}
