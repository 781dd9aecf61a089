/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libvmaf's calls: who owns what, what is refused, and what reaches the log. */
#include <math.h>
#include <stdatomic.h>
#include <time.h>

#include "base/thread.h"
#include "libvmaf/keys.h"
#include "metrics/instance.h"
#include "unit/libvmaf_client.h"

static PlainClip clip;

static void import(VmafContext *context, unsigned index, double adm, double motion)
{
    CHECK(!vmaf_import_feature_score(context, ADM, adm, index));
    CHECK(!vmaf_import_feature_score(context, MOTION, motion, index));
}

static void a_model_scores_imported_features(void)
{
    VmafContext *context = new_context(0);
    VmafModel *plain = new_model(NULL, 0);
    VmafModel *unclipped = new_model("unclipped", VMAF_MODEL_FLAG_DISABLE_CLIP);
    VmafModel *phone = new_model("phone", VMAF_MODEL_FLAG_ENABLE_TRANSFORM);
    import(context, 0, 0.5, 2);
    import(context, 7, 1.5, 2);
    CHECK(model_at(context, plain, 0) == 48 && model_at(context, phone, 0) == 49);
    CHECK(model_at(context, plain, 7) == 100 && model_at(context, unclipped, 7) == 148);
    CHECK(feature_at(context, "vmaf", 0) == 48 && feature_at(context, "integer_adm2", 0) == 0.5);
    CHECK(model_at(context, plain, 3) == -1 &&
          stderr_has("reads integer_adm2, which has no score at"));
    CHECK(vmaf_import_feature_score(context, ADM, 1, 0) == -EINVAL &&
          stderr_has("at index 0 already"));
    CHECK(vmaf_import_feature_score(context, ADM, 1, -1) == -EINVAL && stderr_has("must be below"));
    CHECK(!vmaf_import_feature_score(context, "vmaf", 12, 3) && model_at(context, plain, 3) == 12);
    vmaf_model_destroy(plain);
    vmaf_model_destroy(phone);
    CHECK(!vmaf_close(context));
    vmaf_model_destroy(unclipped);
}

static void two_models_of_one_name_keep_their_own_scores(void)
{
    VmafContext *context = new_context(0);
    VmafModel *models[] = {new_model(NULL, 0), new_model(NULL, VMAF_MODEL_FLAG_ENABLE_TRANSFORM),
                           new_model(NULL, 0)};
    import(context, 0, 0.5, 2);
    CHECK(model_at(context, models[0], 0) == 48 && model_at(context, models[1], 0) == 49);
    CHECK(stderr_has("logged as vmaf_2") && feature_at(context, "vmaf_2", 0) == 49);
    CHECK(model_at(context, models[2], 0) == 48 && feature_at(context, "vmaf_3", 0) == -1);
    for (size_t i = 0; i < VH_COUNT(models); i++)
        vmaf_model_destroy(models[i]);
    vmaf_close(context);
}

static double pooled(VmafContext *context, int method, unsigned first, unsigned last)
{
    double score;
    return vmaf_feature_score_pooled(context, "x", method, &score, first, last) ? -1 : score;
}

static void any_range_is_pooled(void)
{
    static const double scores[] = {9, 1, 3, 7, 15};
    VmafContext *all = new_context(1), *even = new_context(2);
    for (unsigned i = 0; i < VH_COUNT(scores); i++)
        CHECK(!vmaf_import_feature_score(all, "x", scores[i], i) &&
              !vmaf_import_feature_score(even, "x", scores[i], i));
    CHECK(pooled(all, VMAF_POOL_METHOD_MIN, 2, 4) == 3);
    CHECK(pooled(all, VMAF_POOL_METHOD_MAX, 1, 3) == 7);
    CHECK(pooled(all, VMAF_POOL_METHOD_MEAN, 0, 4) == 7);
    CHECK(pooled(all, VMAF_POOL_METHOD_HARMONIC_MEAN, 1, 2) == 2 / 0.75 - 1);
    CHECK(pooled(even, VMAF_POOL_METHOD_MEAN, 0, 4) == 9);
    CHECK(pooled(even, VMAF_POOL_METHOD_MIN, 1, 4) == 3);
    CHECK(pooled(even, VMAF_POOL_METHOD_MIN, 1, 1) == -1 && stderr_has("no frame from 1 to 1"));
    CHECK(pooled(all, VMAF_POOL_METHOD_MEAN, 3, 2) == -1);
    CHECK(pooled(all, VMAF_POOL_METHOD_MEAN, 0, -1) == -1);
    CHECK(pooled(all, VMAF_POOL_METHOD_UNKNOWN, 0, 4) == -1 && stderr_has("no pooling method 0"));
    CHECK(pooled(all, VMAF_POOL_METHOD_NB, 0, 4) == -1);
    vmaf_close(all);
    vmaf_close(even);
}

