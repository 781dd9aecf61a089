/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Integer ADM: options, fixed-point formats, the launches, and the step from row sums to norms. */
#include <math.h>
#include <string.h>

#include "metrics/adm/state.h"
#include "metrics/common/adm/csf.h"

static const VhOption options[] = {
    ADM_SHARED_OPTIONS("rdh", ADM_CSF_BLEND_MAE),
    {.name = "adm_skip_aim", .type = VH_OPTION_BOOL, .offset = offsetof(AdmState, adm_skip_aim)},
    {0},
};

#define SCALE_NAMES                                                                                \
    "integer_adm_scale0", "integer_adm_scale1", "integer_adm_scale2", "integer_adm_scale3"
static const char *const keys[] = {"integer_adm2", "integer_aim", "integer_adm3", SCALE_NAMES};
static const char *const features[] = {
    "VMAF_integer_feature_adm2_score", "VMAF_integer_feature_aim_score",
    "VMAF_integer_feature_adm3_score", SCALE_NAMES,
    ADM_DEBUG_NAMES("integer_"),       NULL,
};

/* Display height times viewing distance. Below it, the fine scale's weights exceed 16 bits. */
enum { DEFAULT_LINES = 3 * 1080 };

static double lines_of(const AdmOptions *o)
{
    return o->adm_norm_view_dist * o->adm_ref_display_height;
}

/* The bits that a sum of `count` terms adds to theirs, less `spare` that there is room for. */
static int growth(int count, int spare)
{
    int bits = 0;
    while (1 << bits < count)
        bits++;
    return VH_MAX(bits - spare, 0);
}

static AdmFormat format_of(const AdmBands *bands, int scale, int depth)
{
    AdmFormat format = {
        .depth = depth,
        .across_shift = scale % 2 ? 15 : 16,
        .original_square_shift = scale == 2 ? 30 : 31,
        .original_cube_shift = scale ? growth(bands->crop.right - bands->crop.left, 0) : 0,
    };
    for (int band = 0; band < ADM_BANDS; band++) {
        const int spare = band == ADM_DIAGONAL ? 3 : 4;
        format.cube_shift[band] = growth(bands->width, scale ? 0 : spare);
    }
    return format;
}

/* False if a weight has lost its leading bits. */
static bool set_fixed_weights(AdmState *s, int scale)
{
    static const uint32_t fine_defaults[ADM_BANDS] = {36453, 36453, 49417};
    const bool defaults = scale == 0 && s->options.adm_csf_mode == ADM_CSF_WATSON &&
                          fabs(lines_of(&s->options) - DEFAULT_LINES) < 1e-8;
    bool fit = true;
    for (int band = 0; band < ADM_BANDS; band++) {
        const int fine_bits = band == ADM_DIAGONAL ? 23 : 21;
        const uint64_t weight = (uint64_t)ldexpf(s->weights[scale][band], scale ? 32 : fine_bits);
        const uint32_t kept = scale ? (uint32_t)weight : (uint16_t)weight;
        s->formats[scale].weight[band] = defaults ? fine_defaults[band] : kept;
        fit &= kept == weight;
    }
    return fit;
}

/* The score adds cube roots of sums, so a scale with a quarter of the positions counts for less. */
static void describe_map(AdmState *s, VhMapRecipe *map)
{
    static const float weights[ADM_SCALES] = {0x1p-27F, 0.63F * 0x1p-25F, 0.397F * 0x1p-23F,
                                              0.25F * 0x1p-22F};
    *map = (VhMapRecipe){.brightest = 6};
    for (int scale = s->pyramid.first_scored; scale < ADM_SCALES; scale++) {
        const AdmBox crop = s->pyramid.bands[scale].crop;
        const int width = crop.right - crop.left, height = crop.bottom - crop.top;
        const VhLayer layer = {
            0, width, height, width, crop.left, crop.top, .weight = weights[scale]};
        s->layers[scale] = vh_add_layer(map, layer, 2 << scale, 2 << scale);
    }
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    AdmState *s = state;
    const AdmOptions *o = &s->options;
    if (lines_of(o) < DEFAULT_LINES)
        return vh_fail(messages, -EINVAL,
                       "adm needs adm_norm_view_dist times adm_ref_display_height to be at least "
                       "%d, not %g; float_adm has no such limit",
                       DEFAULT_LINES, lines_of(o));
    int error = vh_adm_csf((AdmCsf)o->adm_csf_mode, o, s->weights, messages);
    if (!error)
        error = vh_adm_set_up(&s->pyramid, "adm", o, sizeof(int16_t), geometry, needs, messages);
    if (error)
        return error;

    s->first_source = geometry->depth > 8 ? ADM_FROM_16_BITS : ADM_FROM_8_BITS;
    s->gain = adm_gain(o->adm_enhn_gain_limit);
    bool fit = true;
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        s->formats[scale] = format_of(&s->pyramid.bands[scale], scale, geometry->depth);
        fit &= set_fixed_weights(s, scale) || scale < s->pyramid.first_scored;
    }
    if (!fit)
        vh_message(messages, VMAFHIP_WARNING,
                   "adm: the contrast sensitivity weights overflow, as they do in libvmaf, so the "
                   "scores mean little; lower adm_csf_scale and adm_csf_diag_scale, or use "
                   "float_adm");

    needs->local_size = ADM_LOCAL_SIZE;
    needs->results_size = (size_t)s->pyramid.first_row[ADM_SCALES] * ADM_SUMS * sizeof(uint64_t);
    vh_adm_add_outputs(o, keys, features, needs);
    describe_map(s, &needs->map);
    return 0;
}

