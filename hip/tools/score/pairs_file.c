/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/pairs_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "compute/portable.h"
#include "tools/common/console.h"

enum { REFERENCE, ENCODE, GROUP, N_ROLES };
enum { MOST_BYTES = 4 << 20, MOST_PAIRS = 10000, MOST_LINES_ABOVE = 50 };

static const char *const titles[N_ROLES][8] = {
    {"reference", "ref", "source", "master", "original"},
    {"encode", "distorted", "encoded", "dis", "file"},
    {"group", "encoder"},
};

typedef struct Reader {
    const char *path, *at;
    char separator;
    int line, next_line;
    VhText fields; /* items, of the last record */
    int n_filled;
    bool open_quote;
    int columns[N_ROLES]; /* or -1 */
} Reader;

/* Spreadsheets and word processors also leave no-break spaces. */
static size_t space_at(const Reader *r, const char *c)
{
    if (!strncmp(c, "\xc2\xa0", 2))
        return 2;
    return (*c == ' ' || *c == '\t') && *c != r->separator;
}

static void read_quoted(Reader *r)
{
    for (r->at++; *r->at && (*r->at != '"' || *++r->at == '"'); r->at++) {
        r->next_line += *r->at == '\n';
        vh_text_append(&r->fields, r->at, 1);
        r->open_quote = !r->at[1];
    }
}

static void read_field(Reader *r)
{
    const size_t start = r->fields.length;
    while (space_at(r, r->at))
        r->at += space_at(r, r->at);
    if (*r->at == '"')
        read_quoted(r);
    size_t kept = r->fields.length;
    while (*r->at && *r->at != r->separator && !strchr("\r\n", *r->at)) {
        const size_t space = space_at(r, r->at);
        vh_text_append(&r->fields, r->at, VH_MAX(space, 1));
        r->at += VH_MAX(space, 1);
        kept = space ? kept : r->fields.length;
    }
    r->fields.length = kept;
    r->n_filled += kept > start;
    vh_text_end_item(&r->fields);
}

/* Passes over empty rows, comments and the fences of a pasted block. False at the end. */
static bool read_record(Reader *r)
{
    for (r->n_filled = 0; !r->n_filled && *r->at;) {
        r->line = ++r->next_line;
        vh_text_clear(&r->fields);
        if (!strncmp(r->at, "# ", 2) || !strncmp(r->at, "```", 3)) {
            r->at += strcspn(r->at, "\r\n");
        } else {
            for (read_field(r); *r->at == r->separator; read_field(r))
                r->at++;
        }
        r->at += *r->at == '\r';
        r->at += *r->at == '\n';
    }
    return r->n_filled;
}

static const char *field_of(const Reader *r, int role)
{
    const char *field = NULL;
    for (int i = 0; i <= r->columns[role] && (field = vh_text_next_item(&r->fields, field)); i++) {
    }
    return field ? field : "";
}

/* Also in the plural, or before a word such as "file". */
static bool is_title(const char *field, const char *title)
{
    static const char *const endings[] = {"", "s", "file", "path", "video", "name"};
    if (!title || strncasecmp(field, title, strlen(title)) != 0)
        return false;
    field += strlen(title);
    for (size_t i = 0; i < VH_COUNT(endings); i++)
        if (!strcasecmp(field + strspn(field, " _-"), endings[i]))
            return true;
    return false;
}

/* Of two columns that could have a role, the one with the plainer title gets it. */
static bool read_titles(Reader *r)
{
    for (int role = 0; role < N_ROLES; role++) {
        r->columns[role] = -1;
        for (size_t t = 0; t < VH_COUNT(titles[role]) && r->columns[role] < 0; t++) {
            int column = 0;
            for (const char *field = NULL; (field = vh_text_next_item(&r->fields, field)); column++)
                if (r->columns[role] < 0 && is_title(field, titles[role][t]))
                    r->columns[role] = column;
        }
    }
    return r->columns[REFERENCE] >= 0 && r->columns[ENCODE] >= 0;
}

static void restart(Reader *r, const char *text, char separator)
{
    *r = (Reader){.path = r->path, .at = text, .separator = separator, .fields = r->fields};
}

/* With no titles, the columns come in their usual order, and a first row's files have extensions.
 */
static bool starts_bare_table(Reader *r)
{
    memcpy(r->columns, (int[]){REFERENCE, ENCODE, GROUP}, sizeof r->columns);
    return strchr(field_of(r, REFERENCE), '.') && strchr(field_of(r, ENCODE), '.');
}

/* Leaves the reader before the first pair. */
static bool find_table(Reader *r, const char *text)
{
    for (int bare = 0; bare < 2; bare++) {
        for (const char *separator = "\t;,|"; *separator; separator++) {
            restart(r, text, *separator);
            for (Reader before = *r; read_record(r) && r->line <= MOST_LINES_ABOVE; before = *r) {
                if (!bare && read_titles(r))
                    return true;
                if (bare && starts_bare_table(r)) {
                    r->at = before.at;
                    r->next_line = before.next_line;
                    return true;
                }
            }
        }
    }
    return false;
}

static int read_pairs(Reader *r, Rows *rows, const char *folder)
{
    while (read_record(r)) {
        const char *reference = field_of(r, REFERENCE), *encode = field_of(r, ENCODE);
        if (r->open_quote)
            return vh_fail(&console, -EINVAL, "'%s', line %d: a quote is never closed", r->path,
                           r->line);
        if (!*reference || !*encode)
            return vh_fail(
                &console, -EINVAL,
                "'%s', line %d: the row has no %s. Each needs a reference and an encode.", r->path,
                r->line, *reference ? "encode" : "reference");
        if (is_title(reference, titles[REFERENCE][0]))
            continue;
        if (rows->count == MOST_PAIRS)
            return vh_fail(&console, -EINVAL, "'%s' has more than %d pairs", r->path, MOST_PAIRS);
        if (rows_add(rows, reference, encode, *field_of(r, GROUP) ? field_of(r, GROUP) : NULL,
                     folder) < 0)
            return -ENOMEM;
    }
    if (r->fields.failed)
        return vh_out_of_memory(&console);
    return rows->count ? 0 : vh_fail(&console, -EINVAL, "'%s' has no pairs", r->path);
}

static int read_text(Reader *r, Rows *rows, const VhText *content)
{
    const char *text = vh_text_string(content), *slash = strrchr(r->path, '/');
    if (strlen(text) != content->length)
        return vh_fail(&console, -EINVAL, "'%s' is not UTF-8 text: save it as CSV in UTF-8",
                       r->path);
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    if (!find_table(r, text))
        return vh_fail(&console, -EINVAL,
                       "'%s' has no row that names the columns reference and encode", r->path);
    char *folder = slash ? strndup(r->path, slash - r->path) : NULL;
    const int status = slash && !folder ? vh_out_of_memory(&console) : read_pairs(r, rows, folder);
    free(folder);
    return status;
}

int read_pairs_file(Rows *rows, const char *path)
{
    VhText content = {0};
    Reader reader = {.path = path};
    int status = vh_file_read(path, MOST_BYTES, &content);
    if (status < 0)
        vh_message(&console, VMAFHIP_ERROR, "cannot read '%s': %s", path,
                   status == -EFBIG ? "it is larger than 4 MiB" : strerror(-status));
    else
        status = read_text(&reader, rows, &content);
    vh_text_free(&reader.fields);
    vh_text_free(&content);
    return status;
}
