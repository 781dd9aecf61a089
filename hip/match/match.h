/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which frames of two videos meet, and says what became of the others. */
#ifndef VH_MATCH_MATCH_H
#define VH_MATCH_MATCH_H

#include "log/named_values.h"
#include "log/warnings.h"
#include "match/by_content.h"
#include "match/track.h"

typedef struct VhMatch {
    VmafHipPairing pairing;
    VmafHipEnding ending;
    int align;
    int64_t first_numbers[2]; /* by side: that the first frames have in the title */
    int64_t most_pairs;       /* or 0 */
    VhWarner warner;
    VhNamedValues *notes;

    VhTrack tracks[2];     /* by side */
    VhMatcher *by_content; /* or NULL */
    int64_t next;          /* the oldest distorted frame that has not been dealt with */
    int64_t cursor; /* the reference frame under consideration; no earlier one is needed again */
    bool cursor_used;
    int64_t last_paired; /* the reference frame of the last pair */
    int64_t to_skip;     /* distorted frames that alignment leaves without a partner */

    int64_t shift;     /* added to the reference's times */
    int64_t last_time; /* of the last distorted frame */
    int64_t first_gap; /* between the two frames of the first pair */
    int64_t steps[2];  /* by side: the latest distance between frames, or 0 */

    int64_t n_pairs, n_unscored, n_beyond_reference, n_beyond_distorted;
    bool reference_is_longer, reference_is_shorter;
    bool warned_start, warned_timing;
    unsigned tag_doubts;
} VhMatch;

/* The match starts as zeros but for its settings, and needs vh_match_free in any case. */
int vh_match_start(VhMatch *match, const VmafHipInputs *inputs, bool scales,
                   const VmafHipMessages *messages);

/* As vmafhip_match. The reference frame is at the cursor. */
int vh_match_next(VhMatch *match);

/* Takes the frame that was asked for, or NULL. Fails only with -ENOMEM. */
int vh_match_show(VhMatch *match, int side, const VmafHipFrame *frame, double seconds);

/* Logs what became of the frames that had no partner. Fails only with -ENOMEM. */
int vh_match_conclude(const VhMatch *match);

void vh_match_free(VhMatch *match);

#endif
