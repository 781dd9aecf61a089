/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float VIF: options, the walk down the pyramid, the launches, and the scores. */
#include <math.h>
#include <stdlib.h>

#include "metrics/common/filters/gaussian.h"
#include "metrics/common/sums/term_pairs_host.h"
#include "metrics/float_vif/state.h"

#define OPTION(option, short_name, field, kind)                                                    \
    .name = "vif_" option, .alias = (short_name), .offset = offsetof(FloatVifState, field),        \
    .type = VH_OPTION_##kind, .in_key = true
static const VhOption options[] = {
    {.name = "debug",
     .offset = offsetof(FloatVifState, debug),
     .type = VH_OPTION_BOOL,
     .adds_outputs = true},
    {OPTION("enhn_gain_limit", "egl", gain_limit, DOUBLE), .initial = 100, .min = 1, .max = 100},
    {OPTION("kernelscale", "ks", kernel_scale, DOUBLE), .initial = 1, .min = 0.1, .max = 4},
    {OPTION("prescale", "ps", prescale.factor, DOUBLE), .initial = 1, .min = 0.1, .max = 4},
    {OPTION("prescale_method", "pm", prescale.method, STRING), .initial_text = "nearest"},
    {OPTION("scale1_min_val", "s1miv", least[1], DOUBLE), .max = 1},
    {OPTION("scale2_min_val", "s2miv", least[2], DOUBLE), .max = 1},
    {OPTION("scale3_min_val", "s3miv", least[3], DOUBLE), .max = 1},
    {OPTION("sigma_nsq", "snsq", noise_variance, DOUBLE), .initial = 2, .max = 5},
    {OPTION("skip_scale0", "ssclz", skip_scale0, BOOL)},
    {0},
};

static const char *const features[] = {
    "VMAF_feature_vif_scale0_score",
    "VMAF_feature_vif_scale1_score",
    "VMAF_feature_vif_scale2_score",
    "VMAF_feature_vif_scale3_score",
    NULL,
};

typedef struct Constants {
    float taps[FLOAT_VIF_SCALES][VH_MAX_TAPS];
    VhResampleTap table[];
} Constants;

FloatVifNoise vh_float_vif_noise(double variance)
{
    const float high = (float)variance;
    int exponent;
    const bool power_of_two = frexp(variance, &exponent) == 0.5 && isnormal(high);
    return (FloatVifNoise){
        .variance = variance,
        .high = high,
        .low = (float)(variance - high),
        .threshold = high < variance ? nextafterf(high, INFINITY) : high,
        .inverse = power_of_two ? 1 / high : 0,
        .flat_penalty = (float)(high * high / (255.0 * 255.0)),
    };
}

typedef struct Keys {
    const char *score, *kept, *whole;
} Keys;
#define KEYS(suffix) {"vif" suffix, "vif_num" suffix, "vif_den" suffix}

static void add_outputs(const FloatVifState *s, VhNeeds *needs)
{
    static const Keys all = KEYS("");
    static const Keys scales[] = {KEYS("_scale0"), KEYS("_scale1"), KEYS("_scale2"),
                                  KEYS("_scale3")};
    for (int i = 0; i < FLOAT_VIF_SCALES; i++)
        vh_add_output(needs, scales[i].score, features[i], 0);
    if (!s->debug)
        return;
    vh_add_output(needs, all.score, NULL, 0);
    vh_add_output(needs, all.kept, NULL, 0);
    vh_add_output(needs, all.whole, NULL, 0);
    for (int i = 0; i < FLOAT_VIF_SCALES; i++) {
        vh_add_output(needs, scales[i].kept, NULL, 0);
        vh_add_output(needs, scales[i].whole, NULL, 0);
    }
}

static size_t level_floats(FloatVifLevel level)
{
    return (size_t)vh_float_stride(level.width) * level.height;
}

