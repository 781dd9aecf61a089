/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/warnings.h"

#include <stdlib.h>

bool vh_warnings_have(const VhWarnings *warnings, const char *text)
{
    for (int i = 0; i < warnings->count; i++)
        if (!strcmp(warnings->items[i].text, text))
            return true;
    return false;
}

void vh_warnings_add(VhWarnings *warnings, const char *code, const char *text)
{
    if (vh_warnings_have(warnings, text))
        return;
    VhWarning *items = realloc(warnings->items, (warnings->count + 1) * sizeof *items);
    if (items)
        warnings->items = items;
    const VhWarning warning = {strdup(code), strdup(text)};
    if (items && warning.code && warning.text) {
        items[warnings->count++] = warning;
        return;
    }
    free(warning.code);
    free(warning.text);
    warnings->failed = true;
}

void vh_warnings_free(VhWarnings *warnings)
{
    for (int i = 0; i < warnings->count; i++) {
        free(warnings->items[i].code);
        free(warnings->items[i].text);
    }
    free(warnings->items);
    *warnings = (VhWarnings){0};
}
