/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The drops and the freezes of a run. */
#ifndef VH_MATCH_EVENTS_H
#define VH_MATCH_EVENTS_H

#include "base/json.h"
#include "match/decision.h"
#include "match/doubter.h"

/* Starts as zeros. */
typedef struct VhEvents {
    json_t *list; /* as in the log; or NULL */
    bool is_frozen, failed;
    bool has_damage; /* some repeat has lowered the score */
    /* Events of this kind and size come so regularly that they are a change of the frame rate. */
    const char *regular_kind;
    int64_t regular_frames;
} VhEvents;

/* Takes each scored frame in turn, with its number in the log and its time, which may be NaN. */
void vh_events_add(VhEvents *events, const VhDecision *decision, int64_t frame_number, double time);

void vh_doubt_events(VhEvents *events, VhDoubter *doubter);

#endif