static void set_up_levels(FloatVifState *s, VhNeeds *needs)
{
    size_t pictures = 0, sums = 0;
    for (int i = 0; i < FLOAT_VIF_SCALES; i++) {
        const FloatVifLevel level = {s->resampler.width >> i, s->resampler.height >> i,
                                     vh_gaussian_size(i, s->kernel_scale), pictures, sums};
        s->levels[i] = level;
        if (i > 0 || s->resampler.method != VH_RESAMPLE_NONE)
            pictures += 2 * level_floats(level);
        sums += 2 * (size_t)level.height;
        const int band_rows = vh_gpu_band_rows(level.width, level.height);
        s->gpu_terms_size = VH_MAX(s->gpu_terms_size, vh_term_band_size(level.width, band_rows));
    }
    needs->cpu_scratch_size = pictures * sizeof(float);
    needs->gpu_scratch_size = s->gpu_terms_size + needs->cpu_scratch_size;
    needs->results_size = sums * sizeof(float);
    needs->local_size = VH_MAX(sizeof(FloatVifTile),
                               vh_decimate_local_size(s->resampler.width, s->levels[1].n_taps));
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    FloatVifState *s = state;
    const VhPrescaleInput input = {"float_vif", "luma", geometry->width[0], geometry->height[0],
                                   1 << (FLOAT_VIF_SCALES - 1)};
    int status = vh_check_kernel_scale(s->kernel_scale, "vif_kernelscale", messages);
    if (!status)
        status = vh_prescale_set_up(&s->resampler, s->prescale, input, messages);
    if (status)
        return status;
    s->depth = geometry->depth;
    s->noise = vh_float_vif_noise(s->noise_variance);
    set_up_levels(s, needs);

    needs->constants_size = sizeof(Constants) + vh_resample_table_size(s->resampler);
    Constants *constants = calloc(1, needs->constants_size);
    if (!constants)
        return vh_out_of_memory(messages);
    needs->constants = s->constants = constants;
    for (int i = 0; i < FLOAT_VIF_SCALES; i++)
        vh_gaussian_fill(constants->taps[i], s->levels[i].n_taps, 1);
    vh_resample_fill_table(constants->table, s->resampler, input.width, input.height);

    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    add_outputs(s, needs);
    return 0;
}

static void release(void *state)
{
    free(((FloatVifState *)state)->constants);
}

/* Replaces the scale's pictures by those of the level, which is its own or the next. */
static void make_level(const FloatVifState *s, const VhJob *job, FloatVifSteps steps,
                       FloatVifScale *scale, int index, float *out)
{
    const FloatVifLevel level = s->levels[index];
    if (index == 0) {
        FloatVifResize resize = {scale->reference, scale->distorted, s->resampler, out};
        resize.resampler.table = ((const Constants *)job->constants)->table;
        steps.resize(job, &resize);
    } else {
        const VhPlane larger = scale->reference.plane;
        const VhDecimation halving = {
            .sources = {scale->reference, scale->distorted},
            .n_sources = 2,
            .resampler = {VH_RESAMPLE_NONE, larger.width, larger.height, NULL},
            .taps = scale->taps,
            .n_taps = scale->n_taps,
            .step = 2,
            .out = out,
            .width = level.width,
            .height = level.height,
        };
        steps.decimate(job, &halving);
    }
    scale->reference = vh_float_source(out, level.width, level.height);
    scale->distorted = vh_float_source(out + level_floats(level), level.width, level.height);
}

void vh_float_vif_run(const FloatVifState *s, const VhJob *job, FloatVifSteps steps, float *pyramid)
{
    const Constants *constants = job->constants;
    FloatVifScale scale = {
        .reference = vh_sample_source(job->reference[0].plane[0], s->depth, VH_CENTRED),
        .distorted = vh_sample_source(job->distorted[0].plane[0], s->depth, VH_CENTRED),
        .noise = s->noise,
        .gain_limit = (float)s->gain_limit,
    };
    for (int i = 0; i < FLOAT_VIF_SCALES; i++) {
        const FloatVifLevel level = s->levels[i];
        scale.taps = constants->taps[i];
        scale.n_taps = level.n_taps;
        if (i > 0 || s->resampler.method != VH_RESAMPLE_NONE)
            make_level(s, job, steps, &scale, i, pyramid + level.pictures_at);
        if (i > 0 || !s->skip_scale0)
            steps.measure(job, &scale, (float *)job->results + level.sums_at);
    }
}

