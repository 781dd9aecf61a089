/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command and the Python package name models and features in one list. This sorts them. */
#ifndef VH_REQUEST_METRIC_NAMES_H
#define VH_REQUEST_METRIC_NAMES_H

#include "base/text.h"
#include "metrics/metric.h"

/* NULL if the word names a model. */
const VhMetric *vh_feature_in(const char *word);

/* Adds a word such as "vmaf" or "cambi:topk=1" to the option `model` or `feature`. */
int vh_add_metric(VhText *models, VhText *features, const char *word,
                  const VmafHipMessages *messages);

/* The option `model` for those words: they replace the default model, but not a preset's. */
static inline const char *vh_model_option(const VhText *models, bool has_words, const char *preset)
{
    return has_words && (models->length || !preset) ? vh_text_string(models) : NULL;
}

#endif
