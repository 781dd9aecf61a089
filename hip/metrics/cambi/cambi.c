/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI, the banding index: options, the set-up for a picture size, and the final score. */
#include <math.h>
#include <stdlib.h>

#include "metrics/cambi/state.h"

#define DEFAULT_TOPK 0.6
#define FEATURE "Cambi_feature_cambi_score"

enum { MIN_SIDE = 216 };

#define FIELD(field) .name = #field, .offset = offsetof(CambiState, field)
#define NUMBER(field, short_name, kind, value, low, high)                                          \
    {FIELD(field), .alias = (short_name), .type = (kind), .initial = (value),                      \
     .min = (low), .max = (high),         .in_key = true}
#define CURVE .type = VH_OPTION_STRING, .initial_text = "bt1886", .in_key = true
static const VhOption options[] = {
    NUMBER(cambi_max_val, "cmxv", VH_OPTION_DOUBLE, 1000, 0, 1000),
    NUMBER(enc_width, "encw", VH_OPTION_INT, 0, 180, 7680),
    NUMBER(enc_height, "ench", VH_OPTION_INT, 0, 150, 7680),
    NUMBER(enc_bitdepth, "encbd", VH_OPTION_INT, 0, 6, 16),
    NUMBER(src_width, "srcw", VH_OPTION_INT, 0, 320, 7680),
    NUMBER(src_height, "srch", VH_OPTION_INT, 0, 200, 4320),
    NUMBER(window_size, "ws", VH_OPTION_INT, 65, 15, 127),
    NUMBER(topk, NULL, VH_OPTION_DOUBLE, DEFAULT_TOPK, 0.0001, 1),
    NUMBER(cambi_topk, "ctpk", VH_OPTION_DOUBLE, DEFAULT_TOPK, 0.0001, 1),
    NUMBER(tvi_threshold, "tvit", VH_OPTION_DOUBLE, 0.019, 0.0001, 1),
    NUMBER(cambi_vis_lum_threshold, "vlt", VH_OPTION_DOUBLE, 0, 0, 300),
    NUMBER(max_log_contrast, "mlc", VH_OPTION_INT, 2, 0, 5),
    NUMBER(cambi_high_res_speedup, "hrs", VH_OPTION_INT, 0, 0, 2160),
    {FIELD(heatmaps_path), .type = VH_OPTION_STRING, .adds_outputs = true},
    {FIELD(full_ref), .type = VH_OPTION_BOOL, .adds_outputs = true},
    {FIELD(eotf), CURVE},
    {FIELD(cambi_eotf), .alias = "ceot", CURVE},
    {0},
};

typedef struct Size {
    int width, height;
} Size;

/* A pair of size options counts only when both are given. */
static Size size_option(const char *prefix, Size given, Size picture,
                        const VmafHipMessages *messages)
{
    if (given.width && given.height)
        return given;
    if (given.width || given.height)
        vh_message(messages, VMAFHIP_WARNING,
                   "cambi: %s_width and %s_height have no effect unless both are given", prefix,
                   prefix);
    return picture;
}

static bool halves(const CambiState *s, Size encoded, const VmafHipMessages *messages)
{
    const int lines = s->cambi_high_res_speedup;
    if (lines == 1080 || lines == 1440 || lines == 2160)
        return encoded.width * encoded.height >= lines * 16 / 9 * lines;
    if (lines)
        vh_message(messages, VMAFHIP_WARNING,
                   "cambi: cambi_high_res_speedup=%d has no effect; use 1080, 1440 or 2160", lines);
    return false;
}

/* Nearest samples, by a position that gathers a float's rounding errors as libvmaf's does. */
static void fill_sources(uint16_t *sources, int from, int to)
{
    const float step = (float)from / (float)to;
    float position = step / 2 - 0.5F;
    for (int i = 0; i < to; i++) {
        sources[i] = (uint16_t)vh_clamp((int)((double)position + 0.5), 0, from - 1);
        position += step;
    }
}

/* libvmaf's table has nine decimal digits, which leaves some entries a bit off the nearest. */
static void fill_reciprocals(float *reciprocals, int last)
{
    double unit = 1e8;
    for (int n = 1; n <= last; n++) {
        if (unit / n < 1e8)
            unit *= 10;
        reciprocals[n] = (float)(round(unit / n) / unit);
    }
}

