/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/target.h"

#include <math.h>

#include "base/c_locale.h"

const char *vh_target_suffix(char suffix[VH_TARGET_SUFFIX_SIZE], VhTarget target)
{
    vh_snprintf(suffix, VH_TARGET_SUFFIX_SIZE, "_%s%d", target.is_ictcp ? "ictcp" : "at",
                target.lines);
    return suffix;
}

double vh_screen_lines(const VhGeometry *geometry)
{
    const double width = geometry->width[0], height = geometry->height[0];
    return fmax(fmin(width, height), fmax(width, height) * 9 / 16);
}

/* As in libvmaf, the short side of ICtCp gets the display's lines, whatever the shape. */
static int scaled_side(VhTarget target, const VhGeometry *geometry, int side)
{
    const int short_side = VH_MIN(geometry->width[0], geometry->height[0]);
    const double lines = target.is_ictcp ? short_side : vh_screen_lines(geometry);
    if (lines == target.lines)
        return side;
    return 2 * (int)fmax(round((double)side * target.lines / (2 * lines)), 1);
}

bool vh_target_fits(VhTarget target, const VhGeometry *geometry)
{
    const int long_side = VH_MAX(geometry->width[0], geometry->height[0]);
    const int scaled = scaled_side(target, geometry, long_side);
    return !target.lines || scaled == long_side || scaled <= VH_WIDEST_ICTCP * target.lines;
}

VhGeometry vh_target_geometry(VhTarget target, const VhGeometry *geometry)
{
    if (!target.lines)
        return *geometry;
    VhGeometry converted = vh_geometry(scaled_side(target, geometry, geometry->width[0]),
                                       scaled_side(target, geometry, geometry->height[0]),
                                       target.is_ictcp ? 16 : geometry->depth,
                                       target.is_ictcp ? VMAFHIP_CHROMA_420 : geometry->chroma);
    converted.frame_rate = geometry->frame_rate;
    return converted;
}
