/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/keys.h"

#include <fnmatch.h>
#include <string.h>

#include "compute/portable.h"

typedef struct Entry {
    const char *pattern;
    KeyFacts facts;
} Entry;

/* Shell patterns for whole keys. */
static const Entry bootstrap_parts[] = {
    {"*_0[0-9][0-9][0-9]", {1, KEY_DETAIL, NULL, "One member of a bootstrap model."}},
    {"*_bagging", {1, KEY_DETAIL, NULL, "The mean of a bootstrap model's members."}},
    {"*_stddev", {0, KEY_DETAIL, NULL, "How far a bootstrap model's members disagree."}},
    {"*_ci_p95_[lh][oi]", {1, KEY_DETAIL, NULL, "An end of the model's 95% confidence interval."}},
};

/* Shell patterns for a key without its prefix and its options' suffix. The first match counts. */
static const Entry features[] = {
    {"psnr_hvs_[yc]*", {1, KEY_DETAIL, "psnr_hvs", "PSNR-HVS of one plane, in dB."}},
    {"psnr_hvs", {1, KEY_HEADLINE, "psnr_hvs", "Error weighted by how visible it is, in dB."}},
    {"psnr_c[br]", {1, KEY_DETAIL, "psnr", "Plain error of a colour plane, in dB."}},
    {"psnr", {1, KEY_HEADLINE, "psnr", "Plain error of each pixel's brightness, in dB."}},
    {"apsnr", {1, KEY_DETAIL, "psnr", "PSNR of all frames' summed error, in dB."}},
    {"mse", {-1, KEY_DETAIL, "psnr", "Mean squared error of one plane."}},
    {"xpsnr_c[br]", {1, KEY_DETAIL, "xpsnr", "XPSNR of a colour plane, in dB."}},
    {"xpsnr", {1, KEY_HEADLINE, "xpsnr", "PSNR that forgives errors in busy areas, in dB."}},
    {"ssim_[lcs]", {1, KEY_DETAIL, "ssim", "A part of SSIM: luminance, contrast or structure."}},
    {"ms_ssim_[lcs]", {1, KEY_DETAIL, "ssim", "A part of MS-SSIM, at one scale."}},
    {"ssim", {1, KEY_HEADLINE, "ssim", "Likeness of local structure. Equal pictures score 1."}},
    {"ms_ssim", {1, KEY_HEADLINE, "ssim", "Likeness of structure at five scales, up to 1."}},
    {"ssimulacra2",
     {1, KEY_HEADLINE, "ssimulacra2",
      "Rated quality as a still picture: 90 looks lossless, 70 is high, 50 medium."}},
    {"butteraugli_max",
     {-1, KEY_HEADLINE, "butteraugli", "The most visible difference. It is noticed from about 1."}},
    {"butteraugli_3norm",
     {-1, KEY_HEADLINE, "butteraugli", "Visible difference over the whole picture, from 0."}},
    {"butteraugli",
     {-1, KEY_DETAIL, "butteraugli", "Visible difference, with more weight on the worst parts."}},
    {"cvvdp",
     {1, KEY_HEADLINE, "cvvdp",
      "Visible harm to detail, colour and motion on a given display, in JOD. 10 is none."}},
    {"ansnr", {1, KEY_HEADLINE, NULL, "Signal against noise after smoothing, in dB."}},
    {"anpsnr", {1, KEY_HEADLINE, NULL, "Peak signal against noise after smoothing, in dB."}},
    {"ciede2000", {1, KEY_HEADLINE, NULL, "Closeness of the colours, in dB."}},
    {"cambi*_cmxv", {-1, KEY_DETAIL, "cambi", "Banding, capped as a model takes it."}},
    {"cambi_source", {-1, KEY_HEADLINE, "cambi", "Banding that the reference has already."}},
    {"cambi_full_reference", {-1, KEY_HEADLINE, "cambi", "Banding that the encode added."}},
    {"cambi", {-1, KEY_HEADLINE, "cambi", "Banding in smooth areas. It annoys from about 5."}},
    {"vif", {1, KEY_DETAIL, "vif", "The share of visual information that was kept."}},
    {"adm", {1, KEY_DETAIL, "adm", "The share of detail that was kept."}},
    {"adm[0-9]", {1, KEY_DETAIL, "adm", "The share of detail that was kept."}},
    {"aim", {-1, KEY_DETAIL, "adm", "Flaws that were added, such as ringing."}},
    {"speed", {-1, KEY_DETAIL, NULL, "Change of local entropy, in colour or in time."}},
    {"motion", {0, KEY_DETAIL, NULL, "How much the reference moves."}},
    {"motion[0-9]", {0, KEY_DETAIL, NULL, "How much the reference moves."}},
    {"moment", {0, KEY_DETAIL, NULL, "An input's mean, or its mean square."}},
};

static const char *without_prefix(const char *key)
{
    static const char *const prefixes[] = {"VMAF_feature_", "VMAF_integer_feature_", "integer_",
                                           "float_"};
    for (size_t i = 0; i < VH_COUNT(prefixes); i++)
        if (!strncmp(key, prefixes[i], strlen(prefixes[i])))
            return key + strlen(prefixes[i]);
    return key;
}

static bool starts_like(const char *key, const char *pattern)
{
    char with_suffix[32];
    vh_snprintf(with_suffix, sizeof with_suffix, "%s_*", pattern);
    return !fnmatch(pattern, key, FNM_CASEFOLD) || !fnmatch(with_suffix, key, FNM_CASEFOLD);
}

KeyFacts facts_of_key(const char *key)
{
    for (size_t i = 0; i < VH_COUNT(features); i++)
        if (starts_like(without_prefix(key), features[i].pattern))
            return features[i].facts;
    for (size_t i = 0; i < VH_COUNT(bootstrap_parts); i++)
        if (!fnmatch(bootstrap_parts[i].pattern, key, 0))
            return bootstrap_parts[i].facts;
    const bool is_vmaf = strcasestr(key, "vmaf");
    return (KeyFacts){1, KEY_MODEL, NULL,
                      is_vmaf ? "How viewers would rate it, from 0 to about 100."
                              : "Taken for the score of a model."};
}

int first_quality(const ReportLog *log)
{
    for (KeyRank rank = KEY_MODEL; rank <= KEY_DETAIL; rank++) {
        for (int c = COLUMN_FIRST_SCORE; c < log->n_columns; c++) {
            const KeyFacts facts = facts_of_key(log->columns[c].key);
            if (facts.rank == rank && facts.sense)
                return c;
        }
    }
    return -1;
}
