/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf_write_output: lays the series out for the log writers. */
#include <math.h>

#include "base/clock.h"
#include "libvmaf/context.h"
#include "log/log.h"
#include "scores/pooling.h"

enum { N_POOLINGS = VH_POOLING_PERCENTILE };

_Static_assert(VMAF_OUTPUT_FORMAT_XML + VH_LOG_SUB == VMAF_OUTPUT_FORMAT_SUB,
               "both list the formats in one order");

/* The log's arrays. Each text holds the bytes of one. */
typedef struct Sheet {
    int n_keys;
    int64_t n_frames;
    VhText series, keys, pooled, unpooled;
    VhText frame_numbers, rows, absent;
} Sheet;

#define APPEND(text, value) vh_text_append(text, (const char *)&(value), sizeof(value))

/* As in libvmaf, a key is pooled only if it has a score for every pair that was read. */
static int add_pooled(Sheet *sheet, const VmafContext *context, const VhSeries *series)
{
    VhTable table = {0};
    unsigned missing;
    const int status = context->n_pairs
                           ? vh_series_tabulate(series, 0, context->n_pairs - 1,
                                                context->settings.frame_step, &table, &missing)
                           : 0;
    const bool unpooled = status <= 0;
    APPEND(&sheet->unpooled, unpooled);
    for (VhPoolingKind kind = 0; kind < (int)N_POOLINGS; kind++) {
        const VhPooling pooling = vh_pooling_of_kind(kind);
        double score = NAN;
        if (!unpooled)
            vh_pool_column(&pooling, &table, 0, &score);
        APPEND(&sheet->pooled, score);
    }
    vh_table_free(&table);
    return status;
}

/* Unless it has no score at all. */
static int add_key(Sheet *sheet, const VmafContext *context, const VhSeries *series)
{
    double score;
    int status = 0;
    for (unsigned index = 0; index < context->end && status == 0; index++)
        status = vh_series_get(series, index, &score);
    if (status <= 0)
        return status;
    vh_text_append(&sheet->series, (const char *)&series, sizeof(void *));
    APPEND(&sheet->keys, series->key);
    sheet->n_keys++;
    return sheet->series.failed ? -ENOMEM : add_pooled(sheet, context, series);
}

/* Likewise. */
static int add_frame(Sheet *sheet, int64_t index)
{
    const VhSeries *const *series = (const VhSeries *const *)sheet->series.data;
    double score;
    int status = 0;
    for (int k = 0; k < sheet->n_keys && status == 0; k++)
        status = vh_series_get(series[k], index, &score);
    if (status <= 0)
        return status;
    const double time = NAN;
    APPEND(&sheet->frame_numbers, index);
    APPEND(&sheet->rows, time);
    for (int k = 0; k < sheet->n_keys && status >= 0; k++) {
        status = vh_series_get(series[k], index, &score);
        const bool absent = status <= 0;
        APPEND(&sheet->rows, score);
        APPEND(&sheet->absent, absent);
    }
    sheet->n_frames++;
    return status;
}

static void describe_run(VhLog *log, const VmafContext *context)
{
    const double end_time = context->is_flushed ? context->end_time : vh_seconds();
    log->fps = context->n_pairs / (end_time - context->start_time);
    log->width = context->format.width;
    log->height = context->format.height;
    log->aggregates = context->aggregates;
    log->warnings = context->warnings;
    log->backend = log->device = "";
    for (const VhExtraction *x = context->extractions; x; x = x->next) {
        if (x->feed && !*log->backend) {
            log->backend = vh_feed_backend_name(x->feed);
            log->device = vh_feed_device_name(x->feed);
        }
        if (!log->colour)
            log->colour = x->request.colour;
    }
}

static int write_sheet(const Sheet *sheet, const VmafContext *context, const char *path,
                       VhLogFormat format)
{
    VhPooling poolings[N_POOLINGS];
    const char *names[N_POOLINGS];
    for (int p = 0; p < N_POOLINGS; p++) {
        poolings[p] = vh_pooling_of_kind(p);
        names[p] = poolings[p].name;
    }
    VhLog log = {
        .format = format,
        .n_keys = sheet->n_keys,
        .keys = (const char *const *)sheet->keys.data,
        .n_frames = sheet->n_frames,
        .rows = (const double *)sheet->rows.data,
        .frame_numbers = (const int64_t *)sheet->frame_numbers.data,
        .absent = (const bool *)sheet->absent.data,
        .n_poolings = N_POOLINGS,
        .pooling_names = names,
        .pooled = (const double *)sheet->pooled.data,
        .unpooled = (const bool *)sheet->unpooled.data,
        .errors = &(VhText){0},
    };
    describe_run(&log, context);
    VhOutputFile *file = NULL;
    int status = vh_output_open(&file, path, &vh_log_kind, false);
    if (status == 0)
        status = vh_log_write(&log, file);
    vh_output_free(&file);
    if (status == 0 || status == -ENOMEM)
        return status;
    return vh_fail(&context->messages, -EINVAL, "cannot write the log '%s': %s", path,
                   vh_output_error(&vh_log_kind, status));
}

static int write_log(const VmafContext *context, const char *path, VhLogFormat format)
{
    Sheet sheet = {0};
    VhText *const arrays[] = {&sheet.series,        &sheet.keys, &sheet.pooled, &sheet.unpooled,
                              &sheet.frame_numbers, &sheet.rows, &sheet.absent};
    int status = 0;
    for (const VhSeries *series = context->series; series && status >= 0; series = series->next)
        status = add_key(&sheet, context, series);
    for (int64_t i = 0; i < context->end && status >= 0; i += context->settings.frame_step)
        status = add_frame(&sheet, i);
    for (size_t i = 0; i < VH_COUNT(arrays); i++)
        status = arrays[i]->failed ? -ENOMEM : status;
    if (status >= 0)
        status = write_sheet(&sheet, context, path, format);
    for (size_t i = 0; i < VH_COUNT(arrays); i++)
        vh_text_free(arrays[i]);
    return status == -ENOMEM ? vh_out_of_memory(&context->messages) : status;
}

int vmaf_write_output(VmafContext *context, const char *path, enum VmafOutputFormat format)
{
    if (!context || !path)
        return vh_given_null();
    if (format < VMAF_OUTPUT_FORMAT_XML || format > VMAF_OUTPUT_FORMAT_SUB)
        return vh_fail(&context->messages, -EINVAL, "there is no output format %d", (int)format);
    vh_lock(&context->lock);
    const int status = write_log(context, path, (VhLogFormat)(format - VMAF_OUTPUT_FORMAT_XML));
    return vh_context_unlock(context, status);
}
