/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/doctor/clip.h"

#include <errno.h>
#include <stdlib.h>

/* Samples are drawn at 16 bits, in which this is one step of 8. */
enum { LEVEL = 256 };

static int noise(uint32_t x, uint32_t y, uint32_t seed, int amplitude)
{
    uint32_t hash = (x * 0x9e3779b1U) ^ (y * 0x85ebca6bU) ^ (seed * 0xc2b2ae35U);
    hash = (hash ^ (hash >> 15)) * 0x2c1b3c6dU;
    hash = (hash ^ (hash >> 13)) * 0x297a2d39U;
    return (int)((hash >> 8) % (2U * amplitude + 1)) - amplitude;
}

static int triangle(int position, int period)
{
    return abs(position % period * 2 - period) * LEVEL / period;
}

/* On the left, a dark ramp that the distortion turns into bands. Then moving, blocky texture. */
static int sample(int x, int y, int width, int plane, int frame, bool distorted)
{
    if (plane == 0 && x < width / 3) {
        const int ramp = 24 * LEVEL + (x + y / 2 + 5 * frame) % 512 * 24;
        return distorted ? ramp / LEVEL * LEVEL : ramp + noise(x, y, frame, LEVEL / 2);
    }
    const int u = x + frame * (frame + 2);
    const int v = y + frame;
    const int shapes = 50 * LEVEL + 70 * triangle(u + v / 3, 41 + 6 * plane) +
                       50 * triangle(v, 29) + noise(u / 9, v / 7, plane, 25 * LEVEL);
    const int grain = noise(u, v, plane + 3, 12 * LEVEL);
    return distorted ? shapes + grain / 2 + noise(x / 8, y / 8, frame + 6, 6 * LEVEL)
                     : shapes + grain;
}

/* Returns the end of what it has filled. */
static char *draw(Clip *clip, char *to, int frame, bool distorted)
{
    const VhGeometry *g = &clip->geometry;
    VmafHipFrame *picture = distorted ? &clip->distorted[frame] : &clip->reference[frame];
    const int bytes = g->depth > 8 ? 2 : 1;
    for (int plane = 0; plane < g->n_planes; plane++) {
        picture->data[plane] = to;
        picture->linesize[plane] = g->width[plane] * bytes;
        for (int y = 0; y < g->height[plane]; y++) {
            for (int x = 0; x < g->width[plane]; x++, to += bytes) {
                const int value = sample(x, y, g->width[plane], plane, frame, distorted);
                if (bytes == 2)
                    *(uint16_t *)to = value >> (16 - g->depth);
                else
                    *(uint8_t *)to = value >> 8;
            }
        }
    }
    return to;
}

static VhGeometry geometry_of(const ClipFormat *format)
{
    const VmafHipFormat *s = &format->samples;
    VhGeometry geometry = vh_geometry(s->width, s->height, s->depth, s->chroma);
    const bool hdr = format->curve == VH_CURVE_PQ || format->curve == VH_CURVE_HLG;
    geometry.colour[0] = geometry.colour[1] = (VhColour){
        .matrix = hdr ? VH_MATRIX_2020 : VH_MATRIX_709,
        .curve = format->curve,
        .primaries = hdr ? VH_PRIMARIES_2020 : VH_PRIMARIES_709,
    };
    geometry.frame_rate = format->frame_rate;
    return geometry;
}

int clip_generate(Clip *clip, const ClipFormat *format)
{
    const size_t most_samples = (size_t)format->samples.width * format->samples.height * 3;
    *clip = (Clip){
        .format = format->samples,
        .geometry = geometry_of(format),
        .memory = calloc(2 * CLIP_FRAMES * most_samples, sizeof(uint16_t)),
    };
    char *to = clip->memory;
    if (!to)
        return -ENOMEM;
    for (int frame = 0; frame < CLIP_FRAMES; frame++)
        to = draw(clip, draw(clip, to, frame, true), frame, false);
    return 0;
}
