/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that import, predict, give and pool scores. */
#include "libvmaf/context.h"
#include "libvmaf/keys.h"
#include "libvmaf/models.h"
#include "log/pooling.h"

/* The frames to pool. A single frame's score is the least of a range of one. */
typedef struct Range {
    unsigned first, last, step;
    enum VmafPoolingMethod method;
} Range;

_Static_assert(VMAF_POOL_METHOD_MIN + VH_POOLING_HARMONIC_MEAN == VMAF_POOL_METHOD_HARMONIC_MEAN,
               "both list the methods in one order");

static Range one_frame(unsigned index)
{
    return (Range){index, index, 1, VMAF_POOL_METHOD_MIN};
}

static Range range_of(const VmafContext *context, enum VmafPoolingMethod method, unsigned first,
                      unsigned last)
{
    return (Range){first, last, context->settings.frame_step, method};
}

static int check_range(const VmafContext *context, Range range)
{
    if (range.method < VMAF_POOL_METHOD_MIN || range.method >= VMAF_POOL_METHOD_NB)
        return vh_fail(&context->messages, -EINVAL, "there is no pooling method %d",
                       (int)range.method);
    if (vh_round_up(range.first, range.step) > range.last)
        return vh_fail(&context->messages, -EINVAL, "no frame from %u to %u is scored", range.first,
                       range.last);
    return 0;
}

static int pool(VmafContext *context, const VhText *key, Range range, double *score)
{
    VhSums sums;
    const VhSource *source = vh_source_find(&context->sources, vh_text_string(key));
    const int status = key->failed ? -ENOMEM
                                   : vh_source_sum(&context->sources, source, range.first,
                                                   range.last, range.step, &sums);
    if (status > 0)
        *score = vh_pool_sums(&sums, (VhPoolingKind)(range.method - VMAF_POOL_METHOD_MIN));
    if (status != 0)
        return VH_MIN(status, 0);
    /* No error to print: programs ask in order to learn whether there is one. */
    vh_message(&context->messages, VMAFHIP_VERBOSE, "%s has no score at index %u",
               vh_text_string(key),
               (unsigned)(vh_round_up(range.first, range.step) + sums.count * range.step));
    return -EINVAL;
}

static int pool_feature(VmafContext *context, const char *name, Range range, double *score)
{
    VhText key = {0};
    vh_add_key_of(&key, name);
    vh_lock(&context->lock);
    int status = check_range(context, range);
    if (status == 0)
        status = pool(context, &key, range, score);
    vh_text_free(&key);
    return vh_context_unlock(context, status);
}

int vmaf_feature_score_at_index(VmafContext *context, const char *name, double *score,
                                unsigned index)
{
    return context && name && score ? pool_feature(context, name, one_frame(index), score)
                                    : vh_given_null();
}

int vmaf_feature_score_pooled(VmafContext *context, const char *name, enum VmafPoolingMethod method,
                              double *score, unsigned first, unsigned last)
{
    if (!context || !name || !score)
        return vh_given_null();
    return pool_feature(context, name, range_of(context, method, first, last), score);
}

static int import(VmafContext *context, const VhText *key, double score, unsigned index)
{
    VhSource *source = key->failed ? NULL : vh_source_find_or_add(&context->sources, key->data);
    double earlier;
    const int status = vh_source_get(&context->sources, source, index, &earlier);
    if (status < 0)
        return status;
    if (status > 0)
        return vh_fail(&context->messages, -EINVAL, "%s has a score at index %u already",
                       vh_text_string(key), index);
    if (!source || vh_source_keep(&context->sources, source, index, score) < 0)
        return vh_out_of_memory(&context->messages);
    context->end = VH_MAX(context->end, index + 1);
    return 0;
}

int vmaf_import_feature_score(VmafContext *context, const char *name, double score, unsigned index)
{
    if (!context || !name)
        return vh_given_null();
    VhText key = {0};
    vh_add_key_of(&key, name);
    vh_lock(&context->lock);
    int status = vh_context_check_index(context, index);
    if (status == 0)
        status = import(context, &key, score, index);
    vh_text_free(&key);
    return vh_context_unlock(context, status);
}

/* A model in one context. */
typedef struct Prediction {
    VmafContext *context;
    const VmafModel *model;
    int namesake; /* 1, or the number after its name */
    VhText key;   /* the latest that key_of gave */
} Prediction;

static const char *key_of(Prediction *p, int output)
{
    vh_text_clear(&p->key);
    vh_text_add(&p->key, p->model->name);
    if (p->namesake > 1)
        vh_text_printf(&p->key, "_%d", p->namesake);
    vh_model_add_suffix(p->model->model, output, &p->key);
    return vh_text_string(&p->key);
}

/* Given two models of one name, libvmaf passes off the first one's scores as the second's. */
static int find_free_name(Prediction *p)
{
    for (p->namesake = 1;; p->namesake++) {
        const VhSource *source =
            vh_source_find(&p->context->sources, key_of(p, p->model->first_output));
        if (p->key.failed)
            return vh_out_of_memory(&p->context->messages);
        if (!source ||
            (!source->extraction && (!source->model || source->model == p->model->identity)))
            break;
    }
    if (p->namesake > 1)
        vh_message(&p->context->messages, VMAFHIP_WARNING,
                   "the key %s is taken, so model '%s' is logged as %s", p->model->name,
                   p->model->name, key_of(p, 0));
    return 0;
}

