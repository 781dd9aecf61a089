/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/named_values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const VhNamedValue *vh_values_find(const VhNamedValues *values, const char *name)
{
    for (int i = 0; i < values->count; i++)
        if (!strcmp(values->items[i].name, name))
            return &values->items[i];
    return NULL;
}

double vh_values_get(const VhNamedValues *values, const char *name, double otherwise)
{
    const VhNamedValue *found = vh_values_find(values, name);
    return found ? found->value : otherwise;
}

int vh_values_set(VhNamedValues *values, const char *name, double value)
{
    const VhNamedValue *found = vh_values_find(values, name);
    if (found) {
        values->items[found - values->items].value = value;
        return 0;
    }
    VhNamedValue *items = realloc(values->items, (values->count + 1) * sizeof *items);
    if (!items)
        return -ENOMEM;
    values->items = items;
    items[values->count] = (VhNamedValue){strdup(name), value};
    if (!items[values->count].name)
        return -ENOMEM;
    values->count++;
    return 0;
}

void vh_values_free(VhNamedValues *values)
{
    for (int i = 0; i < values->count; i++)
        free(values->items[i].name);
    free(values->items);
    *values = (VhNamedValues){0};
}
