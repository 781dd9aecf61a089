/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/log_reader.h"

#include <string.h>

#include "base/file.h"
#include "tools/common/console.h"
#include "tools/report/log_formats.h"

enum { BLOCK = 1 << 14, MOST_TEXT = 1 << 30 };

/* The scanner has taken the first character. False at a binary byte. */
static bool add_rest(VhText *text, const VhScanner *scanner)
{
    char block[BLOCK];
    for (size_t count;
         text->length <= MOST_TEXT && (count = fread(block, 1, BLOCK, scanner->file));) {
        if (memchr(block, 0, count))
            return false;
        vh_text_append(text, block, count);
    }
    return true;
}

static int read_text_log(ReportLog *log, const char *path, VhScanner *scanner)
{
    VhText text = {0};
    const char first = (char)scanner->next;
    /* So that messages count the lines as the file does. XML may have none before its start. */
    for (int64_t line = 1; line < scanner->line && first != '<'; line++)
        vh_text_add(&text, "\n");
    vh_text_append(&text, &first, 1);
    const bool is_text = first && add_rest(&text, scanner);
    int status;
    if (text.failed)
        status = vh_out_of_memory(&console);
    else if (!is_text)
        status = vh_fail(&console, -EINVAL, "'%s' is not a log in JSON, XML or CSV", path);
    else if (text.length > MOST_TEXT)
        status = vh_fail(&console, -EFBIG, "'%s' has more than 1 GiB, which only JSON may", path);
    else
        status = (first == '<' ? read_xml_log : read_csv_log)(log, path, text.data);
    vh_text_free(&text);
    return status;
}

static int check_content(const ReportLog *log, const char *path)
{
    const char *error = vh_text_next_item(&log->errors, NULL);
    if (log->errors.failed || log->warnings.failed || log->conversion.failed)
        return vh_out_of_memory(&console);
    if (log->summary)
        return 0;
    if (!log->n_frames)
        return vh_fail(&console, -EINVAL, "'%s' has no frames%s%s", path,
                       error ? ". It says: " : "", error ? error : "");
    if (log->n_columns == COLUMN_FIRST_SCORE)
        return vh_fail(&console, -EINVAL, "'%s' has frames, but no scores", path);
    if (log->last_line_cut)
        vh_message(&console, VMAFHIP_WARNING, "the last line of '%s' is cut off, and is left out",
                   path);
    return 0;
}

static int read_file(ReportLog *log, const char *path, VhScanner *scanner)
{
    const int first = vh_scan_peek(scanner);
    const int status =
        first == EOF ? 0 : (first == '{' ? read_json_log : read_text_log)(log, path, scanner);
    if (ferror(scanner->file))
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    if (first == EOF)
        return vh_fail(&console, -EINVAL, "'%s' is empty", path);
    return status < 0 ? status : check_content(log, path);
}

int report_log_read(ReportLog *log, const char *path)
{
    if (!report_log_start(log))
        return vh_out_of_memory(&console);
    FILE *file = vh_file_open(path);
    if (!file)
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    VhScanner scanner;
    vh_scan_start(&scanner, file);
    const int status = read_file(log, path, &scanner);
    vh_scan_free(&scanner);
    (void)fclose(file);
    return status;
}
