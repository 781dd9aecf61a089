/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* JSON documents, as Jansson's values. */
#ifndef VH_BASE_JSON_H
#define VH_BASE_JSON_H

#include <jansson.h>

#include "base/text.h"

/* As json_loadb. Fails with -ENOMEM, or with -EINVAL and the cause in `error`, which may be NULL.
 */
int vh_json_parse(json_t **value, const char *text, size_t size, size_t flags, json_error_t *error);

/* Whether the object that `text` starts with has this member. The text may be cut off.
 * Sets errno if memory is short. */
bool vh_json_starts_with_member(const char *text, const char *name);

/* "" unless it is a string. */
static inline const char *vh_json_text(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

/* Whether `value` is this string. */
bool vh_json_is(const json_t *value, const char *string);

/* Sets a member to a string that need not be UTF-8. */
int vh_json_set_string(json_t *object, const char *key, const char *string);

/* Adds an object or an array, on one line. */
void vh_json_add(VhText *out, const json_t *value);

#endif
