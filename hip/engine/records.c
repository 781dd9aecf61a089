/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/records.h"

#include <stdlib.h>

enum { RECORD_ALIGN = 16 };

VhRecords *vh_records_allocate(VhInstance *const *instances, int n_instances, bool all)
{
    const size_t head = VH_ALIGN_UP(sizeof(VhRecords) + n_instances * sizeof(void *), RECORD_ALIGN);
    size_t size = head;
    for (int i = 0; i < n_instances; i++)
        size += VH_ALIGN_UP(instances[i]->needs.record_size, RECORD_ALIGN);
    VhRecords *records = calloc(1, size);
    size_t at = head;
    for (int i = 0; records && i < n_instances; i++) {
        const VhNeeds *needs = &instances[i]->needs;
        records->of[i] = all || needs->every_frame ? (char *)records + at : NULL;
        at += VH_ALIGN_UP(needs->record_size, RECORD_ALIGN);
    }
    return records;
}

void vh_records_free(VhRecords *records)
{
    if (records)
        vmafhip_release_map(records->map);
    free(records);
}
