/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A feed takes one distorted video through an engine: pairs go in, and their records come out in
 * order. The feeds of one engine share its device and its reference frames.
 */
#ifndef VH_ENGINE_FEED_H
#define VH_ENGINE_FEED_H

#include "engine/engine.h"

typedef struct VhFeed VhFeed;

/* `share_with` is NULL, or a feed whose engine is used if it does the same work. */
int vh_feed_open(VhFeed **opened, const VhEngineConfig *config, const VhFeed *share_with);

const VhEngine *vh_feed_engine(const VhFeed *feed);
const char *vh_feed_backend_name(const VhFeed *feed);
const char *vh_feed_device_name(const VhFeed *feed);

/*
 * Reads neither frame after it returns. With `all` false, only the instances that need every_frame
 * run. It waits for room on the device, never for the caller to take records.
 */
int vh_feed_submit(VhFeed *feed, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                   bool all);

/* Likewise, but it may take `borrowed` over, and then reads the frames until it releases them. */
int vh_feed_submit_borrowed(VhFeed *feed, const VmafHipFrame *distorted,
                            const VmafHipFrame *reference, bool all, VhBorrowedFrames *borrowed);

/*
 * The same without the copy, on a GPU. The frames are pinned, need no conversion, and have their
 * planes as vh_layout puts them. They are read until their records are taken or the feed is closed.
 * The VH_ROW_ALIGN bytes before their luma must have had a vh_stamp since they last held a frame.
 */
int vh_feed_submit_pinned(VhFeed *feed, const VmafHipFrame *distorted,
                          const VmafHipFrame *reference, bool all);

/* Says that no pair follows. A title shorter than a long_history gets its scores only then. */
int vh_feed_flush(VhFeed *feed);

/*
 * Whether a sample in host memory exceeded its bit depth. A borrowed pair counts only once its
 * records are taken.
 */
bool vh_feed_has_clamped(const VhFeed *feed);

/*
 * Returns 1 and the oldest pair's records, or 0 if they are not ready (with `wait`: if none is in
 * flight, or they need later pairs). After a failure, the pairs that were complete come out first.
 */
int vh_feed_take(VhFeed *feed, bool wait, VhRecords **records);

/* Of the pairs that were taken, those that were scored again because the GPU had lost work. */
int64_t vh_feed_count_rescored(const VhFeed *feed);

/* Waits for the feed's work, and closes the engine with its last feed. */
void vh_feed_close(VhFeed **closed);

#endif
