/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/pairs_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "compute/portable.h"
#include "tools/common/console.h"
#include "tools/common/csv.h"

enum { REFERENCE, ENCODE, GROUP, N_ROLES };
enum { MOST_BYTES = 4 << 20, MOST_PAIRS = 10000 };

static const char *const titles[N_ROLES][8] = {
    {"reference", "ref", "source", "master", "original"},
    {"encode", "distorted", "encoded", "dis", "file"},
    {"group", "encoder"},
};

typedef struct Reader {
    const char *path;
    Csv csv;
    int columns[N_ROLES]; /* or -1 */
} Reader;

static const char *field_of(const Reader *r, int role)
{
    const char *field = NULL;
    for (int i = 0; i <= r->columns[role] && (field = vh_text_next_item(&r->csv.fields, field));
         i++) {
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
            for (const char *field = NULL; (field = vh_text_next_item(&r->csv.fields, field));
                 column++)
                if (r->columns[role] < 0 && is_title(field, titles[role][t]))
                    r->columns[role] = column;
        }
    }
    return r->columns[REFERENCE] >= 0 && r->columns[ENCODE] >= 0;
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
        for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
            csv_restart(&r->csv, text, *separator);
            for (Csv before = r->csv;
                 csv_read_record(&r->csv) && r->csv.line <= CSV_MOST_LINES_ABOVE; before = r->csv) {
                if (!bare && read_titles(r))
                    return true;
                if (bare && starts_bare_table(r)) {
                    r->csv.at = before.at;
                    r->csv.next_line = before.next_line;
                    return true;
                }
            }
        }
    }
    return false;
}

static int read_pairs(Reader *r, Rows *rows, const char *folder)
{
    while (csv_read_record(&r->csv)) {
        const char *reference = field_of(r, REFERENCE), *encode = field_of(r, ENCODE);
        if (r->csv.open_quote)
            return vh_fail(&console, -EINVAL, "'%s', line %d: a quote is never closed", r->path,
                           r->csv.line);
        if (!*reference || !*encode)
            return vh_fail(
                &console, -EINVAL,
                "'%s', line %d: the row has no %s. Each needs a reference and an encode.", r->path,
                r->csv.line, *reference ? "encode" : "reference");
        if (is_title(reference, titles[REFERENCE][0]))
            continue;
        if (rows->count == MOST_PAIRS)
            return vh_fail(&console, -EINVAL, "'%s' has more than %d pairs", r->path, MOST_PAIRS);
        if (rows_add(rows, reference, encode, *field_of(r, GROUP) ? field_of(r, GROUP) : NULL,
                     folder) < 0)
            return -ENOMEM;
    }
    if (r->csv.fields.failed)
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
    vh_text_free(&reader.csv.fields);
    vh_text_free(&content);
    return status;
}
