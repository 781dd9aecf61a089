/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Copies of a frame that matching makes: a turned one, and one of another range or matrix. The CPU
 * loops and the kernels share this.
 */
#ifndef VH_PICTURE_REWRITE_H
#define VH_PICTURE_REWRITE_H

#include "compute/cpu.h"
#include "picture/samples.h"

typedef struct VhPlaneCopy {
    VhSamples from, to;
    int row_shift; /* 1 if each row is written twice */
} VhPlaneCopy;

VH_INLINE void vh_copy_sample(const VhPlaneCopy *copy, int x, int y, bool wide)
{
    vh_store_word(vh_samples_at(&copy->to, x, y),
                  vh_load_word(vh_samples_at(&copy->from, x, y >> copy->row_shift), wide), wide);
}

/*
 * Makes one plane from three. As in zimg, chroma is brought to luma's size and back by bilinear
 * filters, and is sited at the left.
 */
typedef struct VhRecolour {
    VhSamples from[3], to;
    float weights[3], offset; /* of the words as they are stored */
    bool is_chroma;
    bool mixes;           /* the matrix changes. If not, only the plane's own weight counts. */
    int shift_x, shift_y; /* 1 where chroma has half of luma's size */
} VhRecolour;

VH_INLINE float vh_recolour_chroma_term(const VhRecolour *job, int x, int y, bool wide)
{
    return job->weights[1] * (float)vh_load_word(vh_samples_at(&job->from[1], x, y), wide) +
           job->weights[2] * (float)vh_load_word(vh_samples_at(&job->from[2], x, y), wide);
}

/* What a column of chroma adds to row y of the result. */
VH_INLINE float vh_recolour_down(const VhRecolour *job, int x, int y, bool wide)
{
    const int last = job->from[1].height - 1, row = job->is_chroma ? y : y >> job->shift_y;
    const float own = vh_recolour_chroma_term(job, x, row, wide);
    if (!job->shift_y)
        return own;
    const int above = VH_MAX(row - 1, 0), below = VH_MIN(row + 1, last);
    if (!job->is_chroma)
        return 0.75F * own + 0.25F * vh_recolour_chroma_term(job, x, y & 1 ? below : above, wide);
    return 0.625F * own + 0.1875F * (vh_recolour_chroma_term(job, x, above, wide) +
                                     vh_recolour_chroma_term(job, x, below, wide));
}

/* From that of the column that x lies in, and of those on either side. */
VH_INLINE float vh_recolour_across(const VhRecolour *job, int x, float left, float own, float right)
{
    if (!job->shift_x)
        return own;
    if (job->is_chroma)
        return 0.75F * own + 0.125F * (left + right);
    return x & 1 ? 0.5F * (own + right) : own;
}

/* `own` is the plane's word, or for mixed chroma anything. */
VH_INLINE int vh_recolour_word(const VhRecolour *job, int own, float mixed)
{
    const float value = job->weights[0] * (float)own + mixed + job->offset;
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): negatives become 0, and this vectorizes */
    return vh_clamp((int)(value + 0.5F), 0, (1 << job->to.depth) - 1) << job->to.shift;
}

VH_INLINE void vh_recolour_sample(const VhRecolour *job, int x, int y)
{
    const bool wide = job->from[0].depth > 8;
    const int column = job->is_chroma ? x : x >> job->shift_x, last = job->from[1].width - 1;
    const float mixed =
        job->mixes
            ? vh_recolour_across(job, x, vh_recolour_down(job, VH_MAX(column - 1, 0), y, wide),
                                 vh_recolour_down(job, column, y, wide),
                                 vh_recolour_down(job, VH_MIN(column + 1, last), y, wide))
            : 0;
    const int own = vh_load_word(vh_samples_at(&job->from[0], x, y), wide);
    vh_store_word(vh_samples_at(&job->to, x, y), vh_recolour_word(job, own, mixed),
                  job->to.depth > 8);
}

/* Each makes the rows from `first` up to `end`. A result's samples lie side by side. */
typedef void VhCopyRows(const VhPlaneCopy *copy, int first, int end);
typedef void VhRecolourRows(const VhRecolour *job, int first, int end);
VH_CPU_DECLARE(VhCopyRows, vh_copy_rows);
VH_CPU_DECLARE(VhRecolourRows, vh_recolour_rows);

#endif
