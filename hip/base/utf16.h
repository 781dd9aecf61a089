/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spreadsheets and PowerShell save text as UTF-16. */
#ifndef VH_BASE_UTF16_H
#define VH_BASE_UTF16_H

#include "base/text.h"

/*
 * Turns a text that starts with a byte order mark into UTF-8, and leaves out a character that the
 * end cuts off. Returns 0 or a negative errno.
 */
int vh_convert_from_utf16(VhText *text);

#endif
