/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* JSON that is safe inside a <script> element. A member comes with a comma before it. */
#ifndef VH_TOOLS_REPORT_SCRIPT_JSON_H
#define VH_TOOLS_REPORT_SCRIPT_JSON_H

#include "base/json.h"

void script_add_string(VhText *out, const char *string);
void script_add_number(VhText *out, double value);
void script_add_value(VhText *out, const json_t *value);
void script_add_string_member(VhText *out, const char *name, const char *string);
void script_add_number_member(VhText *out, const char *name, double value);

#endif
