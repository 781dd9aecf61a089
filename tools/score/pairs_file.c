/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table that could be read in two ways is refused: swapped columns give a score that looks right.
 */
#include "tools/score/pairs_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "compute/portable.h"
#include "tools/common/console.h"
#include "tools/common/csv.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"

enum { REFERENCE, ENCODE, GROUP, N_ROLES };
enum { MOST_BYTES = 4 << 20, MOST_PAIRS = 10000 };

#define KNOWN_TITLES                                                                               \
    "The titles that we know are reference (or ref, source, master, original), encode (or "        \
    "distorted, encoded, dis, file) and group (or encoder)."

static const char *const titles[N_ROLES][6] = {
    {"reference", "ref", "source", "master", "original"},
    {"encode", "distorted", "encoded", "dis", "file"},
    {"group", "encoder"},
};

/* The columns that stand for a flag in one row. */
static const char *const settings[] = {"fail_below",       "fail_above", "distorted_filter",
                                       "reference_filter", "raw_size",   "raw_format",
                                       "raw_rate"};
enum { N_SETTINGS = VH_COUNT(settings) };

typedef struct Reader {
    const char *path;
    char *folder; /* of the table, or NULL */
    Csv csv;
    int columns[N_ROLES];            /* or -1 */
    int setting_columns[N_SETTINGS]; /* likewise, once there are titles */
    int n_titles;                    /* 0 if the table has none */
} Reader;

static const char *field_of(const Reader *r, int role)
{
    return csv_field(&r->csv, r->columns[role]);
}

/* `format` has a %s for the cell, which may be a URL. */
static int refuse(const Reader *r, const char *format, const char *cell)
{
    VhText name = {0}, cause = {0};
    add_public_name(&name, cell);
    vh_text_printf(&cause, format, vh_text_string(&name));
    vh_message(&console, VMAFHIP_ERROR, "'%s', line %d: %s", r->path, r->csv.line,
               vh_text_string(&cause));
    vh_text_free(&name);
    vh_text_free(&cause);
    return -EINVAL;
}

/* Also in the plural, before a word such as "file", or with a number or a letter. */
static bool is_title(const char *field, const char *title)
{
    static const char *const endings[] = {"", "s", "file", "filename", "path", "video", "name"};
    if (!title || strncasecmp(field, title, strlen(title)) != 0)
        return false;
    field += strlen(title);
    const char *ending = field + strspn(field, " _-#");
    for (size_t i = 0; i < VH_COUNT(endings); i++)
        if (!strcasecmp(ending, endings[i]))
            return true;
    return !ending[strspn(ending, "0123456789")] || (ending > field && !ending[1]);
}

/* The role, or -1. */
static int role_of(const char *field)
{
    for (int role = 0; role < N_ROLES; role++)
        for (size_t t = 0; t < VH_COUNT(titles[role]); t++)
            if (is_title(field, titles[role][t]))
                return role;
    return -1;
}

/* Also as the flag is written, or as words. The index in `settings`, or -1. */
static int setting_of(const char *field)
{
    char name[32];
    field += strspn(field, "-");
    const bool is_alias = !strncasecmp(field, "encode", strlen("encode"));
    vh_snprintf(name, sizeof name, "%s%s", is_alias ? "distorted" : "",
                field + (is_alias ? strlen("encode") : 0));
    for (char *c = name; (c = strpbrk(c, " -"));)
        *c = '_';
    for (int i = 0; i < N_SETTINGS; i++)
        if (is_title(name, settings[i]))
            return i;
    return -1;
}

static bool names_video(const Reader *r, const char *field)
{
    struct stat about;
    VhText beside = {0};
    vh_text_printf(&beside, "%s/%s", r->folder ? r->folder : ".", field);
    const bool exists =
        (!stat(vh_text_string(&beside), &about) || !stat(field, &about)) && !S_ISDIR(about.st_mode);
    vh_text_free(&beside);
    return exists || is_url(field) || (strchr(field, '%') && strchr(strchr(field, '%'), '.'));
}

static bool has_titles(const Reader *r)
{
    unsigned roles = 0;
    for (const char *field = NULL; (field = vh_text_next_item(&r->csv.fields, field));)
        roles |= 1U << (role_of(field) + 1);
    return (roles >> (REFERENCE + 1) & 1) && (roles >> (ENCODE + 1) & 1);
}

