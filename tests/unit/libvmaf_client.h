/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A client of our libvmaf, for the tests of it. */
#ifndef TESTS_UNIT_LIBVMAF_CLIENT_H
#define TESTS_UNIT_LIBVMAF_CLIENT_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libvmaf/api.h"
#include "support/check.h"
#include "support/runs.h"
#include "support/scoring.h"
#include "support/scratch.h"

#define ADM "VMAF_integer_feature_adm2_score"
#define MOTION "VMAF_integer_feature_motion2_score"
#define SAD "VMAF_integer_feature_motion_sad_score"

/* The library's messages go to a file from now on. A sanitizer's and the mock's do not. */
static inline void set_up_client(void)
{
    setenv("CUDA_VISIBLE_DEVICES", "", true); /* so that the mock runtime is the best GPU */
    enter_scratch_folder();
    save_text("model.json", simple_model);
    stderr = fopen("stderr.txt", "ae");
    if (!stderr || setvbuf(stderr, NULL, _IONBF, 0))
        abort();
}

/* Whether the library has printed this since the last call. */
static inline bool stderr_has(const char *part)
{
    const bool found = strstr(saved_text("stderr.txt"), part) != NULL;
    save_text("stderr.txt", "");
    return found;
}

static inline void use_backend(const char *name)
{
    setenv("VMAF_HIP_BACKEND", name, true);
}

static inline VmafContext *new_context(unsigned n_subsample)
{
    VmafContext *context;
    const VmafConfiguration config = {VMAF_LOG_LEVEL_INFO, 2, n_subsample, 0, 0};
    if (vmaf_init(&context, config))
        abort();
    return context;
}

static inline VmafModel *new_model(const char *name, uint64_t flags)
{
    VmafModel *model;
    if (vmaf_model_load_from_path(&model, &(VmafModelConfig){name, flags}, "model.json"))
        abort();
    return model;
}

static inline VmafFeatureDictionary *one_option(const char *key, const char *value)
{
    VmafFeatureDictionary *options = NULL;
    if (vmaf_feature_dictionary_set(&options, key, value))
        abort();
    return options;
}

static inline void fill_picture(const VmafPicture *picture, const PlainPlane planes[3])
{
    for (int p = 0; p < 3; p++) {
        for (unsigned y = 0; y < picture->h[p]; y++) {
            uint8_t *row = (uint8_t *)picture->data[p] + y * picture->stride[p];
            const uint16_t *samples = planes[p].data + (size_t)y * planes[p].stride;
            for (unsigned x = 0; x < picture->w[p]; x++) {
                if (picture->bpc > 8)
                    ((uint16_t *)row)[x] = samples[x];
                else
                    row[x] = samples[x];
            }
        }
    }
}

static inline int draw(VmafPicture *picture, const PlainClip *clip, const PlainPlane planes[3])
{
    const VhGeometry *geometry = &clip->geometry;
    const int status = vmaf_picture_alloc(picture, VMAF_PIX_FMT_YUV420P + geometry->chroma,
                                          geometry->depth, geometry->width[0], geometry->height[0]);
    if (status == 0)
        fill_picture(picture, planes);
    return status;
}

/* The clip repeats. As libaom does, this unrefs the pictures even when they have been taken. */
static inline int read_frame(VmafContext *context, const PlainClip *clip, unsigned index)
{
    const PlainFrame *frame = &clip->frames[index % clip->n_frames];
    VmafPicture reference = {0}, distorted = {0};
    int status = draw(&reference, clip, frame->reference);
    if (status == 0)
        status = draw(&distorted, clip, frame->distorted);
    if (status == 0)
        status = vmaf_read_pictures(context, &reference, &distorted, index);
    vmaf_picture_unref(&reference);
    vmaf_picture_unref(&distorted);
    return status;
}

static inline int flush(VmafContext *context)
{
    return vmaf_read_pictures(context, NULL, NULL, 0);
}

static inline int read_and_flush(VmafContext *context, const PlainClip *clip, unsigned n_frames)
{
    int status = 0;
    for (unsigned index = 0; index < n_frames && status == 0; index++)
        status = read_frame(context, clip, index);
    return status < 0 ? status : flush(context);
}

/* These give -1 for a score that is refused. */

static inline double feature_at(VmafContext *context, const char *name, unsigned index)
{
    double score;
    return vmaf_feature_score_at_index(context, name, &score, index) ? -1 : score;
}

static inline double model_at(VmafContext *context, VmafModel *model, unsigned index)
{
    double score;
    return vmaf_score_at_index(context, model, &score, index) ? -1 : score;
}

#endif
