/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf_write_output: gathers a context's scores into a log. */
#include "base/clock.h"
#include "libvmaf/context.h"

_Static_assert(VMAF_OUTPUT_FORMAT_XML + VH_LOG_SUB == VMAF_OUTPUT_FORMAT_SUB,
               "both list the formats in one order");

/* For each key that has any score. `sources` gets where each column's come from. */
static int add_columns(VhTable *table, const VmafContext *context, VhByIndex *sources)
{
    for (const VhSource *source = context->sources.first; source; source = source->next) {
        double score;
        int status = 0;
        for (unsigned index = 0; index < context->end && status == 0; index++)
            status = vh_source_get(&context->sources, source, index, &score);
        if (status < 0)
            return status;
        VhSource *copy = vh_make_item(sources, table->n_columns, sizeof *copy);
        if (!copy || (status > 0 && vh_table_add_column(table, source->key) < 0))
            return -ENOMEM;
        *copy = *source;
    }
    return 0;
}

/* Likewise for each index. */
static int add_rows(VhTable *table, const VmafContext *context, const VhSource *sources)
{
    for (int64_t index = 0; index < context->end; index += context->settings.frame_step) {
        VhRow *row = vh_table_next_row(table, index);
        int count = 0;
        for (int c = 0; row && c < table->n_columns; c++) {
            const int status =
                vh_source_get(&context->sources, &sources[c], index, &row->scores[c]);
            if (status < 0)
                return status;
            count += status;
        }
        if (!row)
            return -ENOMEM;
        if (count)
            vh_table_commit_row(table);
    }
    return 0;
}

/* As in libvmaf, a key is pooled over the pairs that were read, if it has a score for each. */
static int limit_pooling(VhTable *table, const VmafContext *context, const VhSource *sources)
{
    int status = 0;
    for (int c = 0; c < table->n_columns && status >= 0; c++) {
        if (context->n_pairs)
            status = vh_source_sum(&context->sources, &sources[c], 0, context->n_pairs - 1,
                                   context->settings.frame_step, &table->columns[c].sums);
        table->columns[c].is_unpooled = status <= 0;
    }
    return VH_MIN(status, 0);
}

static int describe_run(VhLog *log, const VmafContext *context)
{
    const double end_time = context->is_flushed ? context->end_time : vh_seconds();
    const VhFeed *feed = NULL;
    log->fps = context->n_pairs / (end_time - context->start_time);
    log->width = context->formats[VH_REFERENCE].width;
    log->height = context->formats[VH_REFERENCE].height;
    for (const VhExtraction *x = context->extractions; x; x = x->next) {
        feed = feed ? feed : x->feed;
        if (!log->members[VH_MEMBER_COLOUR])
            log->members[VH_MEMBER_COLOUR] = json_incref(x->request.colour);
    }
    return vh_log_set_machine(log, feed ? vh_feed_backend_name(feed) : "",
                              feed ? vh_feed_device_name(feed) : "");
}

/* The copy of the log borrows what the context goes on adding to. */
static int write_file(VhLog log, const VmafContext *context, const char *path)
{
    VhOutputFile *file = NULL;
    log.table.aggregates = context->aggregates;
    log.warnings = context->warnings;
    const int status = vh_output_open(&file, path, &vh_log_kind, false) ?: vh_log_write(&log, file);
    vh_output_free(&file);
    if (status == 0 || status == -ENOMEM)
        return status;
    return vh_fail(&context->messages, -EINVAL, "cannot write the log '%s': %s", path,
                   vh_output_error(&vh_log_kind, status));
}

static int write_log(const VmafContext *context, const char *path, VhLogFormat format)
{
    VhLog log = {.format = format};
    VhByIndex sources = {0};
    const int status = add_columns(&log.table, context, &sources)
                           ?: add_rows(&log.table, context, sources.items)
                           ?: limit_pooling(&log.table, context, sources.items)
                           ?: describe_run(&log, context) ?: write_file(log, context, path);
    free(sources.items);
    vh_log_free(&log);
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
