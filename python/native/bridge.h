/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the Python package needs beside the public calls: the library's insides, and FFmpeg's.
 * Nothing here knows Python, so one build serves every version, and none of the library's threads
 * ever waits for the interpreter. vmafhip/_native.py declares these calls.
 */
#ifndef VH_PYTHON_BRIDGE_H
#define VH_PYTHON_BRIDGE_H

#include "base/first_error.h"
#include "gpu/device.h"

typedef struct VhBridge {
    VmafHip *scorer;     /* first, since Python reads it */
    VhFirstError errors; /* has the cause when a call fails */
    VhText text;         /* the last that was returned */
    int n_threads;
    struct SwsContext *converters[2]; /* by side */
    VhDevice cuda;                    /* whose primary context is retained, if any */
} VhBridge;

/* NULL if memory is short. */
VhBridge *vh_bridge_new(void);
void vh_bridge_free(VhBridge *bridge);
const char *vh_bridge_error(const VhBridge *bridge);

/* Creates the scorer. `metrics` ends with NULL, and replaces the models and the features. */
int vh_bridge_create(VhBridge *bridge, VmafHipConfig *config, const char *const *metrics);

/* The context of PyTorch's, CuPy's and JAX's memory on that GPU. It lasts as long as the bridge. */
int vh_bridge_primary_context(VhBridge *bridge, int index, void **context);

/* A VmafHipRelease that sets an atomic_bool. */
void vh_bridge_release(void *flag);

/* Judges the first pair's tags and shapes, for a started scorer that does not match. */
int vh_bridge_compare(VhBridge *bridge, const VmafHipFrame *distorted,
                      const VmafHipFrame *reference);

/*
 * The JSON log, or NULL. Its aggregates are strings. In place of the frames and their pooling, it
 * has their "keys" and the number of "rows".
 */
const char *vh_bridge_log(VhBridge *bridge);

/* Gives each row's frame, reference frame, time and scores. */
void vh_bridge_rows(const VhBridge *bridge, double *numbers);

/* Pools as the closing lines do. */
int vh_bridge_pool(VhBridge *bridge, const double *scores, int64_t count, const char *method,
                   double *pooled);

/* Checks every tag of `colour`, and gives those that a frame has. */
int vh_bridge_read_tags(VhBridge *bridge, const char *colour, VmafHipTags *tags);

/*
 * Fills the YUV planes of a frame from its RGB planes, by its format and its tags. Each plane must
 * be aligned to 64 bytes, as must its rows, and have a spare row after them.
 */
int vh_bridge_rgb_to_yuv(VhBridge *bridge, int side, int rgb_depth, const VmafHipFrame *frame);

#endif
