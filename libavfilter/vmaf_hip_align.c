/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "libavutil/mem.h"

#include "vmaf_hip_align.h"

/* The frames that are compared at the largest offset. */
#define OVERLAP 32

int ff_vmaf_hip_align_window(int max_offset)
{
    return max_offset + OVERLAP;
}

/* Returns how many were made. */
static int make_thumbnails(VmafHipInput *in, VmafHipThumbnail *thumbnails, int window)
{
    int count = FFMIN(ff_vmaf_hip_input_queued(in), window);

    for (int i = 0; i < count; i++) {
        VmafHipFrame pixels;
        int ret = ff_vmaf_hip_input_pixels(in, ff_vmaf_hip_input_peek(in, i), 0, NULL, &pixels);

        if (ret < 0)
            return ret;
        vmafhip_thumbnail(&in->format, &pixels, &thumbnails[i]);
    }
    return count;
}

/* Returns 1, or 0 if the frames do not tell. */
static int find_offset(const VmafHipPairing *p, int max_offset, int *offset)
{
    int window = ff_vmaf_hip_align_window(max_offset);
    VmafHipThumbnail *thumbnails = av_malloc_array(window, 2 * sizeof(*thumbnails));
    int n_distorted, ret;

    if (!thumbnails)
        return AVERROR(ENOMEM);
    ret = n_distorted = make_thumbnails(p->distorted, thumbnails, window);
    if (ret >= 0)
        ret = make_thumbnails(p->reference, thumbnails + window, window);
    if (ret >= 0)
        ret = vmafhip_find_offset(thumbnails, n_distorted, thumbnails + window, ret, max_offset,
                                  offset);
    av_free(thumbnails);
    return ret;
}

int ff_vmaf_hip_align(VmafHipRung *rung, int max_offset)
{
    int offset = 0;
    int ret = find_offset(&rung->pairing, max_offset, &offset);

    if (ret < 0)
        return ret;
    if (ret) {
        av_log(rung->ctx, AV_LOG_INFO,
               "%sAligned with offset %d: distorted frame %d meets reference frame %d.\n",
               rung->label, offset, FFMAX(-offset, 0), FFMAX(offset, 0));
        ff_vmaf_hip_pair_set_offset(&rung->pairing, offset);
    } else {
        av_log(rung->ctx, AV_LOG_WARNING,
               "%salign found no clear offset within %d frame(s), and uses none. The start may "
               "be still, or the offset larger: raise align, or trim both inputs.\n",
               rung->label, max_offset);
    }
    return vmafhip_annotate(rung->scorer, "align_offset", offset);
}
