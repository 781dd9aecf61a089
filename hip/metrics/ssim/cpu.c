/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "metrics/ssim/state.h"

enum { BAND_ROWS = 64 };

_Static_assert(BAND_ROWS *SSIM_STRIP_WIDTH <= 1 << 14, "a strip's loss fits a partial sum");

typedef struct Work {
    SsimArgs args;
    bool wide;
} Work;

VH_INLINE void split_samples(SsimLine line, const void *restrict reference,
                             const void *restrict distorted, int left, int from, int to, bool wide)
{
    for (int i = from; i < to; i++)
        for (int c = 0; c < ssim_channels(wide); c++)
            line[c][i] = ssim_channel(c, vh_sample(reference, left + i, wide),
                                      vh_sample(distorted, left + i, wide), wide);
}

/* The channels of row y, from column `left` on. */
VH_INLINE void load_line(SsimLine line, const SsimArgs *args, int left, int y, bool wide)
{
    const bool row_inside = y >= 0 && y < args->reference.height;
    const int from = VH_MAX(-left, 0), to = VH_MIN(args->reference.width - left, SSIM_STRIP_LINE);
    const bool whole = row_inside && from == 0 && to == SSIM_STRIP_LINE;
    if (!whole)
        memset(line, 0, sizeof(SsimLine));
    if (!row_inside)
        return;
    const void *reference = vh_row(args->reference, y, wide);
    const void *distorted = vh_row(args->distorted, y, wide);
    if (whole)
        split_samples(line, reference, distorted, left, 0, SSIM_STRIP_LINE, wide);
    else
        split_samples(line, reference, distorted, left, from, to, wide);
}

VH_INLINE void filter_down(uint32_t *restrict columns, const uint32_t *restrict ring, int oldest,
                           bool wide)
{
    enum { RING_STEP = sizeof(SsimLine) / sizeof(uint32_t) };
    const uint32_t *lines[SSIM_TAPS];
    for (int tap = 0; tap < SSIM_TAPS; tap++, oldest = oldest == SSIM_TAPS - 1 ? 0 : oldest + 1)
        lines[tap] = ring + (ptrdiff_t)oldest * RING_STEP;
    for (int i = 0; i < ssim_channels(wide) * SSIM_STRIP_LINE; i++) {
        uint32_t window[SSIM_TAPS];
        for (int tap = 0; tap < SSIM_TAPS; tap++)
            window[tap] = lines[tap][i];
        columns[i] = ssim_filter(window);
    }
}

VH_INLINE uint64_t row_loss(const SsimStrip *strip, const SsimArgs *args, int left, int y,
                            bool wide, bool map)
{
    const int width = VH_MIN(SSIM_STRIP_WIDTH, args->reference.width - left);
    const double row_weight = ssim_line_weight(y, args->reference.height);
    uint32_t across[SSIM_MAX_CHANNELS][SSIM_STRIP_WIDTH];
    for (int c = 0; c < ssim_channels(wide); c++)
        for (int x = 0; x < SSIM_STRIP_WIDTH; x++)
            across[c][x] = ssim_filter(&strip->columns[c][x]);

    uint64_t loss = 0;
    for (int x = 0; x < width; x++) {
        uint32_t sums[SSIM_MAX_CHANNELS] = {0};
        for (int c = 0; c < ssim_channels(wide); c++)
            sums[c] = across[c][x];
        const uint64_t own =
            ssim_loss(sums, strip->column_weights[x] * row_weight, args->stabilisers, wide);
        if (map)
            ssim_store_term(args, left + x, y, own);
        loss += own;
    }
    return loss;
}

VH_INLINE uint64_t strip_loss(SsimStrip *strip, const SsimArgs *args, int left, int top, bool wide)
{
    const int width = VH_MIN(SSIM_STRIP_WIDTH, args->reference.width - left);
    const int height = VH_MIN(BAND_ROWS, args->reference.height - top);
    for (int x = 0; x < width; x++)
        strip->column_weights[x] = ssim_line_weight(left + x, args->reference.width);

    uint64_t loss = 0;
    for (int loaded = 0; loaded < height + 2 * SSIM_REACH; loaded++) {
        load_line(strip->recent[loaded % SSIM_TAPS], args, left - SSIM_REACH,
                  top - SSIM_REACH + loaded, wide);
        const int row = loaded - 2 * SSIM_REACH;
        if (row < 0)
            continue;
        filter_down((uint32_t *)strip->columns, (const uint32_t *)strip->recent, row % SSIM_TAPS,
                    wide);
        loss += args->terms ? row_loss(strip, args, left, top + row, wide, true)
                            : row_loss(strip, args, left, top + row, wide, false);
    }
    return loss;
}

static void add_band(void *context, int band, void *local)
{
    const Work *work = context;
    const SsimArgs args = work->args;
    const int top = band * BAND_ROWS;
    for (int left = 0; left < args.reference.width; left += SSIM_STRIP_WIDTH)
        vh_fixed_sum_add(args.loss, work->wide ? strip_loss(local, &args, left, top, true)
                                               : strip_loss(local, &args, left, top, false));
}

void VH_CPU_NAME(vh_ssim_cpu)(const void *state, const VhJob *job)
{
    const SsimState *s = state;
    Work work = {ssim_args(s, job), s->wide};
    vh_parallel_for(job, VH_DIV_UP(work.args.reference.height, BAND_ROWS), add_band, &work);
}
