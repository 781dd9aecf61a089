/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a video's first frame tells of it, after the user's flags and filters. */
#ifndef VH_TOOLS_REPORT_FIRST_FRAME_H
#define VH_TOOLS_REPORT_FIRST_FRAME_H

#include "tools/report/entry.h"

enum { TAG_SIZE = 24 };

typedef struct FirstFrame {
    int width, height;
    double time, rate;
    char matrix[TAG_SIZE], range[TAG_SIZE]; /* FFmpeg's names, or empty */
    bool is_hdr;
} FirstFrame;

/* Fails with -ENOENT and a `cause`. */
int read_first_frame(FirstFrame *frame, const char *ffmpeg, const ReportVideo *video,
                     VhText *cause);

/* Adds a video's flags and its -i to a command's words. */
void add_video_input(VhText *words, const ReportVideo *video);

/* Copies the word after `name` in a text of tags, if it is there and says anything. */
void copy_tag(char tag[TAG_SIZE], const char *text, const char *name);

#endif
