/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells a log, ours or libvmaf's and in any format, from the files that a log must not replace. */
#include <string.h>

#include "log/log.h"

static const char *after(const char *text, const char *start)
{
    return text && !strncmp(text, start, strlen(start)) ? text + strlen(start) : NULL;
}

static const char *after_frame_number(const char *text)
{
    text = after(text, "{");
    return text ? after(text + strspn(text, "0123456789"), "}") : NULL;
}

static bool is_xml_log(const char *head)
{
    if (after(head, "<?xml") && strchr(head + 1, '<'))
        head = strchr(head + 1, '<');
    return after(head, "<VMAF ");
}

/* Unlike a spreadsheet's, its lines end with a comma. A title in quotes may span lines. */
static bool is_csv_log(const char *head)
{
    if (!after(head, "Frame,"))
        return false;
    for (bool quoted = false; *head && (quoted || !strchr("\r\n", *head)); head++)
        quoted ^= *head == '"';
    return head[-1] == ',';
}

/* ffprobe's JSON has "frames" too, and a chunk's settings can be longer than the head. */
static bool is_json_log(const char *head)
{
    if (vh_json_starts_with_member(head, "frameNum"))
        return vh_json_starts_with_member(head, "metrics");
    if (vh_json_starts_with_member(head, "frames"))
        return strstr(head, "\"frameNum\"") || vh_json_starts_with_member(head, "pooled_metrics");
    return vh_json_starts_with_member(head, "chunk") && strstr(head, "\"assumed_length\"");
}

static bool is_log(const char *head)
{
    return is_xml_log(head) || is_csv_log(head) || is_json_log(head) ||
           after(after_frame_number(after_frame_number(head)), "frame: ");
}

const VhOutputKind vh_log_kind = {VH_REFUSAL("log"), is_log};
