/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the option map to the feature whose map is painted. */
#include <string.h>

#include "request/request.h"

static int refuse_map(const VhRequest *request, const char *name)
{
    VhText known = {0};
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        if ((*metric)->has_map)
            vh_text_list(&known, (*metric)->name);
    if (!strncmp(name, "vmaf", strlen("vmaf")))
        vh_message(&request->messages, VMAFHIP_ERROR,
                   "VMAF has no map, since its model sees only whole frames. Use one of its "
                   "features: map=adm for lost detail, or map=vif for lost information. All: %s",
                   vh_text_string(&known));
    else
        vh_message(&request->messages, VMAFHIP_ERROR, "there is no map of '%s'. Known: %s", name,
                   vh_text_string(&known));
    vh_text_free(&known);
    return -EINVAL;
}

/* One that was asked for by name goes before one that only a model reads. A map has the size of the
 * inputs, so it is never of a converted picture. */
static VhFeature *find_feature(const VhRequest *request, const VhMetric *metric)
{
    VhFeature *found = NULL;
    for (VhFeature *feature = request->features; feature; feature = feature->next)
        if (feature->instance->metric == metric && !feature->instance->target.lines &&
            (!found || feature->listed > found->listed))
            found = feature;
    return found;
}

int vh_request_choose_map(VhRequest *request, const VmafHipConfig *config)
{
    if ((unsigned)config->map_style > VMAFHIP_MAP_FLOAT)
        return vh_fail(&request->messages, -EINVAL, "there is no map style %d",
                       (int)config->map_style);
    if (!config->map || !*config->map)
        return config->map_style == VMAFHIP_MAP_HEAT
                   ? 0
                   : vh_fail(&request->messages, -EINVAL,
                             "map_style needs a map, such as map=ssim");
    const VhMetric *metric = vh_metric_named(config->map);
    if (!metric || !metric->has_map)
        return refuse_map(request, config->map);
    request->mapped = find_feature(request, metric);
    const int status =
        request->mapped ? 0 : vh_request_add_feature(request, metric, NULL, true, &request->mapped);
    if (status == 0)
        request->mapped->required = true;
    return status;
}
