/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A span of a row goes through one short loop after another, so that all but the look-ups vectorise.
 */
#include <string.h>

#include "picture/converter.h"

enum { SPAN = 256 };

/* In eighths of a step. */
VH_INLINE void load_chroma(const VhIctcpPass *p, VhPlane plane, int left, int y, int count,
                           int32_t *restrict chroma, bool wide)
{
    const void *nearer = vh_row(plane, y >> p->halved_down, wide);
    const void *farther = vh_row(plane, vh_farther_chroma_row(p, y), wide);
    const ptrdiff_t start = left >> p->halved_across;
    const int n_pairs = VH_DIV_UP(count, 2), n_read = p->halved_across ? n_pairs : count;
    int32_t tall[SPAN + 1];
    for (ptrdiff_t i = 0; i < n_read; i++)
        tall[i] = vh_chroma_between(p, vh_sample(nearer, start + i, wide),
                                    vh_sample(farther, start + i, wide));
    if (!p->halved_across) {
        for (int i = 0; i < n_read; i++)
            chroma[i] = 2 * tall[i];
        return;
    }
    const ptrdiff_t next = VH_MIN(start + n_read, plane.width - 1);
    tall[n_read] =
        vh_chroma_between(p, vh_sample(nearer, next, wide), vh_sample(farther, next, wide));
    for (ptrdiff_t i = 0; i < n_read; i++) {
        chroma[2 * i] = 2 * tall[i];
        chroma[2 * i + 1] = tall[i] + tall[i + 1];
    }
}

VH_INLINE void find_steps(VhIctcpPass p, int left, int y, int count, int32_t steps[restrict 3][SPAN],
                          bool wide)
{
    int32_t chroma[2][SPAN];
    if (!p.chroma[0].data)
        memset(chroma, 0, sizeof chroma);
    for (int c = 0; c < 2 && p.chroma[0].data; c++)
        load_chroma(&p, p.chroma[c], left, y, count, chroma[c], wide);
    const void *luma = vh_row(p.luma, y, wide);
    for (ptrdiff_t i = 0; i < count; i++) {
        const VhRgb signal =
            vh_ictcp_signal(&p, vh_sample(luma, left + i, wide), chroma[0][i], chroma[1][i]);
        steps[0][i] = vh_nearest_step(signal.r, VH_LAST_SIGNAL);
        steps[1][i] = vh_nearest_step(signal.g, VH_LAST_SIGNAL);
        steps[2][i] = vh_nearest_step(signal.b, VH_LAST_SIGNAL);
    }
}

/* Single loads are faster than the gathers of most processors. */
static void look_up(const float *restrict table, int32_t indices[restrict 3][SPAN], int count,
                    float values[restrict 3][SPAN])
{
#pragma clang loop vectorize(disable) unroll_count(4)
    for (int i = 0; i < count; i++) {
        values[0][i] = table[(uint32_t)indices[0][i]];
        values[1][i] = table[(uint32_t)indices[1][i]];
        values[2][i] = table[(uint32_t)indices[2][i]];
    }
}

VH_INLINE void find_halves(VhRgbMatrix to_lms, float light[restrict 3][SPAN], int count,
                           int32_t halves[restrict 3][SPAN], bool is_hlg)
{
    for (int i = 0; i < count; i++) {
        const VhRgb own = {light[0][i], light[1][i], light[2][i]};
        const VhRgb cones = vh_mix(&to_lms, is_hlg ? vh_hlg_display(own) : own);
        halves[0][i] = vh_nearest_half(cones.r);
        halves[1][i] = vh_nearest_half(cones.g);
        halves[2][i] = vh_nearest_half(cones.b);
    }
}

static void store(float lms[restrict 3][SPAN], int count, uint16_t *restrict intensity,
                  uint16_t *restrict tritan, uint16_t *restrict protan)
{
    for (int i = 0; i < count; i++) {
        const VhRgb pixel = {lms[0][i], lms[1][i], lms[2][i]};
        intensity[i] = vh_ictcp_sample(pixel, 0);
        tritan[i] = vh_ictcp_sample(pixel, 1);
        protan[i] = vh_ictcp_sample(pixel, 2);
    }
}

void VH_CPU_NAME(vh_ictcp_rows)(const VhIctcpPass *pass, int first, int end)
{
    _Alignas(64) int32_t indices[3][SPAN];
    _Alignas(64) float values[3][SPAN];
    for (int y = first; y < end; y++) {
        for (int left = 0; left < pass->luma.width; left += SPAN) {
            const int count = VH_MIN(SPAN, pass->luma.width - left);
            const ptrdiff_t at = (ptrdiff_t)y * pass->stride + left;
            if (pass->wide)
                find_steps(*pass, left, y, count, indices, true);
            else
                find_steps(*pass, left, y, count, indices, false);
            look_up(pass->tables->light, indices, count, values);
            if (pass->is_hlg)
                find_halves(pass->to_lms, values, count, indices, true);
            else
                find_halves(pass->to_lms, values, count, indices, false);
            look_up(pass->tables->pq, indices, count, values);
            store(values, count, pass->to[0] + at, pass->to[1] + at, pass->to[2] + at);
        }
    }
}
