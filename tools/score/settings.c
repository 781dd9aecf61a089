/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/settings.h"

#include <inttypes.h>
#include <string.h>

#include "base/option_syntax.h"
#include "log/escape.h"
#include "tools/common/argv.h"
#include "tools/common/secrets.h"

/* The filter's options that change scores, with their defaults. The first three need colour. */
enum { N_COLOUR_OPTIONS = 3 };
static const char *const scoring_options[][2] = {
    {"colour", ""},       {"distorted_colour", ""}, {"reference_colour", ""}, {"n_subsample", "1"},
    {"scale", "bicubic"}, {"first_frame", "0"},     {"start_frame", "0"},     {"end_frame", "0"},
};

/* Leaves out what is empty. */
static void set(json_t **settings, const char *name, const char *value)
{
    VhText text = {0};
    vh_add_utf8(&text, value);
    if (text.failed || (*value && vh_json_set_string(*settings, name, text.data) < 0)) {
        json_decref(*settings);
        *settings = NULL;
    }
    vh_text_free(&text);
}

/* From a new instance, since setting one up adjusts its options to the video. */
static void add_options(VhText *text, const VhFeature *feature)
{
    VhRequest scratch = {0};
    VhFeature *fresh;
    if (vh_request_add_feature(&scratch, feature->instance->metric, feature->options, true,
                               &fresh) < 0)
        text->failed = true;
    else
        vh_instance_describe(fresh->instance, text);
    vh_request_free(&scratch);
}

static json_t *describe_model(const VhRequestedModel *requested)
{
    const VhModel *model = requested->model;
    json_t *settings = json_object();
    VhText text = {0};
    set(&settings, "model", requested->source);
    vh_text_printf(&text, "%016" PRIx64, model->fingerprint);
    set(&settings, "fingerprint", vh_text_string(&text));
    set(&settings, "auto", requested->choice == VH_CHOICE_AUTO ? "true" : "");
    set(&settings, "disable_clip", model->disable_clip ? "true" : "");
    set(&settings, "enable_transform", model->enable_transform ? "true" : "");
    vh_text_clear(&text);
    for (int i = 0; i < model->n_inputs; i++)
        if (!i || requested->features[i] != requested->features[i - 1])
            add_options(&text, requested->features[i]);
    set(&settings, "options", vh_text_string(&text));
    vh_text_free(&text);
    return settings;
}

static json_t *describe_feature(const VhFeature *feature)
{
    json_t *settings = json_object();
    VhText options = {0};
    add_options(&options, feature);
    set(&settings, "metric", feature->instance->metric->name);
    set(&settings, "options", vh_text_string(&options));
    vh_text_free(&options);
    return settings;
}

/* The reference is the yardstick. What is done to the encode is what a baseline tests. */
static void set_reference(json_t **settings, const ScoreOptions *o, const Video *reference)
{
    VhText text = {0};
    add_public_text(&text, reference->filter ? reference->filter : "");
    set(settings, "reference_filter", vh_text_string(&text));
    const VhText *flags = &o->input_flags[VH_REFERENCE];
    vh_text_clear(&text);
    for (const char *word, *last = NULL; (word = vh_text_next_item(flags, last)); last = word)
        if (last && is_listed("-ss,-t,-to", last, strlen(last)))
            vh_text_printf(&text, "%s%s %s", text.length ? " " : "", last, word);
    set(settings, "reference_flags", vh_text_string(&text));
    vh_text_free(&text);
}

/* Takes `settings` over. */
static bool add_key(json_t *all, const char *key, json_t *settings, const char *pool,
                    bool sees_colour, const ScoreOptions *o)
{
    set(&settings, "pool", pool);
    for (size_t i = sees_colour ? 0 : N_COLOUR_OPTIONS; i < VH_COUNT(scoring_options); i++) {
        const char *value = vh_option_in(o->given, scoring_options[i][0]);
        if (value && strcmp(value, scoring_options[i][1]) != 0)
            set(&settings, scoring_options[i][0], value);
    }
    return json_object_set_new_nocheck(all, key, settings) == 0;
}

