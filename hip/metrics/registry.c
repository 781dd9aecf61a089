/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of metrics. The build writes a line of metric_list.h for each folder. */
#include <string.h>

#include "metrics/metric.h"

#define METRIC(name) extern const VhMetric vh_metric_##name;
#include "metric_list.h"
#undef METRIC

const VhMetric *const vh_metrics[] = {
#define METRIC(name) &vh_metric_##name,
#include "metric_list.h"
    NULL,
};

const VhMetric *vh_metric_named(const char *name)
{
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++) {
        if (!strcmp((*metric)->name, name) || ((*metric)->alias && !strcmp((*metric)->alias, name)))
            return *metric;
    }
    return NULL;
}

const VhMetric *vh_metric_providing(const char *feature)
{
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++) {
        for (const char *const *provided = (*metric)->features; provided && *provided; provided++) {
            if (!strcmp(*provided, feature))
                return *metric;
        }
    }
    return NULL;
}

const VhOption *vh_metric_option(const VhMetric *metric, const char *name)
{
    for (const VhOption *option = metric->options; option && option->name; option++)
        if (!strcmp(option->name, name) || (option->alias && !strcmp(option->alias, name)))
            return option;
    return NULL;
}
