/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <libswscale/swscale.h>
#include <stdlib.h>

#include "gpu/open.h"
#include "log/number.h"
#include "match/shapes.h"
#include "match/tags.h"
#include "python/native/bridge.h"
#include "request/metric_names.h"
#include "scorer/result.h"
#include "scorer/scorer.h"

enum { MOST_CONVERTING_THREADS = 16 };

VhBridge *vh_bridge_new(void)
{
    VhBridge *bridge = calloc(1, sizeof *bridge);
    if (bridge)
        vh_first_error_watch(&bridge->errors, &(VmafHipMessages){0}, true);
    return bridge;
}

void vh_bridge_free(VhBridge *bridge)
{
    vmafhip_destroy(&bridge->scorer);
    if (bridge->cuda.context)
        VH_GPU_ALWAYS(&bridge->cuda, cuda_context_release, bridge->cuda.handle);
    for (int side = 0; side < 2; side++)
        sws_free_context(&bridge->converters[side]);
    vh_text_free(&bridge->text);
    free(bridge);
}

const char *vh_bridge_error(const VhBridge *bridge)
{
    return vh_first_error_text(&bridge->errors);
}

int vh_bridge_create(VhBridge *bridge, VmafHipConfig *config, const char *const *metrics)
{
    VhText models = {0}, features = {0};
    int status = 0;
    config->messages = bridge->errors.messages;
    for (const char *const *word = metrics; *word && status == 0; word++)
        status = vh_add_metric(&models, &features, *word, &config->messages);
    config->model = vh_model_option(&models, *metrics, config->preset);
    config->feature = features.data;
    bridge->n_threads = VH_MIN(VH_MAX(config->n_threads, 0), MOST_CONVERTING_THREADS);
    if (status == 0)
        status = models.failed || features.failed ? vh_out_of_memory(&config->messages)
                                                  : vmafhip_create(&bridge->scorer, config);
    vh_text_free(&models);
    vh_text_free(&features);
    return status;
}

/* The calling thread's own context is the framework's business, so none is made current. */
int vh_bridge_primary_context(VhBridge *bridge, int index, void **context)
{
    VhDevice *cuda = &bridge->cuda;
    VhContext retained = NULL;
    if (vh_device_start_runtime(cuda, VMAFHIP_BACKEND_CUDA) || vh_device_describe(cuda, index) ||
        VH_GPU(cuda, cuda_context_retain, &retained, cuda->handle))
        return vh_fail(&bridge->errors.messages, -ENODEV, "cannot score the tensors on GPU %d: %s",
                       index, cuda->error);
    *context = cuda->context = retained;
    return 0;
}

void vh_bridge_release(void *flag)
{
    atomic_store((atomic_bool *)flag, true);
}

int vh_bridge_compare(VhBridge *bridge, const VmafHipFrame *distorted,
                      const VmafHipFrame *reference)
{
    VhMatch *matching = &bridge->scorer->matching;
    const VmafHipTags tags[2] = {distorted->tags, reference->tags};
    vh_compare_transfers(tags, &matching->doubter);
    if (matching->converts)
        vh_compare_colour_tags(tags, &matching->doubter);
    if (vh_differ_only_in_scale(matching->tracks))
        return 0;
    return vh_fail(&bridge->errors.messages, -EINVAL,
                   "the pictures have different shapes: %dx%d and %dx%d. Crop one of them, or use "
                   "score(), which finds the part that both show.",
                   distorted->format->width, distorted->format->height, reference->format->width,
                   reference->format->height);
}

static bool add_numbers(json_t *object, const VhNamedValues *values)
{
    char text[VH_NUMBER_SIZE];
    for (const VhNamedValue *v = values->items; v && v < values->items + values->count; v++)
        if (vh_json_set_string(object, v->name, vh_format_score(text, v->value, true)) < 0)
            return false;
    return true;
}

static bool add_messages(json_t *warnings, json_t *errors, const VhLog *log)
{
    for (int i = 0; i < log->warnings.count; i++)
        if (json_array_append_new(warnings, json_object()) ||
            vh_json_set_string(json_array_get(warnings, i), "code", log->warnings.items[i].code) ||
            vh_json_set_string(json_array_get(warnings, i), "text", log->warnings.items[i].text))
            return false;
    for (const char *error = NULL; (error = vh_text_next_item(&log->errors, error));)
        if (json_array_append_new(errors, json_string_nocheck(error)))
            return false;
    return true;
}

const char *vh_bridge_log(VhBridge *bridge)
{
    const VhLog *log = vh_scorer_log(bridge->scorer);
    json_t *root = json_pack("{s{}s[]s[]s[]sI}", "aggregate_metrics", "warnings", "errors", "keys",
                             "rows", (json_int_t)log->table.n_rows);
    bool is_whole =
        root && add_numbers(json_object_get(root, "aggregate_metrics"), &log->table.aggregates) &&
        add_messages(json_object_get(root, "warnings"), json_object_get(root, "errors"), log);
    for (int c = 0; c < log->table.n_columns && is_whole; c++)
        is_whole = !json_array_append_new(json_object_get(root, "keys"),
                                          json_string_nocheck(log->table.keys[c]));
    for (VhMember m = 0; m < VH_MEMBERS && is_whole; m++)
        is_whole = !log->members[m] || !json_object_set(root, vh_member_names[m], log->members[m]);
    for (int i = 0; i < log->notes.count && is_whole; i++)
        is_whole = !json_object_set_new(root, log->notes.items[i].name,
                                        json_real(log->notes.items[i].value));
    vh_text_clear(&bridge->text);
    if (is_whole)
        vh_json_add(&bridge->text, root);
    json_decref(root);
    return is_whole && !bridge->text.failed ? bridge->text.data : NULL;
}

void vh_bridge_rows(const VhBridge *bridge, double *numbers)
{
    const VhTable *table = &vh_scorer_log(bridge->scorer)->table;
    for (int64_t r = 0; r < table->n_rows; r++) {
        const VhRow *row = vh_table_row(table, r);
        *numbers++ = (double)row->frame;
        *numbers++ = (double)row->reference_frame;
        *numbers++ = row->time;
        for (int c = 0; c < table->n_columns; c++)
            *numbers++ = row->scores[c];
    }
}

int vh_bridge_pool(VhBridge *bridge, const double *scores, int64_t count, const char *method,
                   double *pooled)
{
    VhPooling pooling;
    if (vh_pooling_parse(&pooling, method, &bridge->errors.messages) < 0)
        return -EINVAL;
    VhTable table = {0};
    int status = vh_table_add_column(&table, "") < 0 ? -ENOMEM : 0;
    for (int64_t i = 0; i < count && status == 0; i++) {
        VhRow *row = vh_table_next_row(&table, i);
        status = row ? 0 : -ENOMEM;
        if (row) {
            row->scores[0] = scores[i];
            vh_table_commit_row(&table);
        }
    }
    status = status ?: vh_pool(&table, 0, VH_SKIP_IDENTICAL, &pooling, 1, pooled);
    vh_table_free(&table);
    return status;
}