json_t *settings_of_keys(const ScoreOptions *o, const VhRequest *request, const VhScoresheet *sheet)
{
    const VhTable *table = &sheet->log.table;
    const VhRequestedModel *model = request->models;
    json_t *all = json_object();
    bool whole = true;
    for (int c = 0; c < table->n_columns; c++) {
        const VhFeature *f = vh_request_feature_of(request, request->column_values[c]);
        if (table->columns[c].is_model) {
            whole &= add_key(all, table->keys[c], describe_model(model), sheet->log.pooling.name,
                             model->model->target.is_ictcp, o);
            model = model->next;
        } else if (table->columns[c].line >= 0) {
            whole &= add_key(all, table->keys[c], describe_feature(f), sheet->log.pooling.name,
                             f->instance->metric->sees_colour, o);
        }
    }
    for (const VhFeature *f = request->features; f; f = f->next)
        for (int i = 0; i < f->instance->needs.n_aggregates; i++)
            whole &= add_key(all, f->instance->needs.aggregates[i], describe_feature(f),
                             "aggregate", f->instance->metric->sees_colour, o);
    if (!whole)
        json_decref(all);
    return whole ? all : NULL;
}

/* The entries of the option `model` are in the order of their keys. */
static VhRequestedModel *model_of_key(const ScoreOptions *o, VhRequest *request, const char *key)
{
    if (vh_request_parse(request, &(VmafHipConfig){.model = o->models.data, .preset = o->preset}) <
        0)
        return NULL;
    VhRequestedModel *model = request->models;
    for (int c = 0; c < vh_table_find(&o->keys, key) && model; c++)
        model = o->keys.columns[c].is_model ? model->next : model;
    return model;
}

/* What `auto` tells CAMBI belongs to the encode, which is what a baseline tests. So that is left
 * out. */
static void add_chosen_model(json_t *all, const ScoreOptions *o, const char *key,
                             const char *version)
{
    VhRequest request = {0};
    VhRequestedModel *model = model_of_key(o, &request, key);
    if (model && vh_request_replace_model(&request, model, version, (VhTarget){0}) == 0 &&
        model->model)
        add_key(all, key, describe_model(model), o->pooling.name, model->model->target.is_ictcp, o);
    vh_request_free(&request);
}

json_t *settings_of_row(const ScoreOptions *o, const Row *row)
{
    char size[32];
    json_t *all = json_object();
    vh_snprintf(size, sizeof size, "%dx%d", row->scored_width, row->scored_height);
    for (int i = 0; i < row->scores.count; i++) {
        const char *key = row->scores.items[i].name, *version = vh_option_in(row->models, key);
        if (version)
            add_chosen_model(all, o, key, version);
        json_t *settings = json_copy(json_object_get(version ? all : o->key_settings, key));
        set_reference(&settings, o, row->reference);
        set(&settings, "size", size);
        json_object_set_new_nocheck(all, key, settings);
    }
    return all;
}

static const char *value_in(const json_t *settings, const char *name)
{
    return vh_option_in(settings, name) ? vh_option_in(settings, name) : "the default";
}

/* A model goes by its content, since one file may move and another take its name. */
static bool member_differs(VhText *difference, const json_t *now, const json_t *before,
                           const char *name)
{
    if (!strcmp(name, "model") || !strcmp(value_in(now, name), value_in(before, name)))
        return false;
    if (!strcmp(name, "fingerprint"))
        name = "model";
    if (!strcmp(value_in(now, name), value_in(before, name)))
        vh_text_printf(difference, "the model %s has changed", value_in(now, name));
    else
        vh_text_printf(difference, "%s is %s here, and %s in the baseline", name,
                       value_in(now, name), value_in(before, name));
    return true;
}

bool settings_differ(VhText *difference, const json_t *now, const json_t *before)
{
    const char *name;
    json_t *value;
    for (int side = 0; side < 2; side++) {
        json_t *members = (json_t *)(side ? before : now);
        json_object_foreach(members, name, value)
        {
            if (member_differs(difference, now, before, name))
                return true;
        }
    }
    return false;
}
