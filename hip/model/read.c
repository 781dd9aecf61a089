/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads libvmaf's JSON model format, and checks its shape. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/file.h"
#include "base/hash.h"
#include "metrics/metric.h"
#include "model/model.h"

typedef struct Reader {
    const char *source;
    const VmafHipMessages *messages;
    const json_t *dict; /* the model_dict being read */
    char member[32];    /* where that is in a collection */
} Reader;

static int refuse(const Reader *reader, const char *field, const char *fault)
{
    return vh_fail(reader->messages, -EINVAL, "model '%s'%s: \"%s\" %s", reader->source,
                   reader->member, field, fault);
}

static int refuse_unknown(const Reader *reader, const char *field)
{
    return refuse(reader, field,
                  "asks for something that vmaf_hip does not do, and the scores would be wrong "
                  "without it");
}

/* NULL also for a JSON null. */
static json_t *optional(const json_t *object, const char *name)
{
    json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

/* A member that we do not know may change the scores, unless its name says that it is a remark. */
static int check_members(const Reader *reader, const json_t *object, const char *known)
{
    static const char remarks[] = ",author,comment,comments,date,description,licence,license,name,"
                                  "note,notes,version,";
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
        char word[64];
        vh_snprintf(word, sizeof word, ",%s,", name);
        if (!json_is_null(value) && *name != '_' && !strstr(known, word) && !strstr(remarks, word))
            return refuse_unknown(reader, name);
    }
    return 0;
}

static bool is_numbers(const json_t *array, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!json_is_number(json_array_get(array, i)))
            return false;
    return json_array_size(array) == count;
}

static double number_at(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

static int read_options(const Reader *reader, json_t *given, const VhModelInput *input)
{
    const VhMetric *metric = vh_metric_providing(input->feature);
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value)
    {
        if (metric && !vh_metric_option(metric, name))
            return refuse_unknown(reader, name);
        char number[32];
        const char *text = json_string_value(value);
        if (json_is_boolean(value))
            text = json_is_true(value) ? "true" : "false";
        if (json_is_number(value)) {
            vh_snprintf(number, sizeof number, "%.15g", json_number_value(value));
            text = number;
        }
        if (!text)
            return refuse(reader, name, "must be a number, a string, true or false");
        if (vh_json_set_string(input->options, name, text) < 0)
            return vh_out_of_memory(reader->messages);
    }
    return 0;
}

static int read_input(const Reader *reader, const json_t *name, json_t *options,
                      VhModelInput *input)
{
    if (!json_is_string(name))
        return refuse(reader, "feature_names", "must hold only strings");
    if (options && !json_is_object(options))
        return refuse(reader, "feature_opts_dicts", "must hold only objects");
    input->feature = strdup(json_string_value(name));
    input->options = json_object();
    if (!input->feature || !input->options)
        return vh_out_of_memory(reader->messages);
    return read_options(reader, options, input);
}

static int read_inputs(const Reader *reader, VhModel *model)
{
    const json_t *names = optional(reader->dict, "feature_names");
    const json_t *options = optional(reader->dict, "feature_opts_dicts");
    const size_t count = json_array_size(names);
    if (count < 1 || count > VH_MAX_MODEL_INPUTS)
        return refuse(reader, "feature_names", "must be a list of 1 to 64 names");
    if (options && (!json_is_array(options) || json_array_size(options) > count))
        return refuse(reader, "feature_opts_dicts", "must be a list with an object a feature");
    model->n_inputs = (int)count;
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++)
        status = read_input(reader, json_array_get(names, i), json_array_get(options, i),
                            &model->inputs[i]);
    return status;
}

static bool has_only(const json_t *object, size_t count, const char *name, const char *word)
{
    return json_object_size(object) == count && vh_json_is(json_object_get(object, name), word);
}

