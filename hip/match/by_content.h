/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Pairing by content. It looks for the cheapest path through the reference that never goes back: a
 * pair costs by how much worse it fits than the distorted frame's best, and each step that the
 * timestamps do not foresee costs a fine. A frame is decided once enough later ones have been seen.
 */
#ifndef VH_MATCH_BY_CONTENT_H
#define VH_MATCH_BY_CONTENT_H

#include "vmafhip.h"

typedef struct VhMatcher VhMatcher;

/* NULL if memory is short. Release with free(). */
VhMatcher *vh_matcher_create(void);

/* As vmafhip_match. */
VmafHipMatch vh_matcher_next(VhMatcher *matcher, int64_t *reference);

/* Gives it the frame that it asked for, or NULL at that input's end. `time` may be NaN. */
void vh_matcher_show(VhMatcher *matcher, VmafHipMatch asked, const VmafHipFormat *format,
                     const VmafHipFrame *frame, double time);

#endif
