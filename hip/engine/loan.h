/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Frames that their owner lends, so that it can go on while the workers pack them or the device
 * imports them. All calls but the first hold the engine's lock.
 */
#ifndef VH_ENGINE_LOAN_H
#define VH_ENGINE_LOAN_H

#include "engine/engine.h"

/* Does nothing the second time, or if a slot has taken the loan. */
static inline void vh_loan_return(VhLoan *loan)
{
    if (loan->release)
        loan->release(loan->opaque);
    loan->release = NULL;
}

/*
 * Gives the loan to the slot, if that saves the caller time. True if the workers stage the frames,
 * and then end it. With a frame on the device, the caller stages the other and the backend ends it.
 */
bool vh_loan_start(VhSlot *slot, VhLoan *loan);

/* Returns the slot's loan, if it has one. It lets go of the lock meanwhile. */
void vh_loan_end(VhSlot *slot);

/* Until the workers have no frame left, and no release is under way. */
void vh_wait_for_loans(VhEngine *engine);

#endif
