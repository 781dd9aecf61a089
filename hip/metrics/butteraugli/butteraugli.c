/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Butteraugli: its option, its blurs' weights, the launches, and the step from sums to norms. */
#include <math.h>
#include <stdlib.h>

#include "metrics/butteraugli/state.h"

static const VhOption options[] = {
    {.name = "intensity_target",
     .type = VH_OPTION_DOUBLE,
     .offset = offsetof(BaState, intensity_target),
     .initial = 203,
     .min = 1,
     .max = 10000},
    {0},
};

enum { LEAST_SIDE = 8 };

static void fill_taps(float *taps, BaStage stage)
{
    static const double deviations[BA_STAGES] = {1.2, 7.15593339443, 3.22489901262, 1.56416327805,
                                                 2.7};
    const int radius = ba_shape(stage).radius;
    const double spread = 2 * deviations[stage] * deviations[stage];
    double total = 0;
    for (int k = -radius; k <= radius; k++)
        total += exp(-k * k / spread);
    for (int k = 0; k <= radius; k++)
        taps[k] = (float)(exp(-k * k / spread) / total);
}

static void fill_gains(float *gains, int count, const float *taps, int radius)
{
    for (int at = 0; at < count; at++) {
        double total = 0, inside = 0;
        for (int k = -radius; k <= radius; k++) {
            total += taps[abs(k)];
            inside += at + k >= 0 && at + k < count ? taps[abs(k)] : 0;
        }
        gains[at] = (float)(total / inside);
    }
}

/* Returns the size of the gains, or 0 without memory. */
static size_t make_blurs(BaState *s)
{
    size_t count = 0;
    for (int size = 0; size < s->n_sizes; size++) {
        for (BaStage stage = BA_LOW; stage < BA_STAGES; stage++) {
            s->gains_at[size][stage] = count;
            count += s->sizes[size].stride + VH_ALIGN_UP(s->sizes[size].height, 4);
        }
    }
    s->gains = calloc(count, sizeof(float));
    if (!s->gains)
        return 0;
    for (BaStage stage = BA_CONES; stage < BA_STAGES; stage++) {
        const int radius = ba_shape(stage).radius;
        fill_taps(s->taps[stage], stage);
        for (int size = 0; size < s->n_sizes && stage != BA_CONES; size++) {
            float *gains = s->gains + s->gains_at[size][stage];
            fill_gains(gains, s->sizes[size].width, s->taps[stage], radius);
            fill_gains(gains + s->sizes[size].stride, s->sizes[size].height, s->taps[stage],
                       radius);
        }
    }
    return count * sizeof(float);
}

static BaSize size_of(int width, int height)
{
    /* As the light has it, since a pass has one stride. */
    return (BaSize){width, height, VH_ALIGN_UP(width, VH_ROW_ALIGN / (int)sizeof(float))};
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    BaState *s = state;
    const int width = geometry->width[0], height = geometry->height[0];
    if (VH_MIN(width, height) < LEAST_SIDE)
        return vh_fail(messages, -ENOTSUP, "butteraugli needs at least %dx%d pixels, not %dx%d",
                       LEAST_SIDE, LEAST_SIDE, width, height);
    s->sizes[BA_WHOLE] = size_of(width, height);
    s->sizes[BA_HALF] = size_of(VH_DIV_UP(width, 2), VH_DIV_UP(height, 2));
    s->n_sizes = VH_MIN(s->sizes[BA_HALF].width, s->sizes[BA_HALF].height) < LEAST_SIDE ? 1 : 2;
    needs->constants_size = make_blurs(s);
    if (!needs->constants_size)
        return vh_out_of_memory(messages);

    needs->constants = s->gains;
    needs->reference_planes = needs->distorted_planes = VH_LUMA | VH_CHROMA;
    if (!vh_has_alpha(geometry)) {
        needs->derivation = &vh_light;
        needs->derived_size = vh_light_size(geometry);
    }
    needs->cpu_scratch_size = needs->gpu_scratch_size = vh_butteraugli_scratch_size(s, geometry);
    needs->local_size = sizeof(BaLocal);
    /* With alpha, the first background's sums go to the second, where nothing reads them. */
    needs->results_size = (vh_has_alpha(geometry) ? 2 : 1) * sizeof(BaSums);
    needs->map = (VhMapRecipe){.brightest = 10};
    vh_add_layer(&needs->map, (VhLayer){0, width, height, s->sizes[BA_WHOLE].stride, .weight = 1},
                 1, 1);
    vh_add_output(needs, "butteraugli_max", NULL, 0);
    vh_add_output(needs, "butteraugli_3norm", NULL, 0);
    vh_add_output(needs, "butteraugli_pnorm", NULL, 0);
    return 0;
}

static void release(void *state)
{
    free(((BaState *)state)->gains);
}

static void launch_split(const VhJob *job, BaStage stage, const BaSplitArgs *args)
{
    static const char *const kernels[BA_STAGES] = {"butteraugli_cones", "butteraugli_low",
                                                   "butteraugli_medium", "butteraugli_high",
                                                   "butteraugli_mask"};
    const int rows = stage == BA_CONES ? BA_CONE_BLOCK_ROWS : BA_BLOCK_ROWS;
    const VhDim grid = {VH_DIV_UP(args->size.width, ba_block_columns(stage)),
                        VH_DIV_UP(args->size.height, rows), 1};
    vh_launch(job, kernels[stage], grid, (VhDim){BA_THREADS, 1, 1}, args, sizeof *args);
}

static void launch_measure(const VhJob *job, const BaDistanceArgs *args)
{
    const VhDim grid = {VH_DIV_UP(args->size.width, BA_TILE_COLUMNS),
                        VH_DIV_UP(args->size.height, BA_TILE_ROWS), 1};
    vh_launch(job, "butteraugli_distances", grid, (VhDim){BA_THREADS, 1, 1}, args, sizeof *args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    vh_butteraugli_run(state, job, &(BaPasses){vh_make_light_gpu, launch_split, launch_measure});
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const BaSize size = ((const BaState *)state)->sizes[BA_WHOLE];
    const BaSums *sums = results;
    double norms[BA_NORMS];
    for (int norm = 0; norm < BA_NORMS; norm++) {
        const int power = 3 << norm;
        double sum = 0;
        for (int octave = 0; octave < BA_OCTAVES; octave++)
            sum += ldexp((double)sums->powers[octave][norm],
                         power * (octave + BA_LOWEST_OCTAVE) - BA_FRACTION_BITS);
        norms[norm] = pow(sum / ((double)size.width * size.height), 1.0 / power);
    }
    double *outputs = record;
    outputs[0] = vh_bits_float(sums->largest);
    outputs[1] = norms[0];
    outputs[2] = (norms[0] + norms[1] + norms[2]) / BA_NORMS;
}

static const VhKeyMeaning meanings[] = {
    {"butteraugli_max", VH_HIGH_IS_BAD, VH_KEY_HEADLINE,
     "The most visible difference. It is noticed from about 1."},
    {"butteraugli_3norm", VH_HIGH_IS_BAD, VH_KEY_HEADLINE,
     "Visible difference over the whole picture, from 0."},
    {"butteraugli", VH_HIGH_IS_BAD, VH_KEY_DETAIL,
     "Visible difference, with more weight on the worst parts."},
    {0},
};

const VhMetric vh_metric_butteraugli = {
    .name = "butteraugli",
    .meanings = meanings,
    .has_map = true,
    .sees_colour = true,
    .options = options,
    .state_size = sizeof(BaState),
    .setup = setup,
    .release = release,
    .run_cpu = VH_CPU_VARIANTS(vh_butteraugli_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
