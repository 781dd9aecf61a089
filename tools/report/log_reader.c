/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/log_reader.h"

#include <inttypes.h>

#include "base/file.h"
#include "tools/common/console.h"
#include "tools/common/summary_file.h"
#include "tools/report/entry.h"

enum { BLOCK = 1 << 16, MOST_TEXT = 1 << 30 };

int check_fault(const VhFault *fault, const char *path, const char *kind, int64_t line)
{
    if (fault->out_of_memory)
        return vh_out_of_memory(&console);
    if (fault->cut_off)
        return vh_fail(&console, -EINVAL, "'%s' is cut off at line %" PRId64, path, line);
    if (fault->expected)
        return vh_fail(&console, -EINVAL, "'%s' is not %s: line %" PRId64 ": expected %s", path,
                       kind, line, fault->expected);
    return 0;
}

/* Until the text is longer than `limit`. */
static int read_text(VhText *text, FILE *file, const char *path, size_t limit)
{
    char block[BLOCK];
    for (size_t count;
         !text->failed && text->length <= limit && (count = fread(block, 1, BLOCK, file));) {
        if (memchr(block, 0, count))
            return vh_fail(&console, -EINVAL, "'%s' is not a log in JSON, XML or CSV", path);
        vh_text_append(text, block, count);
    }
    if (ferror(file))
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    if (text->length > MOST_TEXT)
        return vh_fail(&console, -EFBIG, "'%s' has more than 1 GiB, which only a JSON log may",
                       path);
    return text->failed ? vh_out_of_memory(&console) : 0;
}

static int stream_json_log(VhLog *log, const char *path, const VhText *head, FILE *rest)
{
    VhScanner scanner;
    vh_scan_start(&scanner, head->data, head->length, rest);
    vh_log_read_json(log, &scanner);
    if (ferror(rest))
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    return check_fault(&scanner.fault, path, "a JSON log", scanner.line);
}

static int check_content(const VhLog *log, const char *path)
{
    const char *error = vh_text_next_item(&log->errors, NULL);
    if (!log->table.n_rows)
        return vh_fail(&console, -EINVAL, "'%s' has no frames%s%s", path,
                       error ? ". It says: " : "", error ? error : "");
    if (!log->table.n_columns)
        return vh_fail(&console, -EINVAL, "'%s' has frames, but no scores", path);
    if (!report_read_match(&(VhFindings){0}, log->members[VH_MEMBER_MATCH]))
        return vh_fail(&console, -EINVAL,
                       "'%s' has a \"match\" that the filter cannot have written", path);
    if (log->last_line_cut)
        vh_message(&console, VMAFHIP_WARNING, "the last line of '%s' is cut off, and is left out",
                   path);
    return 0;
}

/* The file may be a pipe, so its head, which `text` has, must tell what it is. */
static int read_rest(VhLog *log, json_t **summary, const char *path, VhText *text, FILE *file)
{
    const char *head = vh_text_string(text);
    const size_t start = strspn(head, " \t\r\n");
    const char first = head[start];
    const bool is_summary =
        vh_json_starts_with_member(head, "encodes") || vh_json_starts_with_member(head, "bd_rates");
    if (!first)
        return vh_fail(&console, -EINVAL, "'%s' is empty", path);
    if (is_summary && !summary)
        return vh_fail(&console, -EINVAL, "'%s' is a summary, and not a log", path);
    if (first == '{' && !is_summary)
        return stream_json_log(log, path, text, file) ?: check_content(log, path);
    const int status = read_text(text, file, path, MOST_TEXT);
    if (status < 0 || is_summary)
        return status ?: summary_parse(summary, text, path);
    /* XML may have nothing before its declaration. */
    return (first == '<' ? read_xml_log(log, path, text->data + start)
                         : read_csv_log(log, path, text->data))
               ?: check_content(log, path);
}

int report_log_read(VhLog *log, json_t **summary, const char *path)
{
    FILE *file = vh_file_open(path);
    if (!file)
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    VhText text = {0};
    const int status =
        read_text(&text, file, path, 0) ?: read_rest(log, summary, path, &text, file);
    vh_text_free(&text);
    (void)fclose(file);
    return status;
}