/* Its members give 100, 90 and 70 times adm2, less motion2. */
static void save_collection(void)
{
    VhText text = {0};
    vh_text_printf(&text, "{\"0\": %s", simple_model);
    vh_text_printf(&text, ", \"1\": %s", replaced(simple_model, "100 1:1", "90 1:1"));
    vh_text_printf(&text, ", \"2\": %s}", replaced(simple_model, "100 1:1", "70 1:1"));
    save_text("collection.json", text.data);
    vh_text_free(&text);
}

static void a_collection_gives_an_interval(void)
{
    VmafModelConfig config = {0};
    VmafModel *model;
    VmafModelCollection *fits;
    save_collection();
    CHECK(vmaf_model_load_from_path(&model, &config, "collection.json") == -EINVAL && !model);
    CHECK(stderr_has("loads only as a collection"));
    CHECK(vmaf_model_collection_load_from_path(&model, &fits, &config, "model.json") == -EINVAL);
    CHECK(!model && !fits && stderr_has("is a single model"));
    CHECK(!vmaf_model_collection_load_from_path(&model, &fits, &config, "collection.json"));

    VmafContext *context = new_context(0);
    VmafModelCollectionScore one = {0}, mean = {0};
    import(context, 0, 1, 0);
    import(context, 1, 0.5, 0);
    CHECK(model_at(context, model, 0) == 100 && feature_at(context, "vmaf_0001", 0) == -1);
    CHECK(!vmaf_score_at_index_model_collection(context, fits, &one, 0));
    CHECK(one.type == VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP && one.bootstrap.bagging_score == 80);
    CHECK(fabs(one.bootstrap.stddev - 10) < 1e-9 && fabs(one.bootstrap.ci.p95.lo - 70.5) < 1e-9 &&
          fabs(one.bootstrap.ci.p95.hi - 89.5) < 1e-9);
    CHECK(!vmaf_score_pooled_model_collection(context, fits, VMAF_POOL_METHOD_MEAN, &mean, 0, 1));
    CHECK(mean.bootstrap.bagging_score == 60 && feature_at(context, "vmaf_0002", 1) == 35);

    CHECK(!vmaf_model_collection_feature_overload(model, &fits, "motion",
                                                  one_option("motion_force_zero", "true")));
    CHECK(!vmaf_use_features_from_model_collection(context, fits));
    CHECK(!read_frame(context, &clip, 2) && feature_at(context, "integer_motion2_force_0", 2) == 0);
    CHECK(model_at(context, model, 2) == 100 * feature_at(context, ADM, 2));
    vmaf_close(context);
    vmaf_model_collection_destroy(fits);
    vmaf_model_destroy(model);
}

static void every_long_name_has_its_metrics_key(void)
{
    const VhGeometry geometry = vh_geometry(1920, 1080, 8, VMAFHIP_CHROMA_420);
    int n_names = 0;
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++) {
        VhInstance *instance;
        if (!(*metric)->features || vh_instance_create(&instance, *metric, NULL) < 0)
            continue;
        vh_instance_set(instance, "debug", "true", NULL);
        CHECK(!vh_instance_setup(instance, &geometry, NULL));
        for (int i = 0; i < instance->needs.n_outputs; i++) {
            const VhOutput *output = &instance->needs.outputs[i];
            VhText key = {0};
            vh_add_key_of(&key, output->feature ? output->feature : output->key);
            CHECK_THAT(!strcmp(key.data, output->key), "%s for %s", key.data, output->key);
            n_names += output->feature != NULL;
            vh_text_free(&key);
        }
        vh_instance_destroy(&instance);
    }
    CHECK(n_names > 40);
}

static void options_are_taken_only_on_success(void)
{
    VmafContext *context = new_context(0);
    VmafFeatureDictionary *options = one_option("enable_mse", "perhaps");
    CHECK(vmaf_use_feature(context, "snr", options) == -EINVAL &&
          stderr_has("unknown feature 'snr'"));
    CHECK(vmaf_use_feature(context, "psnr", options) == -EINVAL && stderr_has("not 'perhaps'"));
    CHECK(!vmaf_feature_dictionary_set(&options, "enable_mse", "true"));
    CHECK(!vmaf_feature_dictionary_set(&options, "colour", "red"));
    CHECK(!vmaf_use_feature(context, "psnr", options) && stderr_has("psnr has no option 'colour'"));
    CHECK(!vmaf_use_feature(context, "null", NULL) && !vmaf_use_feature(context, "adm_cuda", NULL));
    CHECK(!read_frame(context, &clip, 0));
    CHECK(feature_at(context, "mse_y", 0) > 0 && feature_at(context, ADM, 0) > 0);

    options = one_option("a", "b");
    CHECK(!vmaf_feature_dictionary_free(&options) && !options);
    CHECK(!vmaf_feature_dictionary_free(&options));
    VmafModel *model = new_model(NULL, 0);
    CHECK(!vmaf_model_feature_overload(model, "float_motion", one_option("debug", "1")));
    CHECK(stderr_has("has no feature 'float_motion'"));
    vmaf_model_destroy(model);
    vmaf_close(context);
}

