/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SpEED on each of the two chroma planes. */
#include "metrics/common/speed/speed.h"

static const VhOption options[] = {
    SPEED_SHARED_OPTIONS,
    {SPEED_OPTION("weight_var_mode", "wvm", weight_mode, INT), .max = 6},
    {0},
};

static const char *const features[] = {
    "Speed_chroma_feature_speed_chroma_u_score",
    "Speed_chroma_feature_speed_chroma_v_score",
    "Speed_chroma_feature_speed_chroma_uv_score",
    NULL,
};

static bool chroma_planes(const void *state, const VhJob *job, VhFloatSource *sources)
{
    const SpeedState *s = state;
    for (int p = 1; p < 3; p++) {
        *sources++ = vh_sample_source(job->reference[0].plane[p], s->depth, VH_CENTRED);
        *sources++ = vh_sample_source(job->distorted[0].plane[p], s->depth, VH_CENTRED);
    }
    return true;
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    if (geometry->n_planes == 1)
        return vh_fail(messages, -ENOTSUP, "speed_chroma needs chroma planes, and gray has none");
    SpeedState *s = state;
    s->depth = geometry->depth;
    s->sources = chroma_planes;
    needs->reference_planes = needs->distorted_planes = VH_CHROMA;
    vh_add_output(needs, "speed_chroma_u", features[0], 0);
    vh_add_output(needs, "speed_chroma_v", features[1], 0);
    vh_add_output(needs, "speed_chroma_uv", features[2], 0);
    const VhPrescaleInput input = {"speed_chroma", "chroma", geometry->width[1],
                                   geometry->height[1], SPEED_LEAST_SIDE};
    return vh_speed_setup(s, input, 2, needs, messages);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    const SpeedState *s = state;
    float scores[3];
    const bool has_u = vh_speed_score(s, results, 0, local, &scores[0]);
    const bool has_v = vh_speed_score(s, results, 1, local, &scores[1]);
    /* A plane without a score does not pull the mean down. */
    scores[2] = (scores[0] + scores[1]) / (has_u && has_v ? 2.F : 1.F);
    for (int i = 0; i < 3; i++)
        ((double *)record)[i] = scores[i] < s->ceiling ? scores[i] : s->ceiling;
}

static const VhKeyMeaning meanings[] = {
    {"speed_chroma", VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Change of local entropy in colour."},
    {0},
};

const VhMetric vh_metric_speed_chroma = {
    .name = "speed_chroma",
    .meanings = meanings,
    .options = options,
    .features = features,
    .state_size = sizeof(SpeedState),
    .setup = setup,
    .release = vh_speed_release,
    .run_cpu = VH_CPU_VARIANTS(vh_speed_cpu),
    .run_gpu = vh_speed_gpu,
    .reduce = reduce,
};
