/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/borrowed_frames.h"

#include "engine/backend.h"

/* One pair is being packed and the next waits, so that the workers never run dry. */
enum { MOST_PACKING = 2 };

void vh_borrow_end(VhSlot *slot)
{
    VhEngine *engine = slot->engine;
    VhBorrowedFrames borrowed = slot->borrowed;
    if (!borrowed.release)
        return;
    slot->borrowed = (VhBorrowedFrames){0};
    engine->n_returning++;
    vh_unlock(&engine->lock);
    vh_release_borrowed(&borrowed);
    vh_lock(&engine->lock);
    if (!--engine->n_returning && !engine->n_packing)
        vh_cond_broadcast(&engine->progress);
}

static void pack_and_return(void *context, void *local)
{
    (void)local;
    VhSlot *slot = context;
    VhEngine *engine = slot->engine;
    const bool clamped = vh_slot_stage(slot);

    vh_lock(&engine->lock);
    slot->records->clamped = clamped;
    slot->is_packing = false;
    engine->n_packing--;
    engine->backend->wake(engine);
    vh_borrow_end(slot);
    vh_unlock(&engine->lock);
}

bool vh_borrow_start(VhSlot *slot, VhBorrowedFrames *borrowed)
{
    VhEngine *engine = slot->engine;
    const bool on_device = vh_slot_reads_device_frames(slot);
    if (!borrowed->release || !engine->backend->wake ||
        (!on_device && engine->n_packing == MOST_PACKING))
        return false;
    slot->borrowed = *borrowed;
    borrowed->release = NULL;
    if (on_device)
        return false;
    engine->n_packing++;
    slot->is_packing = true;
    slot->task = (VhPostedTask){.run = pack_and_return, .context = slot};
    vh_workers_post(engine->workers, &slot->task);
    return true;
}

void vh_wait_for_borrowed(VhEngine *engine)
{
    while (engine->n_packing || engine->n_returning)
        vh_cond_wait(&engine->progress, &engine->lock);
}
