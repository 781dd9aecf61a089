/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A short list of numbers by name, in the order in which they came. */
#ifndef VH_LOG_NAMED_VALUES_H
#define VH_LOG_NAMED_VALUES_H

typedef struct VhNamedValue {
    char *name;
    double value;
} VhNamedValue;

typedef struct VhNamedValues {
    VhNamedValue *items;
    int count;
} VhNamedValues;

int vh_values_set(VhNamedValues *values, const char *name, double value);
/* NULL if there is none. */
const VhNamedValue *vh_values_find(const VhNamedValues *values, const char *name);
double vh_values_get(const VhNamedValues *values, const char *name, double otherwise);
void vh_values_free(VhNamedValues *values);

#endif
