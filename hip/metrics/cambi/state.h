/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_CAMBI_STATE_H
#define VH_METRICS_CAMBI_STATE_H

#include <stdio.h>

#include "metrics/cambi/cambi.h"
#include "metrics/metric.h"

typedef struct CambiState {
    double cambi_max_val, topk, cambi_topk, tvi_threshold, cambi_vis_lum_threshold;
    int enc_width, enc_height, enc_bitdepth, src_width, src_height;
    int window_size, max_log_contrast, cambi_high_res_speedup;
    const char *heatmaps_path, *eotf, *cambi_eotf;
    bool full_ref;

    int n_views;
    size_t values_at; /* in the scratch buffer, behind the pixels */
    CambiConstants *constants;

    /* With heatmaps_path. */
    size_t placed_at;  /* in the CPU's scratch buffer: the values in their pixels' order */
    size_t samples_at; /* in the results */
    double heat_gain;
    FILE *heatmaps[CAMBI_SCALES];
} CambiState;

/* The CPU's pieces of work. */
enum {
    CAMBI_BAND_ROWS = 64,
    CAMBI_TILE_COLUMNS = 512,
    CAMBI_TILE_ROWS = 272,
    CAMBI_LANES = 16, /* by how much a loop may overshoot */
    CAMBI_TILE_STRIDE = CAMBI_TILE_COLUMNS + CAMBI_LANES,
    CAMBI_PREPARE_LINES = 20, /* of 16-bit entries, in a thread's own buffer */
};

static inline int cambi_line_length(const CambiView *view)
{
    return VH_ALIGN_UP(view->width, CAMBI_ROW_STEP) + CAMBI_ROW_STEP;
}

/* The levels that take part in any value. */
static inline int cambi_counted_levels(const CambiConstants *constants)
{
    return constants->highest - constants->lowest + 1 + 2 * constants->reach;
}

static inline CambiArgs cambi_args(const CambiState *s, const VhJob *job, int view)
{
    const CambiConstants *constants = job->constants;
    return (CambiArgs){
        .luma = (view ? job->reference : job->distorted)[0].plane[0],
        .constants = constants,
        .view = &constants->views[view],
        .pixels = job->scratch,
        .values = (float *)((char *)job->scratch + s->values_at),
        .pools = (CambiPool *)job->results + (ptrdiff_t)view * CAMBI_SCALES,
    };
}

static inline CambiHeatArgs cambi_heat_args(const CambiState *s, const VhJob *job,
                                            const float *values)
{
    return (CambiHeatArgs){values, (uint16_t *)((char *)job->results + s->samples_at),
                           s->constants->views[0].scales[CAMBI_SCALES].start, s->heat_gain};
}

/* The first n_digits of the smallest pooled key. Takes the keys above those off `wanted`. */
static inline uint32_t cambi_cut_prefix(const CambiPool *pool, int n_digits, uint32_t *wanted)
{
    uint32_t prefix = 0;
    for (int digit = 0; digit < n_digits; digit++)
        prefix = prefix * CAMBI_BINS + cambi_cut(pool->bins[digit], CAMBI_BINS, wanted);
    return prefix;
}

/* Fills in what depends on the eye and the display. */
int vh_cambi_fill_visibility(const CambiState *s, CambiConstants *constants,
                             const VmafHipMessages *messages);

/* The files of heatmaps_path. A frame's record holds their samples behind its scores. */
typedef struct CambiRecord {
    double outputs[3];
    uint16_t samples[];
} CambiRecord;
void vh_cambi_set_up_heatmaps(CambiState *s, VhNeeds *needs);
int vh_cambi_open_heatmaps(void *state, bool is_later_rung, const VmafHipMessages *messages);
void vh_cambi_pack_heatmaps(const CambiState *s, const void *results, CambiRecord *record);
int vh_cambi_write_heatmaps(const void *state, const VhWindow *window,
                            const VmafHipMessages *messages);
void vh_cambi_close_heatmaps(CambiState *s);

/* The columns that one block of the rate kernel takes. */
int vh_cambi_rate_columns(int window);
VhRun vh_cambi_gpu;

VH_CPU_DECLARE(VhRun, vh_cambi_cpu);
/* Tasks on a band of the first scale, and of scale `pass`. Their context is a CambiArgs. */
VH_CPU_DECLARE(VhTask, vh_cambi_mark_band);
VH_CPU_DECLARE(VhTask, vh_cambi_despeckle_band);

#endif
