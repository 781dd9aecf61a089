/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A string that grows. A lack of memory is remembered, so a writer checks once, at its end. */
#ifndef VH_BASE_TEXT_H
#define VH_BASE_TEXT_H

#include "base/message.h"

/* Starts as zeros. */
typedef struct VhText {
    char *data;
    size_t length, capacity;
    bool failed;
} VhText;

void vh_text_append(VhText *text, const char *bytes, size_t count);
void vh_text_add(VhText *text, const char *string);
/* As UTF-8. */
void vh_text_add_code_point(VhText *text, uint32_t code);
/* With a decimal point, whatever the locale. */
void vh_text_printf(VhText *text, const char *format, ...) VH_PRINTF(2, 3);
/* Adds a word to a list of the form "a, b, c". */
void vh_text_list(VhText *text, const char *word);

/* Never NULL. */
const char *vh_text_string(const VhText *text);
/* Hands the string to the caller, who frees it, and leaves the text empty. NULL if it failed. */
char *vh_text_take(VhText *text);
void vh_text_clear(VhText *text);
void vh_text_free(VhText *text);

/* A text can also hold several items: end each one, then walk them, starting from NULL. */
void vh_text_end_item(VhText *text);
const char *vh_text_next_item(const VhText *text, const char *item);

#endif
