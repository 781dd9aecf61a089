/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

const char *const pattern_names[] = {"scene",    "noise",     "bands",    "extremes",
                                     "opposite", "identical", "sharpened"};

/* Not through malloc, which a test may have told to fail. */
static void *allocate(size_t size)
{
    void *memory = aligned_alloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static double uniform(uint64_t *seed)
{
    return next_random(seed) / 4294967296.0;
}

static double wave(int at, int period)
{
    return fabs(2.0 * (at % period) / period - 1) - 0.5;
}

/* Values from 0 to 1: the reference's, then the distorted one's. */
static void draw(Pattern pattern, int x, int y, int frame, uint64_t *seed, double values[2])
{
    const int u = x + 3 * frame + frame * frame % 5, v = y + frame;
    const bool textured = (u / 23 + v / 19) % 3;
    const double scene = 0.5 + 0.4 * wave(u + v / 3, 97) + 0.3 * wave(v + u * u / 211, 41) +
                         (textured ? 0.12 * uniform(seed) + 0.1 * wave(u + 2 * v, 7) : 0);
    switch (pattern) {
    case PATTERN_NOISE:
        values[0] = uniform(seed);
        values[1] = uniform(seed);
        break;
    case PATTERN_BANDS:
        values[0] = 0.13 + 0.08 * wave(u + v / 2, 640) + (textured ? 0 : 0.002 * uniform(seed));
        values[1] = floor(values[0] * 255) / 255;
        break;
    case PATTERN_EXTREMES:
        values[0] = textured ? uniform(seed) < 0.5 : (u / 4 + v / 4) % 2;
        values[1] = uniform(seed) < 0.1 || v / 16 % 3 == 1 ? 1 - values[0] : values[0];
        break;
    case PATTERN_OPPOSITE:
        values[0] = 1 - frame % 2;
        values[1] = frame % 2;
        break;
    case PATTERN_IDENTICAL:
        values[0] = values[1] = scene;
        break;
    case PATTERN_SHARPENED:
        values[0] = scene;
        values[1] = 0.5 + (scene - 0.5) * 1.4;
        break;
    default:
        values[0] = scene;
        values[1] = round(scene * 40) / 40 + 0.02 * (uniform(seed) - 0.5);
        break;
    }
}

static int stored_size(int luma_size, int shift)
{
    return VH_DIV_UP(luma_size, 1 << shift);
}

static void make_planes(PlainFrame *pair, const VhGeometry *geometry, int p, int frame,
                        Pattern pattern, uint64_t *seed)
{
    const int columns = stored_size(geometry->width[0], p ? geometry->chroma_shift_x : 0);
    const int rows = stored_size(geometry->height[0], p ? geometry->chroma_shift_y : 0);
    const size_t count = (size_t)columns * rows;
    const double peak = (1 << geometry->depth) - 1;
    uint16_t *samples = allocate(2 * count * sizeof *samples);
    for (size_t at = 0; at < count; at++) {
        double values[2];
        draw(pattern, (int)(at % columns) + 50 * p, (int)(at / columns) + 11 * p, frame, seed,
             values);
        for (size_t side = 0; side < 2; side++)
            samples[side * count + at] =
                (uint16_t)(VH_MIN(VH_MAX(values[side], 0), 1) * peak + 0.5);
    }
    pair->reference[p] = (PlainPlane){samples, geometry->width[p], geometry->height[p], columns};
    pair->distorted[p] = pair->reference[p];
    pair->distorted[p].data += count;
}

PlainClip make_clip(VhGeometry geometry, int n_frames, Pattern pattern, uint64_t seed)
{
    PlainFrame *frames = allocate(n_frames * sizeof *frames);
    memset(frames, 0, n_frames * sizeof *frames);
    for (int frame = 0; frame < n_frames; frame++) {
        for (int p = 0; p < geometry.n_planes; p++)
            make_planes(&frames[frame], &geometry, p, frame, pattern, &seed);
    }
    return (PlainClip){geometry, n_frames, frames, ""};
}

void free_clip(PlainClip *clip)
{
    for (int frame = 0; frame < clip->n_frames; frame++) {
        for (int p = 0; p < 3; p++)
            free((void *)clip->frames[frame].reference[p].data);
    }
    free((void *)clip->frames);
}

VmafHipFormat planar_format(const VhGeometry *geometry)
{
    return (VmafHipFormat){geometry->width[0], geometry->height[0], geometry->depth, 0,
                           geometry->chroma,   VMAFHIP_PLANAR};
}

static void add_plane(PackedFrame *packed, int p, size_t row_size, int rows, Padding padding)
{
    const size_t pitch = row_size + padding.after_row;
    packed->size[p] = padding.before_plane + pitch * (rows - 1) + row_size;
    packed->memory[p] = allocate(packed->size[p]);
    memset(packed->memory[p], 0xff, packed->size[p]);
    const size_t top = padding.upside_down ? pitch * (rows - 1) : 0;
    packed->frame.data[p] = packed->memory[p] + padding.before_plane + top;
    packed->frame.linesize[p] = padding.upside_down ? -(ptrdiff_t)pitch : (ptrdiff_t)pitch;
}

PackedFrame pack_frame(const PlainPlane planes[3], int depth, const VmafHipFormat *format,
                       Padding padding)
{
    PackedFrame packed = {0};
    const VhGeometry geometry = vh_geometry(format->width, format->height, depth, format->chroma);
    const size_t sample_size = format->depth > 8 ? 2 : 1;
    for (int p = 0; p < geometry.n_planes; p++) {
        const int rows = stored_size(format->height, p ? geometry.chroma_shift_y : 0);
        const size_t step = p && format->packing != VMAFHIP_PLANAR ? 2 : 1;
        const size_t phase = step == 2 && p == (format->packing == VMAFHIP_INTERLEAVED_UV ? 2 : 1);
        const int home = step == 2 ? 1 : p;
        if (home == p)
            add_plane(&packed, p, planes[p].stride * step * sample_size, rows, padding);
        for (int y = 0; y < rows; y++) {
            uint8_t *row = (uint8_t *)packed.frame.data[home] + y * packed.frame.linesize[home];
            for (int x = 0; x < planes[p].stride; x++) {
                const uint16_t sample = planes[p].data[y * planes[p].stride + x];
                const uint16_t word = sample >> (depth - format->depth) << format->shift;
                if (sample_size == 2)
                    memcpy(row + (x * step + phase) * 2, &word, 2);
                else
                    row[x * step + phase] = (uint8_t)word;
            }
        }
    }
    return packed;
}

void free_frame(PackedFrame *packed)
{
    for (int p = 0; p < 3 && packed->memory[p]; p++) {
        explicit_bzero(packed->memory[p], packed->size[p]);
        free(packed->memory[p]);
    }
}
