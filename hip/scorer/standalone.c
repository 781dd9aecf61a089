/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public calls that need no scorer. */
#include "chunk/merge.h"
#include "match/offset.h"
#include "metrics/thumbnail/thumbnail.h"
#include "picture/format.h"

const char *vmafhip_version(void)
{
    return VMAFHIP_VERSION;
}

int vmafhip_merge(const VmafHipMerge *merge)
{
    return merge ? vh_merge(merge) : -EINVAL;
}

void vmafhip_thumbnail(const VmafHipFormat *format, const VmafHipFrame *frame,
                       VmafHipThumbnail *thumbnail)
{
    if (!thumbnail)
        return;
    *thumbnail = (VmafHipThumbnail){0};
    if (format && frame && !frame->on_device && vh_check_format(format, "", NULL) == 0 &&
        vh_check_frame(frame, format, 1, "", NULL) == 0)
        vh_thumbnail_of_frame(format, frame, thumbnail->cells);
}

bool vmafhip_find_offset(const VmafHipThumbnail *distorted, int n_distorted,
                         const VmafHipThumbnail *reference, int n_reference, int max_offset,
                         int *offset)
{
    if (!offset)
        return false;
    *offset = 0;
    const VhThumbnailRuns runs = {distorted, reference, n_distorted, n_reference};
    return distorted && reference && n_distorted > 0 && n_reference > 0 &&
           vh_find_offset(&runs, max_offset, offset);
}
