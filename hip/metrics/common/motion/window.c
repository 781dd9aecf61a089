/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/motion/window.h"

#include <math.h>

void vh_motion_needs(const VhMotionOptions *options, unsigned planes, VhNeeds *needs)
{
    const int distance = vh_motion_distance(options);
    needs->reference_planes = planes;
    needs->record_size = sizeof(double);
    if (options->force_zero)
        return;
    needs->every_frame = true;
    needs->reference_history = distance;
    needs->look_back = distance - 1 + options->moving_average;
    needs->look_ahead = distance;
}

const VhPicture *vh_motion_earlier(const VhMotionOptions *options, const VhJob *job)
{
    const VhPicture *earlier = &job->reference[vh_motion_distance(options)];
    return !options->force_zero && earlier->plane[0].data ? earlier : NULL;
}

/* NULL for a frame that does not exist, or is too early to have one to compare with. */
static const double *difference_at(const VhMotionOptions *options, const VhWindow *window,
                                   int offset)
{
    return window->frame + offset < vh_motion_distance(options) ? NULL
                                                                : vh_window_at(window, offset);
}

/* The lesser of the differences that end and that start at a frame, or the one that exists. */
static double lesser_difference(const VhMotionOptions *options, const VhWindow *window, int offset)
{
    const double *own = difference_at(options, window, offset);
    const double *before = difference_at(options, window, offset + 1 - vh_motion_distance(options));
    const double *after = difference_at(options, window, offset + 1);
    if (!own)
        return 0;
    if (!after)
        return *own;
    return before ? fmin(*before, *after) : *after;
}

/* What lies above blend_offset counts only by blend_factor. */
static double blended(const VhMotionOptions *options, const VhWindow *window, int offset)
{
    double motion = lesser_difference(options, window, offset);
    const int64_t to_first = vh_motion_distance(options) - window->frame;
    if (offset < to_first) { /* the opening frames borrow the first difference */
        const double *first = vh_window_at(window, (int)to_first);
        motion = first ? *first : 0;
    }
    const double factor = options->blend_factor;
    return fmin(motion * factor + (1 - factor) * fmin(options->blend_offset, motion),
                options->max_val);
}

VhMotionScores vh_motion_scores(const VhMotionOptions *options, const VhWindow *window)
{
    const double *own = difference_at(options, window, 0);
    if (options->force_zero)
        return (VhMotionScores){0};
    VhMotionScores scores = {
        .motion = own ? fmin(*own, options->max_val) : 0,
        .motion2 = fmin(lesser_difference(options, window, 0), options->max_val),
        .motion3 = blended(options, window, 0),
    };
    if (options->moving_average && own)
        scores.motion3 = (scores.motion3 + blended(options, window, -1)) / 2;
    return scores;
}
