/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/doubter.h"

#include "compute/job.h"

void vh_doubt(VhDoubter *doubter, const char *code, const char *format, ...)
{
    char text[1024];
    va_list values;
    if (doubter->has_failed || vh_has_raised(doubter, code))
        return;
    va_start(values, format);
    vh_vsnprintf(text, sizeof text, format, values);
    va_end(values);
    doubter->raised |= vh_allow(code);
    doubter->has_failed = vh_weight_of(code, doubter->allowed) == VH_FAILS_THE_RUN;
    vh_warn(&doubter->warner, code, "%s", text);
}

VhRemedy vh_remedy_filter(const VhDoubter *doubter, int side, const char *format, ...)
{
    char filters[96];
    VhRemedy remedy;
    va_list values;
    va_start(values, format);
    vh_vsnprintf(filters, sizeof filters, format, values);
    va_end(values);
    if (doubter->names_flags)
        vh_snprintf(remedy.text, sizeof remedy.text, "add --%s-filter %s",
                    side == VH_REFERENCE ? "reference" : "distorted", filters);
    else
        vh_snprintf(remedy.text, sizeof remedy.text, "put %s on the %s", filters,
                    side == VH_REFERENCE ? "reference" : "distorted input");
    return remedy;
}

VhRemedy vh_remedy_option(const VhDoubter *doubter, const char *option)
{
    VhRemedy remedy;
    vh_snprintf(remedy.text, sizeof remedy.text, "%s%s", doubter->names_flags ? "-s " : "", option);
    return remedy;
}
