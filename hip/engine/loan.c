/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/loan.h"

#include "engine/backend.h"

/* One pair is being copied and the next waits, so that the workers never run dry. */
enum { MOST_LOANS = 2 };

static void copy_and_return(void *context, void *local)
{
    (void)local;
    VhSlot *slot = context;
    VhEngine *engine = slot->engine;
    const bool clamped = vh_slot_stage(slot);

    vh_lock(&engine->lock);
    VhLoan loan = slot->loan;
    slot->loan = (VhLoan){0};
    slot->records->clamped = clamped;
    engine->backend->wake(engine);
    vh_unlock(&engine->lock);

    vh_loan_return(&loan);
    vh_lock(&engine->lock);
    if (!--engine->n_loans)
        vh_cond_broadcast(&engine->progress);
    vh_unlock(&engine->lock);
}

bool vh_loan_start_copy(VhSlot *slot, VhLoan *loan)
{
    VhEngine *engine = slot->engine;
    if (!loan->release || !engine->backend->wake || engine->n_loans == MOST_LOANS ||
        slot->transfers[0].frame.on_device || slot->transfers[1].frame.on_device)
        return false;
    engine->n_loans++;
    slot->loan = *loan;
    loan->release = NULL;
    slot->chore = (VhChore){.run = copy_and_return, .context = slot};
    vh_workers_post(engine->workers, &slot->chore);
    return true;
}

void vh_wait_for_loans(VhEngine *engine)
{
    while (engine->n_loans)
        vh_cond_wait(&engine->progress, &engine->lock);
}
