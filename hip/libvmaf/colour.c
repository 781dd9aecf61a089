/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/colour.h"

#include "base/c_locale.h"

typedef struct Tag {
    const char *name;
    int meaning;
} Tag;

/* By libvmaf's numbers, less one. */
static const Tag ranges[] = {{"tv", false}, {"pc", true}};
static const Tag primaries[] = {
    {"bt709", VH_PRIMARIES_709}, {"bt2020", VH_PRIMARIES_2020}, {"smpte432", VH_PRIMARIES_P3}};
static const Tag transfers[] = {{"bt709", VH_CURVE_GAMMA_2_4}, {"smpte2084", VH_CURVE_PQ}};
static const Tag matrices[] = {
    {"bt709", VH_MATRIX_709}, {"bt2020nc", VH_MATRIX_2020}, {"ictcp", VH_MATRIX_ICTCP}};

bool vh_colour_is_whole(const VmafColor *colour)
{
    return colour->range - 1U < VH_COUNT(ranges) && colour->primaries - 1U < VH_COUNT(primaries) &&
           colour->trc - 1U < VH_COUNT(transfers) && colour->matrix - 1U < VH_COUNT(matrices);
}

VhColour vh_colour_meaning(const VmafColor *colour)
{
    return (VhColour){
        .full_range = ranges[colour->range - 1].meaning,
        .matrix = matrices[colour->matrix - 1].meaning,
        .curve = transfers[colour->trc - 1].meaning,
        .primaries = primaries[colour->primaries - 1].meaning,
    };
}

void vh_colour_tags(char tags[VH_COLOUR_TAGS_SIZE], const VmafColor *colour)
{
    vh_snprintf(tags, VH_COLOUR_TAGS_SIZE, "range=%s:matrix=%s:transfer=%s:primaries=%s",
                ranges[colour->range - 1].name, matrices[colour->matrix - 1].name,
                transfers[colour->trc - 1].name, primaries[colour->primaries - 1].name);
}
