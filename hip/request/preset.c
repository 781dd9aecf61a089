/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "request/preset.h"

#include <string.h>

#include "base/text.h"

#define MODELS(version) "version=" version ":name=vmaf|version=" version "neg:name=vmaf_neg"
#define IN_DB ":enable_db=true:clip_db=true"
#define AOM_FEATURES(ssim_scale)                                                                   \
    "name=psnr:reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5|name=ciede"                     \
    "|name=float_ssim" ssim_scale IN_DB "|name=float_ms_ssim" IN_DB "|name=psnr_hvs"

/* What v6.0 added, inputs of different depths, holds for every run here. */
static const VhPreset presets[] = {
    {"aom_ctc_v1.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES("")},
    {"aom_ctc_v2.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES("")},
    {"aom_ctc_v3.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES("") "|name=cambi"},
    {"aom_ctc_v4.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES("") "|name=cambi"},
    {"aom_ctc_v5.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES("") "|name=cambi"},
    {"aom_ctc_v6.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES("") "|name=cambi"},
    {"aom_ctc_v7.0", MODELS("vmaf_v0.6.1"), AOM_FEATURES(":scale=1") "|name=cambi"},
    {"nflx_ctc_v1.0", MODELS("vmaf_4k_v0.6.1"),
     "name=psnr:enable_chroma=true:enable_apsnr=true|name=float_ssim" IN_DB "|name=cambi"},
    {0},
};

int vh_preset_find(const VhPreset **preset, const char *name, const VmafHipMessages *messages)
{
    for (*preset = presets; (*preset)->name; ++*preset)
        if (!strcmp((*preset)->name, name))
            return 0;
    VhText known = {0};
    for (const VhPreset *other = presets; other->name; other++)
        vh_text_list(&known, other->name);
    vh_message(messages, VMAFHIP_ERROR, "unknown preset '%s'. Known: %s", name,
               vh_text_string(&known));
    vh_text_free(&known);
    return -EINVAL;
}
