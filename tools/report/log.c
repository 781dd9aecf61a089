/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/job.h"

enum { MAX_KEYS = 2000, FIRST_CAPACITY = 256 };
static const double max_frame_number = 1e15;

static bool refuse(ReportLog *log, const char *expected)
{
    log->expected = expected;
    return false;
}

static bool lack_memory(ReportLog *log)
{
    log->out_of_memory = true;
    return refuse(log, "memory");
}

static bool grow_column(ReportColumn *column, int64_t from, int64_t to)
{
    double *values = realloc(column->values, to * sizeof *values);
    if (!values)
        return false;
    for (int64_t row = from; row < to; row++)
        values[row] = NAN;
    column->values = values;
    return true;
}

static bool add_column(ReportLog *log, const char *key)
{
    ReportColumn *columns = realloc(log->columns, (log->n_columns + 1) * sizeof *columns);
    if (!columns)
        return lack_memory(log);
    log->columns = columns;
    ReportColumn *column = &columns[log->n_columns++];
    *column = (ReportColumn){.key = strdup(key)};
    return (column->key && grow_column(column, 0, log->capacity)) || lack_memory(log);
}

bool report_log_start(ReportLog *log)
{
    *log = (ReportLog){.align_offset = NAN, .capacity = FIRST_CAPACITY};
    return add_column(log, "frameNum") && add_column(log, "pts_time") &&
           add_column(log, "reference_frame");
}

int report_log_column(ReportLog *log, const char *key, int64_t place)
{
    const int n_keys = log->n_columns - COLUMN_FIRST_SCORE;
    for (int tried = 0; tried < n_keys; tried++) {
        const int column = COLUMN_FIRST_SCORE + (int)((place + tried) % n_keys);
        if (!strcmp(log->columns[column].key, key))
            return column;
    }
    const bool added =
        n_keys < MAX_KEYS ? add_column(log, key) : refuse(log, "no further kind of score");
    return added ? log->n_columns - 1 : -1;
}

bool report_log_commit(ReportLog *log)
{
    const double *number = log->columns[COLUMN_FRAME].values + log->n_frames;
    if (!(*number >= 0 && *number < max_frame_number) || *number != floor(*number))
        return refuse(log, "a frame with a whole frameNum");
    if (log->n_frames && *number <= number[-1])
        return refuse(log, "a higher frameNum than the last");
    if (++log->n_frames < log->capacity)
        return true;
    const int64_t capacity = log->capacity + log->capacity / 2;
    for (int c = 0; c < log->n_columns; c++)
        if (!grow_column(&log->columns[c], log->capacity, capacity))
            return lack_memory(log);
    log->capacity = capacity;
    return true;
}

void report_log_add_colour(ReportLog *log, const char *role, const char *tag, const char *name)
{
    VhText *tags = &log->colour[strcmp(role, "reference") ? VH_DISTORTED : VH_REFERENCE];
    /* RGB follows from the pixel format, and no option sets it. */
    if (name && strcmp(tag, "guessed") != 0 && strcmp(name, "rgb") != 0)
        vh_text_printf(tags, "%s%s=%s", tags->length ? "|" : "", tag, name);
}

void report_log_free(ReportLog *log)
{
    for (int c = 0; c < log->n_columns; c++) {
        free(log->columns[c].key);
        free(log->columns[c].values);
    }
    free(log->columns);
    vh_values_free(&log->aggregates);
    VhText *const texts[] = {&log->version, &log->backend,   &log->device,   &log->conversion,
                             &log->errors,  &log->colour[0], &log->colour[1]};
    for (size_t i = 0; i < VH_COUNT(texts); i++)
        vh_text_free(texts[i]);
    vh_warnings_free(&log->warnings);
    json_decref(log->summary);
}
