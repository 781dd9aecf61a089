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

void vh_warn(const VhWarner *warner, const char *code, const char *format, ...)
{
    char text[4096];
    va_list values;
    va_start(values, format);
    vh_vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (vh_warnings_have(warner->warnings, text))
        return;
    vh_warnings_add(warner->warnings, code, text);
    vh_message(warner->user, VMAFHIP_WARNING, "%s", text);
}
