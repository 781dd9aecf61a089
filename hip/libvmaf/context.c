/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens and closes a context, and handles its features and its preallocated pictures. */
#include "libvmaf/context.h"

#include "libvmaf/dictionary.h"
#include "libvmaf/models.h"

#define SPELL(major, minor, patch) #major "." #minor "." #patch
#define RELEASE(major, minor, patch) SPELL(major, minor, patch)

const char *vmaf_version(void)
{
    return RELEASE(VMAF_API_VERSION_MAJOR, VMAF_API_VERSION_MINOR,
                   VMAF_API_VERSION_PATCH) "+vmaf_hip." VMAFHIP_VERSION;
}

static void print_for_context(void *opaque, VmafHipLevel level, const char *text)
{
    VmafContext *context = opaque;
    if (level == VMAFHIP_WARNING) {
        if (vh_warnings_have(&context->warnings, text))
            return;
        vh_warnings_add(&context->warnings, VH_ADVICE, text);
    }
    vh_print_message(context->log_level, level, text);
}

int vmaf_init(VmafContext **context, VmafConfiguration config)
{
    VhSettings settings;
    if (!context)
        return vh_given_null();
    *context = NULL;
    vh_set_process_level(config.log_level);
    if (vh_settings_read(&settings, &config) < 0)
        return -EINVAL;
    VmafContext *created = calloc(1, sizeof *created);
    if (!created)
        return vh_out_of_memory(&vh_process_messages);
    vh_lock_init(&created->lock);
    created->log_level = config.log_level;
    created->messages = created->wanted.messages = (VmafHipMessages){print_for_context, created};
    created->settings = settings;
    created->wanted.lenient = true;
    created->waiting = &created->wanted.features;
    vh_buffer_pool_open();
    *context = created;
    return 0;
}

int vmaf_close(VmafContext *context)
{
    if (!context)
        return -EINVAL;
    for (VhExtraction *next, *extraction = context->extractions; extraction; extraction = next) {
        next = extraction->next;
        vh_extraction_destroy(extraction);
    }
    vh_picture_pool_close(context->pool);
    vh_picture_pool_close(context->cuda_pool);
    vh_buffer_pool_close();
    vh_sources_free(&context->sources);
    vh_values_free(&context->aggregates);
    vh_request_free(&context->wanted);
    vh_warnings_free(&context->warnings);
    vh_lock_destroy(&context->lock);
    free(context);
    return 0;
}

int vh_context_check_index(const VmafContext *context, unsigned index)
{
    if (index < VH_INDEX_LIMIT)
        return 0;
    return vh_fail(&context->messages, -EINVAL, "an index must be below %u, not %u", VH_INDEX_LIMIT,
                   index);
}

void vh_context_give_advice(VmafContext *context, VhRequest *request)
{
    for (const char *text = NULL; (text = vh_text_next_item(&request->warnings, text));)
        vh_message(&context->messages, VMAFHIP_WARNING, "%s", text);
    vh_text_free(&request->warnings);
}

static int add_named_feature(VmafContext *context, const char *name, json_t *options)
{
    /* libvmaf's other names: one for no work at all, and those of its CUDA code. */
    static const char *const aliases[][2] = {
        {"adm_cuda", "adm"}, {"motion_cuda", "motion"}, {"vif_cuda", "vif"}};
    if (!strcmp(name, "null"))
        return 0;
    for (size_t i = 0; i < VH_COUNT(aliases); i++)
        if (!strcmp(name, aliases[i][0]))
            name = aliases[i][1];
    const VhMetric *metric = vh_request_find_metric(&context->wanted, name);
    VhFeature *feature;
    return metric ? vh_request_add_feature(&context->wanted, metric, options, true, &feature)
                  : -EINVAL;
}

int vmaf_use_feature(VmafContext *context, const char *name, VmafFeatureDictionary *options)
{
    if (!context || !name)
        return vh_given_null();
    vh_lock(&context->lock);
    const int status = add_named_feature(context, name, vh_options_of(options));
    vh_context_give_advice(context, &context->wanted);
    if (status == 0)
        vmaf_feature_dictionary_free(&options);
    return vh_context_unlock(context, status);
}

int vmaf_use_features_from_model(VmafContext *context, VmafModel *model)
{
    if (!context || !model)
        return vh_given_null();
    vh_lock(&context->lock);
    int status = 0;
    VhFeature *feature;
    for (int i = 0; i < model->model->n_inputs && status == 0; i++)
        status =
            vh_request_add_input(&context->wanted, model->name, model->model, i, true, &feature);
    vh_context_give_advice(context, &context->wanted);
    return vh_context_unlock(context, status);
}

int vmaf_use_features_from_model_collection(VmafContext *context, VmafModelCollection *collection)
{
    return context && collection ? vmaf_use_features_from_model(context, &collection->fits)
                                 : vh_given_null();
}

int vh_context_replace_pool(VmafContext *context, VhPicturePool **pool, const VmafHipFormat *format,
                            unsigned limit, const VhPlace *device)
{
    VhPicturePool *created = vh_picture_pool_create(format, limit, device);
    if (!created)
        return vh_out_of_memory(&context->messages);
    vh_lock(&context->lock);
    vh_picture_pool_close(*pool);
    *pool = created;
    return vh_context_unlock(context, 0);
}

int vh_context_fetch(VmafContext *context, VhPicturePool *const *pool, VmafPicture *picture)
{
    vh_lock(&context->lock);
    VhPicturePool *current = *pool;
    vh_unlock(&context->lock);
    if (!current)
        return vh_fail(&context->messages, -EINVAL, "no pictures have been preallocated");
    return vh_libvmaf_status(vh_picture_pool_fetch(current, picture));
}

int vmaf_preallocate_pictures(VmafContext *context, VmafPictureConfiguration config)
{
    VmafHipFormat format;
    if (!context)
        return vh_given_null();
    if (!config.pic_cnt)
        return vh_fail(&context->messages, -EINVAL, "pic_cnt must be at least 1");
    if (vh_picture_format(&format, config.pic_params.pix_fmt, config.pic_params.bpc,
                          config.pic_params.w, config.pic_params.h, &context->messages) < 0)
        return -EINVAL;
    return vh_context_replace_pool(context, &context->pool, &format, config.pic_cnt, NULL);
}

int vmaf_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture)
{
    return context && picture ? vh_context_fetch(context, &context->pool, picture)
                              : vh_given_null();
}
