/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scorer/backlog.h"

#include <stdlib.h>

int vh_backlog_reserve(VhBacklog *backlog)
{
    if (backlog->end - backlog->oldest < backlog->capacity)
        return 0;
    VhBacklog grown = *backlog;
    grown.capacity = backlog->capacity ? 2 * backlog->capacity : 32;
    grown.ring = malloc(grown.capacity * sizeof *grown.ring);
    if (!grown.ring)
        return -ENOMEM;
    for (int64_t frame = backlog->oldest; frame < backlog->end; frame++)
        *vh_backlog_at(&grown, frame) = *vh_backlog_at(backlog, frame);
    free(backlog->ring);
    *backlog = grown;
    return 0;
}

void vh_backlog_push(VhBacklog *backlog, double time)
{
    *vh_backlog_at(backlog, backlog->end++) = (VhPending){.time = time};
}

void vh_backlog_drop_before(VhBacklog *backlog, int64_t frame)
{
    for (; backlog->oldest < frame; backlog->oldest++)
        vh_records_free(vh_backlog_at(backlog, backlog->oldest)->records);
}

VhWindow vh_backlog_window(const VhBacklog *backlog, int64_t frame, int instance,
                           const VhNeeds *needs)
{
    VhWindow window = {.frame = frame};
    for (int offset = -needs->look_back; offset <= needs->look_ahead; offset++) {
        if (frame + offset < backlog->oldest || frame + offset >= backlog->end)
            continue;
        const VhRecords *records = vh_backlog_at(backlog, frame + offset)->records;
        window.records[VH_MAX_REACH + offset] = records ? records->of[instance] : NULL;
    }
    return window;
}

void vh_backlog_free(VhBacklog *backlog)
{
    vh_backlog_drop_before(backlog, backlog->end);
    free(backlog->ring);
}
