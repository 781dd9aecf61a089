/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a HIP runtime may be. A machine often has several, and not all know its GPU. */
#ifndef VH_GPU_HIP_SEARCH_H
#define VH_GPU_HIP_SEARCH_H

/* Paths and names for the loader, the most promising first, counted from 0; then NULL. */
const char *vh_hip_candidate(int index);

/* What to say when none of them exists. */
const char *vh_hip_not_found(void);

#endif
