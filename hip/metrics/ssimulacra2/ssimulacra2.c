/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SSIMULACRA 2.1: the scales, the launches, and the step from sums to a score. */
#include <math.h>

#include "metrics/ssimulacra2/state.h"
#include "metrics/ssimulacra2/weights.h"

enum { SMALLEST_SIDE = 8 };

/* A picture with fewer scales takes the first rows, whichever channel they were fitted for. */
static const double *weights_of(const S2State *s, int plane)
{
    return s2_weights[plane % 3 * s->n_scales + plane / 3];
}

static int count_blurs(const double *weights)
{
    if (weights[S2_STRUCTURE] != 0 || weights[S2_ERRORS + S2_STRUCTURE] != 0)
        return S2_BLURS;
    for (int i = 0; i < S2_SUMS; i++) {
        if (weights[i] != 0)
            return 2;
    }
    return 0;
}

/* The last scale is the first that is too small to be halved. */
static int count_scales(int side)
{
    int count = 1;
    for (; count < S2_SCALES && side >= SMALLEST_SIDE; count++)
        side = VH_DIV_UP(side, 2);
    return count;
}

static size_t reserve(size_t *size, size_t n_floats)
{
    const size_t offset = *size / sizeof(float);
    *size += n_floats * sizeof(float);
    return offset;
}

static void lay_out_scale(S2State *s, int scale, const VhGeometry *geometry, VhNeeds *needs)
{
    const int width = VH_DIV_UP(geometry->width[0], 1 << scale);
    const int height = VH_DIV_UP(geometry->height[0], 1 << scale);
    const int stride = VH_ALIGN_UP(width, S2_STRIP);
    const size_t area = (size_t)stride * height;
    const size_t xyb = reserve(&needs->cpu_scratch_size, 6 * area);
    for (int side = 0; side < 2 && scale; side++)
        s->light[scale][side] = reserve(&needs->cpu_scratch_size, 3 * area);
    for (int c = 0; c < 3; c++) {
        s->planes[3 * scale + c] = (S2Plane){
            .width = width,
            .height = height,
            .stride = stride,
            .n_blurs = count_blurs(weights_of(s, 3 * scale + c)),
            .reference = xyb + c * area,
            .distorted = xyb + (3 + c) * area,
            .sums = reserve(&needs->results_size, (size_t)stride / S2_STRIP * S2_SUMS),
        };
    }
}

/* An error has the weights of both its norms. A plane that could never be seen gets no layer. */
static void describe_map(S2State *s, VhMapRecipe *map)
{
    *map = (VhMapRecipe){.brightest = 100, .root_scale = true};
    for (int i = 0; i < 3 * s->n_scales; i++) {
        S2Plane *plane = &s->planes[i];
        const double *weights = weights_of(s, i);
        for (int kind = 0; kind < S2_ERRORS; kind++) {
            plane->map_weights[kind] = (float)(weights[kind] + weights[S2_ERRORS + kind]);
            plane->is_mapped |= plane->map_weights[kind] > 0.01F;
        }
        const VhLayer layer = {0, plane->width, plane->height, plane->stride, .weight = 1};
        if (plane->is_mapped)
            plane->layer = vh_add_layer(map, layer, 1 << i / 3, 1 << i / 3);
    }
}

static void ask_for_light(S2State *s, const VhGeometry *geometry, VhNeeds *needs)
{
    const bool has_alpha = geometry->colour[VH_REFERENCE].has_alpha;
    if (!has_alpha && s->hdr_white == VH_HDR_WHITE) {
        needs->derivation = &vh_light;
        needs->derived_size = vh_light_size(geometry);
        return;
    }
    s->own_light = reserve(&needs->cpu_scratch_size, 2 * vh_light_size(geometry) / sizeof(float));
    if (has_alpha)
        s->second_sums = reserve(&needs->results_size, needs->results_size / sizeof(float));
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    S2State *s = state;
    const int side = VH_MIN(geometry->width[0], geometry->height[0]);
    if (side < SMALLEST_SIDE)
        return vh_fail(messages, -ENOTSUP, "ssimulacra2 needs at least %dx%d pixels, not %dx%d",
                       SMALLEST_SIDE, SMALLEST_SIDE, geometry->width[0], geometry->height[0]);
    const VhColour *colours = geometry->colour;
    const bool has_hdr = vh_is_hdr(&colours[VH_REFERENCE]) || vh_is_hdr(&colours[VH_DISTORTED]);
    /* The metric's own program, which reads only stills, has libjxl's white. */
    s->hdr_white = has_hdr && colours->of_stills ? 255 : VH_HDR_WHITE;
    if (has_hdr)
        vh_message(messages, VMAFHIP_WARNING,
                   "ssimulacra2 was not made for HDR: it takes %g cd/m2 for white, and was never "
                   "tuned on anything brighter; cvvdp was made for HDR",
                   s->hdr_white);

    s->n_scales = count_scales(side);
    for (int scale = 0; scale < s->n_scales; scale++)
        lay_out_scale(s, scale, geometry, needs);
    ask_for_light(s, geometry, needs);
    needs->gpu_scratch_size = needs->cpu_scratch_size;
    for (int i = 0; i < 3 * s->n_scales; i++) {
        S2Plane *plane = &s->planes[i];
        const size_t a_strip = s2_memories_a_strip(plane->height, plane->n_blurs);
        plane->memories = reserve(&needs->gpu_scratch_size, plane->stride / S2_STRIP * a_strip);
    }
    describe_map(s, &needs->map);
    needs->local_size = sizeof(float) * S2_LOCAL_FLOATS * (s->planes[0].stride + S2_STRIP);
    needs->constants = s->planes;
    needs->constants_size = sizeof s->planes;
    needs->reference_planes = needs->distorted_planes = VH_LUMA | VH_CHROMA;
    vh_add_output(needs, "ssimulacra2", NULL, 0);
    return 0;
}

