/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/temporal_padding.h"

#include <stdlib.h>

bool vh_padding_holds(const VhTemporalPadding *padding, const VhRecords *records)
{
    for (size_t frame = 0; frame < VH_COUNT(padding->waiting); frame++)
        if (padding->waiting[frame] == records)
            return true;
    return false;
}

void vh_padding_add(VhTemporalPadding *padding, VhSlot *slot)
{
    const int history = slot->engine->long_history;
    if (!history || padding->is_over)
        return;
    const int frame = padding->n_frames++;
    for (int side = 0; side < 2; side++)
        vh_buffer_hold(&padding->derived[frame][side], slot->buffers[VH_HISTORY_RING + side][0]);
    if (frame < history && slot->all) {
        slot->turn = VH_TURN_EARLY;
        slot->records->n_turns++;
        padding->waiting[frame] = slot->records;
        if (slot->engine->backdrop_history)
            vh_buffer_hold(&padding->backdrops[frame], slot->buffers[VH_DISTORTED][0]);
    }
}

/* b c b | a b c */
static int mirror_back_and_forth(int frame, int n_frames)
{
    const int last = n_frames - 1;
    return last ? last - abs(abs(frame) % (2 * last) - last) : 0;
}

void vh_padding_attach(VhTemporalPadding *padding, VhSlot *slot, int frame)
{
    const int history = padding->n_frames > 1 ? slot->engine->long_history : 0;
    slot->turn = VH_TURN_LATE;
    padding->waiting[frame] = NULL;
    for (int side = 0; side < 2; side++) {
        vh_slot_attach(slot, side, &(VhTransfer){0});
        for (int age = 0; age <= history; age++) {
            const int shown = mirror_back_and_forth(frame - age, padding->n_frames);
            vh_buffer_hold(&slot->buffers[VH_HISTORY_RING + side][age],
                           padding->derived[shown][side]);
        }
    }
    vh_buffer_hold(&slot->buffers[VH_DISTORTED][0], padding->backdrops[frame]);
}

void vh_padding_end(VhTemporalPadding *padding)
{
    for (int frame = 0; frame < padding->n_frames; frame++) {
        for (int side = 0; side < 2; side++)
            vh_buffer_hold(&padding->derived[frame][side], NULL);
        vh_buffer_hold(&padding->backdrops[frame], NULL);
    }
    padding->n_frames = 0;
    padding->is_over = true;
}
