/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/records.h"

#include <stdlib.h>
#include <string.h>

enum { RECORD_ALIGN = 16 };

static size_t size_of(const VhInstance *instance, bool whole)
{
    return instance->needs.record_size - (whole ? 0 : instance->needs.files_size);
}

static VhRecords *allocate(VhInstance *const *instances, int n_instances, bool all, bool whole)
{
    const size_t head = VH_ALIGN_UP(sizeof(VhRecords) + n_instances * sizeof(void *), RECORD_ALIGN);
    size_t size = head;
    for (int i = 0; i < n_instances; i++)
        size += VH_ALIGN_UP(size_of(instances[i], whole), RECORD_ALIGN);
    VhRecords *records = calloc(1, size);
    size_t at = head;
    for (int i = 0; records && i < n_instances; i++) {
        const VhNeeds *needs = &instances[i]->needs;
        records->of[i] = all || needs->every_frame ? (char *)records + at : NULL;
        at += VH_ALIGN_UP(size_of(instances[i], whole), RECORD_ALIGN);
    }
    return records;
}

VhRecords *vh_records_allocate(VhInstance *const *instances, int n_instances, bool all)
{
    return allocate(instances, n_instances, all, true);
}

VhRecords *vh_records_copy_sums(const VhRecords *records, VhInstance *const *instances,
                                int n_instances)
{
    VhRecords *copy = allocate(instances, n_instances, true, false);
    for (int i = 0; copy && i < n_instances; i++)
        copy->of[i] = records->of[i]
                          ? memcpy(copy->of[i], records->of[i], size_of(instances[i], false))
                          : NULL;
    return copy;
}

void vh_records_free(VhRecords *records)
{
    if (records)
        vmafhip_release_map(records->map);
    free(records);
}
