/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/keys.h"

#include <fnmatch.h>
#include <string.h>

/* Patterns for whole keys. The first match counts. */
static const VhKeyMeaning others[] = {
    {VH_DROPPED, VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Reference frames that the encode lacks."},
    {VH_REPEATED, VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Frames that the encode repeats."},
    {"*_0[0-9][0-9][0-9]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "One member of a bootstrap model."},
    {"*_bagging", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "The mean of a bootstrap model's members."},
    {"*_stddev", VH_NOT_A_QUALITY, VH_KEY_DETAIL, "How far a bootstrap model's members disagree."},
    {"*_ci_p95_[lh][oi]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL,
     "An end of the model's 95% confidence interval."},
    {"*vmaf*", VH_HIGH_IS_GOOD, VH_KEY_MODEL, "How viewers would rate it, from 0 to about 100."},
    {"*", VH_HIGH_IS_GOOD, VH_KEY_MODEL, "Taken for the score of a model."},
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

static bool matches(const char *key, const char *pattern)
{
    char with_suffix[32];
    vh_snprintf(with_suffix, sizeof with_suffix, "%s_*", pattern);
    return !fnmatch(pattern, key, FNM_CASEFOLD) || !fnmatch(with_suffix, key, FNM_CASEFOLD);
}

/* The longest pattern counts, since psnr_hvs also looks like psnr with a suffix. */
const VhKeyMeaning *vh_key_meaning(const char *key, const VhMetric **metric)
{
    const VhKeyMeaning *found = NULL;
    const VhMetric *owner = NULL;
    for (const VhMetric *const *m = vh_metrics; *m; m++) {
        for (const VhKeyMeaning *k = (*m)->meanings; k && k->pattern; k++) {
            if (matches(without_prefix(key), k->pattern) &&
                (!found || strlen(k->pattern) > strlen(found->pattern))) {
                found = k;
                owner = *m;
            }
        }
    }
    for (const VhKeyMeaning *k = others; !found; k++)
        if (k == others + VH_COUNT(others) - 1 || !fnmatch(k->pattern, key, FNM_CASEFOLD))
            found = k;
    if (metric)
        *metric = owner;
    return found;
}

VhSense vh_sense_of(const VhTable *table, const char *key)
{
    const int column = vh_table_find(table, key);
    return column >= 0 && table->columns[column].is_model ? VH_HIGH_IS_GOOD
                                                          : vh_key_meaning(key, NULL)->sense;
}
