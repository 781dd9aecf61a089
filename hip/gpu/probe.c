/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/probe.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "compute/processor.h"
#include "gpu/modules.h"
#include "gpu/open.h"
#include "gpu/upload.h"

void vh_probe_runtime(VmafHipBackend backend, VhRuntimeInfo *info)
{
    VhDevice device;
    vh_device_start_runtime(&device, backend);
    *info = (VhRuntimeInfo){device.library, device.version, device.n_devices, ""};
    if (device.status)
        (void)snprintf(info->problem, sizeof info->problem, "%s", device.error);
}

void vh_probe_device(VmafHipBackend backend, int index, VhDeviceInfo *info)
{
    VhDevice device;
    vh_device_open(&device, backend, index, NULL);
    vh_want_module(&device, "import");
    vh_load_modules(&device);
    (void)snprintf(info->name, sizeof info->name, "%s", device.name);
    (void)snprintf(info->arch, sizeof info->arch, "%s", device.arch);
    (void)snprintf(info->problem, sizeof info->problem, "%s", device.status ? device.error : "");
    vh_device_close(&device);
}

enum { FLOOR_WIDTH = 3840, FLOOR_ROUNDS = 5, FLOOR_REPEATS = 10 };

/* Takes the fastest round, since the result is meant as a lower bound. */
static void time_floor(VhDevice *device, VhWorkers *workers, const VhLayout *layout,
                       const void *source, double *copy_ms, double *pcie_ms)
{
    VhPackedFrames packed = {
        .memory = vh_pinned_alloc(device, VH_MAX(vh_max_packed_size(layout), layout->size))};
    void *memory = vh_device_alloc(device, layout->size);
    VhStream stream = vh_stream_create(device, false);
    VhTransfer transfers[2] = {{
        .format = {.depth = 8},
        .frame = {.data = {source}, .linesize = {FLOOR_WIDTH}},
        .planes = 1,
        .to = memory,
    }};
    *copy_ms = *pcie_ms = INFINITY;
    for (int round = 0; round < FLOOR_ROUNDS && !device->status; round++) {
        const double start = vh_seconds();
        for (int i = 0; i < FLOOR_REPEATS; i++) {
            vh_packed_clear(&packed);
            vh_pack_frames(&packed, workers, vh_cpu_level(), layout, transfers);
        }
        const double copied = vh_seconds();
        for (int i = 0; i < FLOOR_REPEATS; i++)
            VH_GPU(device, upload, memory, packed.memory, layout->size, stream);
        vh_stream_drain(device, stream);
        *copy_ms = fmin(*copy_ms, (copied - start) * 1000 / FLOOR_REPEATS);
        *pcie_ms = fmin(*pcie_ms, (vh_seconds() - copied) * 1000 / FLOOR_REPEATS);
    }
    vh_stream_destroy(device, stream);
    vh_device_free(device, memory);
    vh_pinned_free(device, packed.memory);
}

int vh_probe_floor(VmafHipBackend backend, int index, int n_threads, size_t bytes,
                   const VmafHipMessages *messages, double *copy_ms, double *pcie_ms)
{
    const VhGeometry geometry =
        vh_geometry(FLOOR_WIDTH, (int)VH_DIV_UP(bytes, FLOOR_WIDTH), 8, VMAFHIP_CHROMA_NONE);
    const VhLayout layout = vh_layout(&geometry, 1);
    uint8_t *source = vh_alloc_aligned(layout.size);
    if (!source)
        return vh_out_of_memory(messages);
    /* Rows this far apart leave no bit out of a tile. */
    for (ptrdiff_t y = 0; y < layout.rows[0]; y++)
        memset(source + y * FLOOR_WIDTH, y % 2 ? 0x80 : 0, FLOOR_WIDTH);

    VhWorkers *workers = NULL;
    int status = vh_workers_create(&workers, vh_packing_workers(n_threads), 0, messages);
    if (!status) {
        VhDevice device;
        if (!vh_device_open(&device, backend, index, NULL))
            time_floor(&device, workers, &layout, source, copy_ms, pcie_ms);
        if (device.status)
            status = vh_fail(messages, device.status, "%s", device.error);
        vh_device_close(&device);
    }
    vh_workers_destroy(&workers);
    free(source);
    return status;
}
