/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"

typedef struct Block {
    int left, top, right, bottom;
} Block;

static int luma_at(const PlainClip *clip, int frame, int x, int y)
{
    if (frame < 0)
        return 0;
    const PlainPlane plane = clip->frames[frame].reference[0];
    return plane.data[y * plane.stride + x];
}

static int contrast(const PlainClip *clip, int frame, int x, int y, int cell)
{
    static const int filters[2][6][6] = {
        {{-1, -2, -1}, {-2, 12, -2}, {-1, -2, -1}},
        {{0, -1, -1, -1, -1, 0},
         {-1, -2, -3, -3, -2, -1},
         {-1, -3, 12, 12, -3, -1},
         {-1, -3, 12, 12, -3, -1},
         {-1, -2, -3, -3, -2, -1},
         {0, -1, -1, -1, -1, 0}},
    };
    int sum = 0;
    for (int row = 0; row < 3 * cell; row++)
        for (int column = 0; column < 3 * cell; column++)
            sum += filters[cell - 1][row][column] *
                   luma_at(clip, frame, x - cell + column, y - cell + row);
    return abs(sum);
}

static int change(const PlainClip *clip, int frame, int x, int y, int cell)
{
    int sums[3] = {0};
    for (int age = 0; age < 3; age++)
        for (int k = 0; k < cell * cell; k++)
            sums[age] += luma_at(clip, frame - age, x + k % cell, y + k / cell);
    const int latest = sums[0] - sums[1];
    return abs(clip->geometry.frame_rate >= 32 ? latest - (sums[1] - sums[2]) : latest);
}

static double weight_of(const PlainClip *clip, int frame, Block b)
{
    const int width = clip->geometry.width[0], height = clip->geometry.height[0];
    const int cell = width * height > 2048 * 1152 ? 2 : 1;
    const Block inner = {b.left ? b.left : cell, b.top ? b.top : cell,
                         b.right - (b.right == width ? cell : 0),
                         b.bottom - (b.bottom == height ? cell : 0)};
    if (inner.right <= inner.left || inner.bottom <= inner.top)
        return 1;
    double spatial = 0, temporal = 0;
    for (int y = b.top; y + cell <= b.bottom; y += cell) {
        for (int x = b.left; x + cell <= b.right; x += cell) {
            temporal += 2 * change(clip, frame, x, y, cell);
            if (x && y && x + 2 * cell <= width && y + 2 * cell <= height)
                spatial += contrast(clip, frame, x, y, cell);
        }
    }
    if (cell == 2 && inner.right - b.left <= 12)
        spatial = 0;
    const double activity = spatial / ((inner.right - inner.left) * (inner.bottom - inner.top)) +
                            temporal / ((b.right - b.left) * (b.bottom - b.top));
    return 1 / fmax(activity, pow(2, clip->geometry.depth - 6));
}

/* No block counts for more than all of its neighbours to the left, to the right and above. */
static void smooth(double *weights, int across, int down)
{
    const int count = across * down, end = count - 1 > across ? count : count - 1;
    for (int i = 0; i < end; i++) {
        const double left = i % across ? weights[i - 1] : 0;
        const double right = (i + 1) % across ? weights[i + 1] : 0;
        const double above = i >= across ? weights[i - across] : 0;
        weights[i] = fmin(weights[i], fmax(fmax(left, right), above));
    }
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const VhGeometry *g = &clip->geometry;
    const int width = g->width[0], height = g->height[0];
    const double ratio = sqrt(width * height / (3840.0 * 2160));
    const bool weighs = ratio >= 1.0 / 64;
    const int side = weighs ? 4 * (int)round(32 * ratio) : VMAFHIP_MAX_SIDE;
    const int across = VH_DIV_UP(width, side), down = VH_DIV_UP(height, side);
    double *weights = calloc((size_t)across * down, sizeof *weights);
    for (int i = 0; i < across * down; i++) {
        const int x = i % across * side, y = i / across * side;
        const Block block = {x, y, VH_MIN(x + side, width), VH_MIN(y + side, height)};
        weights[i] = weighs ? weight_of(clip, frame, block) : 1;
    }
    if (width * height <= 640 * 480)
        smooth(weights, across, down);

    for (int p = 0; p < g->n_planes; p++) {
        const PlainPlane a = clip->frames[frame].reference[p], b = clip->frames[frame].distorted[p];
        const int step_x = p ? 1 << g->chroma_shift_x : 1, step_y = p ? 1 << g->chroma_shift_y : 1;
        long double error = 0;
        double signal = 0;
        for (int y = 0; y * step_y < height; y++) {
            for (int x = 0; x * step_x < width; x++) {
                error += pow(a.data[y * a.stride + x] - b.data[y * b.stride + x], 2) *
                         weights[y * step_y / side * across + x * step_x / side];
                signal += pow((1 << g->depth) - 1, 2);
            }
        }
        const double gain = weighs ? sqrt(pow(2, 2 * g->depth - 5) / ratio) : 1;
        outputs[p] = 10 * log10(signal / round((double)error * gain));
    }
    free(weights);
    return g->n_planes;
}

const PlainC plain_c_xpsnr = {
    .metric = "xpsnr",
    .n_frames = 3,
    .frame_rate = 31.9,
    .tolerance = 1e-11,
    .score = score,
    .other_frame_rate = 32,
    /* Its cells are squares, its sides are odd, and its last blocks are narrow. */
    .large_width = 2051,
    .large_height = 1161,
};
