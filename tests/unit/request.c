/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the options model, feature and preset make a run compute. */
#include <string.h>

#include "request/request.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

static const TestClip small = {.end = 1};

/* The CSV header of a run, or "" if the run fails. */
static const char *keys_of(VmafHipConfig config, const TestClip *clip)
{
    config.log_format = "csv";
    save_text("log", "");
    score_clip(config, clip, "log");
    return saved_text("log");
}

static bool has_keys(VmafHipConfig config, const TestClip *clip, const char *keys)
{
    return strstr(keys_of(config, clip), keys) != NULL;
}

static bool refuses(VmafHipConfig config, const TestClip *clip, const char *words)
{
    return score_clip(config, clip, NULL) < 0 && captured("error: ") && captured(words);
}

static int count_features(VmafHipConfig config, const char *name)
{
    VhRequest request = {.messages = capture_messages()};
    CHECK_THAT(vh_request_parse(&request, &config) == 0, "%s", captured_text());
    int count = 0;
    for (const VhFeature *feature = request.features; feature; feature = feature->next)
        count += !strcmp(feature->instance->metric->name, name);
    vh_request_free(&request);
    return count;
}

static bool models_are_embedded(void)
{
    return count_features((VmafHipConfig){0}, "vif") > 0;
}

static void defaults_follow_what_is_given(void)
{
    CHECK(has_keys((VmafHipConfig){0}, &small, "psnr_hvs,ssim,"));
    CHECK(models_are_embedded() ? has_keys((VmafHipConfig){0}, &small, ",vmaf,\n")
                                : has_keys((VmafHipConfig){0}, &small, "ssim,\n") &&
                                      captured("warning: VMAF is left out"));
    CHECK(count_features((VmafHipConfig){.libvmaf_compatible = true}, "ssim") == 0);
    CHECK(count_features((VmafHipConfig){.model = "path=m.json"}, "ssim") == 0);
    CHECK(count_features((VmafHipConfig){.feature = "name=psnr"}, "ssim") == 0);
    CHECK(count_features((VmafHipConfig){.feature = "name=psnr"}, "vif") == models_are_embedded());
    CHECK(has_keys((VmafHipConfig){.model = "", .feature = "name=ssim"}, &small, "Frame,ssim,\n"));
    CHECK(refuses((VmafHipConfig){.model = ""}, &small, "nothing to score"));
}

static void only_a_default_may_be_left_out(void)
{
    const TestClip deep = {.depth = 16, .end = 1};
    CHECK(has_keys((VmafHipConfig){0}, &deep, "ssim,") && !strstr(saved_text("log"), "psnr_hvs"));
    CHECK(captured("warning: psnr_hvs is left out"));
    CHECK(refuses((VmafHipConfig){.feature = "name=psnr_hvs"}, &deep, "psnr_hvs"));

    const TestClip dot = {.width = 1, .height = 1, .end = 1};
    CHECK(has_keys((VmafHipConfig){0}, &dot, "Frame,ssim,\n") && captured("VMAF is left out"));
    CHECK(refuses((VmafHipConfig){.model = "path=m.json"}, &dot, "model 'm.json' cannot score"));
    CHECK(refuses((VmafHipConfig){.libvmaf_compatible = true}, &dot, "nothing to score; VMAF"));
}

static void keys_come_in_the_order_of_libvmaf(void)
{
    const VmafHipConfig config = {.model = "path=m.json:name=a", .feature = "name=ssim"};
    CHECK(has_keys(config, &small, "Frame,integer_adm2,"));
    CHECK(has_keys(config, &small, "sad_score,ssim,integer_motion2,integer_motion3,a,\n"));
}

static void a_shared_feature_is_computed_once(void)
{
    const VmafHipConfig config = {
        .model = "path=m.json|path=m.json:name=b:adm.adm_enhn_gain_limit=1",
        .feature = "name=motion_v2|name=adm:adm_enhn_gain_limit=1.0000001",
    };
    CHECK(count_features(config, "motion") == 1);
    CHECK(count_features(config, "adm") == 2);
    CHECK(has_keys(config, &small, ",integer_adm2_egl_1,"));
}

