/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a log's key means. Users name their models, so a key that no metric has is a model's. */
#ifndef VH_SCORES_KEYS_H
#define VH_SCORES_KEYS_H

#include "log/table.h"
#include "metrics/metric.h"

/* `metric` gets the one that has the key, or NULL. It may be NULL itself. */
const VhKeyMeaning *vh_key_meaning(const char *key, const VhMetric **metric);

/* Of a column or an aggregate. The table knows its models, whatever they are called. */
VhSense vh_sense_of(const VhTable *table, const char *key);

#endif
