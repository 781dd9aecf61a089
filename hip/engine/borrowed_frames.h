/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Borrowed frames are those of vmafhip_lend: the caller goes on while the workers pack them or the
 * device imports them. The engine's lock must be held for all calls but the first.
 */
#ifndef VH_ENGINE_BORROWED_FRAMES_H
#define VH_ENGINE_BORROWED_FRAMES_H

#include "engine/engine.h"

/* Gives the frames back to their owner. Does nothing the second time, or if a slot has them. */
static inline void vh_release_borrowed(VhBorrowedFrames *borrowed)
{
    if (borrowed->release)
        borrowed->release(borrowed->opaque);
    borrowed->release = NULL;
}

/*
 * Hands the frames to the slot, if that saves the caller time. Returns true if the workers will
 * stage and release them. If one frame is on the device, the caller stages the other, and the
 * backend releases both.
 */
bool vh_borrow_start(VhSlot *slot, VhBorrowedFrames *borrowed);

/* Releases the slot's borrowed frames, if any. The lock is dropped during the callback. */
void vh_borrow_end(VhSlot *slot);

/* Waits until the workers have no frame left, and no release is under way. */
void vh_wait_for_borrowed(VhEngine *engine);

#endif
