/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames of a log that is being read, whatever its format. */
#include <math.h>

#include "log/read.h"

enum { MAX_KEYS = 2000 };

int vh_field_named(const char *name)
{
    if (!strcmp(name, "frameNum"))
        return VH_FIELD_FRAME;
    if (!strcmp(name, "reference_frame"))
        return VH_FIELD_REFERENCE;
    return strcmp(name, "pts_time") ? VH_FIELD_NONE : VH_FIELD_TIME;
}

int vh_column_named(VhTable *table, const char *key, int64_t place, VhFault *fault)
{
    const bool is_there = place < table->n_columns && !strcmp(table->keys[place], key);
    const int column = is_there ? (int)place : vh_table_find(table, key);
    if (column >= 0)
        return column;
    if (table->n_columns == MAX_KEYS)
        vh_fault_expect(fault, "no further kind of score");
    else
        vh_fault_check_memory(fault, vh_table_add_column(table, key) < 0);
    return fault->expected ? VH_FIELD_NONE : table->n_columns - 1;
}

void vh_frame_begin(VhTable *table, VhFault *fault)
{
    vh_fault_check_memory(fault, !fault->expected && !vh_table_next_row(table, -1));
}

void vh_frame_set(VhTable *table, int field, double value, VhFault *fault)
{
    if (fault->expected || field == VH_FIELD_NONE || vh_is_missing(value))
        return;
    VhRow *row = vh_table_row(table, table->n_rows);
    if (field >= 0 && !vh_is_missing(row->scores[field]))
        vh_fault_expect(fault, "each score only once in a frame");
    else if (field >= 0)
        row->scores[field] = value;
    else if (field == VH_FIELD_TIME)
        row->time = value;
    else if (value >= 0 && value < 1e15 && value == floor(value))
        *(field == VH_FIELD_FRAME ? &row->frame : &row->reference_frame) = (int64_t)value;
    else
        vh_fault_expect(fault, "a whole frameNum or reference_frame");
}

void vh_frame_end(VhTable *table, VhFault *fault)
{
    if (fault->expected)
        return;
    const VhRow *row = vh_table_row(table, table->n_rows);
    if (row->frame < 0) {
        vh_fault_expect(fault, "a frame with a frameNum");
    } else if (table->n_rows && row->frame <= vh_table_row(table, table->n_rows - 1)->frame) {
        vh_fault_expect(fault, "a higher frameNum than the last");
    } else {
        table->has_reference_frames |= row->reference_frame >= 0;
        vh_table_commit_row(table);
    }
}
