/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/folders.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "compute/portable.h"
#include "tools/common/console.h"

#define SEPARATORS "_-. "

typedef struct Pairing {
    Rows *rows;
    const char *reference;
    const VhText *encodes;
    json_t *files;   /* of the reference's folder, or NULL if that is a file */
    json_t *by_stem; /* lists of their indexes, also by their whole names */
    json_t *loosely; /* the same in lower case, and by what stands before a size */
} Pairing;

static bool is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* Without the slashes at its end. */
static int folder_length(const char *folder)
{
    size_t length = strlen(folder);
    while (length > 1 && vh_is_separator(folder[length - 1]))
        length--;
    return (int)length;
}

static int stem_length(const char *name)
{
    return (int)(strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name));
}

/* What encoders, file managers and earlier runs leave beside the pictures. */
static bool is_sidecar(const char *name)
{
    static const char *const endings[] = {"aae",   "cfg",  "csv",    "db",  "html",  "ini", "json",
                                          "jsonl", "log",  "mbtree", "md",  "md5",   "pdf", "py",
                                          "sh",    "sha1", "sha256", "srt", "stats", "tsv", "txt",
                                          "vtt",   "xlsx", "xml",    "xmp", "yaml",  "yml", "zip"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < VH_COUNT(endings); i++)
        if (!strcasecmp(dot + 1, endings[i]))
            return true;
    return !dot && (!strcasecmp(name, "README") || !strcasecmp(name, "LICENSE"));
}

/* One folder of the command line may lie within another. */
static bool is_operand(const Pairing *p, const char *path)
{
    for (const char *name = NULL; (name = vh_text_next_item(p->encodes, name));) {
        name = vh_text_next_item(p->encodes, name);
        if (vh_same_file(path, name))
            return true;
    }
    return vh_same_file(path, p->reference);
}

typedef struct Folder {
    const char *path;
    const struct Folder *parent;
} Folder;

