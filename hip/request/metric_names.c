/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "request/metric_names.h"

#include <string.h>

#include "base/path.h"

const VhMetric *vh_feature_in(const char *word)
{
    char name[64];
    word += strncmp(word, "name=", strlen("name=")) ? 0 : strlen("name=");
    vh_snprintf(name, sizeof name, "%.*s", (int)strcspn(word, ":"), word);
    const VhMetric *metric = vh_metric_named(name);
    return metric && !metric->internal ? metric : NULL;
}

static int refuse_word(const char *word, const VmafHipMessages *messages)
{
    VhText known = {0};
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        if (!(*metric)->internal)
            vh_text_list(&known, (*metric)->name);
    vh_message(
        messages, VMAFHIP_ERROR,
        "unknown metric '%s'. Known: vmaf, auto, a model such as vmaf_v0.6.1neg or FILE.json, %s",
        word, vh_text_string(&known));
    vh_text_free(&known);
    return -EINVAL;
}

/* The first model's key is vmaf, as in the filter. The others' are their own names. */
static int add_model(VhText *models, const char *word, const VmafHipMessages *messages)
{
    const size_t length = strcspn(word, ":");
    const bool is_first = !models->length;
    const bool is_auto = length == strlen("auto") && !strncmp(word, "auto", length);
    if (!strpbrk(word, VH_SEPARATORS "=.") && strncmp(word, "vmaf", strlen("vmaf")) != 0 &&
        !is_auto)
        return refuse_word(word, messages);
    vh_text_add(models, is_first ? "" : "|");
    if (length == strlen("vmaf") && !strncmp(word, "vmaf", length))
        vh_text_printf(models, "default%s", word + length);
    else
        vh_text_add(models, word);
    if (!is_first && !strchr(word, '=') && strcmp(word, "vmaf") != 0)
        vh_text_printf(models, ":name=%s", vh_file_name(word));
    return 0;
}

int vh_add_metric(VhText *models, VhText *features, const char *word,
                  const VmafHipMessages *messages)
{
    if (!vh_feature_in(word))
        return add_model(models, word, messages);
    vh_text_printf(features, "%s%s", features->length ? "|" : "", word);
    return 0;
}
