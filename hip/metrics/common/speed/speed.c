/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SpEED: the setup, and the step from two planes' models to a score. */
#include "metrics/common/speed/speed.h"

#include <math.h>
#include <stdlib.h>

#include "compute/processor.h"
#include "metrics/common/filters/gaussian.h"

typedef struct Constants {
    float taps[VH_MAX_TAPS];
    VhResampleTap table[];
} Constants;

static size_t plane_floats(const SpeedShape *shape)
{
    return (size_t)vh_float_stride(shape->width) * shape->height;
}

static int set_up_decimation(SpeedState *s, VhPrescaleInput input, const VmafHipMessages *messages)
{
    VhDecimation *work = &s->decimation;
    const int status = vh_prescale_set_up(&work->resampler, s->prescale, input, messages);
    if (status)
        return status;
    work->width = work->resampler.width / SPEED_SHRINK;
    work->height = work->resampler.height / SPEED_SHRINK;
    work->step = SPEED_SHRINK;
    work->n_taps = vh_gaussian_size(1, s->kernel_scale);
    /* For a factor this close to 1, libvmaf crops the plane instead of resizing it. */
    if (fabs(s->prescale.factor - 1) < 1e-3) {
        work->resampler.method = VH_RESAMPLE_NONE;
        work->resampler.width = VH_MIN(work->resampler.width, input.width);
        work->resampler.height = VH_MIN(work->resampler.height, input.height);
    }
    return 0;
}

int vh_speed_setup(SpeedState *s, VhPrescaleInput input, int n_pairs, VhNeeds *needs,
                   const VmafHipMessages *messages)
{
    static SpeedFit *const fits[] = VH_CPU_VARIANTS(vh_speed_fit);
    int status = vh_check_kernel_scale(s->kernel_scale, "speed_kernelscale", messages);
    if (!status)
        status = set_up_decimation(s, input, messages);
    if (status)
        return status;
    VhDecimation *work = &s->decimation;
    work->n_sources = 2 * n_pairs;

    needs->constants_size = sizeof(Constants) + vh_resample_table_size(work->resampler);
    Constants *constants = calloc(1, needs->constants_size);
    if (!constants)
        return vh_out_of_memory(messages);
    needs->constants = s->constants = constants;
    vh_gaussian_fill(constants->taps, work->n_taps, 2); /* the square root of SPEED_OCTAVES */
    vh_resample_fill_table(constants->table, work->resampler, input.width, input.height);

    SpeedShape *shape = &s->shape;
    shape->width = work->width;
    shape->height = work->height;
    shape->n_taps = vh_gaussian_size(SPEED_OCTAVES, s->kernel_scale);
    vh_gaussian_fill(shape->taps, shape->n_taps, 1);
    s->fit = fits[vh_cpu_level()];

    const size_t scoring = 2 * speed_n_blocks(shape) + speed_fit_floats(shape);
    needs->local_size = VH_MAX(scoring * sizeof(float),
                               vh_decimate_local_size(work->resampler.width, work->n_taps));
    needs->results_size = work->n_sources * plane_floats(shape) * sizeof(float);
    return 0;
}

void vh_speed_release(void *state)
{
    free(((SpeedState *)state)->constants);
}

void vh_speed_shrink(const SpeedState *s, const VhJob *job, VhDecimate *decimate)
{
    const Constants *constants = job->constants;
    VhDecimation work = s->decimation;
    work.taps = constants->taps;
    work.resampler.table = constants->table;
    work.out = job->results;
    if (s->sources(s, job, work.sources))
        decimate(job, &work);
}

void vh_speed_gpu(const void *state, const VhJob *job)
{
    vh_speed_shrink(state, job, vh_decimate_gpu);
}

/* Of a Gaussian with this variance, doubled. */
static double entropy_of(float variance)
{
    return log2((double)variance) + log2(2 * M_PI * M_E);
}

static float block_entropy(const SpeedModel *model, size_t block, float noise)
{
    float sum = 0;
    for (int i = 0; i < SPEED_ORDER; i++)
        sum = (float)(sum + entropy_of(model->eigenvalues[i] * model->variances[block] + noise));
    return sum;
}

/* The weight of an entropy, from a blend of the block's two variances. */
static double weight_of(float reference, float distorted, int distorted_quarters)
{
    if (distorted_quarters == 0 || distorted_quarters == 4)
        return log2((double)(1 + (distorted_quarters ? distorted : reference)));
    if (distorted_quarters == 2)
        return log2(1 + (reference + distorted) / 2.0);
    const double share = distorted_quarters / 4.0;
    return log2(1 + ((1 - share) * reference + share * distorted));
}

static float mean_difference(const SpeedState *s, const SpeedModel models[2])
{
    /* By weight mode: the distorted variance's part in the weight of each plane's entropy. */
    static const int quarters[][2] = {{0, 4}, {0, 0}, {4, 4}, {2, 2}, {0, 2}, {0, 1}, {0, 3}};
    const float noise = (float)s->noise;
    const float visible = (float)(SPEED_ORDER * entropy_of((1 + (float)s->noise_floor) * noise));
    const size_t n_blocks = speed_n_blocks(&s->shape);
    float sum = 0;
    for (size_t block = 0; block < n_blocks; block++) {
        float entropy[2];
        for (int i = 0; i < 2; i++)
            entropy[i] = block_entropy(&models[i], block, noise);
        if (entropy[0] < visible && entropy[1] < visible)
            continue;
        for (int i = 0; i < 2; i++)
            entropy[i] = (float)(entropy[i] * weight_of(models[0].variances[block],
                                                        models[1].variances[block],
                                                        quarters[s->weight_mode][i]));
        sum += fabsf(entropy[0] - entropy[1]);
    }
    return sum / (float)n_blocks;
}

bool vh_speed_score(const SpeedState *s, const void *results, int pair, void *local, float *score)
{
    const size_t n_blocks = speed_n_blocks(&s->shape);
    float *variances = local, *room = variances + 2 * n_blocks;
    SpeedModel models[2] = {{.variances = variances}, {.variances = variances + n_blocks}};
    *score = 0;
    for (int i = 0; i < 2; i++) {
        const float *plane = (const float *)results + (2 * pair + i) * plane_floats(&s->shape);
        if (!s->fit(&models[i], &s->shape, plane, room))
            return false;
    }
    *score = mean_difference(s, models);
    return true;
}
