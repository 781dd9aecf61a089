/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/stage.h"

#include <stdatomic.h>

/* Small enough to share out evenly, large enough to be worth waking a thread for. */
enum { BAND_BYTES = 96 << 10, MAX_PLANES = 12 };
/* Each band scales a few rows across that its neighbour scales too. */
enum { SCALED_BAND_ROWS = 64 };

typedef struct Staging {
    VhStageRows *copy_rows;
    VhScaleRows *scale_rows;
    VhScalePlane planes[MAX_PLANES]; /* one that is only copied has only its source */
    int n_planes;
    int first_band[MAX_PLANES + 1];
    atomic_bool clamped;
} Staging;

VhConversion vh_conversion(const VhTransfer *transfer, const VhLayout *layout, int plane)
{
    const VmafHipFormat *format = &transfer->format;
    const bool interleaved = plane && format->packing != VMAFHIP_PLANAR;
    const int source = interleaved ? 1 : plane;
    return (VhConversion){
        .from = transfer->frame.data[source],
        .to = (uint8_t *)transfer->to + layout->offset[plane],
        .from_pitch = transfer->frame.linesize[source],
        .to_pitch = (ptrdiff_t)layout->pitch[plane],
        .columns = layout->columns[plane],
        .rows = layout->rows[plane],
        .step = interleaved ? 2 : 1,
        .phase = interleaved && (plane == 2) == (format->packing == VMAFHIP_INTERLEAVED_UV),
        .shift_down = format->shift,
        .shift_up = layout->geometry.depth - format->depth,
        .peak = (1 << format->depth) - 1,
        .from_wide = format->depth > 8,
        .to_wide = layout->geometry.depth > 8,
    };
}

static int count_rows(const VhScalePlane *plane)
{
    return plane->to ? plane->rows : plane->source.rows;
}

static int band_rows(const VhScalePlane *plane)
{
    return plane->to ? SCALED_BAND_ROWS : (int)VH_DIV_UP(BAND_BYTES, plane->source.to_pitch);
}

static void copy_band(void *context, int band, void *local)
{
    (void)local;
    Staging *staging = context;
    int p = 0;
    while (band >= staging->first_band[p + 1])
        p++;
    const VhScalePlane *plane = &staging->planes[p];
    const int first = (band - staging->first_band[p]) * band_rows(plane);
    const int end = VH_MIN(first + band_rows(plane), count_rows(plane));
    if (plane->to ? staging->scale_rows(plane, first, end)
                  : staging->copy_rows(&plane->source, first, end))
        atomic_store(&staging->clamped, true);
}

static void add_plane(Staging *staging, VhScalePlane plane)
{
    const int n = staging->n_planes++;
    staging->planes[n] = plane;
    staging->first_band[n + 1] =
        staging->first_band[n] + VH_DIV_UP(count_rows(&plane), band_rows(&plane));
}

static void add_transfer(Staging *staging, const VhLayout *layout, VhTransfer transfer)
{
    void *picture = transfer.to;
    if (transfer.unscaled)
        transfer.to = transfer.unscaled;
    for (int p = 0; p < 3; p++) {
        if (!(transfer.planes >> p & 1))
            continue;
        const VhConversion source =
            vh_conversion(&transfer, vh_upload_layout(&transfer, layout), p);
        if (!transfer.scaling.size || transfer.unscaled)
            add_plane(staging, (VhScalePlane){.source = source});
        if (transfer.scaling.size && !(transfer.left_unscaled >> p & 1))
            add_plane(staging, vh_scale_plane(&transfer.scaling, source, layout, picture, p));
    }
}

bool vh_stage(VhWorkers *workers, VhCpuLevel level, const VhLayout *layout,
              const VhTransfer transfers[2])
{
    static VhStageRows *const copiers[] = VH_CPU_VARIANTS(vh_stage_rows);
    static VhScaleRows *const scalers[] = VH_CPU_VARIANTS(vh_scale_rows);
    Staging staging = {.copy_rows = copiers[level], .scale_rows = scalers[level]};
    add_transfer(&staging, layout, transfers[0]);
    add_transfer(&staging, layout, transfers[1]);
    vh_workers_for(workers, staging.first_band[staging.n_planes], copy_band, &staging, NULL);
    return atomic_load(&staging.clamped);
}