static void launch(const AdmState *s, const VhJob *job, int scale, AdmExtra extra,
                   const AdmArgs *args)
{
    static const char *const modules[ADM_EXTRAS] = {"adm", "adm_map", "adm_pair"};
    static const char *const kernels[][ADM_EXTRAS] = {
        [ADM_FROM_8_BITS] = {"adm_scale0_8", "adm_map_scale0_8", "adm_pair_scale0_8"},
        [ADM_FROM_16_BITS] = {"adm_scale0_16", "adm_map_scale0_16", "adm_pair_scale0_16"},
        [ADM_FROM_FINE] = {"adm_scale1", "adm_map_scale1", "adm_pair_scale1"},
        [ADM_FROM_COARSE] = {"adm_scale2_3", "adm_map_scale2_3", "adm_pair_scale2_3"},
    };
    vh_launch_from(job, modules[extra], kernels[adm_source(s, scale)][extra],
                   vh_adm_grid(&args->step), (VhDim){ADM_THREADS, 1, 1}, args, sizeof *args);
}

static void run_gpu(const void *state, const VhJob *job)
{
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        AdmArgs args = adm_args(state, job, scale);
        const AdmExtra unmapped = args.fused_sums ? ADM_FUSED : ADM_ALONE;
        launch(state, job, scale, job->terms ? ADM_WITH_MAP : unmapped, &args);
        /* No kernel does both. */
        if (job->terms && args.fused_sums) {
            args = adm_fused_args(args);
            launch(state, job, scale, ADM_ALONE, &args);
        }
    }
}

/* The neg models' instance differs only in what follows the wavelet. */
static bool can_fuse(const void *state, const VhMetric *other, const void *other_state)
{
    const AdmState *s = state, *fused = other_state;
    return other->can_fuse == can_fuse && s->gain.limit != 1 && fused->gain.limit == 1 &&
           fused->adm_skip_aim == s->adm_skip_aim &&
           fused->pyramid.first_scored == s->pyramid.first_scored &&
           !memcmp(fused->formats, s->formats, sizeof s->formats);
}

/* The true sum of the reference's weighted cubes. `sums` is this band's, in the first row. */
static float original_total(const AdmState *s, int scale, int band, const uint64_t *sums)
{
    static const int fraction_bits[ADM_SCALES] = {18, 32, 27, 23};
    const AdmBox crop = s->pyramid.bands[scale].crop;
    const int n_rows = crop.bottom - crop.top;
    const int shift = scale ? growth(n_rows, 0) : growth(adm_box_size(crop), 20);
    uint64_t total = 0;
    for (ptrdiff_t row = 0; row < n_rows; row++)
        total += (sums[row * ADM_SUMS] + adm_half(shift)) >> shift;
    const int exponent = shift + s->formats[scale].original_cube_shift - fraction_bits[scale];
    return (float)(ldexp((double)total, exponent) * pow((double)s->weights[scale][band], 3));
}

/* The same for a part, whose sums are signed. */
static float part_total(const AdmState *s, int scale, int band, const uint64_t *sums)
{
    const int fraction_bits[ADM_SCALES] = {band == ADM_DIAGONAL ? 57 : 52, 45, 39, 36};
    const AdmBands *bands = &s->pyramid.bands[scale];
    const int shift = growth(bands->height, 0);
    uint64_t total = 0;
    for (ptrdiff_t row = 0; row < bands->crop.bottom - bands->crop.top; row++)
        total += (uint64_t)((int64_t)(sums[row * ADM_SUMS] + adm_half(shift)) >> shift);
    const float rounded = scale ? (float)(int64_t)total : (float)(double)(int64_t)total;
    return ldexpf(rounded, shift + s->formats[scale].cube_shift[band] - fraction_bits[scale]);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const AdmState *s = state;
    AdmNorms norms = {0};
    for (int scale = s->pyramid.first_scored; scale < ADM_SCALES; scale++) {
        const uint64_t *sums =
            (const uint64_t *)results + (size_t)s->pyramid.first_row[scale] * ADM_SUMS;
        const int positions = adm_box_size(s->pyramid.bands[scale].crop);
        const float noise = powf((float)(positions * s->options.adm_noise_weight), 1.0F / 3);
        for (int i = 0; i < ADM_SUMS; i++) {
            const int kind = i / ADM_BANDS, band = i % ADM_BANDS;
            const float total = kind == ADM_ORIGINAL ? original_total(s, scale, band, sums + i)
                                                     : part_total(s, scale, band, sums + i);
            norms.at[scale][kind] += powf(total, 1.0F / 3) + (kind == ADM_ADDED ? 0 : noise);
        }
    }
    const AdmBlend blend = {.scale_without_aim = -1, .aim_ceiling = INFINITY};
    vh_adm_outputs(&s->pyramid, &s->options, blend, &norms, record);
}

static const VhKeyMeaning meanings[] = {
    {"adm", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "The share of detail that was kept."},
    {"adm[0-9]", VH_HIGH_IS_GOOD, VH_KEY_DETAIL, "The share of detail that was kept."},
    {"adm_den", VH_NOT_A_QUALITY, VH_KEY_DETAIL, "The detail that the reference has."},
    {"aim", VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Flaws that were added, such as ringing."},
    {0},
};

const VhMetric vh_metric_adm = {
    .name = "adm",
    .meanings = meanings,
    .has_map = true,
    .options = options,
    .features = features,
    .state_size = sizeof(AdmState),
    .setup = setup,
    .run_cpu = VH_CPU_VARIANTS(vh_adm_cpu),
    .run_gpu = run_gpu,
    .can_fuse = can_fuse,
    .fuses_on_cpu = true,
    .reduce = reduce,
};
