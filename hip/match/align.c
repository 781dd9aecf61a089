/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/align.h"

#include <math.h>
#include <stdlib.h>

#include "base/system.h"
#include "compute/job.h"
#include "match/by_time.h"
#include "match/offset.h"

/* The frames that are compared at the largest offset. */
enum { OVERLAP = 32 };

/* Half of what the process may have, and at most 4 GiB. */
static double memory_allowance(void)
{
    return fmin(vh_total_memory() / 2, 0x1p32);
}

int vh_align_check_memory(const VhMatch *m, const VmafHipMessages *messages)
{
    const double size = vh_frame_size(&m->tracks[0].format) + vh_frame_size(&m->tracks[1].format);
    const double allowance = memory_allowance();
    const int window = m->align + OVERLAP;
    if (size * window <= allowance)
        return 0;
    return vh_fail(messages, -ENOMEM,
                   "align=%d would hold %d frames of each input, which is %.1f GiB, and "
                   "the limit is %.1f. Use at most align=%d, or find the offset on inputs "
                   "that are scaled down, and trim by it.",
                   m->align, window, size * window / 0x1p30, allowance / 0x1p30,
                   VH_MAX((int)(allowance / size) - OVERLAP, 0));
}

/* Returns 1, or 0 if the frames do not tell. */
static int find_offset(VhMatch *m, int *offset)
{
    const int counts[2] = {(int)VH_MIN(m->tracks[0].end, m->align + OVERLAP),
                           (int)VH_MIN(m->tracks[1].end, m->align + OVERLAP)};
    VmafHipThumbnail *all = calloc(counts[0] + counts[1] + 1, sizeof *all), *thumbnail = all;
    if (!all)
        return vh_pixels_lack_memory(&m->pixels);
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < counts[side]; i++) {
            const VhView view = vh_match_view(m, side, i);
            vh_pixels_grid(&m->pixels, &view, &view.planes[0],
                           (VhGridShape){VMAFHIP_THUMBNAIL_WIDTH, VMAFHIP_THUMBNAIL_HEIGHT, true},
                           (thumbnail++)->cells);
        }
    }
    const VhThumbnailRuns runs = {all, all + counts[0], counts[0], counts[1]};
    const bool found = vh_find_offset(&runs, m->align, offset);
    free(all);
    return found;
}

static void set_offset(VhMatch *m, int offset)
{
    m->is_aligned = m->is_lined_up = true;
    m->cursor = VH_MAX(offset, 0);
    m->to_skip = VH_MAX(-offset, 0);
    vh_line_up_times(m);
    vh_message(m->doubter.warner.user, VMAFHIP_INFO,
               "Aligned with offset %d: distorted frame %d meets reference frame %d.", offset,
               (int)m->to_skip, (int)m->cursor);
}

int vh_align(VhMatch *m)
{
    const int64_t last = m->align + OVERLAP - 1;
    if (vh_track_awaits(&m->tracks[VH_DISTORTED], last))
        return VMAFHIP_SHOW_DISTORTED;
    if (vh_track_awaits(&m->tracks[VH_REFERENCE], last))
        return VMAFHIP_SHOW_REFERENCE;
    int offset = 0;
    const int found = find_offset(m, &offset);
    if (found > 0)
        set_offset(m, offset);
    else if (!found)
        vh_warn(&m->doubter.warner, VH_ADVICE,
                "align found no clear offset within %d frame(s), and uses none. The start may "
                "be still, or the offset larger: raise align, or trim both inputs.",
                m->align);
    m->align = 0;
    if (vh_values_set(&m->log->notes, "align_offset", offset) < 0)
        vh_pixels_lack_memory(&m->pixels);
    return VH_MOVED;
}
