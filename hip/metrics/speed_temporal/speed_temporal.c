/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SpEED on the change in luma since the frame before. */
#include "metrics/common/speed/speed.h"

static const VhOption options[] = {
    SPEED_SHARED_OPTIONS,
    {SPEED_OPTION("use_ref_diff", "urd", use_ref_diff, BOOL)},
    {0},
};

static const char *const features[] = {"Speed_temporal_feature_speed_temporal_score", NULL};

/* The first frame has none. Its results stay flat, which scores 0. */
static bool luma_changes(const void *state, const VhJob *job, VhFloatSource *sources)
{
    const SpeedState *s = state;
    sources[0] = vh_sample_source(job->reference[1].plane[0], s->depth, VH_CENTRED);
    sources[0].minus = job->reference[0].plane[0];
    sources[1] = vh_sample_source(job->distorted[1].plane[0], s->depth, VH_CENTRED);
    sources[1].minus = (s->use_ref_diff ? job->reference : job->distorted)[0].plane[0];
    return sources[0].plane.data != NULL;
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    SpeedState *s = state;
    if (s->ceiling != SPEED_CEILING)
        vh_message(messages, VMAFHIP_WARNING,
                   "speed_temporal: as in libvmaf, speed_max_val changes the key but does not "
                   "limit the score");
    s->depth = geometry->depth;
    s->sources = luma_changes;
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->reference_history = needs->distorted_history = 1;
    vh_add_output(needs, "speed_temporal", features[0], 0);
    const VhPrescaleInput input = {"speed_temporal", "luma", geometry->width[0],
                                   geometry->height[0], SPEED_LEAST_SIDE};
    return vh_speed_setup(s, input, 1, needs, messages);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    float score;
    vh_speed_score(state, results, 0, local, &score);
    *(double *)record = score;
}

static const VhKeyMeaning meanings[] = {
    {"speed_temporal", VH_HIGH_IS_BAD, VH_KEY_DETAIL, "Change of local entropy in time."},
    {0},
};

const VhMetric vh_metric_speed_temporal = {
    .name = "speed_temporal",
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
