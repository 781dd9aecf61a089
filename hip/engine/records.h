/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What comes out of the engine for a pair: a record, a few sums, for each metric. */
#ifndef VH_ENGINE_RECORDS_H
#define VH_ENGINE_RECORDS_H

#include "engine/map_store.h"
#include "metrics/instance.h"

/* One pair's records, by instance; NULL for one that did not run. */
typedef struct VhRecords {
    struct VhRecords *next; /* the caller may use it */
    enum { VH_RECORDS_PENDING, VH_RECORDS_COMPLETE, VH_RECORDS_LOST } state;
    bool was_rescored; /* since the GPU had lost work */
    bool clamped;      /* a sample in host memory was beyond its depth */
    int n_turns;       /* turns in a slot that it still waits for */
    VmafHipMap *map;   /* or NULL */
    void *of[];
} VhRecords;

/* With `all` false, only the instances that need every_frame get one. NULL if memory is short. */
VhRecords *vh_records_allocate(VhInstance *const *instances, int n_instances, bool all);
/* A copy without the map and the instances' files_size, to keep for long. Likewise NULL. */
VhRecords *vh_records_copy_sums(const VhRecords *records, VhInstance *const *instances,
                                int n_instances);
/* Takes NULL. */
void vh_records_free(VhRecords *records);

#endif
