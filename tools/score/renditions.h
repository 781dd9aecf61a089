/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row for each rendition of a master playlist or a manifest. */
#ifndef VH_TOOLS_SCORE_RENDITIONS_H
#define VH_TOOLS_SCORE_RENDITIONS_H

#include "tools/score/rows.h"

/*
 * Puts them in the place of each row whose encode has a manifest. They still need their probe. A
 * reference keeps its best rendition. Fails with -ENOMEM.
 */
int add_renditions(Rows *rows);

/* Takes out those that have turned out to be sound alone, unless a playlist has no others. */
void drop_audio_renditions(Rows *rows);

#endif