S2Shrink vh_ssimulacra2_shrink(const S2State *s, const VhJob *job, int scale, int side)
{
    float *scratch = job->scratch;
    const S2Plane *plane = &s->planes[3 * (size_t)scale];
    const VhPlane full = vh_light_plane(job, side, 0);
    const bool is_last = scale + 1 == s->n_scales;
    return (S2Shrink){
        .light = scale ? scratch + s->light[scale][side] : full.data,
        .xyb = scratch + (side == VH_REFERENCE ? plane->reference : plane->distorted),
        .smaller = is_last ? NULL : scratch + s->light[scale + 1][side],
        .width = plane->width,
        .height = plane->height,
        .stride = plane->stride,
        .light_stride = scale ? plane->stride : full.stride,
        .smaller_stride = is_last ? 0 : plane[3].stride,
    };
}

/* The backgrounds are those of the metric's own program. The map is of the dark one. */
void vh_ssimulacra2_run(const S2State *s, const VhJob *job, VhMakeLight *make_light, VhRun *score)
{
    if (!s->second_sums && s->hdr_white == VH_HDR_WHITE) {
        score(s, job);
        return;
    }
    float *room = (float *)job->scratch + s->own_light;
    const VhJob first =
        vh_light_on_background(job, make_light, s->second_sums ? 0.1F : 0.5F, s->hdr_white, room);
    score(s, &first);
    if (!s->second_sums)
        return;
    VhJob bright = vh_light_on_background(job, make_light, 0.9F, s->hdr_white, room);
    bright.results = (float *)job->results + s->second_sums;
    bright.terms = NULL;
    score(s, &bright);
}

static void score_on_gpu(const void *state, const VhJob *job)
{
    const S2State *s = state;
    for (int scale = 0; scale < s->n_scales; scale++) {
        const S2Shrink sides[2] = {vh_ssimulacra2_shrink(s, job, scale, VH_DISTORTED),
                                   vh_ssimulacra2_shrink(s, job, scale, VH_REFERENCE)};
        const VhDim grid = {VH_DIV_UP(sides->width, 4 * S2_SHRINK_THREADS_X),
                            VH_DIV_UP(sides->height, 2 * S2_SHRINK_THREADS_Y), 2};
        vh_launch(job, "shrink", grid, (VhDim){S2_SHRINK_THREADS_X, S2_SHRINK_THREADS_Y, 1}, sides,
                  sizeof sides);
    }
    const S2Args args = {job->constants, job->scratch, job->results, job->terms};
    const VhDim block = {S2_THREADS, 1, 1};
    vh_launch(job, "walk_bands", (VhDim){s2_bands(s->planes[0].height), 3 * s->n_scales, 1}, block,
              &args, sizeof args);
    vh_launch(job, job->terms ? "map_strips" : "walk_strips",
              (VhDim){s->planes[0].stride / S2_STRIP, 3 * s->n_scales, 1}, block, &args,
              sizeof args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    vh_ssimulacra2_run(state, job, vh_make_light_gpu, score_on_gpu);
}

static double norm_of(const S2Plane *plane, const float *results, int which)
{
    double sum = 0;
    for (size_t strip = 0; strip < (size_t)plane->stride / S2_STRIP; strip++)
        sum += results[plane->sums + strip * S2_SUMS + which];
    const double mean = sum / plane->width / plane->height;
    return which < S2_ERRORS ? mean : sqrt(sqrt(mean));
}

static double score_of(const S2State *s, const float *results)
{
    double error = 0;
    for (int i = 0; i < 3 * s->n_scales; i++)
        for (int which = 0; which < S2_SUMS; which++)
            error += weights_of(s, i)[which] * norm_of(&s->planes[i], results, which);
    error *= 0.9562382616834844;
    error *= (6.248496625763138e-05 * error - 0.020884521182843837) * error + 2.326765642916932;
    return 100 - 10 * pow(error, 0.6276336467831387);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const S2State *s = state;
    double *score = record;
    *score = score_of(s, results);
    if (s->second_sums)
        *score = fmin(*score, score_of(s, (const float *)results + s->second_sums));
}

static const VhKeyMeaning meanings[] = {
    {"ssimulacra2", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE,
     "Rated quality as a still picture: 90 looks lossless, 70 is high, 50 medium."},
    {0},
};

const VhMetric vh_metric_ssimulacra2 = {
    .name = "ssimulacra2",
    .meanings = meanings,
    .has_map = true,
    .sees_colour = true,
    .state_size = sizeof(S2State),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_ssimulacra2_cpu),
    .run_gpu = run_gpu,
    .reduce = reduce,
};
