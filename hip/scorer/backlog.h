/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The submitted pairs whose records are still needed, by frame number. */
#ifndef VH_SCORER_BACKLOG_H
#define VH_SCORER_BACKLOG_H

#include "engine/records.h"

typedef struct VhPending {
    double time;
    int64_t reference_frame; /* when pairing by content */
    bool is_frozen;          /* as in VhMatch */
    VhRecords *records;      /* NULL until taken from the engine */
} VhPending;

/* Holds the frames from `oldest` up to, not including, `end`. */
typedef struct VhBacklog {
    int64_t oldest, end;
    int64_t capacity; /* 0 or a power of two */
    VhPending *ring;
} VhBacklog;

static inline VhPending *vh_backlog_at(const VhBacklog *backlog, int64_t frame)
{
    return &backlog->ring[frame & (backlog->capacity - 1)];
}

/* Makes sure that the next push has room. */
int vh_backlog_reserve(VhBacklog *backlog);
void vh_backlog_push(VhBacklog *backlog, double time);
void vh_backlog_drop_before(VhBacklog *backlog, int64_t frame);

/* One instance's records around a frame, as far as it looks. */
VhWindow vh_backlog_window(const VhBacklog *backlog, int64_t frame, int instance,
                           const VhNeeds *needs);

void vh_backlog_free(VhBacklog *backlog);

#endif
