/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host side that adm and float_adm share: options, the scales' geometry, and the outputs. */
#ifndef VH_METRICS_COMMON_ADM_SETUP_H
#define VH_METRICS_COMMON_ADM_SETUP_H

#include "metrics/common/adm/step.h"
#include "metrics/metric.h"

typedef struct AdmOptions {
    bool debug, adm_skip_scale0;
    int adm_csf_mode, adm_ref_display_height;
    double adm_csf_scale, adm_csf_diag_scale, adm_norm_view_dist;
    double adm_dlm_weight, adm_enhn_gain_limit, adm_min_val, adm_noise_weight;
} AdmOptions;

/* For a state that starts with its AdmOptions. The two metrics differ in the two arguments. */
#define ADM_OPTION(field, short_name, kind)                                                        \
    .name = #field, .alias = (short_name), .type = VH_OPTION_##kind,                               \
    .offset = offsetof(AdmOptions, field), .in_key = true
// clang-format off
#define ADM_SHARED_OPTIONS(height_alias, last_csf_mode)                                            \
    {.name = "debug", .type = VH_OPTION_BOOL, .offset = offsetof(AdmOptions, debug), .adds_outputs = true},              \
    {ADM_OPTION(adm_csf_mode, "csf", INT), .max = (last_csf_mode)},                                \
    {ADM_OPTION(adm_csf_scale, "scf", DOUBLE), .initial = 1, .max = 50},                           \
    {ADM_OPTION(adm_csf_diag_scale, "scfd", DOUBLE), .initial = 1, .max = 50},                     \
    {ADM_OPTION(adm_dlm_weight, "dlmw", DOUBLE), .initial = 0.5, .max = 1},                        \
    {ADM_OPTION(adm_enhn_gain_limit, "egl", DOUBLE), .initial = 100, .min = 1, .max = 100},        \
    {ADM_OPTION(adm_min_val, "min", DOUBLE), .max = 1},                                            \
    {ADM_OPTION(adm_noise_weight, "nw", DOUBLE), .initial = 0.03125, .max = 1500},                 \
    {ADM_OPTION(adm_norm_view_dist, "nvd", DOUBLE), .initial = 3, .min = 0.75, .max = 24},         \
    {ADM_OPTION(adm_ref_display_height, height_alias, INT), .initial = 1080, .min = 1,             \
     .max = 4320},                                                                                 \
    {ADM_OPTION(adm_skip_scale0, "ssz", BOOL)}
// clang-format on

typedef struct AdmPyramid {
    AdmBands bands[ADM_SCALES];
    int first_scored;
    double least_norm;                            /* a total below this counts as 0 */
    size_t next_offset[ADM_SCALES][ADM_PICTURES]; /* in scratch */
    int first_row[ADM_SCALES + 1];                /* with the rows of all crops end to end */
} AdmPyramid;

/*
 * Asks for the luma planes and for scratch. The sources of scale 1 have samples of
 * `first_sample_size` bytes, and later ones of four.
 */
int vh_adm_set_up(AdmPyramid *pyramid, const char *metric, const AdmOptions *options,
                  size_t first_sample_size, const VhGeometry *geometry, VhNeeds *needs,
                  const VmafHipMessages *messages);

AdmStep vh_adm_step(const AdmPyramid *pyramid, const VhJob *job, int scale);

/* The blocks of ADM_THREADS threads that cover a step. */
VhDim vh_adm_grid(const AdmStep *step);

static inline int adm_box_size(AdmBox box)
{
    return (box.right - box.left) * (box.bottom - box.top);
}

/* By scale and kind: the norms of the three bands, added up. */
typedef struct AdmNorms {
    float at[ADM_SCALES][ADM_KINDS];
} AdmNorms;

/* The outputs in order. Those from ADM_OUT_DEBUG on are written only with `debug`. */
enum {
    ADM_OUT_ADM2 = 0,
    ADM_OUT_AIM = 1,
    ADM_OUT_ADM3 = 2,
    ADM_OUT_SCALES = 3,
    ADM_OUT_DEBUG = ADM_OUT_SCALES + ADM_SCALES,
    ADM_OUTPUTS = ADM_OUT_DEBUG + 3 + 2 * ADM_SCALES,
};

/* The names of the last outputs. */
#define ADM_DEBUG_NAMES(prefix)                                                                    \
    prefix "adm", prefix "adm_num", prefix "adm_den", prefix "adm_num_scale0",                     \
        prefix "adm_den_scale0", prefix "adm_num_scale1", prefix "adm_den_scale1",                 \
        prefix "adm_num_scale2", prefix "adm_den_scale2", prefix "adm_num_scale3",                 \
        prefix "adm_den_scale3"

void vh_adm_add_outputs(const AdmOptions *options, const char *const keys[ADM_OUT_DEBUG],
                        const char *const features[ADM_OUTPUTS], VhNeeds *needs);

/* Where the two metrics' last steps can differ. */
typedef struct AdmBlend {
    int scale_without_aim; /* or -1 */
    double aim_ceiling;
    bool harmonic;
} AdmBlend;

/* Reads no norms of a scale that is not scored. */
void vh_adm_outputs(const AdmPyramid *pyramid, const AdmOptions *options, AdmBlend blend,
                    const AdmNorms *norms, double *outputs);

#endif
