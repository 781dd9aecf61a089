/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/witness.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/option_syntax.h"
#include "compute/job.h"
#include "tools/report/keys.h"

/* First those that are cheap, and whose options all show in their keys. cambi sees one side only.
 */
static const struct {
    const char *key, *metric;
    bool has_suffix;
} witnesses[] = {
    {"psnr_hvs_y", "psnr_hvs", false},
    {"integer_vif_scale1", "vif", true},
    {"integer_adm2", "adm", true},
    {"integer_adm3", "adm", true},
    {"adm2", "float_adm", true},
    {"vif_scale1", "float_vif", false},
    {"psnr_y", "psnr", false},
    {"float_psnr", "float_psnr", false},
    {"ssim", "ssim", false},
    {"float_ssim", "float_ssim", false},
    {"float_ms_ssim", "float_ms_ssim", false},
    {"float_ansnr", "float_ansnr", false},
    {"ciede2000", "ciede", false},
    {"ssimulacra2", "ssimulacra2", false},
    {"butteraugli_3norm", "butteraugli", false},
    {"xpsnr_y", "xpsnr", false},
    {"cvvdp", "cvvdp", false},
    {"cambi", "cambi", false},
};

bool choose_witness(Witness *witness, const Shot *shot, const char *map)
{
    for (size_t w = 0; w < VH_COUNT(witnesses); w++) {
        const size_t length = strlen(witnesses[w].key);
        for (int i = 0; i < shot->scores.count; i++) {
            const char *key = shot->scores.items[i].name;
            if (!strncmp(key, witnesses[w].key, length) &&
                (!key[length] || (key[length] == '_' && witnesses[w].has_suffix))) {
                *witness = (Witness){key, witnesses[w].metric, key + length, map};
                return true;
            }
        }
    }
    return false;
}

/* From "_egl_1_ssz" to ":egl=1:ssz=true". */
static void add_options(VhText *list, const char *suffix)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789.+-";
    for (bool is_value = false; *suffix == '_';) {
        const int length = (int)strspn(++suffix, plain);
        vh_text_printf(list, is_value ? "=%.*s" : ":%.*s", length, suffix);
        suffix += length;
        const bool value_follows = !is_value && *suffix == '_' && !isalpha((uint8_t)suffix[1]);
        vh_text_add(list, is_value || value_follows ? "" : "=true");
        is_value = value_follows;
    }
}

/* Scoring a frame again must not replace the heat maps of the whole run. */
static void add_without_files(VhText *list, const char *item, size_t length)
{
    json_t *entries = NULL, *value;
    const char *name, *separator = list->length ? "|" : "";
    char *text = strndup(item, length);
    list->failed |= !text || vh_parse_option_list(&entries, text, "feature", NULL) < 0;
    json_object_del(json_array_get(entries, 0), "heatmaps_path");
    json_object_foreach(json_array_get(entries, 0), name, value)
    {
        vh_text_printf(list, "%s%s=%s", separator, name, json_string_value(value));
        separator = ":";
    }
    json_decref(entries);
    free(text);
}

/* Adds the metric's item of a list of features. False if it has none. */
static bool add_given(VhText *list, const char *given, const char *metric)
{
    for (const char *item = given ? given : ""; *item; item += strspn(item, "|")) {
        const char *name = item + (strncmp(item, "name=", strlen("name=")) ? 0 : strlen("name="));
        const size_t length = strcspn(item, "|");
        if (strcspn(name, ":|") == strlen(metric) && !strncmp(name, metric, strlen(metric))) {
            add_without_files(list, item, length);
            return true;
        }
        item += length;
    }
    return false;
}

void add_features(VhText *list, const Witness *witness, const char *given)
{
    const bool key_tells_options = strstr(witness->key, "adm") || strstr(witness->key, "vif");
    if (key_tells_options || !add_given(list, given, witness->metric)) {
        vh_text_printf(list, "name=%s", witness->metric);
        add_options(list, witness->suffix);
    }
    if (strcmp(witness->map, witness->metric) != 0)
        add_given(list, given, witness->map);
}

int history_of(const char *metric, double rate)
{
    if (!strcmp(metric, "cvvdp"))
        return (int)fmin(2 * ceil(rate / 8), VH_MAX_HISTORY);
    return strcmp(metric, "xpsnr") ? 0 : VH_MAX_PLANE_HISTORY;
}

/* A log may have only six decimals, and libvmaf's assembly rounds floats in its own way. */
static bool is_same(double logged, double again)
{
    if (!isfinite(logged) || !isfinite(again))
        return !isfinite(logged) && !isfinite(again);
    return fabs(logged - again) <= 1e-6 * (2 + fabs(logged));
}

static bool is_evidence(const Witness *witness, const char *key)
{
    const char *map = map_of_key(key);
    return !strcmp(key, witness->key) || !strcmp(witness->map, witness->metric) || !map ||
           strcmp(map, witness->map) != 0;
}

bool witness_agrees(const Witness *witness, const Shot *shot, const VhLog *log, int64_t row,
                    VhText *cause)
{
    bool has_key = false;
    for (int c = 0; c < log->table.n_columns && row < log->table.n_rows; c++) {
        const VhNamedValue *logged = vh_values_find(&shot->scores, log->table.keys[c]);
        const double again = vh_table_score(&log->table, row, c);
        has_key |= !strcmp(log->table.keys[c], witness->key);
        if (logged && is_evidence(witness, logged->name) && !is_same(logged->value, again)) {
            vh_text_printf(cause, "%s is %.6f in the log, but %.6f in these videos", logged->name,
                           logged->value, again);
            return false;
        }
    }
    if (!has_key)
        vh_text_printf(cause, "these videos gave no %s for it", witness->key);
    return has_key;
}
