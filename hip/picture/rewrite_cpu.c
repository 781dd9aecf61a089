/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/rewrite.h"

/* In a turned plane, the columns of one piece stay in the cache from row to row. */
enum { COPY_PIECE = 64, RECOLOUR_PIECE = 1024 };

VH_INLINE void copy_rows(const VhPlaneCopy copy, int first, int end, bool wide)
{
    for (int left = 0; left < copy.to.width; left += COPY_PIECE)
        for (int y = first; y < end; y++)
            for (int x = left; x < VH_MIN(left + COPY_PIECE, copy.to.width); x++)
                vh_copy_sample(&copy, x, y, wide);
}

void VH_CPU_NAME(vh_copy_rows)(const VhPlaneCopy *copy, int first, int end)
{
    if (copy->to.depth > 8)
        copy_rows(*copy, first, end, true);
    else
        copy_rows(*copy, first, end, false);
}

VH_INLINE void mix_piece(const VhRecolour *job, int left, int count, int y, float *mixed, bool wide)
{
    const int shift = job->is_chroma ? 0 : job->shift_x, last = job->from[1].width - 1;
    const int first = left >> shift, n_columns = (count + shift) >> shift;
    float columns[RECOLOUR_PIECE + 2];
    columns[0] = vh_recolour_down(job, VH_MAX(first - 1, 0), y, wide);
    for (int i = 0; i < n_columns; i++)
        columns[i + 1] = vh_recolour_down(job, first + i, y, wide);
    columns[n_columns + 1] = vh_recolour_down(job, VH_MIN(first + n_columns, last), y, wide);
    for (ptrdiff_t i = 0; i < n_columns && !shift; i++)
        mixed[i] = vh_recolour_across(job, 0, columns[i], columns[i + 1], columns[i + 2]);
    for (ptrdiff_t i = 0; i < n_columns && shift; i++)
        for (int odd = 0; odd < 2; odd++)
            mixed[2 * i + odd] = vh_recolour_across(job, odd, 0, columns[i + 1], columns[i + 2]);
}

/* Constant steps let the loops be vectorised. */
VH_INLINE void recolour_rows(VhRecolour job, int first, int end, bool wide, bool to_wide,
                             bool is_planar)
{
    float mixed[RECOLOUR_PIECE] = {0};
    for (int p = 0; p < 3 && is_planar; p++)
        job.from[p].step = wide ? 2 : 1;
    job.to.step = to_wide ? 2 : 1;
    for (int y = first; y < end; y++) {
        for (int left = 0; left < job.to.width; left += RECOLOUR_PIECE) {
            const int count = VH_MIN(RECOLOUR_PIECE, job.to.width - left);
            const uint8_t *restrict from = vh_samples_at(&job.from[0], left, y);
            uint8_t *restrict to = vh_samples_at(&job.to, left, y);
            if (job.mixes)
                mix_piece(&job, left, count, y, mixed, wide);
            for (int x = 0; x < count; x++)
                vh_store_word(to + x * job.to.step,
                              vh_recolour_word(
                                  &job, vh_load_word(from + x * job.from[0].step, wide), mixed[x]),
                              to_wide);
        }
    }
}

void VH_CPU_NAME(vh_recolour_rows)(const VhRecolour *job, int first, int end)
{
    const bool wide = job->from[0].depth > 8, to_wide = job->to.depth > 8;
    const ptrdiff_t step = job->from[job->mixes].step;
    if (step != (wide ? 2 : 1))
        recolour_rows(*job, first, end, wide, to_wide, false);
    else if (wide)
        recolour_rows(*job, first, end, true, true, true);
    else if (to_wide)
        recolour_rows(*job, first, end, false, true, true);
    else
        recolour_rows(*job, first, end, false, false, true);
}
