/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libvmaf's interface, served by vmaf_hip.
 *
 *   init -> use features... -> read pictures... -> read NULL, to flush -> scores, log -> close
 *
 * A call that returns int gives 0 or a negative errno: -ENOMEM if memory is short, -ENODEV, -EIO or
 * -ETIMEDOUT for a GPU that is missing or fails, and -EINVAL for anything else. The cause goes to
 * standard error. Any thread may use a context, but vmaf_close must be the last call on it.
 */
#ifndef VMAF_LIBVMAF_H
#define VMAF_LIBVMAF_H

#include <stdint.h>
#include <stdio.h>

#include "feature.h"
#include "model.h"
#include "picture.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafContext VmafContext;

enum VmafLogLevel {
    VMAF_LOG_LEVEL_NONE = 0,
    VMAF_LOG_LEVEL_ERROR = 1,
    VMAF_LOG_LEVEL_WARNING = 2,
    VMAF_LOG_LEVEL_INFO = 3,
    VMAF_LOG_LEVEL_DEBUG = 4,
};

enum VmafPoolingMethod {
    VMAF_POOL_METHOD_UNKNOWN = 0,
    VMAF_POOL_METHOD_MIN = 1,
    VMAF_POOL_METHOD_MAX = 2,
    VMAF_POOL_METHOD_MEAN = 3,
    VMAF_POOL_METHOD_HARMONIC_MEAN = 4,
    VMAF_POOL_METHOD_NB = 5,
};

enum VmafOutputFormat {
    VMAF_OUTPUT_FORMAT_NONE = 0,
    VMAF_OUTPUT_FORMAT_XML = 1,
    VMAF_OUTPUT_FORMAT_JSON = 2,
    VMAF_OUTPUT_FORMAT_CSV = 3,
    VMAF_OUTPUT_FORMAT_SUB = 4,
};

typedef struct VmafConfiguration {
    enum VmafLogLevel log_level;
    unsigned n_threads;   /* 0: the library chooses */
    unsigned n_subsample; /* above 1: only indices that it divides are scored */
    uint64_t cpumask;     /* not read: every instruction set gives the same bits */
    uint64_t gpumask;     /* not 0: use the CPU, unless VMAF_HIP_BACKEND is set */
} VmafConfiguration;

typedef struct VmafPictureConfiguration {
    struct {
        unsigned w, h, bpc;
        enum VmafPixelFormat pix_fmt;
    } pic_params;
    unsigned pic_cnt;
} VmafPictureConfiguration;

/* The release of libvmaf, then vmaf_hip's own. */
const char *vmaf_version(void);

int vmaf_init(VmafContext **context, VmafConfiguration config);
int vmaf_close(VmafContext *context);

/*
 * These add features, for the pictures that are read from now on. One that is asked for twice runs
 * once. vmaf_use_feature takes `options`, which may be NULL, only if it succeeds.
 */
int vmaf_use_feature(VmafContext *context, const char *name, VmafFeatureDictionary *options);
int vmaf_use_features_from_model(VmafContext *context, VmafModel *model);
int vmaf_use_features_from_model_collection(VmafContext *context, VmafModelCollection *collection);

/* Adds a score from elsewhere, for models, pooling and the log. No score can be replaced. */
int vmaf_import_feature_score(VmafContext *context, const char *name, double score, unsigned index);

/*
 * In place of vmaf_picture_alloc. While the program holds pic_cnt pictures, fetching waits for
 * another thread to read or unref one.
 */
int vmaf_preallocate_pictures(VmafContext *context, VmafPictureConfiguration config);
int vmaf_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture);

/*
 * Queues a pair. If it succeeds, it takes both pictures and zeroes their structs. All pictures of a
 * context have one format. Features that look back in time, such as motion, need the indices
 * 0, 1, 2 and so on.
 *
 * Two NULLs end the video and wait for its scores. No call of this function may follow.
 */
int vmaf_read_pictures(VmafContext *context, VmafPicture *reference, VmafPicture *distorted,
                       unsigned index);

/*
 * One frame's score. Each waits only for the pairs that it depends on, and fails if one has not
 * been read: VMAF needs the next pair, or the end of the video. A model's scores join the log once
 * they have been asked for.
 */
int vmaf_feature_score_at_index(VmafContext *context, const char *name, double *score,
                                unsigned index);
int vmaf_score_at_index(VmafContext *context, VmafModel *model, double *score, unsigned index);
int vmaf_score_at_index_model_collection(VmafContext *context, VmafModelCollection *collection,
                                         VmafModelCollectionScore *score, unsigned index);

/* The same, pooled over the frames from `first` to `last`, both included. */
int vmaf_feature_score_pooled(VmafContext *context, const char *name, enum VmafPoolingMethod method,
                              double *score, unsigned first, unsigned last);
int vmaf_score_pooled(VmafContext *context, VmafModel *model, enum VmafPoolingMethod method,
                      double *score, unsigned first, unsigned last);
int vmaf_score_pooled_model_collection(VmafContext *context, VmafModelCollection *collection,
                                       enum VmafPoolingMethod method,
                                       VmafModelCollectionScore *score, unsigned first,
                                       unsigned last);

/* Writes the scores that there are so far. */
int vmaf_write_output(VmafContext *context, const char *path, enum VmafOutputFormat format);

#ifdef __cplusplus
}
#endif

#endif