static int read_target(const Reader *reader, VhTarget *target)
{
    static const char field[] = "conversion_target";
    const json_t *given = optional(reader->dict, field);
    const json_t *colour = optional(given, "colorspace"), *size = optional(given, "resolution");
    const double lines = json_number_value(optional(size, "display"));
    if (!given)
        return 0;
    if (!has_only(given, 4, "pixel_format", "420") ||
        json_number_value(optional(given, "bit_depth")) != 16 ||
        !has_only(colour, 4, "range", "limited") || !has_only(colour, 4, "primaries", "bt2020") ||
        !has_only(colour, 4, "trc", "smpte2084") || !has_only(colour, 4, "matrix", "ictcp") ||
        json_object_size(size) != 1)
        return refuse(reader, field,
                      "must be limited-range ICtCp of PQ and BT.2020, 4:2:0 at 16 bits, with a "
                      "display resolution: vmaf_hip converts to nothing else");
    if (lines < 2 || lines > VH_MOST_DISPLAY_LINES || fmod(lines, 2) != 0)
        return refuse(reader, "display", "must be an even number from 2 to 4096");
    *target = (VhTarget){(int)lines, true};
    return 0;
}

static int read_scaling(const Reader *reader, int n_inputs, VhPredictor *predictor)
{
    const json_t *kind = optional(reader->dict, "norm_type");
    const json_t *slopes = optional(reader->dict, "slopes");
    const json_t *intercepts = optional(reader->dict, "intercepts");
    const bool scaled = vh_json_is(kind, "linear_rescale");
    if (!scaled && !vh_json_is(kind, "none"))
        return refuse(reader, "norm_type", "must be \"linear_rescale\" or \"none\"");
    const size_t count = 1 + (size_t)n_inputs;
    if (scaled && !(is_numbers(slopes, count) && is_numbers(intercepts, count)))
        return refuse(reader, is_numbers(slopes, count) ? "intercepts" : "slopes",
                      "must be a list with a number for the score and one for each feature");
    for (size_t i = 0; i < count; i++)
        *(i ? &predictor->input_scaling[i - 1] : &predictor->score_scaling) =
            scaled ? (VhNormalisation){number_at(slopes, i), number_at(intercepts, i)}
                   : (VhNormalisation){1, 0};
    return predictor->score_scaling.slope == 0 ? refuse(reader, "slopes", "starts with 0") : 0;
}

static int read_knots(const Reader *reader, const json_t *knots, VhTransform *transform)
{
    const size_t count = json_array_size(knots);
    if (count < 2 || count > VH_MAX_KNOTS)
        return refuse(reader, "knots", "must be a list of 2 to 10 points");
    for (size_t i = 0; i < count; i++) {
        const json_t *point = json_array_get(knots, i);
        VhKnot *knot = &transform->knots[i];
        *knot = (VhKnot){number_at(point, 0), number_at(point, 1)};
        if (!is_numbers(point, 2) || (i && (knot->x <= knot[-1].x || knot->y < knot[-1].y)))
            return refuse(reader, "knots", "must be points [x, y], x rising and y not falling");
    }
    transform->n_knots = (int)count;
    return 0;
}

static int read_polynomial(const Reader *reader, const json_t *given, double *polynomial)
{
    static const char *const names[] = {"p0", "p1", "p2"};
    bool any = false;
    for (int i = 0; i < 3; i++) {
        const json_t *value = optional(given, names[i]);
        if (value && !json_is_number(value))
            return refuse(reader, names[i], "must be a number");
        polynomial[i] = json_number_value(value);
        any |= value != NULL;
    }
    if (!any)
        polynomial[1] = 1;
    return 0;
}

/* The files spell some flags as strings. */
static int read_flag(const Reader *reader, const json_t *object, const char *name, bool *flag)
{
    const json_t *value = optional(object, name);
    *flag = json_is_true(value) || vh_json_is(value, "true");
    if (value && !*flag && !json_is_false(value) && !vh_json_is(value, "false"))
        return refuse(reader, name, "must be true or false");
    return 0;
}

static int read_transform(const Reader *reader, VhTransform *transform)
{
    const json_t *given = optional(reader->dict, "score_transform");
    if (!given)
        return 0;
    if (!json_is_object(given))
        return refuse(reader, "score_transform", "must be an object");
    transform->present = true;
    if (check_members(reader, given, ",enabled,knots,out_gte_in,out_lte_in,p0,p1,p2,") < 0 ||
        read_flag(reader, given, "enabled", &transform->enabled) < 0 ||
        read_flag(reader, given, "out_lte_in", &transform->at_most_input) < 0 ||
        read_flag(reader, given, "out_gte_in", &transform->at_least_input) < 0 ||
        read_polynomial(reader, given, transform->polynomial) < 0)
        return -EINVAL;
    const json_t *knots = optional(given, "knots");
    return knots ? read_knots(reader, knots, transform) : 0;
}

