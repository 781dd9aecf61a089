/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <sys/resource.h>
#include <unistd.h>

#include "libavutil/imgutils.h"
#include "libavutil/mem.h"

#include "vmaf_hip_align.h"

/* The frames that are compared at the largest offset. */
#define OVERLAP 32

int ff_vmaf_hip_align_window(int max_offset)
{
    return max_offset + OVERLAP;
}

/* Half of what the process may have, and at most 4 GiB for each rung. */
static double memory_allowance(int n_rungs)
{
    double most = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;

    if (!getrlimit(RLIMIT_AS, &limit))
        most = FFMIN(most, (double)limit.rlim_cur);
    return FFMIN(most / 2, 0x1p32 * n_rungs);
}

static double frame_size(const VmafHipInput *in)
{
    return av_image_get_buffer_size(in->device ? in->sw_format : in->link->format, in->link->w,
                                    in->link->h, 1);
}

int ff_vmaf_hip_align_check_memory(const VmafHipRung *rungs, int n_rungs, int max_offset)
{
    const VmafHipInput *reference = rungs[0].pairing.reference;
    double size = frame_size(reference), allowance = memory_allowance(n_rungs);
    int window = ff_vmaf_hip_align_window(max_offset);

    for (int i = 0; i < n_rungs; i++)
        size += frame_size(&rungs[i].distorted);
    if (size * window <= allowance)
        return 0;
    return ff_vmaf_hip_fail(reference->voice, AVERROR(ENOMEM),
                            "align=%d would hold %d frames of each input, which is %.1f GiB, and "
                            "the limit is %.1f. Use at most align=%d, or find the offset on inputs "
                            "that are scaled down, and trim by it.",
                            max_offset, window, size * window / 0x1p30, allowance / 0x1p30,
                            FFMAX((int)(allowance / size) - OVERLAP, 0));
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
        ff_vmaf_hip_say(&rung->voice, VMAFHIP_INFO,
                        "Aligned with offset %d: distorted frame %d meets reference frame %d.",
                        offset, FFMAX(-offset, 0), FFMAX(offset, 0));
        ff_vmaf_hip_pair_set_offset(&rung->pairing, offset);
    } else {
        ff_vmaf_hip_warn(
            &rung->voice, "advice",
            "align found no clear offset within %d frame(s), and uses none. The start may "
            "be still, or the offset larger: raise align, or trim both inputs.",
            max_offset);
    }
    return vmafhip_annotate(rung->voice.scorer, "align_offset", offset);
}
