/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of colour tags. */
#ifndef VH_REQUEST_COLOUR_H
#define VH_REQUEST_COLOUR_H

#include "base/json.h"

/* Gives an object of strings, where the last of a repeated tag counts. Free it in any case. */
int vh_list_colour_tags(json_t **given, const char *text, const VmafHipMessages *messages);

/* One of the names that mean what `name` does, itself among them. NULL after the last. */
const char *vh_colour_synonym(const char *tag, const char *name, int index);

#endif
