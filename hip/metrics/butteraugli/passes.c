/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of Butteraugli's passes, and the planes of scratch memory that each reads and writes.
 */
#include <string.h>

#include "metrics/butteraugli/state.h"

/*
 * The first planes are named for what they hold in the end. A plane is used again once its readers
 * are done, but never by a pass that reads it.
 */
enum { ACTIVITY = BA_LINE_BANDS, LOW_ERROR, DETAIL_ERROR, SPARE };
enum { GAPS = 0, N_PLANES = SPARE + 6 };

typedef struct Route {
    uint8_t in[BA_MOST_INPUTS], error, out[BA_MOST_OUTPUTS];
} Route;

#define FOUR(first) (first), (first) + 1, (first) + 2, (first) + 3
#define FIVE(first) FOUR(first), (first) + 4
static const Route routes[BA_STAGES] = {
    [BA_CONES] = {.out = {FIVE(SPARE)}},
    [BA_LOW] = {.in = {FIVE(SPARE)}, .out = {FOUR(GAPS + BA_HIGH_X), SPARE + 5, LOW_ERROR}},
    [BA_MEDIUM] = {.in = {FOUR(GAPS + BA_HIGH_X), SPARE + 5},
                   .out = {FOUR(DETAIL_ERROR), GAPS + BA_MEDIUM_X, GAPS + BA_MEDIUM_Y, ACTIVITY}},
    [BA_HIGH] = {.in = {FOUR(DETAIL_ERROR)},
                 .error = ACTIVITY,
                 .out = {FOUR(GAPS + BA_HIGH_X), SPARE + 3, SPARE + 4, SPARE + 5}},
    [BA_MASK] = {.in = {SPARE + 3, SPARE + 4}, .error = SPARE + 5, .out = {ACTIVITY, DETAIL_ERROR}},
};

static size_t plane_floats(BaSize size)
{
    return (size_t)size.stride * size.height;
}

/*
 * The half size is scored between the whole size's cones and its low stage. Its light and its
 * planes fit where the whole size has nothing yet, unless the picture is so narrow that rows are
 * mostly padding. Its distances come last.
 */
typedef struct Memory {
    size_t half_light, half_planes, half_distances, end; /* in floats */
} Memory;

static Memory memory_of(const BaState *s)
{
    const size_t whole = plane_floats(s->sizes[BA_WHOLE]), half = plane_floats(s->sizes[BA_HALF]);
    const size_t borrowed = (BA_MOST_INPUTS + N_PLANES) * half, end = N_PLANES * whole;
    const size_t start = borrowed <= SPARE * whole ? 0 : end;
    const size_t distances = VH_MAX(end, start + borrowed);
    return (Memory){start, start + BA_MOST_INPUTS * half, distances, distances + half};
}

/* With alpha, the first background's distances follow, and then the light. */
size_t vh_butteraugli_scratch_size(const BaState *state, const VhGeometry *geometry)
{
    const size_t for_alpha =
        plane_floats(state->sizes[BA_WHOLE]) * sizeof(float) + 2 * vh_light_size(geometry);
    return memory_of(state).end * sizeof(float) + (vh_has_alpha(geometry) ? for_alpha : 0);
}

static float *plane_at(const BaState *s, const VhJob *job, int size, int plane)
{
    return (float *)job->scratch + (size == BA_HALF ? memory_of(s).half_planes : 0) +
           plane * plane_floats(s->sizes[size]);
}

static BaSplitArgs split_args(const BaState *s, const VhJob *job, int size, BaStage stage)
{
    const Route *route = &routes[stage];
    const float *gains = (const float *)job->constants + s->gains_at[size][stage];
    BaSplitArgs args = {
        .size = s->sizes[size],
        .error = plane_at(s, job, size, route->error),
        .column_gains = gains,
        .row_gains = gains + s->sizes[size].stride,
    };
    memcpy(args.taps, s->taps[stage], sizeof args.taps);
    for (int i = 0; i < BA_MOST_INPUTS; i++)
        args.in[i] = plane_at(s, job, size, route->in[i]);
    for (int i = 0; i < BA_MOST_OUTPUTS; i++)
        args.out[i] = plane_at(s, job, size, route->out[i]);
    return args;
}

static BaSplitArgs cone_args(const BaState *s, const VhJob *job, int size)
{
    float *half_light = (float *)job->scratch + memory_of(s).half_light;
    BaSplitArgs args = split_args(s, job, size, BA_CONES);
    args.white = (float)s->intensity_target;
    args.halved = size + 1 < s->n_sizes ? half_light : NULL;
    args.halved_size = s->sizes[BA_HALF];
    for (int i = 0; i < BA_MOST_INPUTS; i++)
        args.in[i] = size == BA_HALF
                         ? half_light + i * plane_floats(args.size)
                         : vh_light_plane(job, i < 3 ? VH_REFERENCE : VH_DISTORTED, i % 3).data;
    return args;
}

static void score(const BaState *state, const VhJob *job, const BaPasses *passes,
                  const float *least)
{
    for (int size = 0; size < state->n_sizes; size++) {
        const BaSplitArgs args = cone_args(state, job, size);
        passes->split(job, BA_CONES, &args);
    }
    float *half_distances = (float *)job->scratch + memory_of(state).half_distances;
    for (int size = state->n_sizes - 1; size >= 0; size--) {
        for (BaStage stage = BA_LOW; stage < BA_STAGES; stage++) {
            const BaSplitArgs args = split_args(state, job, size, stage);
            passes->split(job, stage, &args);
        }
        const BaDistanceArgs args = {
            .size = state->sizes[size],
            .gaps = plane_at(state, job, size, GAPS),
            .low_error = plane_at(state, job, size, LOW_ERROR),
            .detail_error = plane_at(state, job, size, DETAIL_ERROR),
            .halved = state->n_sizes > 1 ? half_distances : NULL,
            .halved_stride = state->sizes[BA_HALF].stride,
            .sums = size == BA_WHOLE ? job->results : NULL,
            .least = size == BA_WHOLE ? least : NULL,
            .terms = size == BA_WHOLE ? job->terms : NULL,
        };
        passes->measure(job, &args);
    }
}

/* As in libjxl, a pixel has the larger of its distances on black and on white. */
void vh_butteraugli_run(const BaState *state, const VhJob *job, const BaPasses *passes)
{
    if (!vh_has_alpha(job->geometry)) {
        score(state, job, passes, NULL);
        return;
    }
    float *on_black = (float *)job->scratch + memory_of(state).end;
    float *room = on_black + plane_floats(state->sizes[BA_WHOLE]);
    VhJob black = vh_light_on_background(job, passes->make_light, 0, VH_HDR_WHITE, room);
    black.results = (BaSums *)job->results + 1;
    black.terms = on_black;
    score(state, &black, passes, NULL);
    const VhJob white = vh_light_on_background(job, passes->make_light, 1, VH_HDR_WHITE, room);
    score(state, &white, passes, on_black);
}
