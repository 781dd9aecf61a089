/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parsing with Jansson. */
#ifndef VH_BASE_JSON_H
#define VH_BASE_JSON_H

#include <jansson.h>

#include "base/message.h"

/*
 * Takes UTF-8, and UTF-16 with a byte order mark. Every number becomes a real. Fails with -ENOMEM,
 * or with -EINVAL and `error` filled in.
 */
int vh_json_parse(json_t **document, const char *text, size_t size, json_error_t *error);

/* Whether `value` is this string. */
bool vh_json_is(const json_t *value, const char *string);

/* Sets a member to a string that need not be UTF-8. */
int vh_json_set_string(json_t *object, const char *key, const char *string);

#endif
