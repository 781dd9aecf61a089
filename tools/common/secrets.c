/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/secrets.h"

#include <string.h>

#include "tools/common/argv.h"

/* Where a URL ends in a message, and in a name such as concat:A|B. */
#define ENDS_IN_TEXT " \t\r\n'\""
#define ENDS_IN_NAME "|"

/* A shorter value, such as the 1 of a switch, is no secret, and hiding it would garble messages. */
enum { SHORTEST_SECRET = 4 };

static const char public_flags[] =
    "-f,-ss,-sseof,-t,-to,-r,-s,-pix_fmt,-itsoffset,-stream_loop,-hwaccel,-hwaccel_device,"
    "-hwaccel_output_format,-threads,-autorotate,-noautorotate,-display_rotation,-display_hflip,"
    "-display_vflip,-apply_cropping,-reinit_filter,-readrate,-video_size,-pixel_format,-framerate,"
    "-start_number,-pattern_type,-loop,-fflags,-flags,-flags2,-ignore_editlist,-probesize,"
    "-analyzeduration,-protocol_whitelist,-safe,-c,-vcodec,-export_side_data,-rw_timeout";

static VhText secrets; /* items */

static void note(const char *secret, size_t length)
{
    if (length < SHORTEST_SECRET)
        return;
    vh_text_append(&secrets, secret, length);
    vh_text_end_item(&secrets);
}

/* The length of "user:password@". A password may hold a '/' or a '?' that was not escaped. */
static size_t credentials_length(const char *rest, size_t length)
{
    size_t authority = strcspn(rest, "/?#");
    authority = authority < length ? authority : length;
    const char *colon = *rest == '[' ? NULL : memchr(rest, ':', authority);
    const bool has_port = colon && colon + 1 + strspn(colon + 1, "0123456789") == rest + authority;
    const char *at = memrchr(rest, '@', authority);
    if (!at && colon && !has_port)
        at = memrchr(rest, '@', length);
    return at ? at + 1 - rest : 0;
}

/* With no `text`, notes the secrets that a message would not show as one word. */
static void strip_urls(VhText *text, const char *from, const char *ends)
{
    for (const char *mark; (mark = strstr(from, "://"));) {
        const char *rest = mark + strlen("://"), *end = rest + strcspn(rest, ends);
        const char *host = rest + credentials_length(rest, end - rest), *query = host;
        while (query < end && !strchr("?#", *query))
            query++;
        if (text) {
            vh_text_append(text, from, rest - from);
            vh_text_append(text, host, query - host);
        } else if (rest + strcspn(rest, ENDS_IN_TEXT) < end) {
            note(rest, host - rest);
            note(query, end - query);
        }
        /* FFmpeg's messages go on with ": " and the cause. */
        from = query < end && end[-1] == ':' && *end == ' ' ? end - 1 : end;
    }
    if (text)
        vh_text_add(text, from);
}

void add_public_name(VhText *text, const char *name)
{
    strip_urls(text, name, strstr(name, "concat:") ? ENDS_IN_NAME : "");
}

char *distinct_public_name(json_t **seen, const char *given)
{
    VhText name = {0};
    add_public_name(&name, given);
    if (name.failed || !strcmp(name.data, given))
        return vh_text_take(&name);
    *seen = *seen ? *seen : json_object();
    if (!json_object_get(*seen, name.data))
        json_object_set_new_nocheck(*seen, name.data, json_object());
    json_t *numbers = json_object_get(*seen, name.data);
    const json_int_t next = (json_int_t)json_object_size(numbers) + 1;
    if (!json_object_get(numbers, given))
        name.failed |= json_object_set_new_nocheck(numbers, given, json_integer(next)) != 0;
    const int number = (int)json_integer_value(json_object_get(numbers, given));
    if (number > 1)
        vh_text_printf(&name, " (%d)", number);
    return vh_text_take(&name);
}

/* Whether the word is a public flag, or the value of one. */
static bool is_public(const char *word, const char *previous)
{
    const char *flag = is_flag(word) ? word : previous;
    return flag && is_listed(public_flags, flag, strcspn(flag, ":"));
}

void add_public_flags(VhText *public, const VhText *flags)
{
    for (const char *word, *last = NULL; (word = vh_text_next_item(flags, last)); last = word)
        if (is_public(word, last))
            argv_add(public, word, NULL);
}

void note_secrets(const char *name, const VhText *flags)
{
    strip_urls(NULL, name, "");
    for (const char *word, *last = NULL; (word = vh_text_next_item(flags, last)); last = word) {
        bool is_noted = is_flag(word) || is_public(word, last);
        for (const char *s = NULL; !is_noted && (s = vh_text_next_item(&secrets, s));)
            is_noted = !strcmp(s, word);
        if (!is_noted)
            note(word, strlen(word));
    }
}

void add_public_text(VhText *text, const char *message)
{
    VhText rest = {0};
    while (*message) {
        const char *first = message + strlen(message);
        size_t length = 0;
        for (const char *secret = NULL; (secret = vh_text_next_item(&secrets, secret));) {
            const char *found = strstr(message, secret);
            if (found && (found < first || (found == first && strlen(secret) > length))) {
                first = found;
                length = strlen(secret);
            }
        }
        vh_text_append(&rest, message, first - message);
        vh_text_add(&rest, !length                    ? ""
                           : strchr("?#", *first)     ? "?"
                           : first[length - 1] == '@' ? ""
                                                      : "***");
        message = first + length;
    }
    strip_urls(text, vh_text_string(&rest), ENDS_IN_TEXT);
    text->failed |= rest.failed || secrets.failed;
    vh_text_free(&rest);
}
