/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public calls that need no scorer, and the plain forms of those that take sizes. */
#include <string.h>

#include "chunk/merge.h"
#include "metrics/thumbnail/thumbnail.h"
#include "picture/format.h"
#include "scorer/caller_structs.h"
#include "scorer/offset.h"

const char *vmafhip_version(void)
{
    return VMAFHIP_VERSION;
}

int vmafhip_merge_sized(const VmafHipMerge *merge, const VmafHipSizes *sizes)
{
    VmafHipMerge own;
    const int status = vh_take_merge(&own, merge, sizes);
    return status < 0 ? status : vh_merge(&own);
}

void vmafhip_thumbnail_sized(const VmafHipFormat *format, const VmafHipFrame *frame,
                             VmafHipThumbnail *thumbnail, const VmafHipSizes *sizes)
{
    VmafHipSizes own_sizes;
    const int status = vh_take_sizes(&own_sizes, sizes);
    if (!thumbnail || status == -EINVAL)
        return;
    memset(thumbnail, 0, own_sizes.thumbnail);
    if (!format || !frame || status < 0)
        return;
    const VmafHipFormat own_format = vh_take_format(format, &own_sizes);
    const VmafHipFrame own_frame = vh_take_frame(frame, &own_sizes);
    if (!own_frame.on_device && vh_check_format(&own_format, "", NULL) == 0 &&
        vh_check_frame(&own_frame, &own_format, 1, "", NULL) == 0)
        vh_thumbnail_of_frame(&own_format, &own_frame, thumbnail->cells);
}

bool vmafhip_find_offset_sized(const VmafHipThumbnail *distorted, int n_distorted,
                               const VmafHipThumbnail *reference, int n_reference, int max_offset,
                               int *offset, const VmafHipSizes *sizes)
{
    VmafHipSizes own_sizes;
    if (!offset)
        return false;
    *offset = 0;
    if (!distorted || !reference || n_distorted < 1 || n_reference < 1 ||
        vh_take_sizes(&own_sizes, sizes) < 0)
        return false;
    const VhThumbnailRuns runs = {distorted, reference, n_distorted, n_reference,
                                  own_sizes.thumbnail};
    return vh_find_offset(&runs, max_offset, offset);
}

/* The parentheses keep the header's macros away. */

int(vmafhip_create)(VmafHip **scorer, const VmafHipConfig *config)
{
    return vmafhip_create_sized(scorer, config, &vh_first_sizes);
}

int(vmafhip_merge)(const VmafHipMerge *merge)
{
    return vmafhip_merge_sized(merge, &vh_first_sizes);
}

void(vmafhip_thumbnail)(const VmafHipFormat *format, const VmafHipFrame *frame,
                        VmafHipThumbnail *thumbnail)
{
    vmafhip_thumbnail_sized(format, frame, thumbnail, &vh_first_sizes);
}

bool(vmafhip_find_offset)(const VmafHipThumbnail *distorted, int n_distorted,
                          const VmafHipThumbnail *reference, int n_reference, int max_offset,
                          int *offset)
{
    return vmafhip_find_offset_sized(distorted, n_distorted, reference, n_reference, max_offset,
                                     offset, &vh_first_sizes);
}
