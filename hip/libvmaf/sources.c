/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/sources.h"

VhSource *vh_source_find(const VhSources *all, const char *key)
{
    VhSource *source = all->first;
    while (source && strcmp(source->key, key) != 0)
        source = source->next;
    return source;
}

VhSource *vh_source_find_or_add(VhSources *all, const char *key)
{
    VhSource **link = &all->first;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    if (*link)
        return *link;
    VhSource *source = malloc(sizeof *source);
    if (source)
        *source = (VhSource){.key = strdup(key), .column = -1};
    if (source && source->key)
        return *link = source;
    free(source);
    return NULL;
}

int vh_sources_add_outputs(VhSources *all, VhExtraction *extraction)
{
    for (VhOutputCursor at = {0}; vh_request_next_output(&extraction->request, &at);) {
        VhSource *source = vh_source_find_or_add(all, at.feature->instance->keys[at.output]);
        if (!source)
            return -ENOMEM;
        if (source->extraction || source->model) {
            vh_message(&extraction->messages, VMAFHIP_WARNING, VH_KEY_TAKEN, source->key);
            continue;
        }
        source->extraction = extraction;
        source->feature = at.feature;
        source->output = at.output;
    }
    return 0;
}

int vh_source_get(const VhSources *all, const VhSource *source, unsigned index, double *score)
{
    const unsigned *number = vh_item_at(&all->row_numbers, index, sizeof *number);
    const bool has_cell = source && source->column >= 0 && number && *number;
    *score = has_cell ? vh_table_score(&all->kept, *number - 1, source->column) : VH_MISSING;
    if (!vh_is_missing(*score))
        return 1;
    if (!source || !source->extraction)
        return 0;
    return vh_extraction_score(source->extraction, source->feature, source->output, index, score);
}

int vh_source_keep(VhSources *all, VhSource *source, unsigned index, double score)
{
    VhTable *table = &all->kept;
    unsigned *number = vh_make_item(&all->row_numbers, index, sizeof *number);
    if (!number || (!*number && !vh_table_next_row(table, index)) ||
        (source->column < 0 && vh_table_add_column(table, source->key) < 0))
        return -ENOMEM;
    if (source->column < 0)
        source->column = table->n_columns - 1;
    if (!*number)
        *number = (unsigned)++table->n_rows;
    vh_table_row(table, *number - 1)->scores[source->column] = score;
    return 0;
}

int vh_source_sum(const VhSources *all, const VhSource *source, unsigned first, unsigned last,
                  unsigned step, VhSums *sums)
{
    *sums = (VhSums){0};
    for (int64_t index = vh_round_up(first, step); index <= last; index += step) {
        double score;
        const int status = vh_source_get(all, source, index, &score);
        if (status <= 0)
            return status;
        vh_sums_add(sums, score);
    }
    return 1;
}

void vh_sources_free(VhSources *all)
{
    for (VhSource *next, *source = all->first; source; source = next) {
        next = source->next;
        free(source->key);
        free(source);
    }
    vh_table_free(&all->kept);
    free(all->row_numbers.items);
}
