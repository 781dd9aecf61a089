/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Makes a conversion target's picture from one input's. The way to ICtCp is the one that libvmaf
 * has zimg take: shrink, convert the colours at 4:4:4, and then enlarge luma and resize chroma.
 */
#ifndef VH_PICTURE_CONVERTER_H
#define VH_PICTURE_CONVERTER_H

#include "picture/ictcp.h"
#include "picture/resize.h"
#include "picture/resize_taps.h"
#include "picture/scaling.h"

typedef struct VhConverterInput {
    VhLayout layout; /* with all its planes */
    int depth;       /* its own, from which the samples may have been moved up */
    bool has_chroma;
    VhColour colour;
} VhConverterInput;

typedef enum VhArea { VH_IN_SOURCE, VH_IN_WORK, VH_IN_TARGET } VhArea;

/* Luma, or both chroma planes, between two passes. */
typedef struct VhPlaneSet {
    VhArea area;
    size_t offset;
    ptrdiff_t step; /* the bytes to the second plane */
    int n_planes, stride, depth;
    int bias; /* added to each sample, so that it can overshoot both ways */
    VhExtent across, down;
} VhPlaneSet;

typedef struct VhConverterPass {
    enum { VH_PASS_ACROSS, VH_PASS_DOWN, VH_PASS_COLOUR } kind;
    VhPlaneSet from[2], to[2]; /* only colour has the second: its chroma */
    size_t table, weights;     /* offsets in the tables */
    union {
        VhResizePass resize;
        VhIctcpPass colour;
    }; /* but for the addresses */
} VhConverterPass;

/* Luma and chroma may each shrink one way or both, and grow likewise. */
enum { VH_MOST_PASSES = 9 };

/* Starts as zeros, and needs vh_converter_free in any case. */
typedef struct VhConverter {
    VhLayout source, target;
    size_t work_size;
    size_t tables_size;
    const uint8_t *tables; /* wherever the backend reads them */
    void *own_tables;

    int n_passes;
    VhConverterPass passes[VH_MOST_PASSES];
    VhScaling scaling; /* in place of the passes, for a target that is only scaled */
} VhConverter;

/* The kernel for luma that libvmaf gives zimg. */
VhKernelKind vh_ictcp_kernel(const VhGeometry *source, const VhGeometry *target);

/* A source that is ICtCp already must be of PQ in limited range. */
int vh_converter_to_ictcp(VhConverter *converter, const VhConverterInput *input,
                          const VhGeometry *target, VhKernelKind kernel,
                          const VmafHipMessages *messages);
int vh_converter_to_size(VhConverter *converter, const VhConverterInput *input,
                         const VhGeometry *target, const VhKernel *kernel,
                         const VmafHipMessages *messages);
void vh_converter_free(VhConverter *converter);

/* By VhArea: the two pictures in their layouts, and work_size bytes of garbage. */
typedef struct VhAreas {
    void *at[3];
} VhAreas;

/* The job needs only its executor. */
void vh_convert_gpu(const VhConverter *converter, const VhJob *job, VhAreas areas);
void vh_convert_cpu(const VhConverter *converter, const VhJob *job, VhAreas areas,
                    VhCpuLevel level);

/* The CPU's loops. Each makes the rows from `first` up to `end`, of every plane. */
typedef void VhResizeRows(const VhResizePass *pass, int first, int end);
VH_CPU_DECLARE(VhResizeRows, vh_resize_across);
VH_CPU_DECLARE(VhResizeRows, vh_resize_down);
typedef void VhIctcpRows(const VhIctcpPass *pass, int first, int end);
VH_CPU_DECLARE(VhIctcpRows, vh_ictcp_rows);

/* The pass from samples of these depths, without its planes and its tables. */
VhIctcpPass vh_ictcp_pass(const VhConverterInput *input, int luma_depth, int chroma_depth);
void vh_ictcp_fill_tables(VhIctcpTables *tables, VhCurve curve);

#endif
