/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/keys.h"

#include <string.h>

#include "metrics/metric.h"

/* A metric knows its keys only once it has a picture size, and imported scores come with none. */
void vh_add_key_of(VhText *key, const char *name)
{
    static const char before[] = "_feature_", after[] = "_score";
    const char *start = strstr(name, before);
    const char *end = start ? strstr(start, after) : NULL;
    if (!end || !vh_metric_providing(name) || strstr(name, "_motion_sad_")) {
        vh_text_add(key, name);
        return;
    }
    start += strlen(before);
    vh_text_add(key, strstr(name, "_integer_") ? "integer_" : "");
    vh_text_append(key, start, end - start);
}