static void a_model_reads_its_own_options(void)
{
    const TestClip clip = {.end = 3, .flawless_every = 1};
    const VmafHipConfig config = {
        .model = "path=m.json|path=m.json:name=still:motion.motion_force_zero=true"
                 ":enable_transform=true:disable_clip=true",
        .fail_below = "still=100.9",
        .fail_above = "vmaf=99.9|still=101.1",
    };
    CHECK_THAT(score_clip(config, &clip, NULL) == 0, "%s", captured_text());
}

static void no_two_columns_have_one_key(void)
{
    CHECK(has_keys((VmafHipConfig){.model = "path=m.json|path=m.json|path=m.json"}, &small,
                   ",vmaf,vmaf_2,vmaf_3,\n"));
    CHECK(captured("is logged as vmaf_2"));
    CHECK(has_keys((VmafHipConfig){.model = "path=m.json:name=ssim", .feature = "name=ssim"},
                   &small, ",ssim_2,\n"));
    VmafHipConfig debug = {.model = "path=m.json", .feature = "name=adm:debug=true"};
    CHECK(has_keys(debug, &small, ",integer_adm_num,") && !captured("warning"));
    CHECK(!strstr(strstr(saved_text("log"), "integer_adm2,") + 1, "integer_adm2,"));
}

