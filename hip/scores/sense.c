/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/sense.h"

#include <string.h>

VhSense vh_sense_of(const VhTable *table, int column)
{
    const char *key = table->keys[column];
    if (table->columns[column].is_model)
        return VH_HIGH_IS_GOOD;
    if (strstr(key, "motion") || strstr(key, "moment"))
        return VH_NOT_A_QUALITY;
    const bool is_error = strstr(key, "cambi") || strstr(key, "speed") ||
                          strstr(key, "butteraugli") || !strncmp(key, "mse_", strlen("mse_"));
    return is_error ? VH_HIGH_IS_BAD : VH_HIGH_IS_GOOD;
}
