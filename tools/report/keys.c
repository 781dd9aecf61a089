/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/keys.h"

#include <string.h>

int first_quality(const VhTable *table)
{
    for (VhKeyRank rank = VH_KEY_MODEL; rank <= VH_KEY_DETAIL; rank++) {
        for (int c = 0; c < table->n_columns; c++) {
            const VhKeyMeaning *meaning = vh_key_meaning(table->keys[c], NULL);
            if (meaning->rank == rank && meaning->sense)
                return c;
        }
    }
    return -1;
}

const char *map_of_key(const char *key)
{
    const VhMetric *metric;
    vh_key_meaning(key, &metric);
    if (metric && !strcmp(metric->name, "float_ms_ssim"))
        return "ssim";
    return metric && metric->has_map ? metric->name : NULL;
}
