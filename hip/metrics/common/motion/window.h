/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What motion and float_motion share: their options, and the scores that span several frames. */
#ifndef VH_METRICS_COMMON_MOTION_WINDOW_H
#define VH_METRICS_COMMON_MOTION_WINDOW_H

#include "metrics/metric.h"

typedef struct VhMotionOptions {
    bool force_zero, five_frame_window, moving_average;
    double blend_factor, blend_offset, fps_weight, max_val;
} VhMotionOptions;

/* For the option table of a state that begins with a VhMotionOptions. */
#define VH_MOTION_OPTION(field, short_name, ...)                                                   \
    {.name = "motion_" #field,                                                                     \
     .alias = (short_name),                                                                        \
     .offset = offsetof(VhMotionOptions, field),                                                   \
     .in_key = true,                                                                               \
     __VA_ARGS__}

#define VH_MOTION_SHARED_OPTIONS                                                                   \
    VH_MOTION_OPTION(force_zero, "force_0", .type = VH_OPTION_BOOL),                               \
        VH_MOTION_OPTION(blend_factor, "mbf", .type = VH_OPTION_DOUBLE, .initial = 1, .max = 1),   \
        VH_MOTION_OPTION(blend_offset, "mbo", .type = VH_OPTION_DOUBLE, .initial = 40,             \
                         .max = 1000),                                                             \
        VH_MOTION_OPTION(fps_weight, "mfw", .type = VH_OPTION_DOUBLE, .initial = 1, .max = 5),     \
        VH_MOTION_OPTION(max_val, "mmxv", .type = VH_OPTION_DOUBLE, .initial = 10000,              \
                         .max = 10000)

/* How many frames lie between the two that are compared. */
static inline int vh_motion_distance(const VhMotionOptions *options)
{
    return options->five_frame_window ? 2 : 1;
}

/* Asks for the neighbours, and for a record of one double: the frame's weighted difference. */
void vh_motion_needs(const VhMotionOptions *options, unsigned planes, VhNeeds *needs);

/* The picture that the job's reference is compared with. NULL: the difference is 0. */
const VhPicture *vh_motion_earlier(const VhMotionOptions *options, const VhJob *job);

typedef struct VhMotionScores {
    double motion, motion2, motion3;
} VhMotionScores;

VhMotionScores vh_motion_scores(const VhMotionOptions *options, const VhWindow *window);

#endif
