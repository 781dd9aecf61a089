/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What matching does to two videos: as the log's member "match", and as the option of that name. */
#ifndef VH_MATCH_FINDINGS_H
#define VH_MATCH_FINDINGS_H

#include "base/json.h"
#include "match/colour.h"

typedef struct VhFindings {
    int64_t offset; /* the first pair's reference frame less its distorted frame */
    bool by_index;
    VhFraming framings[2]; /* by side */
    VhColourChange colour;
    int64_t colour_from; /* the first frame that is converted */

    /* Only as an option. */
    double missing;    /* the share of the reference's picture that its crop leaves out */
    bool knows_matrix; /* the pictures have told, also if it has not changed */
    bool has_framings; /* a crop that is empty then stands for the whole picture */
    double shift;      /* for a chunk: from a distorted frame's time to its partner's; else NaN */
} VhFindings;

/* Takes NULL. */
int vh_findings_parse(VhFindings *findings, const char *text, const VmafHipMessages *messages);

/* Writes all that is not about time. */
void vh_findings_format(VhText *text, const VhFindings *findings);

/* An empty object if nothing is done, and NULL if memory is short. */
json_t *vh_findings_to_json(const VhFindings *findings);

#endif
