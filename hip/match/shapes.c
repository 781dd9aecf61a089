/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/shapes.h"

#include <math.h>

#include "compute/portable.h"

/* Encoders round a side to a multiple of 2 or 16, which changes the shape by up to this share. */
#define TOLERANCE 0.02

typedef struct Shape {
    int width, height;
    double pixel; /* a sample's width over its height */
} Shape;

typedef enum Misfit { FITS, PADDED, ROTATED, BARRED } Misfit;

static Shape shape_of(const VmafHipFormat *format, const VmafHipSource *source)
{
    return (Shape){format->width, format->height,
                   source->pixel_aspect > 0 ? source->pixel_aspect : 1};
}

static double displayed(Shape shape)
{
    return shape.pixel * shape.width / shape.height;
}

static bool are_close(double a, double b)
{
    return fmax(a, b) <= (1 + TOLERANCE) * fmin(a, b);
}

static bool look_alike(Shape a, Shape b)
{
    return are_close((double)a.width / a.height, (double)b.width / b.height) ||
           are_close(displayed(a), displayed(b));
}

static bool same_size(Shape a, Shape b)
{
    return a.width == b.width && a.height == b.height;
}

static bool share_a_side(Shape a, Shape b)
{
    return a.width == b.width || a.height == b.height;
}

static Shape turned(Shape shape)
{
    return (Shape){shape.height, shape.width, 1 / shape.pixel};
}

static Misfit misfit_of(Shape ours, Shape theirs)
{
    if (same_size(ours, theirs))
        return FITS;
    if (share_a_side(ours, theirs) && are_close(ours.width, theirs.width) &&
        are_close(ours.height, theirs.height))
        return PADDED;
    if (look_alike(ours, theirs))
        return FITS;
    return look_alike(turned(ours), theirs) ? ROTATED : BARRED;
}

/* The middle of `whole` that has the shape of `other`. */
static Shape part_like(Shape whole, Shape other)
{
    const double ratio = displayed(other) / displayed(whole);

    if (share_a_side(whole, other) && other.width <= whole.width && other.height <= whole.height)
        return (Shape){other.width, other.height, whole.pixel};
    if (ratio > 1)
        whole.height = 2 * (int)VH_MAX(lrint(whole.height / ratio / 2), 1);
    else
        whole.width = 2 * (int)VH_MAX(lrint(whole.width * ratio / 2), 1);
    return whole;
}

/* Bars fill a picture out to a screen's shape. */
static bool has_screen_shape(Shape shape)
{
    return are_close(displayed(shape), 16.0 / 9) || are_close(displayed(shape), 9.0 / 16);
}

static bool reference_has_surplus(Shape ours, Shape theirs)
{
    if (share_a_side(ours, theirs))
        return theirs.width >= ours.width && theirs.height >= ours.height;
    return has_screen_shape(theirs) || !has_screen_shape(ours);
}

/* Padding lies at the right and the bottom, and bars on both sides. */
static void advise_crop(char *text, size_t size, Shape ours, Shape theirs, Misfit misfit)
{
    const bool on_reference = reference_has_surplus(ours, theirs);
    const Shape part = on_reference ? part_like(theirs, ours) : part_like(ours, theirs);
    vh_snprintf(text, size, "%s, put crop=%d:%d%s%s on the %s.",
                misfit == PADDED ? "So few lines are padding. As scaling would shift the picture"
                                 : "So do the shapes. If one has black bars",
                part.width, part.height, misfit == PADDED ? ":0:0" : "",
                (part.width | part.height) & 1 ? ":exact=1" : "",
                on_reference ? "reference" : "distorted input");
}

int vh_check_shapes(const VmafHipInputs *inputs, bool scales, const VmafHipMessages *messages)
{
    const Shape ours = shape_of(&inputs->distorted, &inputs->distorted_source);
    const Shape theirs = shape_of(&inputs->reference, &inputs->reference_source);
    const Misfit misfit = misfit_of(ours, theirs);
    char advice[200] =
        "One looks rotated: put transpose=cclock or transpose=clock on the distorted input.";
    if (same_size(ours, theirs) || (misfit == FITS && scales))
        return 0;
    if (misfit == PADDED || misfit == BARRED)
        advise_crop(advice, sizeof advice, ours, theirs, misfit);
    return vh_fail(messages, -EINVAL,
                   "The sizes differ: the distorted input is %dx%d and the reference %dx%d. %s%s "
                   "scale=%d:%d:flags=bicubic on the distorted input.",
                   ours.width, ours.height, theirs.width, theirs.height,
                   misfit == FITS ? "" : advice,
                   misfit == FITS ? "Put" : " Only if the encode really was stretched, put",
                   theirs.width, theirs.height);
}
