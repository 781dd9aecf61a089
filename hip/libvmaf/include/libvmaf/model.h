/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Models turn a frame's features into its score. Any number of contexts may use one. */
#ifndef VMAF_MODEL_H
#define VMAF_MODEL_H

#include <stdint.h>

#include "feature.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafModel VmafModel;
/* The resampled fits of a bootstrap model, whose spread gives a confidence interval. */
typedef struct VmafModelCollection VmafModelCollection;

enum VmafModelFlags {
    VMAF_MODEL_FLAGS_DEFAULT = 0,
    VMAF_MODEL_FLAG_DISABLE_CLIP = 1,
    VMAF_MODEL_FLAG_ENABLE_TRANSFORM = 2,
    VMAF_MODEL_FLAG_DISABLE_TRANSFORM = 4, /* has no effect, as in libvmaf */
};

typedef struct VmafModelConfig {
    const char *name; /* the key of its scores; copied. NULL means "vmaf". */
    uint64_t flags;
} VmafModelConfig;

enum VmafModelCollectionScoreType {
    VMAF_MODEL_COLLECTION_SCORE_UNKNOWN = 0,
    VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP = 1,
};

typedef struct VmafModelCollectionScore {
    enum VmafModelCollectionScoreType type;
    struct {
        double bagging_score; /* the mean of the fits */
        double stddev;
        struct {
            struct {
                double lo, hi;
            } p95;
        } ci;
    } bootstrap;
} VmafModelCollectionScore;

/* An embedded model, such as "vmaf_v0.6.1", or a JSON file. A bootstrap model gives -EINVAL. */
int vmaf_model_load(VmafModel **model, VmafModelConfig *config, const char *version);
int vmaf_model_load_from_path(VmafModel **model, VmafModelConfig *config, const char *path);

/* The same for a bootstrap model, and only for one. Both results need destroying. */
int vmaf_model_collection_load(VmafModel **model, VmafModelCollection **collection,
                               VmafModelConfig *config, const char *version);
int vmaf_model_collection_load_from_path(VmafModel **model, VmafModelCollection **collection,
                                         VmafModelConfig *config, const char *path);

/*
 * Changes the options of a feature that the model reads, such as "vif". Any other feature is passed
 * over. Both take `options` if they succeed.
 */
int vmaf_model_feature_overload(VmafModel *model, const char *feature,
                                VmafFeatureDictionary *options);
int vmaf_model_collection_feature_overload(VmafModel *model, VmafModelCollection **collection,
                                           const char *feature, VmafFeatureDictionary *options);

/* Both take NULL, and may come before or after vmaf_close. */
void vmaf_model_destroy(VmafModel *model);
void vmaf_model_collection_destroy(VmafModelCollection *collection);

#ifdef __cplusplus
}
#endif

#endif