static void what_libvmaf_ignores_is_an_error_or_a_warning(void)
{
    static const struct {
        VmafHipConfig config;
        const char *words;
    } cases[] = {
        {{.feature = "name=psnr:colour=1"}, "enable_chroma"},
        {{.feature = "name=psnr|name=psnr:enable_mse=true"}, "a second time"},
        {{.model = "path=m.json:phone_model=true"}, "enable_transform"},
        {{.model = "path=m.json:disable_clip=yes"}, "true or false"},
        {{.model = "path=m.json:vif.debug=true"}, "which has: adm, motion"},
        {{.model = "path=m.json:adm.colour=1"}, "adm_enhn_gain_limit"},
        {{.model = "path=m.json", .pool = "average"}, "harmonic_mean"},
        {{.model = "path=m.json", .log_format = "yaml"}, "jsonl"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VmafHipConfig config = cases[i].config;
        CHECK_THAT(refuses(config, &small, cases[i].words), "%s", captured_text());
        config.libvmaf_compatible = true;
        CHECK_THAT(score_clip(config, &small, NULL) == 0 && captured("as libvmaf does") &&
                       captured(cases[i].words) && !captured("error: "),
                   "%s", captured_text());
    }
}

static void an_unknown_name_lists_the_known_ones(void)
{
    CHECK(refuses((VmafHipConfig){.feature = "name=sharpness"}, &small, "psnr, psnr_hvs"));
    CHECK(refuses((VmafHipConfig){.feature = "name=thumbnail"}, &small, "unknown feature"));
    CHECK(refuses((VmafHipConfig){.feature = "enable_db=true"}, &small, "needs name="));
    CHECK(refuses((VmafHipConfig){.preset = "aom_ctc_v8.0"}, &small, "nflx_ctc_v1.0"));
    CHECK(refuses((VmafHipConfig){.model = "name=a"}, &small, "version=NAME or path=FILE"));
    CHECK(refuses((VmafHipConfig){.model = "version=v9"}, &small,
                  models_are_embedded() ? "vmaf_v0.6.1" : "MODELS=DIR"));
    save_text("odd.json", replaced(simple_model, "adm2", "odd"));
    CHECK(refuses((VmafHipConfig){.model = "path=odd.json"}, &small, "feature_odd_score"));
}

static void presets_name_their_features(void)
{
    CHECK(count_features((VmafHipConfig){.preset = "aom_ctc_v2.0", .model = ""}, "cambi") == 0);
    CHECK(count_features((VmafHipConfig){.preset = "nflx_ctc_v1.0", .model = ""}, "ciede") == 0);
    const TestClip clip = {.width = 224, .height = 180, .end = 1};
    const VmafHipConfig config = {.preset = "aom_ctc_v7.0", .model = "", .feature = "name=ssim"};
    CHECK(has_keys(config, &clip,
                   "Frame,psnr_y,psnr_cb,psnr_cr,ciede2000,float_ssim,float_ms_ssim,psnr_hvs_y,"
                   "psnr_hvs_cb,psnr_hvs_cr,psnr_hvs,cambi,ssim,\n"));
    if (models_are_embedded())
        CHECK(has_keys((VmafHipConfig){.preset = "nflx_ctc_v1.0"}, &clip, ",vmaf,vmaf_neg,\n"));
}

static int start_with(const char *model, const char *feature, const VmafHipInputs *inputs)
{
    VmafHip *scorer;
    const int status =
        start_scorer(&scorer, (VmafHipConfig){.model = model, .feature = feature}, inputs);
    vmafhip_destroy(&scorer);
    return status;
}

static void formats_are_checked(void)
{
    VmafHipInputs inputs = clip_inputs(&small, NULL);
    inputs.distorted.depth = 14;
    CHECK(start_with("", "name=psnr_hvs", &inputs) == -ENOTSUP);
    inputs.distorted.chroma = VMAFHIP_CHROMA_444;
    CHECK(start_with("", "name=ssim", &inputs) == 0);
    CHECK(start_with("", "name=psnr", &inputs) == -EDOM &&
          captured("4:4:4 and the reference is 4:2:0"));
    inputs.reference.chroma = VMAFHIP_CHROMA_NONE;
    CHECK(start_with("", "name=psnr", &inputs) == -EDOM);
    inputs.distorted.width = 50;
    CHECK(start_with("", "name=ssim", &inputs) == -EINVAL && captured("50x40") &&
          captured("48x40"));
    inputs.distorted.width = inputs.reference.width = VMAFHIP_MAX_SIDE + 1;
    CHECK(start_with("", "name=ssim", &inputs) == -EINVAL && captured("16384"));
}

static bool warns(const char *model, TestClip clip, const char *words)
{
    const VmafHipInputs inputs = clip_inputs(&clip, NULL);
    CHECK(start_with(model, NULL, &inputs) == 0);
    return captured(words);
}

static void doubtful_settings_get_a_warning(void)
{
    save_text("vmaf_hd.json", simple_model);
    save_text("vmaf_4k.json", simple_model);
    const TestClip upright = {.width = 540, .height = 1280};
    CHECK(warns("path=vmaf_hd.json", small, "trained for 1080p, but the video is 48x40"));
    CHECK(!warns("path=vmaf_hd.json", upright, "warning"));
    CHECK(warns("path=vmaf_4k.json", upright, "trained for 2160p"));
    CHECK(!warns("path=m.json", small, "warning"));
    CHECK(warns("path=m.json", (TestClip){.hdr = true},
                "SDR: model=version=hdr_vmaf_v1.1.8_3d0h and"));
    for (unsigned n = 1; n < 5; n++) {
        score_clip((VmafHipConfig){.model = "path=m.json", .n_subsample = n}, &small, NULL);
        CHECK(captured("GOP") == (n % 2 == 0));
    }
}

int main(void)
{
    enter_scratch_folder();
    save_text("m.json", simple_model);
    RUN(defaults_follow_what_is_given);
    RUN(only_a_default_may_be_left_out);
    RUN(keys_come_in_the_order_of_libvmaf);
    RUN(a_shared_feature_is_computed_once);
    RUN(a_model_reads_its_own_options);
    RUN(no_two_columns_have_one_key);
    RUN(what_libvmaf_ignores_is_an_error_or_a_warning);
    RUN(an_unknown_name_lists_the_known_ones);
    RUN(presets_name_their_features);
    RUN(formats_are_checked);
    RUN(doubtful_settings_get_a_warning);
    return check_exit_status();
}