/* NULL also if the key is that of a feature that sees another picture than the model's do. */
static const VhSource *find_input(const Prediction *p, const char *key)
{
    const VhTarget target = p->model->model->target;
    const VhSource *source = vh_source_find(&p->context->sources, key);
    if (!source || !source->feature || vh_same_target(source->feature->instance->target, target))
        return source;
    char suffix[VH_TARGET_SUFFIX_SIZE], longer[2 * VH_KEY_SUFFIX_SIZE];
    vh_snprintf(longer, sizeof longer, "%s%s", key, vh_target_suffix(suffix, target));
    return vh_source_find(&p->context->sources, longer);
}

static int gather_inputs(const Prediction *p, unsigned index, double *inputs)
{
    const VhText *keys = &p->model->input_keys;
    if (keys->failed)
        return vh_out_of_memory(&p->context->messages);
    for (const char *key = NULL; (key = vh_text_next_item(keys, key));) {
        const VhSource *source = find_input(p, key);
        const int status = vh_source_get(&p->context->sources, source, index, inputs++);
        if (status < 0)
            return status;
        if (status == 0)
            return vh_fail(&p->context->messages, -EINVAL,
                           "model '%s' reads %s, which has no score at index %u: %s",
                           p->model->name, key, index,
                           source ? "that frame was skipped, or needs a pair that was not read"
                                  : "no such feature has run");
    }
    return 0;
}

/* Leaves a score that is there already, which the program may have imported. */
static int keep_output(Prediction *p, int output, unsigned index, double score)
{
    const char *key = key_of(p, output);
    VhSource *source = p->key.failed ? NULL : vh_source_find_or_add(&p->context->sources, key);
    double earlier;
    if (!source || (vh_source_get(&p->context->sources, source, index, &earlier) == 0 &&
                    vh_source_keep(&p->context->sources, source, index, score) < 0))
        return vh_out_of_memory(&p->context->messages);
    source->model = p->model->identity;
    return 0;
}

static int predict(Prediction *p, unsigned index)
{
    const int n_outputs = vh_model_outputs(p->model->model);
    double inputs[VH_MAX_MODEL_INPUTS], outputs[VH_MAX_PREDICTORS + VH_STATISTICS];
    const VhSource *last = vh_source_find(&p->context->sources, key_of(p, n_outputs - 1));
    if (vh_source_get(&p->context->sources, last, index, outputs) > 0)
        return 0;
    int status = gather_inputs(p, index, inputs);
    if (status == 0)
        vh_model_predict(p->model->model, inputs, outputs);
    for (int i = p->model->first_output; i < n_outputs && status == 0; i++)
        status = keep_output(p, i, index, outputs[i]);
    return status;
}

/* Pools the model's last `count` outputs. */
static int pool_model(VmafContext *context, const VmafModel *model, Range range, int count,
                      double *scores)
{
    Prediction p = {.context = context, .model = model};
    vh_lock(&context->lock);
    int status = check_range(context, range);
    if (status == 0)
        status = find_free_name(&p);
    for (int64_t index = vh_round_up(range.first, range.step); index <= range.last && status == 0;
         index += range.step)
        status = predict(&p, index);
    for (int i = 0; i < count && status == 0; i++) {
        key_of(&p, vh_model_outputs(model->model) - count + i);
        status = pool(context, &p.key, range, &scores[i]);
    }
    vh_text_free(&p.key);
    return vh_context_unlock(context, status);
}

int vmaf_score_at_index(VmafContext *context, VmafModel *model, double *score, unsigned index)
{
    return context && model && score ? pool_model(context, model, one_frame(index), 1, score)
                                     : vh_given_null();
}

int vmaf_score_pooled(VmafContext *context, VmafModel *model, enum VmafPoolingMethod method,
                      double *score, unsigned first, unsigned last)
{
    if (!context || !model || !score)
        return vh_given_null();
    return pool_model(context, model, range_of(context, method, first, last), 1, score);
}

static int pool_collection(VmafContext *context, const VmafModelCollection *collection, Range range,
                           VmafModelCollectionScore *score)
{
    double statistics[VH_STATISTICS] = {0};
    const int status = pool_model(context, &collection->fits, range, VH_STATISTICS, statistics);
    if (status < 0)
        return status;
    score->type = VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP;
    score->bootstrap.bagging_score = statistics[VH_BAGGING];
    score->bootstrap.stddev = statistics[VH_STDDEV];
    score->bootstrap.ci.p95.lo = statistics[VH_INTERVAL_LOW];
    score->bootstrap.ci.p95.hi = statistics[VH_INTERVAL_HIGH];
    return 0;
}

int vmaf_score_at_index_model_collection(VmafContext *context, VmafModelCollection *collection,
                                         VmafModelCollectionScore *score, unsigned index)
{
    if (!context || !collection || !score)
        return vh_given_null();
    return pool_collection(context, collection, one_frame(index), score);
}

int vmaf_score_pooled_model_collection(VmafContext *context, VmafModelCollection *collection,
                                       enum VmafPoolingMethod method,
                                       VmafModelCollectionScore *score, unsigned first,
                                       unsigned last)
{
    if (!context || !collection || !score)
        return vh_given_null();
    return pool_collection(context, collection, range_of(context, method, first, last), score);
}
