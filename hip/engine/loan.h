/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames that their owner lends, so that the workers copy them while it goes on. */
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
 * Has the workers stage the slot's frames and then return the loan, which it takes. False if the
 * caller had better stage them itself. Both calls hold the engine's lock.
 */
bool vh_loan_start_copy(VhSlot *slot, VhLoan *loan);
void vh_wait_for_loans(VhEngine *engine);

#endif