static bool has_pair(const Reader *r)
{
    int count = 0;
    for (const char *field = NULL; count < 2 && (field = vh_text_next_item(&r->csv.fields, field));)
        count += names_video(r, field);
    return count == 2;
}

/* A misspelt title must not drop its gates unnoticed. */
static int read_setting_titles(Reader *r)
{
    VhText ignored = {0};
    int column = 0, status = 0;
    memset(r->setting_columns, -1, sizeof r->setting_columns);
    for (const char *field = NULL; !status && (field = vh_text_next_item(&r->csv.fields, field));
         column++) {
        const int setting = setting_of(field), role = role_of(field);
        if (setting >= 0 && r->setting_columns[setting] >= 0)
            status = refuse(r, "'%s' is a second column of its kind. Join the two.", field);
        else if (setting >= 0)
            r->setting_columns[setting] = column;
        else if (*field && (role < 0 || r->columns[role] != column))
            vh_text_printf(&ignored, "%s'%s'", ignored.length ? ", " : "", field);
    }
    if (!status && ignored.length)
        vh_message(&console, VMAFHIP_WARNING, "'%s': these columns are ignored: %s", r->path,
                   ignored.data);
    vh_text_free(&ignored);
    return status;
}

static int read_titles(Reader *r)
{
    if (has_pair(r))
        return refuse(r, "these words could be titles or files. Write ./%s for a file.",
                      csv_field(&r->csv, 0));
    memset(r->columns, -1, sizeof r->columns);
    r->n_titles = 0;
    for (const char *field = NULL; (field = vh_text_next_item(&r->csv.fields, field));) {
        const int role = role_of(field), column = r->n_titles++;
        const bool is_taken = role >= 0 && r->columns[role] >= 0;
        if (is_taken && role != GROUP)
            return refuse(r,
                          role == ENCODE ? "'%s' is a second column of encodes. Give each encode "
                                           "a row of its own, or rename the column. " KNOWN_TITLES
                                         : "'%s' is a second column of references. Rename one of "
                                           "them. " KNOWN_TITLES,
                          field);
        if (role >= 0 && (!is_taken || !strcasecmp(field, "group")))
            r->columns[role] = column;
    }
    return read_setting_titles(r);
}

/* Titles can stand under a heading. Without any, the separator is one that gives a file's name. */
static char choose_separator(Reader *r, const char *text, bool *is_titled)
{
    char fallback = 0;
    for (int titled = 1; titled >= 0; titled--) {
        *is_titled = titled;
        for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
            csv_restart(&r->csv, text, *separator);
            while (csv_read_record(&r->csv) && r->csv.line <= CSV_MOST_LINES_ABOVE) {
                if (titled ? has_titles(r) : has_pair(r))
                    return *separator;
                if (!fallback && r->csv.n_filled > 1)
                    fallback = *separator;
            }
        }
    }
    return fallback ? fallback : ',';
}

static bool share_extension(const char *a, const char *b)
{
    return strrchr(a, '.') && strrchr(b, '.') && !strcasecmp(strrchr(a, '.'), strrchr(b, '.'));
}

/* A video that no title accounts for would go unscored. */
static int check_surplus(const Reader *r)
{
    int column = 0;
    for (const char *field = NULL; (field = vh_text_next_item(&r->csv.fields, field)); column++)
        if (column >= VH_MAX(r->n_titles, GROUP) &&
            (names_video(r, field) || share_extension(field, field_of(r, ENCODE))))
            return refuse(r,
                          "'%s' is a third file. Give each encode a row of its own, or put titles "
                          "above the columns. " KNOWN_TITLES,
                          field);
    return 0;
}

/* A row with a title that we do not know must not pass for a pair of missing files. */
static int check_names(const Reader *r, bool is_first)
{
    const char *names[] = {field_of(r, REFERENCE), field_of(r, ENCODE)};
    const bool found[] = {names_video(r, names[0]), names_video(r, names[1])};
    const bool has_title =
        (!found[0] && role_of(names[0]) >= 0) || (!found[1] && role_of(names[1]) >= 0);
    if (has_title || (is_first && !r->n_titles && !found[0] && !found[1]))
        return refuse(r,
                      "'%s' is neither a file nor a title that we know, so the row does not tell "
                      "which column is the reference. " KNOWN_TITLES,
                      names[found[0] || role_of(names[0]) >= 0]);
    return 0;
}