static void calls_out_of_turn_are_refused(void)
{
    VmafContext *context;
    VmafModel *model = new_model(NULL, 0);
    CHECK(!vmaf_init(&context, (VmafConfiguration){.log_level = VMAF_LOG_LEVEL_ERROR}));
    CHECK(!vmaf_use_features_from_model(context, model));
    CHECK(flush(context) == -EINVAL && stderr_has("no pair was read"));
    CHECK(model_at(context, model, 0) == -1 && stderr_has("no such feature has run"));
    CHECK(read_frame(context, &clip, 1) == -EINVAL && stderr_has("must start at index 0"));
    CHECK(!read_frame(context, &clip, 0));
    CHECK(read_frame(context, &clip, 0) == -EINVAL && stderr_has("read at index 0 already"));
    CHECK(read_frame(context, &clip, -2) == -EINVAL && stderr_has("must be below"));
    CHECK(model_at(context, model, -1) == -1);
    CHECK(!flush(context) && !stderr_has("libvmaf INFO"));
    CHECK(flush(context) == -EINVAL && stderr_has("flushed already"));
    CHECK(read_frame(context, &clip, 1) == -EINVAL && stderr_has("flushed already"));
    CHECK(model_at(context, model, 0) > 0 && model_at(context, model, 1) == -1);
    CHECK(vmaf_write_output(context, "log", VMAF_OUTPUT_FORMAT_NONE) == -EINVAL);
    CHECK(vmaf_write_output(context, "no/log", VMAF_OUTPUT_FORMAT_XML) == -EINVAL);
    CHECK(stderr_has("cannot write the log 'no/log'"));
    vmaf_close(context);
    vmaf_model_destroy(model);
    CHECK(vmaf_model_load(&model, NULL, "vmaf_v9") == -EINVAL && stderr_has("vmaf_v9"));
    CHECK(vmaf_model_load_from_path(&model, NULL, "none.json") == -EINVAL &&
          stderr_has("none.json"));
}

static void nulls_are_refused(void)
{
    VmafContext *context = new_context(0);
    VmafModel *model = new_model(NULL, 0);
    VmafPicture picture = {0};
    double score;
    const int statuses[] = {
        vmaf_init(NULL, (VmafConfiguration){0}),
        vmaf_close(NULL),
        vmaf_use_feature(context, NULL, NULL),
        vmaf_use_features_from_model(context, NULL),
        vmaf_use_features_from_model_collection(context, NULL),
        vmaf_import_feature_score(context, NULL, 0, 0),
        vmaf_read_pictures(context, &picture, NULL, 0),
        vmaf_read_pictures(context, &picture, &picture, 0),
        vmaf_feature_score_at_index(context, NULL, &score, 0),
        vmaf_feature_score_pooled(NULL, "x", VMAF_POOL_METHOD_MEAN, &score, 0, 0),
        vmaf_score_at_index(context, model, NULL, 0),
        vmaf_score_pooled(context, NULL, VMAF_POOL_METHOD_MEAN, &score, 0, 0),
        vmaf_score_at_index_model_collection(context, NULL, NULL, 0),
        vmaf_score_pooled_model_collection(context, NULL, VMAF_POOL_METHOD_MEAN, NULL, 0, 0),
        vmaf_write_output(context, NULL, VMAF_OUTPUT_FORMAT_XML),
        vmaf_fetch_preallocated_picture(context, NULL),
        vmaf_picture_alloc(NULL, VMAF_PIX_FMT_YUV420P, 8, 2, 2),
        vmaf_picture_unref(&picture),
        vmaf_model_load(NULL, NULL, "vmaf_v0.6.1"),
        vmaf_model_feature_overload(model, "adm", NULL),
        vmaf_model_collection_feature_overload(model, NULL, "adm", NULL),
        vmaf_feature_dictionary_set(NULL, "a", "b"),
        vmaf_cuda_state_init(NULL, (VmafCudaConfiguration){0}),
        vmaf_cuda_import_state(context, NULL),
    };
    for (size_t i = 0; i < VH_COUNT(statuses); i++)
        CHECK_THAT(statuses[i] == -EINVAL, "call %zu gives %d", i, statuses[i]);
    vmaf_model_destroy(model);
    vmaf_close(context);
}