static int read_clip(const Reader *reader, VhPredictor *predictor)
{
    const json_t *clip = optional(reader->dict, "score_clip");
    predictor->lowest = clip ? number_at(clip, 0) : -INFINITY;
    predictor->highest = clip ? number_at(clip, 1) : INFINITY;
    if (clip && (!is_numbers(clip, 2) || predictor->lowest > predictor->highest))
        return refuse(reader, "score_clip", "must be [lowest, highest]");
    return 0;
}

/* The one input whose name contains `part`, or -1. */
static int only_input_with(const VhModel *model, const char *part)
{
    int found = -1;
    int count = 0;
    for (int i = 0; i < model->n_inputs; i++) {
        if (strstr(model->inputs[i].feature, part)) {
            found = i;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

static int read_chroma_correction(const Reader *reader, const VhModel *model,
                                  VhPredictor *predictor)
{
    static const char field[] = "chroma_correction_parameter";
    const json_t *factor = optional(reader->dict, field);
    if (!factor)
        return 0;
    predictor->chroma_correction = json_number_value(factor);
    predictor->chroma_input = only_input_with(model, "speed_chroma");
    predictor->luma_input = only_input_with(model, "adm3");
    if (!json_is_number(factor))
        return refuse(reader, field, "must be a number");
    if (predictor->chroma_input < 0 || predictor->luma_input < 0)
        return refuse(reader, field, "needs one speed_chroma feature and one adm3 feature");
    return 0;
}

static int read_svm(const Reader *reader, int n_inputs, VhSvm *svm)
{
    const json_t *type = optional(reader->dict, "model_type");
    if (type && !vh_json_is(type, "LIBSVMNUSVR") && !vh_json_is(type, "BOOTSTRAP_LIBSVMNUSVR") &&
        !vh_json_is(type, "RESIDUEBOOTSTRAP_LIBSVMNUSVR"))
        return refuse(reader, "model_type", "must be LIBSVMNUSVR or one of its bootstrap forms");
    const char *text = json_string_value(optional(reader->dict, "model"));
    const char *fault = "must be a string in libsvm's format";
    const int status = text ? vh_svm_parse(svm, text, n_inputs, &fault) : -EINVAL;
    if (status == -ENOMEM)
        return vh_out_of_memory(reader->messages);
    return status < 0 ? refuse(reader, "model", fault) : 0;
}

static int read_predictor(const Reader *reader, const VhModel *model, VhPredictor *predictor)
{
    static const char members[] =
        ",chroma_correction_parameter,conversion_target,feature_dict,feature_names,"
        "feature_opts_dicts,intercepts,model,model_type,norm_type,num_models,score_clip,score_"
        "transform,slopes,";
    if (check_members(reader, reader->dict, members) < 0 ||
        read_scaling(reader, model->n_inputs, predictor) < 0 ||
        read_transform(reader, &predictor->transform) < 0 || read_clip(reader, predictor) < 0 ||
        read_chroma_correction(reader, model, predictor) < 0)
        return -EINVAL;
    return read_svm(reader, model->n_inputs, &predictor->svm);
}

static int check_same_inputs(const Reader *reader, const json_t *first)
{
    static const char *const fields[] = {"feature_names", "feature_opts_dicts",
                                         "conversion_target"};
    for (size_t i = 0; i < VH_COUNT(fields); i++) {
        const json_t *own = optional(reader->dict, fields[i]);
        const json_t *expected = optional(first, fields[i]);
        if (own != expected && !json_equal(own, expected))
            return refuse(reader, fields[i], "differs from that of member 0");
    }
    return 0;
}

/* A collection is an object whose members "0", "1", ... are models. */
static const json_t *member_at(const json_t *document, int index)
{
    char key[16];
    (void)snprintf(key, sizeof key, "%d", index);
    return json_object_get(document, key);
}

static int count_members(const json_t *document)
{
    int count = 0;
    while (!json_object_get(document, "model_dict") && member_at(document, count))
        count++;
    return count;
}

static int read_document(Reader *reader, const json_t *document, VhModel *model)
{
    const int n_members = count_members(document);
    if (n_members > VH_MAX_PREDICTORS)
        return vh_fail(reader->messages, -EINVAL, "model '%s' has more than %d members",
                       reader->source, VH_MAX_PREDICTORS);
    model->predictors = calloc(n_members ? n_members : 1, sizeof *model->predictors);
    if (!model->predictors)
        return vh_out_of_memory(reader->messages);
    model->n_predictors = n_members ? n_members : 1;

    const json_t *first = NULL;
    int status = 0;
    for (int i = 0; i < model->n_predictors && status == 0; i++) {
        if (n_members)
            (void)snprintf(reader->member, sizeof reader->member, ", member %d", i);
        reader->dict = json_object_get(n_members ? member_at(document, i) : document, "model_dict");
        if (!json_is_object(reader->dict))
            return refuse(reader, "model_dict", "is missing, so this is not a VMAF model");
        first = i ? first : reader->dict;
        status = i ? check_same_inputs(reader, first) : read_inputs(reader, model) ?: read_target(reader, &model->target);
        if (status == 0)
            status = read_predictor(reader, model, &model->predictors[i]);
    }
    return status;
}

/* Over the visible ASCII characters. */
static uint64_t fingerprint(const char *text, size_t size)
{
    uint64_t hash = VH_HASH_START;
    for (size_t i = 0; i < size; i++)
        if (text[i] > ' ' && text[i] <= '~')
            hash = vh_hash_byte(hash, (uint8_t)text[i]);
    return hash;
}

int vh_model_parse(VhModel **model, const char *text, size_t size, const char *source,
                   const VmafHipMessages *messages)
{
    *model = NULL;
    json_t *document;
    json_error_t error;
    int status = vh_json_parse(&document, text, size, JSON_DECODE_INT_AS_REAL, &error);
    if (status == -ENOMEM)
        return vh_out_of_memory(messages);
    if (status < 0) {
        const char *dot = strrchr(source, '.');
        const bool is_cut = json_error_code(&error) == json_error_premature_end_of_input;
        return vh_fail(messages, status, "model '%s' is %s: line %d, column %d: %s%s", source,
                       is_cut ? "empty or truncated" : "not valid JSON", error.line, error.column,
                       error.text,
                       dot && !strcmp(dot, ".pkl") ? ". Use the model's .json file." : "");
    }
    Reader reader = {.source = source, .messages = messages};
    *model = calloc(1, sizeof **model);
    status = *model ? read_document(&reader, document, *model) : vh_out_of_memory(messages);
    json_decref(document);
    if (status < 0)
        vh_model_free(model);
    else
        (*model)->fingerprint = fingerprint(text, size);
    return status;
}

int vh_model_load_file(VhModel **model, const char *path, const VmafHipMessages *messages)
{
    VhText content = {0};
    int status = vh_file_read(path, VH_MAX_MODEL_BYTES, &content);
    if (status == 0)
        status = vh_model_parse(model, vh_text_string(&content), content.length, path, messages);
    else
        vh_message(messages, VMAFHIP_ERROR, "cannot read model '%s': %s", path,
                   status == -EFBIG ? "it is larger than 16 MiB" : strerror(-status));
    vh_text_free(&content);
    return status;
}

void vh_model_drop_fits(VhModel *model)
{
    while (model->n_predictors > 1)
        free(model->predictors[--model->n_predictors].svm.vectors);
}

void vh_model_free(VhModel **model)
{
    if (!*model)
        return;
    for (int i = 0; i < (*model)->n_inputs; i++) {
        free((*model)->inputs[i].feature);
        json_decref((*model)->inputs[i].options);
    }
    for (int i = 0; i < (*model)->n_predictors; i++)
        free((*model)->predictors[i].svm.vectors);
    free((*model)->predictors);
    free(*model);
    *model = NULL;
}
