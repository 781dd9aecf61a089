/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/models.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "libvmaf/dictionary.h"
#include "libvmaf/keys.h"
#include "libvmaf/messages.h"
#include "request/request.h"

typedef int Load(VhModel **model, const char *source, const VmafHipMessages *messages);

/* Options that the feature refuses are reported when it is used. No score has the key "?". */
static void add_input_key(VhText *keys, const VhModelInput *input)
{
    const VhMetric *metric = vh_metric_providing(input->feature);
    VhRequest request = {.lenient = true};
    VhFeature *feature = NULL;
    const int status =
        metric ? vh_request_add_feature(&request, metric, input->options, false, &feature) : 0;
    char suffix[VH_KEY_SUFFIX_SIZE] = "";
    if (feature && status == 0)
        vh_instance_key_suffix(feature->instance, suffix);
    vh_add_key_of(keys, input->feature);
    vh_text_add(keys, status < 0 ? "?" : suffix);
    vh_text_end_item(keys);
    keys->failed |= status == -ENOMEM;
    vh_request_free(&request);
}

static int name_inputs(VmafModel *named)
{
    const VhModel *model = named->model;
    VhText keys = {0};
    for (int i = 0; i < model->n_inputs; i++)
        add_input_key(&keys, &model->inputs[i]);
    vh_text_free(&named->input_keys);
    named->input_keys = keys;
    if (keys.failed)
        return vh_out_of_memory(&vh_process_messages);
    uint64_t hash =
        vh_hash_byte(model->fingerprint, model->disable_clip + 2 * model->enable_transform);
    for (const char *key = NULL; (key = vh_text_next_item(&keys, key));)
        hash = vh_hash_string(hash, key);
    named->identity = hash | 1;
    return 0;
}

static int fill(VmafModel *named, const VmafModelConfig *config, Load *load, const char *source)
{
    named->name = strdup(config && config->name ? config->name : "vmaf");
    if (!named->name)
        return vh_out_of_memory(&vh_process_messages);
    const int status = load(&named->model, source, &vh_process_messages);
    if (status < 0)
        return status == -ENOMEM ? status : -EINVAL;
    const uint64_t flags = config ? config->flags : 0;
    named->model->disable_clip = flags & VMAF_MODEL_FLAG_DISABLE_CLIP;
    named->model->enable_transform = flags & VMAF_MODEL_FLAG_ENABLE_TRANSFORM;
    return name_inputs(named);
}

static void empty(VmafModel *named)
{
    vh_model_free(&named->model);
    vh_text_free(&named->input_keys);
    free(named->name);
}

void vmaf_model_destroy(VmafModel *model)
{
    if (model)
        empty(model);
    free(model);
}

void vmaf_model_collection_destroy(VmafModelCollection *collection)
{
    if (collection)
        empty(&collection->fits);
    free(collection);
}

static int create(VmafModel **model, const VmafModelConfig *config, Load *load, const char *source)
{
    *model = calloc(1, sizeof **model);
    return *model ? fill(*model, config, load, source) : vh_out_of_memory(&vh_process_messages);
}

static int load_single(VmafModel **model, const VmafModelConfig *config, Load *load,
                       const char *source)
{
    int status = create(model, config, load, source);
    /* No error: this refusal is how libvmaf's tool learns to load a collection. */
    if (status == 0 && (*model)->model->n_predictors > 1) {
        vh_message(&vh_process_messages, VMAFHIP_INFO,
                   "'%s' is a bootstrap model, which loads only as a collection", source);
        status = -EINVAL;
    }
    if (status < 0) {
        vmaf_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

int vmaf_model_load(VmafModel **model, VmafModelConfig *config, const char *version)
{
    return model && version ? load_single(model, config, vh_model_load_embedded, version)
                            : vh_given_null();
}

int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *config, const char *path)
{
    return model && path ? load_single(model, config, vh_model_load_file, path) : vh_given_null();
}

/* Each gets a copy of its own, since either may be overloaded or destroyed without the other. */
static int load_collection(VmafModel **model, VmafModelCollection **collection,
                           const VmafModelConfig *config, Load *load, const char *source)
{
    *collection = NULL;
    int status = create(model, config, load, source);
    if (status == 0 && (*model)->model->n_predictors == 1)
        status = vh_fail(&vh_process_messages, -EINVAL, "'%s' is a single model, not a collection",
                         source);
    if (status == 0) {
        vh_model_drop_fits((*model)->model);
        *collection = calloc(1, sizeof **collection);
        status = *collection ? fill(&(*collection)->fits, config, load, source)
                             : vh_out_of_memory(&vh_process_messages);
    }
    if (status == 0) {
        (*collection)->fits.first_output = 1;
        return 0;
    }
    vmaf_model_destroy(*model);
    vmaf_model_collection_destroy(*collection);
    *model = NULL;
    *collection = NULL;
    return status;
}

int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *config, const char *version)
{
    if (!model || !collection || !version)
        return vh_given_null();
    return load_collection(model, collection, config, vh_model_load_embedded, version);
}

int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *config, const char *path)
{
    if (!model || !collection || !path)
        return vh_given_null();
    return load_collection(model, collection, config, vh_model_load_file, path);
}

static int overload(VmafModel *named, const char *feature, json_t *options)
{
    const VhMetric *metric = vh_metric_named(feature);
    bool changed = false;
    for (int i = 0; metric && i < named->model->n_inputs; i++) {
        const VhModelInput *input = &named->model->inputs[i];
        if (vh_metric_providing(input->feature) != metric)
            continue;
        if (json_object_update(input->options, options))
            return vh_out_of_memory(&vh_process_messages);
        changed = true;
    }
    if (changed)
        return name_inputs(named);
    vh_message(&vh_process_messages, VMAFHIP_WARNING,
               "ignored, as libvmaf does: model '%s' has no feature '%s' to set options of",
               named->name, feature);
    return 0;
}

int vmaf_model_feature_overload(VmafModel *model, const char *feature,
                                VmafFeatureDictionary *options)
{
    if (!model || !feature || !options)
        return vh_given_null();
    const int status = overload(model, feature, vh_options_of(options));
    return status < 0 ? status : vmaf_feature_dictionary_free(&options);
}

int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *feature, VmafFeatureDictionary *options)
{
    if (!model || !collection || !*collection || !feature || !options)
        return vh_given_null();
    const int status = overload(&(*collection)->fits, feature, vh_options_of(options));
    return status < 0 ? status : vmaf_model_feature_overload(model, feature, options);
}
