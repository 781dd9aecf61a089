/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPUs and the decoders that the passes share. Any thread may use them. */
#ifndef VH_TOOLS_SCORE_MACHINE_H
#define VH_TOOLS_SCORE_MACHINE_H

#include "tools/media/devices.h"
#include "tools/media/pool.h"
#include "tools/score/ladder.h"

/* The shares of free memory for the passes, and for decoders and the frames that they are ahead. */
#define HOST_FOR_PASSES 0.5
#define HOST_FOR_DECODERS 0.25
#define DEVICE_FOR_PASSES 0.3
#define DEVICE_FOR_DECODERS 0.6

typedef struct MachineGpu {
    Gpu gpu;            /* as the filter is told */
    void *cuda_context; /* of its decoders, or NULL */
    bool is_real;       /* and not the CPU */
    int in_pool;
    double memory, taken; /* for passes, in bytes */
    int n_passes;
} MachineGpu;

/* It must not move. */
typedef struct Machine {
    const ScoreOptions *options;
    MediaPool *pool;
    bool has_driver, wants_hardware;
    VhThread starter;
    bool has_starter;

    VhLock lock;
    VhCondition changed;
    bool is_ready;
    MachineGpu gpus[MEDIA_MOST_GPUS];
    int n_gpus; /* at least 1, which may stand for the CPU */
} Machine;

/* FFmpeg's devices. They last until the process ends, as what the library keeps on them does. */
extern MediaDevices machine_devices;

/* Before the inputs are probed: starts the drivers, if the files are too large for a small job. */
void machine_preload(const ScoreOptions *options, const Rows *rows);

/* Gives each bare -hwaccel vaapi the GPU that scores, where FFmpeg would take the first. */
void name_render_nodes(const ScoreOptions *options, Rows *rows);

/* Starts the GPUs in the background. So many pixels of the inputs suit their decoders. */
int machine_open(Machine *machine, const ScoreOptions *options, double hardware_pixels);

/* Those that are worth using, without starting any. One stands for the filter's own choice. */
int choose_gpus(const ScoreOptions *options, Gpu gpus[MEDIA_MOST_GPUS]);

/* It waits for the drivers only where there may be several. */
int machine_count_gpus(Machine *machine);

typedef struct GpuClaim {
    double memory;
    bool is_decoded; /* the pass has only to score, for which a few at a time are enough */
} GpuClaim;

/* Waits for a GPU that has room for it, or nothing to do. */
MachineGpu *machine_take_gpu(Machine *machine, GpuClaim claim);
void machine_leave_gpu(Machine *machine, MachineGpu *gpu, GpuClaim claim);

void machine_close(Machine *machine);

#endif
