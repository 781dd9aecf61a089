/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/stage.h"

#include <stdatomic.h>

#include "compute/processor.h"

/* Small enough to share out evenly, large enough to be worth waking a thread for. */
enum { BAND_BYTES = 96 << 10, MAX_PLANES = 6 };
/* By then, memory is the limit. */
enum { MOST_USEFUL_WORKERS = 15 };

typedef struct Staging {
    VhStageRows *copy_rows;
    bool streaming;
    VhConversion planes[MAX_PLANES];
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

static int band_rows(const VhConversion *plane)
{
    return (int)VH_DIV_UP(BAND_BYTES, plane->to_pitch);
}

static void copy_band(void *context, int band, void *local)
{
    (void)local;
    Staging *staging = context;
    int p = 0;
    while (band >= staging->first_band[p + 1])
        p++;
    const VhConversion *plane = &staging->planes[p];
    const int first = (band - staging->first_band[p]) * band_rows(plane);
    const int end = VH_MIN(first + band_rows(plane), plane->rows);
    if (staging->copy_rows(plane, first, end, staging->streaming))
        atomic_store(&staging->clamped, true);
}

bool vh_stage(VhWorkers *workers, VhCpuLevel level, const VhLayout *layout,
              const VhTransfer transfers[2], bool streaming)
{
    static VhStageRows *const variants[] = VH_CPU_VARIANTS(vh_stage_rows);
    Staging staging = {.copy_rows = variants[level], .streaming = streaming};
    int n = 0;
    for (int side = 0; side < 2; side++) {
        for (int p = 0; p < 3; p++) {
            if (transfers[side].frame.on_device || !(transfers[side].planes >> p & 1))
                continue;
            const VhConversion plane = vh_conversion(&transfers[side], layout, p);
            staging.planes[n] = plane;
            staging.first_band[n + 1] =
                staging.first_band[n] + VH_DIV_UP(plane.rows, band_rows(&plane));
            n++;
        }
    }
    vh_workers_for(workers, staging.first_band[n], copy_band, &staging, NULL);
    return atomic_load(&staging.clamped);
}

int vh_stage_workers(int n_threads)
{
    /* The caller copies too. Cores are left for the device's thread and for the caller's others. */
    return vh_clamp(n_threads > 0 ? n_threads - 1 : vh_usable_cores() - 3, 1, MOST_USEFUL_WORKERS);
}
