/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins chunks into the log of a single run. */
#ifndef VH_CHUNK_MERGE_H
#define VH_CHUNK_MERGE_H

#include "vmafhip.h"

int vh_merge(const VmafHipMerge *merge);

#endif