static void set_up_scales(CambiView *view, bool halve, double share)
{
    const int columns = vh_cambi_rate_columns(view->window);
    view->rate_rows = VH_MAX(view->window * 3 / 2, 32);
    Size size = {view->width, view->height};
    for (int i = 0; i < CAMBI_SCALES; i++) {
        if (i > 0 || halve)
            size = (Size){VH_DIV_UP(size.width, 2), VH_DIV_UP(size.height, 2)};
        CambiScale *scale = &view->scales[i];
        scale->width = size.width;
        scale->height = size.height;
        scale->stride = VH_ALIGN_UP(size.width, CAMBI_ROW_STEP);
        scale->pooled = (uint32_t)fmax(share * (size.width * size.height), 1);

        const int area = scale->stride * size.height;
        const int rate_blocks = scale->stride / columns * VH_DIV_UP(size.height, view->rate_rows);
        scale[1].start = scale->start + area;
        scale[1].first_rate_block = scale->first_rate_block + rate_blocks;
        scale[1].first_pool_block = scale->first_pool_block + VH_DIV_UP(area, CAMBI_POOL_VALUES);
    }
}

static int set_up_view(const CambiState *s, CambiView *view, Size picture, Size size,
                       const VmafHipMessages *messages)
{
    if (size.width < MIN_SIDE && size.height < MIN_SIDE)
        return vh_fail(messages, -ENOTSUP,
                       "cambi needs a width or a height of at least %d, not %dx%d", MIN_SIDE,
                       size.width, size.height);
    const bool halve = s->constants->halve;
    const int window = s->window_size * (size.width + size.height) / (3840 + 2160);
    view->window = (halve ? VH_DIV_UP(window, 2) : window) | 1;
    if (view->window > CAMBI_MAX_WINDOW)
        return vh_fail(messages, -ENOTSUP,
                       "cambi: at %dx%d the window is %d pixels wide, and the limit is %d; lower "
                       "window_size, or set cambi_high_res_speedup=2160",
                       size.width, size.height, view->window, CAMBI_MAX_WINDOW);

    int log_area = 0;
    while (1 << log_area < (size.width / 64) * (size.height / 64))
        log_area++;
    view->most_flat_unmarked = (15 + 3 * log_area) / 2;
    view->width = size.width;
    view->height = size.height;
    fill_sources(view->source_x, picture.width, size.width);
    fill_sources(view->source_y, picture.height, size.height);
    fill_reciprocals(s->constants->reciprocals, view->window * view->window);
    set_up_scales(view, halve, s->topk != DEFAULT_TOPK ? s->topk : s->cambi_topk);
    return 0;
}

static int set_up_views(const CambiState *s, Size picture, const VmafHipMessages *messages)
{
    Size encoded = size_option("enc", (Size){s->enc_width, s->enc_height}, picture, messages);
    if (encoded.width > picture.width || encoded.height > picture.height)
        encoded = picture;
    s->constants->halve = halves(s, encoded, messages);
    const int error = set_up_view(s, &s->constants->views[0], picture, encoded, messages);
    if (error || !s->full_ref)
        return error;

    const Size source = size_option("src", (Size){s->src_width, s->src_height}, picture, messages);
    if ((source.width - encoded.width) * (source.height - encoded.height) < 0)
        return vh_fail(messages, -EINVAL,
                       "cambi: the source (%dx%d) is larger than the encode (%dx%d) one way and "
                       "smaller the other",
                       source.width, source.height, encoded.width, encoded.height);
    return set_up_view(s, &s->constants->views[1], picture, source, messages);
}

static void ask_for_memory(CambiState *s, VhNeeds *needs)
{
    size_t all_scales = 0;
    size_t first_scale = 0;
    size_t local = (size_t)cambi_counted_levels(s->constants) * CAMBI_TILE_STRIDE;
    for (int i = 0; i < s->n_views; i++) {
        const CambiView *view = &s->constants->views[i];
        all_scales = VH_MAX(all_scales, view->scales[CAMBI_SCALES].start);
        first_scale = VH_MAX(first_scale, view->scales[1].start);
        local = VH_MAX(local, (size_t)CAMBI_PREPARE_LINES * cambi_line_length(view));
    }
    s->values_at = VH_ALIGN_UP(all_scales * sizeof(uint16_t), 256);
    needs->cpu_scratch_size = s->values_at + first_scale * sizeof(float);
    needs->gpu_scratch_size = s->values_at + all_scales * sizeof(float);
    needs->local_size = local * sizeof(uint16_t);
    needs->results_size = sizeof(CambiPool) * CAMBI_SCALES * s->n_views;
    needs->constants = s->constants;
    needs->constants_size = offsetof(CambiConstants, views) + sizeof(CambiView) * s->n_views;
}

static int scale_weight(int scale)
{
    return 16 >> scale;
}

