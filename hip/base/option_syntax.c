/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/option_syntax.h"

#include <math.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/path.h"
#include "base/text.h"

#define SPACES " \t\r\n"

static bool ends_entry(char c)
{
    return !c || c == '|';
}

/* On Windows, a path keeps its backslashes, also the two before a server's name. */
static bool is_escape(const char *at, const VhText *token)
{
    if (*at != '\\' || ends_entry(at[1]))
        return false;
    if (!VH_ON_WINDOWS)
        return true;
    const bool starts_path = at[1] == '\\' && at[2] && at[2] != '\\' && !token->length;
    return strchr("\\:='" SPACES, at[1]) && !starts_path;
}

static bool ends_drive(const char *at, const VhText *token)
{
    return token->length == 1 && vh_has_drive((char[]){*token->data, *at}) &&
           vh_is_separator(at[1]);
}

/* Reads up to `stop`. Spaces at either end are dropped, unless they are protected. */
static const char *read_token(const char *at, char stop, VhText *token)
{
    vh_text_clear(token);
    size_t kept = 0;
    bool quoted = false;
    for (at += strspn(at, SPACES);
         !ends_entry(*at) && (quoted || *at != stop || ends_drive(at, token)); at++) {
        bool keeps = !strchr(SPACES, *at);
        if (*at == '\'') {
            keeps = quoted;
            quoted = !quoted;
        } else {
            at += !quoted && is_escape(at, token);
            vh_text_append(token, at, 1);
        }
        if (keeps)
            kept = token->length;
    }
    token->length = kept;
    vh_text_add(token, "");
    return at;
}

/* Whether what comes before the next colon has no '='. */
static bool is_bare(const char *at, VhText *scratch)
{
    return read_token(at, ':', scratch) <= read_token(at, '=', scratch);
}

/* NULL if the option takes no bare word. */
static const char *implied_key(const char *option, const char *word)
{
    if (!strcmp(option, "model"))
        return vh_folder_length(word) || strcasestr(word, ".json") ? "path" : "version";
    return strcmp(option, "feature") ? NULL : "name";
}

/* What follows a path and is no KEY=VALUE is more of it, as in C:/models/4k.json. */
static const char *read_rest_of_path(const char *at, VhText *path)
{
    VhText piece = {0};
    while (*at == ':' && !ends_entry(at[1]) && is_bare(at + 1, &piece)) {
        at = read_token(at + 1, ':', &piece);
        vh_text_printf(path, ":%s", vh_text_string(&piece));
    }
    path->failed |= piece.failed;
    vh_text_free(&piece);
    return at;
}

static int read_pair(const char **cursor, json_t *entry, const char *option)
{
    VhText key = {0};
    VhText value = {0};
    const char *at;
    if (!json_object_size(entry) && is_bare(*cursor, &value)) {
        at = read_token(*cursor, ':', &value);
        const char *implied = implied_key(option, vh_text_string(&value));
        vh_text_add(&key, implied ? implied : "");
    } else {
        vh_text_clear(&value);
        at = read_token(*cursor, '=', &key);
        if (*at == '=')
            at = read_token(at + 1, ':', &value);
    }
    if (!strcmp(vh_text_string(&key), "path"))
        at = read_rest_of_path(at, &value);
    int status = key.length && value.length ? 0 : -EINVAL;
    if (key.failed || value.failed)
        status = -ENOMEM;
    if (status == 0) {
        status = vh_json_set_string(entry, key.data, value.data);
        *cursor = at + (*at == ':');
    }
    vh_text_free(&key);
    vh_text_free(&value);
    return status;
}

static int read_entry(const char **cursor, json_t *entries, const char *option)
{
    json_t *entry = json_object();
    int status = json_array_append_new(entries, entry) ? -ENOMEM : 0;
    while (status == 0 && !ends_entry(**cursor))
        status = read_pair(cursor, entry, option);
    return status;
}

int vh_parse_option_list(json_t **entries, const char *text, const char *option,
                         const VmafHipMessages *messages)
{
    *entries = json_array();
    int status = *entries ? 0 : -ENOMEM;
    const char *at = text;
    while (status == 0 && *(at += strspn(at, "|")))
        status = read_entry(&at, *entries, option);
    if (status == 0)
        return 0;
    json_decref(*entries);
    *entries = NULL;
    if (status == -ENOMEM)
        return vh_out_of_memory(messages);
    const char *example = "vmaf=90|psnr_y=40";
    if (!strcmp(option, "model"))
        example = "version=vmaf_v0.6.1\\:name=hd|path=my.json";
    else if (!strcmp(option, "feature"))
        example = "name=psnr\\:enable_mse=true|name=ssim";
    return vh_fail(messages, status, "%s: expected KEY=VALUE at '%.*s'. An example: %s='%s'",
                   option, (int)strcspn(at, "|"), at, option, example);
}

bool vh_parse_number(const char *text, double *number)
{
    char *end;
    *number = vh_strtod(text, &end);
    return end > text && !*end && !isnan(*number);
}
