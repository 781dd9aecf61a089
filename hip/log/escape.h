/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps users' text as text in each log format. Bytes that are not UTF-8 become U+FFFD. */
#ifndef VH_LOG_ESCAPE_H
#define VH_LOG_ESCAPE_H

#include "base/text.h"

typedef void VhEscape(VhText *out, const char *string);

VhEscape vh_add_utf8;
VhEscape vh_add_json_string; /* with its quotes */
VhEscape vh_add_xml_text;
VhEscape vh_add_xml_name; /* a character that a name cannot hold becomes _xHHHH_ */
VhEscape vh_add_csv_field;
VhEscape vh_add_subtitle_text;

#endif
