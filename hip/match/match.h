/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which frames of two videos meet and which parts of them, and says what became of the
 * rest. */
#ifndef VH_MATCH_MATCH_H
#define VH_MATCH_MATCH_H

#include "log/log.h"
#include "match/fields.h"
#include "match/findings.h"
#include "match/geometry.h"
#include "match/guard.h"

/* Beside the values of VmafHipMatch: the crops are known now, so the engine can start. */
enum { VH_FRAMED = 100 };

typedef struct VhMatch {
    VmafHipPairing pairing;
    VmafHipEnding ending;
    int align;
    bool follows;  /* the pictures decide which frames meet */
    bool inspects; /* and which parts of them, and in which colours */
    bool converts; /* some metric takes the samples as they are, whatever their tags say */
    bool scales;
    bool reads_chroma; /* some metric does */
    bool has_only_hdr_models;
    int64_t first_numbers[2];       /* by side: that the first frames have in the title */
    int64_t start_frame, end_frame; /* of those that are scored */
    int64_t most_pairs;             /* or 0 */
    VhLog *log;
    VhDoubter doubter;
    VhPixels pixels;

    VhFindings findings;
    int64_t to_pass[2], n_passed[2]; /* by side: frames that a known offset keeps from the tracks */
    int64_t n_reported;              /* of those distorted ones */
    bool is_lined_up;                /* by a known offset, or by align */
    int64_t kept_offset;             /* the part of that which lies within the tracks */
    VhTrack tracks[2];
    VhFramer framer;
    bool is_framed;
    VmafHipFormat formats[2]; /* by side: that the engine gets */
    int rgb_depths[2];

    VhGuard guard;
    bool signs;                    /* the guard gets the frames' signatures */
    int64_t bases[2], n_signed[2]; /* by side: the guard's first frame, and the end of its frames */
    VhColourFinder colour;
    VhFieldFinder fields;

    int64_t next;   /* the oldest distorted frame that has not been dealt with */
    int64_t cursor; /* the reference frame under consideration; no earlier one is needed again */
    bool cursor_used;
    bool is_frozen;      /* the last pair has a repeat in place of the picture that was due */
    double last_shift;   /* that the follower adds to a distorted frame's time */
    int64_t last_paired; /* the reference frame of the last pair */
    int64_t to_skip;     /* distorted frames that alignment leaves without a partner */
    bool is_aligned;

    /* For pairing by timestamps alone. */
    int64_t shift;     /* added to the reference's times */
    int64_t last_time; /* of the last distorted frame */
    int64_t first_gap; /* between the two frames of the first pair */
    int64_t steps[2];  /* by side: the latest distance between frames, or 0 */
    bool lacks_timestamps;

    int64_t n_pairs, n_unscored;
    int64_t n_before[2], n_after[2]; /* by side: frames that had no partner at either end */
} VhMatch;

static inline bool vh_goes_by_index(const VhMatch *match)
{
    return match->pairing == VMAFHIP_PAIR_BY_INDEX || match->findings.by_index;
}

/* The match starts as zeros, and needs vh_match_free in any case. */
int vh_match_configure(VhMatch *match, const VmafHipConfig *config);

/* Where nothing is left to learn of the crops, it is framed at once. */
int vh_match_start(VhMatch *match, const VmafHipInputs *inputs, bool scales);

/* As vmafhip_match, or VH_FRAMED. */
int vh_match_next(VhMatch *match, int64_t *reference);

/* Takes the frame that was asked for, or NULL. */
int vh_match_show(VhMatch *match, int side, const VmafHipFrame *frame, double seconds);

/* A frame that a track holds, turned and cropped. */
VhView vh_match_view(const VhMatch *match, int side, int64_t number);

/* Raises the last doubts, and logs what was done. */
int vh_match_conclude(VhMatch *match, VmafHipLevel level);

void vh_match_free(VhMatch *match);

#endif
