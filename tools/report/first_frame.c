/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/first_frame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/secrets.h"
#include "tools/common/words.h"

enum { ASSUMED_FRAME_RATE = 25 };

static const char *after(const char *text, const char *name)
{
    const char *found = strstr(text, name);
    return found ? found + strlen(name) : "";
}

void copy_tag(char tag[TAG_SIZE], const char *text, const char *name)
{
    const char *word = after(text, name);
    const int length = (int)strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (length && strncmp(word, "unknown", strlen("unknown")) != 0)
        vh_snprintf(tag, TAG_SIZE, "%.*s", length, word);
}

void add_video_input(VhText *words, const ReportVideo *video)
{
    if (video->flags)
        add_all_words(words, video->flags);
    add_words(words, "-i", video->location, NULL);
}

/* From the lines of FFmpeg's showinfo filter. */
static void parse(FirstFrame *frame, const char *said)
{
    char *end, transfer[TAG_SIZE] = "";
    const char *info = after(said, "config in time_base:"), *line = after(info, " n:");
    const double rate = vh_strtod(after(info, "frame_rate:"), &end);
    frame->rate =
        *end == '/' && rate > 0 ? rate / fmax(vh_strtod(end + 1, NULL), 1) : ASSUMED_FRAME_RATE;
    frame->time = vh_strtod(after(line, " pts_time:"), NULL);
    frame->width = (int)strtol(after(line, " s:"), &end, 10);
    frame->height = *end == 'x' ? (int)strtol(end + 1, NULL, 10) : 0;
    copy_tag(frame->matrix, line, "color_space:");
    copy_tag(frame->range, line, "color_range:");
    copy_tag(transfer, line, "color_trc:");
    frame->is_hdr = !strcmp(transfer, "smpte2084") || !strcmp(transfer, "arib-std-b67");
}

int read_first_frame(FirstFrame *frame, const char *ffmpeg, const ReportVideo *video, VhText *cause)
{
    VhText words = {0}, said = {0};
    *frame = (FirstFrame){0};
    add_words(&words, ffmpeg, "-nostdin", "-hide_banner", "-nostats", "-v", "level+info", NULL);
    add_video_input(&words, video);
    add_words(&words, "-lavfi", NULL);
    vh_text_printf(&words, "[0:V:0]%s,showinfo=checksum=0", video->filter ? video->filter : "null");
    vh_text_end_item(&words);
    add_words(&words, "-an", "-sn", "-frames:v", "1", "-f", "null", "-", NULL);
    const bool ran = run_words(&words, NULL, NULL, &said) == 0;
    if (ran)
        parse(frame, vh_text_string(&said));
    if (frame->height <= 0) {
        vh_text_add(cause, "cannot read '");
        add_public_name(cause, video->location);
        vh_text_printf(cause, "': %s", ran ? "it has no frame" : "");
        if (!ran)
            add_cause(cause, &said);
    }
    vh_text_free(&words);
    vh_text_free(&said);
    return frame->height > 0 ? 0 : -ENOENT;
}
