/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/opening.h"

#include <stdlib.h>

bool vh_opening_holds(const VhOpening *opening, const VhRecords *records)
{
    for (size_t frame = 0; frame < VH_COUNT(opening->waiting); frame++)
        if (opening->waiting[frame] == records)
            return true;
    return false;
}

void vh_opening_add(VhOpening *opening, VhSlot *slot)
{
    const int history = slot->engine->archive_history;
    if (!history || opening->is_over)
        return;
    const int frame = opening->n_frames++;
    for (int side = 0; side < 2; side++)
        vh_buffer_hold(&opening->archived[frame][side], slot->buffers[VH_ARCHIVE + side][0]);
    if (frame < history && slot->all) {
        slot->turn = VH_TURN_EARLY;
        slot->records->n_turns++;
        opening->waiting[frame] = slot->records;
        if (slot->engine->backdrop_history)
            vh_buffer_hold(&opening->backdrops[frame], slot->buffers[VH_DISTORTED][0]);
    }
}

/* b c b | a b c */
static int mirror_back_and_forth(int frame, int n_frames)
{
    const int last = n_frames - 1;
    return last ? last - abs(abs(frame) % (2 * last) - last) : 0;
}

void vh_opening_attach(VhOpening *opening, VhSlot *slot, int frame)
{
    const int history = opening->n_frames > 1 ? slot->engine->archive_history : 0;
    slot->turn = VH_TURN_LATE;
    opening->waiting[frame] = NULL;
    for (int side = 0; side < 2; side++) {
        vh_slot_attach(slot, side, &(VhTransfer){0});
        for (int age = 0; age <= history; age++) {
            const int shown = mirror_back_and_forth(frame - age, opening->n_frames);
            vh_buffer_hold(&slot->buffers[VH_ARCHIVE + side][age], opening->archived[shown][side]);
        }
    }
    vh_buffer_hold(&slot->buffers[VH_DISTORTED][0], opening->backdrops[frame]);
}

void vh_opening_end(VhOpening *opening)
{
    for (int frame = 0; frame < opening->n_frames; frame++) {
        for (int side = 0; side < 2; side++)
            vh_buffer_hold(&opening->archived[frame][side], NULL);
        vh_buffer_hold(&opening->backdrops[frame], NULL);
    }
    opening->n_frames = 0;
    opening->is_over = true;
}
