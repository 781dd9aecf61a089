/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/error.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"

#include "vmaf_hip_files.h"
#include "vmaf_hip_old_options.h"

#define OFFSET(x) offsetof(VmafHipOldOptions, x)
#define FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)

/* clang-format off */
static const AVOption old_options[] = {
    { "model_path",           "the same as model=path=",                       OFFSET(model_path),           AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "phone_model",          "the same as the model's enable_transform=true", OFFSET(phone_model),          AV_OPT_TYPE_BOOL,   { .i64 = 0 },    0, 1, FLAGS },
    { "enable_transform",     "the same as the model's enable_transform=true", OFFSET(enable_transform),     AV_OPT_TYPE_BOOL,   { .i64 = 0 },    0, 1, FLAGS },
    { "enable_conf_interval", "nothing: a bootstrap model always gives it",    OFFSET(enable_conf_interval), AV_OPT_TYPE_BOOL,   { .i64 = 0 },    0, 1, FLAGS },
    { "psnr",                 "the same as feature=name=psnr",                 OFFSET(psnr),                 AV_OPT_TYPE_BOOL,   { .i64 = 0 },    0, 1, FLAGS },
    { "ssim",                 "the same as feature=name=float_ssim",           OFFSET(ssim),                 AV_OPT_TYPE_BOOL,   { .i64 = 0 },    0, 1, FLAGS },
    { "ms_ssim",              "the same as feature=name=float_ms_ssim",        OFFSET(ms_ssim),              AV_OPT_TYPE_BOOL,   { .i64 = 0 },    0, 1, FLAGS },
    { NULL }
};
/* clang-format on */

const AVClass ff_vmaf_hip_old_options_class = {
    .class_name = "old libvmaf",
    .item_name = av_default_item_name,
    .option = old_options,
    .version = LIBAVUTIL_VERSION_INT,
    .category = AV_CLASS_CATEGORY_FILTER,
};

void ff_vmaf_hip_old_options_preinit(VmafHipOldOptions *old)
{
    old->class = &ff_vmaf_hip_old_options_class;
    av_opt_set_defaults(old);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');

    return dot && !av_strcasecmp(dot + 1, extension);
}

/* Commands come from the web with the paths of other machines, Windows ones too. */
static void add_version_of(AVBPrint *text, const char *path)
{
    const char *name = path + strlen(path);
    size_t length;

    while (name > path && !strchr("/\\", name[-1]))
        name--;
    length = strlen(name);
    if (has_extension(name, "pkl") || has_extension(name, "json"))
        length = strrchr(name, '.') - name;
    av_bprintf(text, "version=%.*s", (int)length, name);
}

static void add_model_path(VmafHipOldOptions *old, AVBPrint *text)
{
    if (has_extension(old->model_path, "pkl"))
        old->unusable = "is a .pkl file, which cannot be read";
    else if (!vmaf_hip_look_at(old->model_path).exists)
        old->unusable = "does not exist";
    if (old->unusable) {
        add_version_of(text, old->model_path);
    } else {
        av_bprintf(text, "path=");
        av_bprint_escape(text, old->model_path, ":", AV_ESCAPE_MODE_BACKSLASH, 0);
    }
}

static void write_model(VmafHipOldOptions *old, AVBPrint *text, const char *given)
{
    const char *transform =
        old->phone_model || old->enable_transform ? ":enable_transform=true" : "";

    if (old->model_path) {
        add_model_path(old, text);
        av_bprintf(text, "%s", transform);
        return;
    }
    for (const char *entry = given ? given : "version=vmaf_v0.6.1"; *transform && *entry;) {
        const size_t length = strcspn(entry, "|");

        if (length)
            av_bprintf(text, "%s%.*s%s", text->len ? "|" : "", (int)length, entry, transform);
        entry += length + (entry[length] == '|');
    }
}

static void write_feature(const VmafHipOldOptions *old, AVBPrint *text, const char *given)
{
    const struct {
        int is_set;
        const char *name;
    } features[] = {
        {old->psnr, "psnr"}, {old->ssim, "float_ssim"}, {old->ms_ssim, "float_ms_ssim"}};

    for (size_t i = 0; i < FF_ARRAY_ELEMS(features); i++) {
        if (!features[i].is_set)
            continue;
        /* What was given goes first, since of two namesakes the first one's options count. */
        if (!text->len && given)
            av_bprintf(text, "%s", given);
        av_bprintf(text, "%sname=%s", text->len ? "|" : "", features[i].name);
    }
}

/* If the text is not empty, it replaces the option's value. It is spelt as in a filter graph. */
static int replace(char **value, const char *name, AVBPrint *text, AVBPrint *spelling)
{
    if (!text->len)
        return av_bprint_finalize(text, NULL);
    if (!av_bprint_is_complete(text)) {
        av_bprint_finalize(text, NULL);
        return AVERROR(ENOMEM);
    }
    av_bprintf(spelling, "%s%s='", spelling->len ? ":" : "", name);
    av_bprint_escape(spelling, text->str, ":", AV_ESCAPE_MODE_BACKSLASH, 0);
    av_bprintf(spelling, "'");
    av_freep((void *)value);
    return av_bprint_finalize(text, value);
}

int ff_vmaf_hip_old_options_apply(VmafHipOldOptions *old, void *log_ctx, char **model,
                                  char **feature)
{
    AVBPrint text, spelling;
    int ret;

    if (old->model_path && !*old->model_path)
        av_freep((void *)&old->model_path);
    if (old->model_path && *model) {
        av_log(log_ctx, AV_LOG_ERROR, "model_path and model both name the model: leave one out.\n");
        return AVERROR(EINVAL);
    }
    if (old->model_path && strchr(old->model_path, '|')) {
        av_log(log_ctx, AV_LOG_ERROR, "model_path cannot hold a '|'.\n");
        return AVERROR(EINVAL);
    }
    av_bprint_init(&spelling, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    write_model(old, &text, *model);
    ret = replace(model, "model", &text, &spelling);
    if (ret >= 0) {
        av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
        write_feature(old, &text, *feature);
        ret = replace(feature, "feature", &text, &spelling);
    }
    av_bprint_finalize(&spelling, spelling.len ? &old->spelling : NULL);
    return ret;
}

void ff_vmaf_hip_old_options_announce(const VmafHipOldOptions *old, VmafHipLogContext *log)
{
    if (old->unusable)
        ff_vmaf_hip_warn(log, "advice",
                         "model_path %s %s, so the embedded model of that name is used.",
                         old->model_path, old->unusable);
    if (old->spelling)
        ff_vmaf_hip_warn(log, "advice",
                         "This command has old options. Their present spelling is %s",
                         old->spelling);
    if (old->enable_conf_interval)
        ff_vmaf_hip_warn(log, "advice",
                         "enable_conf_interval does nothing: a bootstrap model, such as "
                         "model=version=vmaf_b_v0.6.3, always gives the interval.");
}

void ff_vmaf_hip_old_options_uninit(VmafHipOldOptions *old)
{
    av_freep((void *)&old->model_path);
    av_freep((void *)&old->spelling);
}
