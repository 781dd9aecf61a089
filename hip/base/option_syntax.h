/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The libvmaf filter's option syntax: entries split by '|', each a list KEY=VALUE:KEY=VALUE. Within
 * an entry, FFmpeg's backslash and single quotes protect a character. Nothing protects a '|'.
 *
 * A model or a feature may start with a bare word, which is its version, path or name.
 */
#ifndef VH_BASE_OPTION_SYNTAX_H
#define VH_BASE_OPTION_SYNTAX_H

#include "base/json.h"

/* Gives an array of objects of strings, in the order written. `option` is for messages. */
int vh_parse_option_list(json_t **entries, const char *text, const char *option,
                         const VmafHipMessages *messages);

/* NULL if the entry has no such key. */
static inline const char *vh_option_in(const json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

/* Whether the whole of `text` is a number. NaN is not. */
bool vh_parse_number(const char *text, double *number);

#endif
