/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One metric's work on one pair of frames, and how it runs in parallel on a CPU or a GPU. */
#ifndef VH_COMPUTE_JOB_H
#define VH_COMPUTE_JOB_H

#include "compute/colour.h"
#include "compute/cpu.h"
#include "vmafhip.h"

enum { VH_DISTORTED, VH_REFERENCE };

/* How many earlier frames a job can read: their derived pictures, and their planes. */
#define VH_MAX_HISTORY 32
#define VH_MAX_PLANE_HISTORY 2

/* The form that both inputs have by the time a metric sees them. */
typedef struct VhGeometry {
    int depth;
    VmafHipChroma chroma;
    int n_planes; /* 1 or 3 */
    int chroma_shift_x, chroma_shift_y;
    /*
     * Odd chroma sizes round down (but not to 0), as in libvmaf. The column and the row that this
     * cuts off are there all the same.
     */
    int width[3], height[3];

    /* Only where a metric asks for them; else zeros. */
    VhColour colour[2]; /* by side */
    int rgb_depth;      /* of VhPicture.rgb, if a side has VH_MATRIX_RGB */
    double frame_rate;  /* 0 if it is not known */
} VhGeometry;

VhGeometry vh_geometry(int width, int height, int depth, VmafHipChroma chroma);

static inline bool vh_has_alpha(const VhGeometry *geometry)
{
    return geometry->colour[VH_DISTORTED].has_alpha || geometry->colour[VH_REFERENCE].has_alpha;
}

typedef struct VhPicture {
    VhPlane plane[3]; /* data is NULL for a plane that no metric asked for */
    VhPlane rgb[3];   /* of an input that has VH_MATRIX_RGB; frame 0 only */
    VhPlane alpha;    /* likewise, of one that has alpha */
} VhPicture;

typedef struct VhExecutor VhExecutor;

/* On a GPU backend, the pictures and the buffers are device memory. */
typedef struct VhJob {
    /* [0] is this frame, [1] the one before. Before the first frame, data is NULL. */
    VhPicture reference[1 + VH_MAX_PLANE_HISTORY];
    VhPicture distorted[1 + VH_MAX_PLANE_HISTORY];
    /* What the metric's derivation made of them: by side, then age. Aligned to 256 bytes. */
    void *derived[2][1 + VH_MAX_HISTORY];
    const VhGeometry *geometry;
    const void *constants;
    void *scratch;       /* starts as garbage; aligned to 256 bytes */
    void *results;       /* starts as zeros; likewise aligned */
    float *terms;        /* NULL, unless the metric is to fill its map's layers; likewise aligned */
    void *fused_results; /* the results of the instance fused into this one, or NULL */
    bool has_matrix_unit; /* GPU: kernels that use compute/matrix.h may run */
    VhExecutor *executor;
} VhJob;

/*
 * CPU: calls task(context, i, local) for each i below count, on any threads and in any order, and
 * returns when all are done. `local` is the thread's own garbage-filled buffer, aligned to 64
 * bytes. A task must not call this again.
 */
typedef void VhTask(void *context, int index, void *local);
void vh_parallel_for(const VhJob *job, int count, VhTask *task, void *context);

/*
 * A derived picture is made once of each frame, before any job that reads it, and a reference's
 * once for a whole ladder. `run` fills job->derived[side][0] from that side's picture 0. Its job
 * has no scratch or results, and its CPU tasks no `local`. `state` is that of the metric that names
 * it.
 */
typedef void VhDerive(const void *state, const VhJob *job, int side);
typedef struct VhDerivation {
    const char *module; /* NULL: the metric's own. Else it needs no state, and metrics share it. */
    VhDerive *run_cpu[VH_CPU_LEVELS];
    VhDerive *run_gpu;
} VhDerivation;

typedef struct VhDim {
    unsigned x, y, z; /* 0 counts as 1 */
} VhDim;

/*
 * GPU: queues a kernel of the metric's own .hip file behind its earlier ones. `kernel` is a string
 * literal, and `args` is copied. A failure is kept and reported by the engine.
 */
void vh_launch(const VhJob *job, const char *kernel, VhDim grid, VhDim block, const void *args,
               size_t args_size);
/* The same for a kernel of another .hip file, which is not loaded before it is needed. */
void vh_launch_from(const VhJob *job, const char *module, const char *kernel, VhDim grid,
                    VhDim block, const void *args, size_t args_size);

#endif