static void resize_gpu(const VhJob *job, const FloatVifResize *resize)
{
    const VhDim grid = {VH_DIV_UP(resize->resampler.width, FLOAT_VIF_THREADS),
                        resize->resampler.height, 1};
    vh_launch(job, "resize", grid, (VhDim){FLOAT_VIF_THREADS, 1, 1}, resize, sizeof *resize);
}

static void halve_gpu(const VhJob *job, const VhDecimation *work)
{
    if (work->n_taps != 9 && work->n_taps != 5) {
        vh_decimate_gpu(job, work);
        return;
    }
    const VhDim grid = {VH_DIV_UP(work->width, FLOAT_VIF_HALVE_WIDTH),
                        VH_DIV_UP(work->height, FLOAT_VIF_RUN), work->n_sources};
    vh_launch(job, work->n_taps == 9 ? "halve_9" : "halve_5", grid,
              (VhDim){FLOAT_VIF_THREADS, 1, 1}, work, sizeof *work);
}

static void launch_terms(const VhJob *job, const void *context, VhTermBand band)
{
    FloatVifScale args = *(const FloatVifScale *)context;
    args.band = band;
    const int block_width = float_vif_block_width(args.n_taps);
    const VhDim grid = {VH_DIV_UP(band.width, block_width),
                        VH_DIV_UP(band.bottom - band.top, FLOAT_VIF_RUN), 1};
    const char *kernel =
        args.n_taps == 17 ? "information_17" : (args.n_taps == 9 ? "information_9" : "information");
    vh_launch(job, kernel, grid, (VhDim){FLOAT_VIF_THREADS, 1, 1}, &args, sizeof args);
}

static void measure_gpu(const VhJob *job, const FloatVifScale *scale, float *sums)
{
    vh_sum_terms_gpu(job, scale->reference.plane, sums, launch_terms, scale);
}

static void run_gpu(const void *state, const VhJob *job)
{
    const FloatVifState *s = state;
    vh_float_vif_run(s, job, (FloatVifSteps){resize_gpu, halve_gpu, measure_gpu},
                     (float *)job->scratch + s->gpu_terms_size / sizeof(float));
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const FloatVifState *s = state;
    double *outputs = record, all_kept = 0, all_whole = 0;
    double parts[FLOAT_VIF_SCALES][2] = {{0, -1}}; /* libvmaf's mark for a skipped scale */
    outputs[0] = 0;
    for (int i = s->skip_scale0; i < FLOAT_VIF_SCALES; i++) {
        const FloatVifLevel level = s->levels[i];
        const VhTermPair totals =
            vh_term_totals((const float *)results + level.sums_at, level.height);
        all_kept += parts[i][0] = totals.first;
        all_whole += parts[i][1] = totals.second;
        const double score = parts[i][0] / parts[i][1];
        outputs[i] = i == 0 ? score : VH_MAX(score, s->least[i]);
    }
    if (!s->debug)
        return;
    outputs += FLOAT_VIF_SCALES;
    *outputs++ = all_whole == 0 ? 1 : all_kept / all_whole;
    *outputs++ = all_kept;
    *outputs++ = all_whole;
    for (int i = 0; i < FLOAT_VIF_SCALES; i++) {
        *outputs++ = parts[i][0];
        *outputs++ = parts[i][1];
    }
}

const VhMetric vh_metric_float_vif = {
    .name = "float_vif",
    .options = options,
    .features = features,
    .state_size = sizeof(FloatVifState),
    .setup = setup,
    .release = release,
    .run_cpu = VH_CPU_VARIANTS(vh_float_vif_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
