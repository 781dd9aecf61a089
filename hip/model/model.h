/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* VMAF models: libvmaf's JSON files, and the step from a frame's features to its score. */
#ifndef VH_MODEL_MODEL_H
#define VH_MODEL_MODEL_H

#include "base/json.h"
#include "base/text.h"
#include "model/svm.h"
#include "picture/target.h"

#define VH_MAX_MODEL_BYTES (16 << 20)
#define VH_MAX_MODEL_INPUTS 64
#define VH_MAX_KNOTS 10
#define VH_MAX_PREDICTORS 1024

/* The SVM works on slope * value + intercept. */
typedef struct VhNormalisation {
    double slope, intercept;
} VhNormalisation;

typedef struct VhKnot {
    double x, y;
} VhKnot;

typedef struct VhTransform {
    bool present, enabled;
    double polynomial[3];
    int n_knots;
    VhKnot knots[VH_MAX_KNOTS];
    bool at_most_input, at_least_input;
} VhTransform;

typedef struct VhPredictor {
    VhSvm svm;
    VhNormalisation score_scaling, input_scaling[VH_MAX_MODEL_INPUTS];
    /* If not 0: a chroma input of 0 is estimated from the luma input instead. */
    double chroma_correction;
    int chroma_input, luma_input;
    VhTransform transform;
    double lowest, highest;
} VhPredictor;

typedef struct VhModelInput {
    char *feature;
    json_t *options; /* an object of strings */
} VhModelInput;

typedef struct VhModel {
    int n_inputs;
    VhModelInput inputs[VH_MAX_MODEL_INPUTS];
    VhTarget target; /* the picture that its features see */
    /* A bootstrap collection has more than one: the model itself, then its resampled fits. */
    int n_predictors;
    VhPredictor *predictors;
    uint64_t fingerprint; /* of the file's text, spacing aside */
    bool disable_clip, enable_transform;
} VhModel;

/* `source` names the model in messages. */
int vh_model_parse(VhModel **model, const char *text, size_t size, const char *source,
                   const VmafHipMessages *messages);
int vh_model_load_file(VhModel **model, const char *path, const VmafHipMessages *messages);
/* -ENOENT if this build has no such model. */
int vh_model_load_embedded(VhModel **model, const char *version, const VmafHipMessages *messages);
/* The embedded versions, counted from 0; then NULL. */
const char *vh_model_embedded_version(int index);
/* Reduces a bootstrap collection to its main model. */
void vh_model_drop_fits(VhModel *model);
void vh_model_free(VhModel **model);

/* A collection's last outputs. */
enum { VH_BAGGING, VH_STDDEV, VH_INTERVAL_LOW, VH_INTERVAL_HIGH, VH_STATISTICS };

/* The first output is the score. The key of each is the model's name and a suffix. */
int vh_model_outputs(const VhModel *model);
void vh_model_add_suffix(const VhModel *model, int output, VhText *key);
void vh_model_predict(const VhModel *model, const double *inputs, double *outputs);

#endif
