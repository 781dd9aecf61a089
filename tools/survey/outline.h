/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A tiny picture of each frame of a title, by which to find one video in another. */
#ifndef VH_TOOLS_SURVEY_OUTLINE_H
#define VH_TOOLS_SURVEY_OUTLINE_H

#include <stdint.h>

#include "tools/media/source.h"

enum { OUTLINE_COLUMNS = 16, OUTLINE_ROWS = 8, OUTLINE_CELLS = OUTLINE_COLUMNS * OUTLINE_ROWS };
enum { MOST_SHIFTS = 5 };

typedef struct OutlineFrame {
    double time; /* from the first frame */
    uint16_t cells[OUTLINE_CELLS];
} OutlineFrame;

/* Starts as zeros. */
typedef struct Outline {
    OutlineFrame *frames;
    int64_t count;
} Outline;

/* By side. False if either cannot be read, or has no frame. */
bool outline_read_both(Outline outlines[2], const MediaSource sources[2]);

/* What may have to be added to the distorted video's times, the likeliest first. Returns how many.
 */
int outline_find_shifts(const Outline outlines[2], double shifts[MOST_SHIFTS]);

/*
 * The first distorted frame that has a partner under that shift and is not flat, and a reference
 * frame a little before that partner. False if there is none.
 */
bool outline_find_picture(const Outline outlines[2], double shift, int64_t frames[2]);

/* As VhFindings.offset, if these two frames meet. */
int64_t outline_offset(const Outline outlines[2], const int64_t frames[2]);

void outline_free(Outline *outline);

#endif