/* A link may lead back up. */
static bool is_being_listed(const char *path, const Folder *folder)
{
    while (folder && !vh_same_file(path, folder->path))
        folder = folder->parent;
    return folder != NULL;
}

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are */
static int list_below(const Pairing *p, const Folder *folder, json_t *files)
{
    struct dirent **entries;
    const int count = scandir(folder->path, &entries, is_visible, versionsort);
    if (count < 0)
        return vh_fail(&console, -EIO, "cannot read '%s': %s", folder->path, strerror(errno));
    VhText path = {0};
    int status = 0;
    for (int i = 0; status == 0 && i < count; i++) {
        const char *name = entries[i]->d_name;
        vh_text_clear(&path);
        vh_text_printf(&path, "%.*s/%s", folder_length(folder->path), folder->path, name);
        if (!path.failed && is_folder(path.data)) {
            if (!is_operand(p, path.data) && !is_being_listed(path.data, folder))
                status = list_below(p, &(Folder){path.data, folder}, files);
        } else if (path.failed || (!vh_same_file(path.data, p->reference) && !is_sidecar(name) &&
                                   json_array_append_new(files, json_string_nocheck(path.data)))) {
            status = vh_out_of_memory(&console);
        }
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    vh_text_free(&path);
    return status;
}

static int list_folder(const Pairing *p, const char *folder, json_t *files)
{
    return list_below(p, &(Folder){folder, NULL}, files);
}

static const char *file_at(const json_t *files, size_t index)
{
    return json_string_value(json_array_get(files, index));
}

/* Of the Bird in Bird_416x240_50.yuv. 0 if the name has no size. */
static int length_before_size(const char *name)
{
    static const char digits[] = "0123456789";
    for (const char *c = name; (c = strpbrk(c, SEPARATORS)); c++) {
        const char *x = c + 1 + strspn(c + 1, digits);
        if (x > c + 1 && *x == 'x' && isdigit((unsigned char)x[1]))
            return (int)(c - name);
    }
    return 0;
}

static void lower_case(char lower[NAME_MAX + 1], const char *name)
{
    vh_snprintf(lower, NAME_MAX + 1, "%s", name);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
}

/* A length of 0, or one that it is listed by already, adds nothing. */
static bool add_to_index(json_t *lists, const char *name, int length, json_int_t index)
{
    if (length && !json_object_getn(lists, name, length))
        json_object_setn_new_nocheck(lists, name, length, json_array());
    json_t *list = json_object_getn(lists, name, length);
    const json_t *last = json_array_get(list, json_array_size(list) - 1);
    return !length || (last && json_integer_value(last) == index) ||
           json_array_append_new(list, json_integer(index)) == 0;
}

static int index_references(Pairing *p)
{
    p->files = json_array();
    p->by_stem = json_object();
    p->loosely = json_object();
    int status = list_folder(p, p->reference, p->files);
    if (status == 0 && !json_array_size(p->files))
        return vh_fail(&console, -ENOENT, "the folder '%s' has no references", p->reference);
    for (json_int_t i = 0; status == 0 && i < (json_int_t)json_array_size(p->files); i++) {
        const char *name = vh_file_name(file_at(p->files, i));
        char lower[NAME_MAX + 1];
        lower_case(lower, name);
        if (!add_to_index(p->by_stem, name, (int)strlen(name), i) ||
            !add_to_index(p->by_stem, name, stem_length(name), i) ||
            !add_to_index(p->loosely, lower, stem_length(lower), i) ||
            !add_to_index(p->loosely, lower, length_before_size(lower), i))
            status = vh_out_of_memory(&console);
    }
    return status;
}

/* Those with its stem, or else with the longest start of it, as Bird is of Bird_qp22. */
static const json_t *find_namesakes(const Pairing *p, const char *name)
{
    char lower[NAME_MAX + 1];
    const json_t *found = NULL;
    lower_case(lower, name);
    for (int length = stem_length(lower); !found && length > 0; length--)
        if (strchr(SEPARATORS, name[length]))
            found = json_object_getn(p->by_stem, name, length)
                        ?: json_object_getn(p->loosely, lower, length);
    return found;
}

/* Whether the encode's folder ends as the reference's does, below the one that was named. */
static bool shares_subfolder(const Pairing *p, const char *reference, const char *encode,
                             size_t *depth)
{
    const char *below = reference + folder_length(p->reference);
    *depth = vh_file_name(reference) - below;
    return (size_t)(vh_file_name(encode) - encode) >= *depth &&
           !strncmp(vh_file_name(encode) - *depth, below, *depth);
}

/* By their subfolders, and then by their extensions. -1 if several fit equally well. */
static json_int_t choose_namesake(const Pairing *p, const json_t *namesakes, const char *encode)
{
    json_int_t best = -1;
    size_t best_rank = 0, depth;
    for (size_t i = 0; i < json_array_size(namesakes); i++) {
        const json_int_t index = json_integer_value(json_array_get(namesakes, i));
        if (json_array_size(namesakes) == 1)
            return index;
        const char *reference = file_at(p->files, index);
        if (!shares_subfolder(p, reference, encode, &depth))
            continue;
        const size_t rank = 2 * depth + !strcasecmp(vh_file_name(reference), vh_file_name(encode));
        if (rank >= best_rank)
            best = rank > best_rank ? index : -1;
        best_rank = VH_MAX(rank, best_rank);
    }
    return best;
}

/* The row names the file that it lacks as FOLDER/STEM.*. */
static int add_lone_file(Pairing *p, const char *file, const char *folder, const char *group,
                         const char *problem)
{
    const bool lacks_reference = folder == p->reference;
    VhText name = {0};
    vh_text_printf(&name, "%.*s/%.*s.*", folder_length(folder), folder,
                   stem_length(vh_file_name(file)), vh_file_name(file));
    const int status = name.failed
                           ? vh_out_of_memory(&console)
                           : rows_add(p->rows, lacks_reference ? name.data : file,
                                      lacks_reference ? file : name.data, group, NULL, NULL);
    if (status == 0) {
        Row *row = &p->rows->items[p->rows->count - 1];
        Video *missing = lacks_reference ? row->reference : &row->encode;
        vh_text_clear(&missing->problem);
        vh_text_add(&missing->problem, problem);
    }
    vh_text_free(&name);
    return status;
}

/* Marks its reference in `used`, which may be NULL. */
static int add_file(Pairing *p, const char *file, const char *group, bool *used)
{
    if (!p->files)
        return rows_add(p->rows, p->reference, file, group, NULL, NULL);
    const json_t *namesakes = find_namesakes(p, vh_file_name(file));
    const json_int_t index = choose_namesake(p, namesakes, file);
    if (index < 0)
        return add_lone_file(p, file, p->reference, group,
                             namesakes ? "several files there have this stem"
                                       : "no file there has this stem");
    if (used)
        used[index] = true;
    return rows_add(p->rows, file_at(p->files, index), file, group, NULL, NULL);
}

static int add_folder(Pairing *p, const char *folder, const char *group)
{
    json_t *files = json_array();
    char *own_group = strndup(folder, folder_length(folder));
    bool *used = calloc(json_array_size(p->files) + 1, sizeof *used);
    int status = own_group && used ? list_folder(p, folder, files) : vh_out_of_memory(&console);
    group = group ? group : own_group;
    if (status == 0 && !p->files && !json_array_size(files))
        status = vh_fail(&console, -ENOENT, "the folder '%s' has no encodes", folder);
    for (size_t i = 0; status == 0 && i < json_array_size(files); i++)
        status = add_file(p, file_at(files, i), group, used);
    for (size_t i = 0; status == 0 && i < json_array_size(p->files); i++)
        if (!used[i])
            status = add_lone_file(p, file_at(p->files, i), own_group, group,
                                   "no file there has this stem");
    json_decref(files);
    free(own_group);
    free(used);
    return status;
}

int add_operands(Rows *rows, const char *reference, const VhText *encodes)
{
    Pairing p = {.rows = rows, .reference = reference, .encodes = encodes};
    int status = is_folder(reference) ? index_references(&p) : 0;
    for (const char *group, *name = NULL; !status && (group = vh_text_next_item(encodes, name));) {
        name = vh_text_next_item(encodes, group);
        status = is_folder(name) ? add_folder(&p, name, *group ? group : NULL)
                                 : add_file(&p, name, *group ? group : NULL, NULL);
    }
    json_decref(p.files);
    json_decref(p.by_stem);
    json_decref(p.loosely);
    return status;
}