static void a_refused_pair_stays_the_programs(void)
{
    VmafContext *context = new_context(0);
    VmafPicture small, deep, gray;
    CHECK(vmaf_picture_alloc(&small, VMAF_PIX_FMT_UNKNOWN, 8, 8, 8) == -EINVAL);
    CHECK(vmaf_picture_alloc(&small, VMAF_PIX_FMT_YUV420P, 7, 8, 8) == -EINVAL &&
          stderr_has("7 bits"));
    CHECK(!vmaf_picture_alloc(&small, VMAF_PIX_FMT_YUV420P, 8, 9, 7));
    CHECK(!vmaf_picture_alloc(&deep, VMAF_PIX_FMT_YUV420P, 10, 9, 7));
    CHECK(!vmaf_picture_alloc(&gray, VMAF_PIX_FMT_YUV400P, 8, 9, 7));
    CHECK(small.w[1] == 4 && small.h[2] == 3 && !gray.w[1] && !gray.data[2]);
    CHECK(vmaf_read_pictures(context, &small, &deep, 0) == -EINVAL);
    CHECK(stderr_has(
        "is 9x7 4:2:0 of 10 bits, but the first reference picture is 9x7 4:2:0 of 8 bits"));
    CHECK(vmaf_read_pictures(context, &small, &gray, 0) == -EINVAL);
    CHECK(!vmaf_use_feature(context, "adm", NULL));
    CHECK(vmaf_read_pictures(context, &small, &small, 0) == -EINVAL && stderr_has("17x17"));
    CHECK(!read_frame(context, &clip, 0));
    CHECK(vmaf_read_pictures(context, &small, &small, 1) == -EINVAL &&
          stderr_has("first reference"));
    vmaf_close(context);
    CHECK(!vmaf_picture_unref(&small) && !vmaf_picture_unref(&deep) && !vmaf_picture_unref(&gray));
}

static void a_recycled_picture_is_blank(void)
{
    static const char *const backends[] = {"cpu", "hip"};
    for (size_t i = 0; i < VH_COUNT(backends); i++) {
        use_backend(backends[i]);
        VmafContext *context = new_context(0);
        CHECK(!vmaf_use_feature(context, "psnr", NULL));
        for (unsigned index = 0; index < 12; index++) {
            VmafPicture pair[2];
            CHECK(!draw(&pair[0], &clip, clip.frames->reference) && !vmaf_picture_unref(pair));
            for (int side = 0; side < 2; side++) {
                CHECK(!vmaf_picture_alloc(&pair[side], VMAF_PIX_FMT_YUV420P, 8, 48, 40));
                uint8_t *last = (uint8_t *)pair[side].data[2] + 19 * pair[side].stride[2] + 23;
                CHECK(!*(uint8_t *)pair[side].data[0] && !*last);
                fill_picture(&pair[side], clip.frames->distorted);
            }
            CHECK(!vmaf_read_pictures(context, &pair[0], &pair[1], index));
            CHECK(!pair[0].ref && !pair[1].data[0]);
        }
        vmaf_close(context);
    }
    use_backend("");
}

static atomic_bool has_fetched;

static void *fetch_one(void *context)
{
    VmafPicture picture;
    has_fetched = !vmaf_fetch_preallocated_picture(context, &picture);
    vmaf_picture_unref(&picture);
    return NULL;
}

static void the_program_holds_no_more_pictures_than_it_preallocated(void)
{
    VmafContext *context = new_context(0);
    VmafPictureConfiguration config = {{48, 40, 10, VMAF_PIX_FMT_YUV444P}, 0};
    VmafPicture pair[2];
    CHECK(vmaf_fetch_preallocated_picture(context, pair) == -EINVAL &&
          stderr_has("no pictures have"));
    CHECK(vmaf_preallocate_pictures(context, config) == -EINVAL);
    config.pic_cnt = 2;
    CHECK(!vmaf_preallocate_pictures(context, config) && !vmaf_use_feature(context, "psnr", NULL));
    for (unsigned index = 0; index < 3; index++) {
        CHECK(!vmaf_fetch_preallocated_picture(context, &pair[0]));
        CHECK(!vmaf_fetch_preallocated_picture(context, &pair[1]));
        CHECK(pair[1].bpc == 10 && pair[1].w[2] == 48 && pair[1].h[2] == 40);
        CHECK(index == 2 || !vmaf_read_pictures(context, &pair[0], &pair[1], index));
    }
    VhThread thread;
    CHECK(!vh_thread_start(&thread, fetch_one, context));
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    CHECK(!has_fetched && !vmaf_picture_unref(&pair[0]));
    vh_thread_join(thread);
    CHECK(has_fetched && !vmaf_close(context) && !vmaf_picture_unref(&pair[1]));
}