/* The layers lie as the scales' values do. */
static void describe_map(const CambiConstants *constants, Size picture, VhMapRecipe *map)
{
    _Static_assert(CAMBI_ROW_STEP % VH_LAYER_ALIGN == 0, "no gap follows a layer");
    const CambiView *view = &constants->views[0];
    *map = (VhMapRecipe){.brightest = 32};
    for (int i = 0; i < CAMBI_SCALES; i++) {
        const CambiScale *scale = &view->scales[i];
        const float weight = (float)scale_weight(i) / (float)(view->window * view->window);
        const double cell = 1 << (i + constants->halve);
        vh_add_layer(map,
                     (VhLayer){0, scale->width, scale->height, scale->stride, .weight = weight},
                     cell * picture.width / view->width, cell * picture.height / view->height);
    }
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    CambiState *s = state;
    s->constants = calloc(1, sizeof *s->constants);
    if (!s->constants)
        return vh_out_of_memory(messages);
    s->n_views = s->full_ref ? 2 : 1;
    s->constants->depth = geometry->depth;
    s->constants->undither = (s->enc_bitdepth ? s->enc_bitdepth : geometry->depth) < 10;

    const Size picture = {geometry->width[0], geometry->height[0]};
    int error = vh_cambi_fill_visibility(s, s->constants, messages);
    if (!error)
        error = set_up_views(s, picture, messages);
    if (error)
        return error;
    ask_for_memory(s, needs);
    describe_map(s->constants, picture, &needs->map);
    if (s->heatmaps_path)
        vh_cambi_set_up_heatmaps(s, needs);

    needs->distorted_planes = VH_LUMA;
    vh_add_output(needs, "cambi", FEATURE, 0);
    if (s->full_ref) {
        needs->reference_planes = VH_LUMA;
        vh_add_output(needs, "cambi_source", NULL, VH_OUTPUT_PLAIN_KEY);
        vh_add_output(needs, "cambi_full_reference", NULL, VH_OUTPUT_PLAIN_KEY);
    }
    return 0;
}

static void release(void *state)
{
    vh_cambi_close_heatmaps(state);
    free(((CambiState *)state)->constants);
}

/* The mean of the largest values. Their sum is exact, and so has no order. */
static double pooled_mean(const CambiPool *pool, uint32_t pooled)
{
    VhFixedSum sum = pool->above;
    uint32_t wanted = pooled;
    const uint32_t prefix = cambi_cut_prefix(pool, CAMBI_DIGITS - 1, &wanted);
    for (int bin = CAMBI_BINS - 1; prefix && bin >= 0; bin--) {
        const uint32_t taken = VH_MIN(pool->bins[CAMBI_DIGITS - 1][bin], wanted);
        const VhFixedSum value = vh_fixed_sum(cambi_fixed(prefix * CAMBI_BINS + bin));
        for (int half = 0; half < 2; half++)
            sum.halves[half] += taken * value.halves[half];
        wanted -= taken;
    }
    return vh_fixed_sum_value(&sum, CAMBI_UNIT) / pooled;
}

static double view_score(const CambiView *view, const CambiPool *pools)
{
    double sum = 0;
    for (int i = 0; i < CAMBI_SCALES; i++)
        sum += pooled_mean(&pools[i], view->scales[i].pooled) * scale_weight(i);
    return sum / (view->window * view->window);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)local;
    const CambiState *s = state;
    const CambiPool *pools = results;
    double *outputs = record;
    const double distorted = view_score(&s->constants->views[0], pools);
    outputs[0] = fmin(distorted, s->cambi_max_val);
    if (s->heatmaps_path)
        vh_cambi_pack_heatmaps(s, results, record);
    if (!s->full_ref)
        return;
    const double source = view_score(&s->constants->views[1], pools + CAMBI_SCALES);
    outputs[1] = fmin(source, s->cambi_max_val);
    outputs[2] = fmin(fmax(distorted - source, 0), s->cambi_max_val);
}

static const VhKeyMeaning meanings[] = {
    {"cambi", VH_HIGH_IS_BAD, VH_KEY_HEADLINE, "Banding in smooth areas. It annoys from about 5."},
    {"cambi*_cmxv", VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Banding, capped as a model takes it."},
    {"cambi_source", VH_HIGH_IS_BAD, VH_KEY_HEADLINE, "Banding that the reference has already."},
    {"cambi_full_reference", VH_HIGH_IS_BAD, VH_KEY_HEADLINE, "Banding that the encode added."},
    {0},
};

const VhMetric vh_metric_cambi = {
    .name = "cambi",
    .meanings = meanings,
    .has_map = true,
    .options = options,
    .features = (const char *const[]){FEATURE, NULL},
    .state_size = sizeof(CambiState),
    .setup = setup,
    .release = release,
    .run_cpu = VH_CPU_VARIANTS(vh_cambi_cpu),
    .run_gpu = vh_cambi_gpu,
    .reduce = reduce,
    .open_files = vh_cambi_open_heatmaps,
    .write_files = vh_cambi_write_heatmaps,
};
