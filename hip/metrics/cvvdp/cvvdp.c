/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ColorVideoVDP, by Mantiuk, Hanji, Ashraf, Asano and Chapiro: the options and the set-up. */
#include <math.h>

#include "metrics/cvvdp/sensitivity.h"
#include "metrics/cvvdp/state.h"

enum { HIGHEST_RATE = 8 * (CVVDP_MAX_PAIRS - 1), LEAST_SIDE = 4 };
_Static_assert(2 * (CVVDP_MAX_PAIRS - 1) == VH_MAX_HISTORY, "the filter's frames are all kept");

#define DISPLAY(field) .name = #field, .offset = offsetof(CvvdpState, options.field)
static const VhOption options[] = {
    {DISPLAY(display), .type = VH_OPTION_STRING},
    {DISPLAY(resolution), .type = VH_OPTION_STRING},
    {DISPLAY(size), .type = VH_OPTION_DOUBLE, .min = 0.1, .max = 10000},
    {DISPLAY(distance), .type = VH_OPTION_DOUBLE, .min = 0.01, .max = 1000},
    {DISPLAY(peak), .type = VH_OPTION_DOUBLE, .min = 1, .max = 10000},
    {DISPLAY(contrast), .type = VH_OPTION_DOUBLE, .min = 2, .max = 1e9},
    {DISPLAY(ambient), .type = VH_OPTION_DOUBLE, .initial = -1, .max = 100000},
    {.name = "fps",
     .offset = offsetof(CvvdpState, fps),
     .type = VH_OPTION_DOUBLE,
     .min = 0.001,
     .max = HIGHEST_RATE},
    {0},
};

/* With a rate of 0, that of an image, which has no transient channel. */
static CvvdpFilter make_filter(const CvvdpDisplay *display, int side, double rate)
{
    const int reach = vh_cvvdp_filter_reach(rate);
    CvvdpFilter filter = {.n_pairs = reach + 1};
    for (int i = 0; i < 9; i++)
        filter.to_opponents.at[i] = (float)(display->to_opponents[side][i / 3][i % 3] *
                                            display->peak / pow(CVVDP_TOP_CODE, 4));
    for (int c = 0; c < (rate > 0 ? CVVDP_CHANNELS : CVVDP_TRANSIENT); c++) {
        const double *mix = display->to_opponents[side][c == CVVDP_TRANSIENT ? 0 : c];
        double sum = 0;
        for (int pair = 0; pair <= reach; pair++) {
            const double weight = vh_cvvdp_filter_weight(rate, c, reach - pair);
            filter.weights[pair][c] = (float)(pair < reach ? weight : weight / 2);
            sum += 2.0 * filter.weights[pair][c];
        }
        filter.black[c] = (float)(sum * display->black * (mix[0] + mix[1] + mix[2]));
    }
    return filter;
}

/* In cycles a degree. */
static double band_frequency(const CvvdpDisplay *display, int band)
{
    return display->pixels_a_degree / 2 * (band ? ldexp(0.3228, 1 - band) : 1);
}

/* They end after the first that is as low as 0.2 cycles a degree, or when the picture does. */
static int count_bands(const CvvdpDisplay *display, int shorter_side)
{
    int count = 1;
    while (band_frequency(display, count - 1) > 0.2 && LEAST_SIDE << count <= shorter_side)
        count++;
    return count;
}

/* A level that is too small to mirror is not blurred. */
static void make_blur(CvvdpLevel *level)
{
    const bool blurs = VH_MIN(level->width, level->height) > CVVDP_BLUR_REACH;
    double sum = 0;
    for (int at = -CVVDP_BLUR_REACH; at <= CVVDP_BLUR_REACH; at++)
        sum += exp(-at * at / 18.0);
    for (int at = 0; at <= CVVDP_BLUR_REACH; at++)
        level->blur[at] = (float)(blurs ? exp(-at * at / 18.0) / sum : at == 0);
}

static void tabulate_level(CvvdpState *s, int index)
{
    CvvdpSensitivity *table = s->pyramid.levels[index].sensitivity;
    const double gain = index ? 2 : 1;
    if (index == s->pyramid.n_bands)
        vh_cvvdp_tabulate(table, 0.1, (const double[]){1, 1, 1, 1});
    else
        vh_cvvdp_tabulate(table, band_frequency(&s->display, index),
                          (const double[]){gain, 1.45 * gain, gain, gain});
}

static size_t count_floats(const CvvdpLevel *level, int rows)
{
    return (size_t)CVVDP_PLANES * level->stride * rows;
}

