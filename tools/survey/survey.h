/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Learns how two videos match without scoring them, from as much of the title as that takes. */
#ifndef VH_TOOLS_SURVEY_SURVEY_H
#define VH_TOOLS_SURVEY_SURVEY_H

#include "match/findings.h"
#include "tools/media/source.h"

typedef struct Survey {
    VhFindings findings; /* its shift is that of the last pair */
    int64_t firsts[2];   /* by side: the frames of the first pair */
    int64_t last_offset; /* the last pair's reference frame less its distorted frame */
    bool has_seen_detail;
    bool is_sound; /* the pictures are of one video, and in line */
} Survey;

/* Matches the first frames as a run with these ":KEY=VALUE"s would. Failures are AVERRORs. */
int survey_start(Survey *survey, const MediaSource sources[2], const char *settings, VhText *cause);

/*
 * Reads both videos whole, for an offset that is too large for the filter, or for a picture after a
 * long opening in black. Adds a value for the filter's option `match`, if it finds one that works.
 */
void survey_title(VhText *match, const MediaSource sources[2], const char *settings);

#endif
