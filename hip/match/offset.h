/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a constant offset between two videos, from the thumbnails of their first frames. */
#ifndef VH_MATCH_OFFSET_H
#define VH_MATCH_OFFSET_H

#include "vmafhip.h"

typedef struct VhThumbnailRuns {
    const VmafHipThumbnail *distorted, *reference;
    int n_distorted, n_reference;
} VhThumbnailRuns;

/* As vmafhip_find_offset. */
bool vh_find_offset(const VhThumbnailRuns *runs, int max_offset, int *offset);

#endif
