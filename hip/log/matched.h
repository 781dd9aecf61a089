/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A log's member "match" in words. It has only what was done, of:
 *
 *   offset                           the first pair's reference frame less its distorted frame
 *   pace                             "index", if frames met by their numbers against their times
 *   turn                             as in vh_turn_names
 *   distorted_crop, reference_crop   {width, height, x, y}
 *   range, matrix                    {from, to}, of the reference; and frameNum, if not from the
 * start
 */
#ifndef VH_LOG_MATCHED_H
#define VH_LOG_MATCHED_H

#include "base/json.h"

/* Adds nothing if `match` is NULL. */
void vh_describe_match(VhText *text, const json_t *match);

/* The most events that the doubt about them lists. */
enum { VH_EVENTS_NAMED = 3 };

/* Such as "a freeze of 20 frames at 0:00:01.200 (frame 30)". */
void vh_describe_event(VhText *text, const json_t *event);

/* The text of that doubt. Adds nothing if there are no events. */
void vh_describe_events(VhText *text, const json_t *events);

#endif
