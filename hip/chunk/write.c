/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "chunk/chunk.h"
#include "log/escape.h"

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static void add_models(VhText *out, const VhRequest *request)
{
    vh_text_add(out, ",\n      \"models\": [");
    for (const VhRequestedModel *requested = request->models; requested;
         requested = requested->next) {
        const VhModel *model = requested->model;
        vh_text_printf(out, "%s\n        {\"name\": ", requested == request->models ? "" : ",");
        vh_add_json_string(out, requested->name);
        vh_text_printf(out,
                       ", \"fingerprint\": \"%016" PRIx64
                       "\", \"disable_clip\": %s, \"enable_transform\": %s, \"features\": [",
                       model->fingerprint, boolean(model->disable_clip),
                       boolean(model->enable_transform));
        for (int i = 0; i < model->n_inputs; i++)
            vh_text_printf(out, "%s%d", i ? ", " : "", requested->features[i]->index);
        vh_text_add(out, "]}");
    }
    vh_text_add(out, "\n      ]");
}

static void add_options(VhText *out, json_t *options)
{
    const char *separator = "";
    const char *name;
    json_t *value;
    json_object_foreach(options, name, value)
    {
        vh_text_add(out, separator);
        vh_add_json_string(out, name);
        vh_text_add(out, ": ");
        vh_add_json_string(out, json_string_value(value));
        separator = ", ";
    }
}

static void add_features(VhText *out, const VhRequest *request)
{
    vh_text_add(out, ",\n      \"features\": [");
    for (const VhFeature *f = request->features; f; f = f->next) {
        vh_text_printf(out, "%s\n        {\"name\": \"%s\", \"options\": {", f->index ? "," : "",
                       f->instance->metric->name);
        add_options(out, f->options);
        vh_text_add(out, "}}");
    }
    vh_text_add(out, "\n      ]");
}

static void add_keys(VhText *out, const VhTable *table)
{
    vh_text_add(out, ",\n      \"keys\": [");
    for (int c = 0; c < table->n_columns; c++) {
        vh_text_printf(out, "%s\n        {\"key\": ", c ? "," : "");
        vh_add_json_string(out, table->keys[c]);
        vh_text_printf(out, ", \"line\": %d, \"model\": %s}", table->columns[c].line,
                       boolean(table->columns[c].is_model));
    }
    vh_text_add(out, "\n      ]");
}

/* As a string, because JSON readers lose the low bits of large numbers. */
static void add_total(VhText *out, VhTotal total)
{
    char digits[40] = "";
    char *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + total % 10);
    while (total /= 10);
    vh_add_json_string(out, first);
}

static void add_totals(VhText *out, const VhRequest *request)
{
    vh_text_add(out, ",\n    \"totals\": [");
    for (const VhFeature *f = request->features; f; f = f->next) {
        vh_text_add(out, f->index ? ", [" : "[");
        for (int i = 0; i < f->instance->needs.n_totals; i++) {
            vh_text_add(out, i ? ", " : "");
            add_total(out, f->totals[i]);
        }
        vh_text_add(out, "]");
    }
    vh_text_add(out, "]");
}

/* No setting, since machines may keep one model under different paths. */
static void add_sources(VhText *out, const VhTable *table)
{
    vh_text_add(out, ",\n    \"model_sources\": {");
    for (int c = 0, count = 0; c < table->n_columns; c++) {
        if (!table->columns[c].source)
            continue;
        vh_text_add(out, count++ ? ", " : "");
        vh_add_json_string(out, table->keys[c]);
        vh_text_add(out, ": ");
        vh_add_json_string(out, table->columns[c].source);
    }
    vh_text_add(out, "}");
}

void vh_chunk_describe(VhLog *log, const VhChunkRun *run, const VhRequest *request)
{
    VhText *out = &log->chunk;
    const VhGeometry *geometry = &request->geometry;
    vh_text_printf(out,
                   "{\n    \"format_version\": %d,\n    \"start_frame\": %" PRId64
                   ",\n    \"end_frame\": %" PRId64 ",\n    \"title_ended\": %s"
                   ",\n    \"assumed_length\": %" PRId64 ",\n    \"failed\": %s"
                   ",\n    \"seconds\": %.6f,\n    \"pool\": \"%s\"",
                   VH_CHUNK_VERSION, run->start_frame, run->end_frame, boolean(run->title_ended),
                   run->assumed_length, boolean(run->failed), run->seconds, log->pooling.name);
    vh_text_printf(out, ",\n    \"start_seam\": %" PRId64 ",\n    \"end_seam\": %" PRId64,
                   run->seams[0], run->seams[1]);
    vh_text_add(out, ",\n    \"title_id\": ");
    vh_add_json_string(out, run->title_id);
    add_sources(out, &log->table);
    add_totals(out, request);
    vh_text_printf(out,
                   ",\n    \"settings\": {\n      \"library\": \"" VMAFHIP_VERSION "\""
                   ",\n      \"width\": %d,\n      \"height\": %d,\n      \"depth\": %d"
                   ",\n      \"chroma\": %d,\n      \"n_subsample\": %" PRId64,
                   geometry->width[0], geometry->height[0], geometry->depth, (int)geometry->chroma,
                   log->table.frame_step);
    if (geometry->frame_rate > 0)
        vh_text_printf(out, ",\n      \"frame_rate\": %.17g", geometry->frame_rate);
    add_models(out, request);
    add_features(out, request);
    add_keys(out, &log->table);
    vh_text_add(out, "\n    }\n  }");
}