/* Level 0 comes last in the scratch, since a GPU keeps only a strip of it. */
static void lay_out_pyramid(CvvdpState *s, int width, int height, VhNeeds *needs)
{
    CvvdpPyramid *pyramid = &s->pyramid;
    CvvdpLevel *finest = pyramid->levels;
    pyramid->n_bands = count_bands(&s->display, VH_MIN(width, height));
    for (int i = 0, n_blocks = 0; i <= pyramid->n_bands; i++) {
        CvvdpLevel *level = &pyramid->levels[i];
        level->width = VH_DIV_UP(width, 1 << i);
        level->height = VH_DIV_UP(height, 1 << i);
        level->stride = i < pyramid->n_bands ? VH_ALIGN_UP(level->width, 32) : level->width;
        level->first_block = n_blocks;
        n_blocks +=
            VH_DIV_UP(level->width, CVVDP_BLOCK_COLUMNS) * VH_DIV_UP(level->height, CVVDP_SUM_ROWS);
        if (i > 0 && i < pyramid->n_bands) {
            level->offset = finest->offset;
            finest->offset += count_floats(level, level->height);
        }
        make_blur(level);
        tabulate_level(s, i);
    }
    const CvvdpLevel *last = &pyramid->levels[pyramid->n_bands];
    const int strip_rows = VH_MIN(CVVDP_STRIP_ROWS + 2 * CVVDP_STRIP_MARGIN, height);
    needs->cpu_scratch_size = sizeof(float) * (finest->offset + count_floats(finest, height));
    needs->gpu_scratch_size = sizeof(float) * (finest->offset + count_floats(finest, strip_rows));
    needs->results_size = sizeof(CvvdpResults) + sizeof(float) * count_floats(last, last->height);
    needs->derived_size = sizeof(uint16_t) * 3 * finest->stride * height;
}

static void describe_map(CvvdpPyramid *pyramid, VhMapRecipe *map)
{
    _Static_assert((int)CVVDP_MAX_LEVELS <= (int)VH_MAX_LAYERS, "a layer for each level");
    *map = (VhMapRecipe){.fourth_root = true, .brightest = 400, .root_scale = true};
    for (int i = 0; i <= pyramid->n_bands; i++) {
        CvvdpLevel *level = &pyramid->levels[i];
        const VhLayer layer = {0, level->width, level->height, level->stride, .weight = 1};
        level->layer = vh_add_layer(map, layer, 1 << i, 1 << i);
    }
}

static int check_video(const VhGeometry *geometry, double rate, const VmafHipMessages *messages)
{
    if (VH_MIN(geometry->width[0], geometry->height[0]) < LEAST_SIDE)
        return vh_fail(messages, -ENOTSUP, "cvvdp needs at least %dx%d pixels, not %dx%d",
                       LEAST_SIDE, LEAST_SIDE, geometry->width[0], geometry->height[0]);
    if (!(rate > 0))
        return vh_fail(messages, -ENOTSUP,
                       "cvvdp needs the frame rate, and the video has none. Name it, as in "
                       "feature='name=cvvdp\\:fps=30'");
    if (rate > HIGHEST_RATE)
        return vh_fail(messages, -ENOTSUP,
                       "cvvdp takes up to %d frames a second, not %g. If the rate varies, name the "
                       "usual one, as in feature='name=cvvdp\\:fps=30'",
                       HIGHEST_RATE, rate);
    return 0;
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    static const VhDerivation show = {NULL, VH_CPU_VARIANTS(vh_cvvdp_show_cpu), vh_cvvdp_show_gpu};
    CvvdpState *s = state;
    const double rate = s->fps > 0 ? s->fps : geometry->frame_rate;
    int status = check_video(geometry, rate, messages);
    if (status == 0)
        status = vh_cvvdp_choose_display(&s->display, &s->options, geometry->colour, messages);
    if (status < 0)
        return status;
    for (int side = 0; side < 2; side++) {
        s->video[side] = make_filter(&s->display, side, rate);
        s->image[side] = make_filter(&s->display, side, 0);
    }
    lay_out_pyramid(s, geometry->width[0], geometry->height[0], needs);
    describe_map(&s->pyramid, &needs->map);

    needs->reference_planes = needs->distorted_planes = VH_LUMA | VH_CHROMA;
    needs->derivation = &show;
    needs->long_history = 2 * vh_cvvdp_filter_reach(rate);
    needs->constants = &s->pyramid;
    needs->constants_size = sizeof s->pyramid;
    needs->local_size = sizeof(CvvdpLines);
    needs->record_size = sizeof(CvvdpRecord);
    needs->n_totals = CVVDP_TOTALS;
    needs->aggregates[needs->n_aggregates++] = "cvvdp";
    needs->advice = *s->display.mismatch ? s->display.mismatch : NULL;
    vh_add_output(needs, "cvvdp", NULL, 0);
    return 0;
}

static const VhKeyMeaning meanings[] = {
    {"cvvdp", VH_HIGH_IS_GOOD, VH_KEY_HEADLINE,
     "Visible harm to detail, colour and motion on a given display, in JOD. 10 is none."},
    {0},
};

const VhMetric vh_metric_cvvdp = {
    .name = "cvvdp",
    .meanings = meanings,
    .has_map = true,
    .sees_colour = true,
    .needs_rate = true,
    .has_long_history = true,
    .options = options,
    .state_size = sizeof(CvvdpState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_cvvdp_cpu),
    .run_gpu = vh_cvvdp_gpu,
    .reduce = vh_cvvdp_reduce,
    .finalize = vh_cvvdp_finalize,
    .add_totals = vh_cvvdp_add_totals,
    .aggregate = vh_cvvdp_aggregate,
};
