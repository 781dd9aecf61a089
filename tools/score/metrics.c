/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/metrics.h"

#include "base/option_syntax.h"
#include "request/metric_names.h"
#include "request/request.h"
#include "scores/scoresheet.h"
#include "tools/common/console.h"
#include "tools/common/quote.h"
#include "tools/score/settings.h"

static void add_setting(ScoreOptions *o, const char *key, const VhText *value, bool even_if_empty)
{
    if (!value->length && !even_if_empty)
        return;
    vh_text_printf(&o->settings, ":%s=", key);
    quote_for_filter(&o->settings, vh_text_string(value));
}

static int find_first_key(const ScoreOptions *o, const VhRequest *request, const VhTable *table)
{
    const char *word = vh_text_next_item(&o->metrics, NULL);
    const VhMetric *metric = word ? vh_feature_in(word) : NULL;
    for (const VhFeature *f = request->features; metric && f; f = f->next)
        if (f->listed && f->instance->metric == metric)
            return table->columns[vh_table_find(table, f->instance->keys[0])].line;
    for (int models = 1; models >= 0; models--)
        for (int c = 0; c < table->n_columns; c++)
            if (table->columns[c].line == c && table->columns[c].is_model == models)
                return c;
    return 0;
}

/* Lays out a run on ordinary video. Keys do not depend on that, though a run may lack some. */
static int try_out(ScoreOptions *o, VhRequest *request, VhScoresheet *sheet)
{
    const VmafHipFormat format = {1920, 1080, .depth = 8};
    const VmafHipConfig config = {
        .model = vh_model_option(&o->models, o->metrics.length, o->preset),
        .feature = o->features.data,
        .preset = o->preset,
        .pool = o->pool,
        .fail_below = o->fail_below.data,
        .fail_above = o->fail_above.data,
    };
    add_setting(o, "model", &o->models, config.model);
    int status = vh_request_parse(request, &config);
    if (status == 0)
        status = vh_scoresheet_configure(sheet, &config, &request->warnings);
    if (status == 0)
        status = vh_request_fit(
            request,
            &(VmafHipInputs){.distorted = format,
                             .reference = format,
                             .frame_rate = 25,
                             .reference_colour =
                                 vh_request_has_hdr_model(request) ? "transfer=pq" : NULL});
    if (status == 0)
        status = vh_request_lay_out(request, &sheet->log.table);
    if (status == 0)
        status = vh_request_aggregate(request, &sheet->log.table.aggregates);
    if (status == 0 && o->by_content &&
        (vh_values_set(&sheet->log.table.aggregates, VH_DROPPED, 0) < 0 ||
         vh_values_set(&sheet->log.table.aggregates, VH_REPEATED, 0) < 0))
        status = vh_out_of_memory(&console);
    return status < 0 ? status : vh_gates_resolve(&sheet->gates, &sheet->log.table, &console);
}

/* The runs themselves will give any advice. */
static void print_errors(void *opaque, VmafHipLevel level, const char *text)
{
    (void)opaque;
    if (level == VMAFHIP_ERROR)
        vh_message(&console, level, "%s", text);
}

int score_choose_metrics(ScoreOptions *o)
{
    for (const char *word = NULL; (word = vh_text_next_item(&o->metrics, word));)
        if (vh_add_metric(&o->models, &o->features, word, &console) < 0)
            return -EINVAL;
    vh_text_add(&o->given_gates[0], vh_text_string(&o->fail_below));
    vh_text_add(&o->given_gates[1], vh_text_string(&o->fail_above));
    if (segment_gates_take(&o->segment_gates, &o->fail_below, &o->fail_above) < 0)
        return -EINVAL;
    VhRequest request = {.messages.callback = print_errors};
    VhScoresheet sheet = {.messages.callback = print_errors};
    const int status = try_out(o, &request, &sheet)
                           ?: segments_check(o->segmenting, &o->segment_gates, &sheet.log.table,
                                             vh_option_in(o->given, "n_subsample"));
    const char *for_scenes =
        status ? NULL : segments_missing_feature(o->segmenting, &sheet.log.table);
    if (for_scenes)
        vh_text_printf(&o->features, "%s%s", o->features.length ? "|" : "", for_scenes);
    add_setting(o, "feature", &o->features, false);
    add_setting(o, "fail_below", &o->fail_below, false);
    add_setting(o, "fail_above", &o->fail_above, false);
    add_setting(o, "allow", &o->allowed_codes, false);
    if (status == 0) {
        o->allowed |= vh_scoresheet_allowed(&sheet);
        o->pooling = sheet.log.pooling;
        o->first_key = find_first_key(o, &request, &sheet.log.table);
        o->key_settings = settings_of_keys(o, &request, &sheet);
        o->settings.failed |=
            !o->key_settings || o->given_gates[0].failed || o->given_gates[1].failed;
        o->keys = sheet.log.table;
        sheet.log.table = (VhTable){0};
    }
    vh_scoresheet_free(&sheet);
    vh_request_free(&request);
    return status == 0 && o->settings.failed ? vh_out_of_memory(&console) : status;
}
