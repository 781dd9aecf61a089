/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps passwords, tokens and keys out of all that a command prints or writes, but --dry-run. */
#ifndef VH_TOOLS_COMMON_SECRETS_H
#define VH_TOOLS_COMMON_SECRETS_H

#include "base/json.h"

/* Adds an input's name, without the user, password and query of any URL in it. */
void add_public_name(VhText *text, const char *name);

/*
 * The same as a new string, or NULL. URLs that differ only in their secrets become NAME, NAME (2)
 * and so on. `seen` starts as NULL, and the caller releases it.
 */
char *distinct_public_name(json_t **seen, const char *given);

/* Adds as items those of an input's flags that say how to read its video, and hold no secret. */
void add_public_flags(VhText *public, const VhText *flags);

/* Notes what add_public_text must hide of an input. Call it before any thread starts. */
void note_secrets(const char *name, const VhText *flags);

/* Adds a message without those secrets, nor those of any other URL, such as a playlist's. */
void add_public_text(VhText *text, const char *message);

#endif