/* As a spreadsheet saves a number where the comma is the decimal sign. */
static bool has_decimal_comma(const Reader *r, const char *cell)
{
    const char *comma = cell + strspn(cell, "-0123456789");
    return r->csv.separator != ',' && *comma == ',' && comma[1] &&
           !comma[1 + strspn(comma + 1, "0123456789")];
}

/* A filter's commas split it, unless the cell is in quotes. */
static int read_settings(const Reader *r, json_t **own)
{
    const char *surplus = csv_field(&r->csv, r->n_titles);
    for (int i = 0; r->n_titles && i < N_SETTINGS; i++) {
        const char *cell = csv_field(&r->csv, r->setting_columns[i]);
        if (!*cell)
            continue;
        if (*surplus)
            return refuse(
                r, "'%s' has no title above it. Put a cell that holds the separator in quotes.",
                surplus);
        char *value = strdup(cell);
        if (value && has_decimal_comma(r, value))
            *strchr(value, ',') = '.';
        *own = *own ? *own : json_object();
        const int status = value ? vh_json_set_string(*own, settings[i], value) : -ENOMEM;
        free(value);
        if (status < 0)
            return vh_out_of_memory(&console);
    }
    return 0;
}

static int read_pair(const Reader *r, Rows *rows)
{
    const char *reference = field_of(r, REFERENCE), *encode = field_of(r, ENCODE);
    if (!*reference || !*encode)
        return refuse(r, "the row has no %s. Each needs a reference and an encode.",
                      *reference ? "encode" : "reference");
    if (check_names(r, !rows->count) < 0 || check_surplus(r) < 0)
        return -EINVAL;
    if (rows->count == MOST_PAIRS)
        return vh_fail(&console, -EINVAL, "'%s' has more than %d pairs", r->path, MOST_PAIRS);
    json_t *own = NULL;
    const int status =
        read_settings(r, &own)
            ?: rows_add(rows, reference, encode, *field_of(r, GROUP) ? field_of(r, GROUP) : NULL,
                        r->folder, own);
    json_decref(own);
    return status;
}

static int read_record(Reader *r, Rows *rows, bool is_titled)
{
    if (r->csv.open_quote)
        return refuse(r, "%s", "a quote is never closed");
    if (has_titles(r))
        return read_titles(r);
    if (is_titled && !r->n_titles)
        return has_pair(r) ? refuse(r, "%s", "this pair stands above the titles. Move it below.")
                           : 0;
    const char *first = csv_field(&r->csv, 0);
    const bool is_heading =
        !is_titled && !rows->count && r->csv.n_filled == 1 && !names_video(r, first);
    return is_heading ? 0 : read_pair(r, rows);
}

static int read_text(Reader *r, Rows *rows, const VhText *content)
{
    const char *text = vh_text_string(content);
    if (strlen(text) != content->length)
        return vh_fail(&console, -EINVAL, "'%s' is not text: save it as CSV in UTF-8", r->path);
    bool is_titled;
    int status = 0;
    csv_restart(&r->csv, text, choose_separator(r, text, &is_titled));
    while (status == 0 && csv_read_record(&r->csv))
        status = read_record(r, rows, is_titled);
    if (status == 0 && r->csv.fields.failed)
        return vh_out_of_memory(&console);
    if (status == 0 && !rows->count)
        return vh_fail(&console, -EINVAL,
                       "'%s' has no pairs. Split a reference from its encode by a comma, a "
                       "semicolon, a tab or '|'.",
                       r->path);
    return status;
}

int read_pairs_file(Rows *rows, const char *path)
{
    VhText content = {0};
    const int length = vh_folder_length(path);
    Reader reader = {path,
                     length ? strndup(path, length - vh_is_separator(path[length - 1])) : NULL,
                     .columns = {REFERENCE, ENCODE, GROUP}};
    int status = length && !reader.folder ? -ENOMEM : vh_file_read(path, MOST_BYTES, &content);
    if (status < 0)
        vh_message(&console, VMAFHIP_ERROR, "cannot read '%s': %s", path,
                   status == -EFBIG ? "it is larger than 4 MiB" : strerror(-status));
    else
        status = read_text(&reader, rows, &content);
    free(reader.folder);
    vh_text_free(&reader.csv.fields);
    vh_text_free(&content);
    return status;
}
