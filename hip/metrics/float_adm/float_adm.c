/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float ADM: options, the launches, and the step from row sums to norms. */
#include <math.h>

#include "metrics/common/adm/csf.h"
#include "metrics/float_adm/state.h"

#define OWN(field, short_name, kind)                                                               \
    .name = #field, .alias = (short_name), .type = VH_OPTION_##kind,                               \
    .offset = offsetof(FloatAdmState, field), .in_key = true
#define GIVEN_WEIGHT(f, scale)                                                                     \
    .name = "adm_f" #f "s" #scale, .alias = "f" #f "s" #scale, .type = VH_OPTION_DOUBLE,           \
    .offset = offsetof(FloatAdmState, given_weights[(f) - 1][scale]), .in_key = true,              \
    .initial = -1, .min = -1, .max = 10
static const VhOption options[] = {
    ADM_SHARED_OPTIONS("rdf", 9),
    {OWN(adm_adm3_apply_hm, "aah", BOOL)},
    {OWN(adm_bypass_cm, "bcm", INT), .max = 1},
    {OWN(adm_p_norm, "apn", DOUBLE), .initial = 3, .min = 1, .max = 20},
    {OWN(adm_skip_aim_scale, "sasc", INT), .initial = -1, .max = ADM_SCALES - 1},
    {GIVEN_WEIGHT(1, 0)},
    {GIVEN_WEIGHT(1, 1)},
    {GIVEN_WEIGHT(1, 2)},
    {GIVEN_WEIGHT(1, 3)},
    {GIVEN_WEIGHT(2, 0)},
    {GIVEN_WEIGHT(2, 1)},
    {GIVEN_WEIGHT(2, 2)},
    {GIVEN_WEIGHT(2, 3)},
    {0},
};

static const char *const keys[] = {"adm2",       "aim",        "adm3",      "adm_scale0",
                                   "adm_scale1", "adm_scale2", "adm_scale3"};
static const char *const features[] = {
    "VMAF_feature_adm2_score",
    "VMAF_feature_aim_score",
    "VMAF_feature_adm3_score",
    "VMAF_feature_adm_scale0_score",
    "VMAF_feature_adm_scale1_score",
    "VMAF_feature_adm_scale2_score",
    "VMAF_feature_adm_scale3_score",
    ADM_DEBUG_NAMES(""),
    NULL,
};

static int set_weights(FloatAdmState *s, const VmafHipMessages *messages)
{
    static const AdmCsf modes[] = {ADM_CSF_WATSON, ADM_CSF_BARTEN, ADM_CSF_DLM};
    int mode = s->options.adm_csf_mode;
    if (mode >= (int)VH_COUNT(modes)) {
        vh_message(messages, VMAFHIP_WARNING,
                   "float_adm has adm_csf_mode 0, 1 and 2; as in libvmaf, %d acts as 0", mode);
        mode = 0;
    }
    const int error = vh_adm_csf(modes[mode], &s->options, s->weights, messages);
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        for (int band = 0; band < ADM_BANDS; band++) {
            const double given = s->given_weights[band == ADM_DIAGONAL][scale];
            if (given >= 0)
                s->weights[scale][band] = (float)given;
        }
    }
    return error;
}

/* The shape of a scale's terms on a GPU. */
static VhRowSums terms_of(const FloatAdmState *s, int scale)
{
    const AdmBox crop = s->pyramid.bands[scale].crop;
    const int width = crop.right - float_adm_first_term(crop);
    const int n_rows = scale < s->pyramid.first_scored ? 0 : (crop.bottom - crop.top) * ADM_SUMS;
    return (VhRowSums){.width = width, .n_rows = n_rows, .stride = vh_float_stride(width)};
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    FloatAdmState *s = state;
    int error = vh_adm_set_up(&s->pyramid, "float_adm", &s->options, sizeof(float), geometry, needs,
                              messages);
    if (!error)
        error = set_weights(s, messages);
    if (error)
        return error;

    s->depth = geometry->depth;
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        const VhRowSums terms = terms_of(s, scale);
        s->terms_offset[scale] = needs->gpu_scratch_size;
        needs->gpu_scratch_size += (size_t)terms.n_rows * terms.stride * sizeof(float);
    }
    vh_float_adm_estimates(s->estimates);
    needs->constants = s->estimates;
    needs->constants_size = sizeof s->estimates;
    needs->local_size = FLOAT_ADM_LOCAL_SIZE;
    needs->results_size = (size_t)s->pyramid.first_row[ADM_SCALES] * ADM_SUMS * sizeof(float);
    vh_adm_add_outputs(&s->options, keys, features, needs);
    if (s->options.debug)
        needs->outputs[ADM_OUT_DEBUG].flags = VH_OUTPUT_PLAIN_KEY;
    return 0;
}

static void run_gpu(const void *state, const VhJob *job)
{
    const FloatAdmState *s = state;
    const char *first = s->depth > 8 ? "float_adm_scale0_16" : "float_adm_scale0_8";
    FloatAdmSumArgs all;
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        FloatAdmArgs args = float_adm_args(s, job, scale);
        VhRowSums rows = terms_of(s, scale);
        rows.terms = (const float *)((char *)job->scratch + s->terms_offset[scale]);
        rows.sums = args.rows.sums;
        all.rows[scale] = args.rows = rows;
        vh_launch(job, scale ? "float_adm_coarse" : first, vh_adm_grid(&args.step),
                  (VhDim){ADM_THREADS, 1, 1}, &args, sizeof args);
        if (args.power != 3 && rows.n_rows)
            vh_launch(job, "float_adm_raise", (VhDim){rows.n_rows, 1, 1},
                      (VhDim){FLOAT_ADM_POWER_THREADS, 1, 1}, &args, sizeof args);
    }
    const int most_rows = all.rows[s->pyramid.first_scored].n_rows;
    vh_launch(job, "float_adm_sum",
              (VhDim){VH_DIV_UP(most_rows, VH_ROW_SUM_THREADS), ADM_SCALES, 1},
              (VhDim){VH_ROW_SUM_THREADS, 1, 1}, &all, sizeof all);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const FloatAdmState *s = state;
    const float root = (float)(1 / s->adm_p_norm);
    AdmNorms norms = {0};
    for (int scale = s->pyramid.first_scored; scale < ADM_SCALES; scale++) {
        const float *sums = (const float *)results + (size_t)s->pyramid.first_row[scale] * ADM_SUMS;
        const AdmBox crop = s->pyramid.bands[scale].crop;
        const float noise = powf((float)(adm_box_size(crop) * s->options.adm_noise_weight), root);
        for (int i = 0; i < ADM_SUMS; i++) {
            const int kind = i / ADM_BANDS;
            const float total = vh_sum_in_order(sums + i, crop.bottom - crop.top, ADM_SUMS);
            norms.at[scale][kind] += powf(total, root) + (kind == ADM_ADDED ? 0 : noise);
        }
    }
    const AdmBlend blend = {s->adm_skip_aim_scale, .aim_ceiling = 1, s->adm_adm3_apply_hm};
    vh_adm_outputs(&s->pyramid, &s->options, blend, &norms, record);
}

const VhMetric vh_metric_float_adm = {
    .name = "float_adm",
    .options = options,
    .features = features,
    .state_size = sizeof(FloatAdmState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_float_adm_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