static void cuda_pictures_on_the_host_need_no_gpu(void)
{
    VmafContext *context = new_context(0);
    VmafCudaPictureConfiguration config = {{48, 40, 8, VMAF_PIX_FMT_YUV420P},
                                           VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE};
    VmafPicture picture;
    VmafCudaState *state;
    setenv("VMAF_HIP_DEVICE", "99", true);
    CHECK(vmaf_cuda_state_init(&state, (VmafCudaConfiguration){0}) == -ENODEV && !state);
    CHECK(stderr_has("need an NVIDIA GPU"));
    unsetenv("VMAF_HIP_DEVICE");
    CHECK(vmaf_cuda_preallocate_pictures(context, config) == -EINVAL && stderr_has("import_state"));
    CHECK(vmaf_cuda_fetch_preallocated_picture(context, &picture) == -EINVAL);
    config.pic_prealloc_method = VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED;
    CHECK(!vmaf_cuda_preallocate_pictures(context, config));
    CHECK(!vmaf_cuda_fetch_preallocated_picture(context, &picture) && picture.w[0] == 48);
    CHECK(!vmaf_use_feature(context, "psnr", NULL));
    CHECK(!vmaf_read_pictures(context, &picture, &picture, 0));
    CHECK(feature_at(context, "psnr_y", 0) == 60);
    vmaf_close(context);
}

static bool log_has(VmafContext *context, enum VmafOutputFormat format, const char *part)
{
    return !vmaf_write_output(context, "log", format) && strstr(saved_text("log"), part);
}

static void logs_leave_gaps_open(void)
{
    VmafContext *context = new_context(0);
    CHECK(!read_frame(context, &clip, 0) && !read_frame(context, &clip, 1));
    CHECK(!vmaf_import_feature_score(context, "a", 1, 1));
    CHECK(!vmaf_import_feature_score(context, ADM, 2, 0));
    CHECK(!vmaf_import_feature_score(context, ADM, 4, 1));
    CHECK(!vmaf_import_feature_score(context, "a", 8, 5));
    CHECK(log_has(context, VMAF_OUTPUT_FORMAT_CSV,
                  "Frame,a,integer_adm2,\n0,,2.000000,\n1,1.000000,4.000000,\n5,8.000000,,\n"));
    CHECK(log_has(context, VMAF_OUTPUT_FORMAT_SUB, "{0}{1}frame: 0|integer_adm2: 2.000000|\n"));
    CHECK(log_has(context, VMAF_OUTPUT_FORMAT_XML, "<frame frameNum=\"5\" a=\"8.000000\" />"));
    CHECK(log_has(context, VMAF_OUTPUT_FORMAT_XML,
                  "<metric name=\"a\" />\n    <metric name=\"integer_adm2\" min=\"2.000000\" "
                  "max=\"4.000000\" mean=\"3.000000\" harmonic_mean=\"2.750000\" />"));
    CHECK(log_has(context, VMAF_OUTPUT_FORMAT_JSON, "{\n        \"integer_adm2\": 2.000000\n  "));
    CHECK(log_has(context, VMAF_OUTPUT_FORMAT_JSON, "\"a\": {\n    },"));
    vmaf_close(context);
}

int main(void)
{
    set_up_client();
    clip = make_clip(vh_geometry(48, 40, 8, VMAFHIP_CHROMA_420), 3, PATTERN_SCENE, 1);
    RUN(a_model_scores_imported_features);
    RUN(two_models_of_one_name_keep_their_own_scores);
    RUN(any_range_is_pooled);
    RUN(a_collection_gives_an_interval);
    RUN(every_long_name_has_its_metrics_key);
    RUN(options_are_taken_only_on_success);
    RUN(calls_out_of_turn_are_refused);
    RUN(nulls_are_refused);
    RUN(a_refused_pair_stays_the_programs);
    RUN(a_recycled_picture_is_blank);
    RUN(the_program_holds_no_more_pictures_than_it_preallocated);
    RUN(cuda_pictures_on_the_host_need_no_gpu);
    RUN(logs_leave_gaps_open);
    free_clip(&clip);
    return check_exit_status();
}
