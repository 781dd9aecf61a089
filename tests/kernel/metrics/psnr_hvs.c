/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS one block at a time, with every term added to one float. */
#include <math.h>
#include <stdlib.h>

#include "kernel/harness.h"
#include "metrics/psnr_hvs/sensitivity.h"

typedef struct Block {
    int at[8][8];
} Block;

/* One lifting step: slot[to] = keep * slot[to] + sign * (slot[from] scaled). */
typedef struct Lift {
    int to, keep, sign, from;
    int factor; /* WHOLE, HALF (towards zero) or a rounded fraction of 2^15 */
} Lift;

enum { WHOLE = -1, HALF = -2 };

/* Slots are numbered by the sample that they start with. */
static const Lift lifts[] = {
    {7, -1, 1, 0, WHOLE}, {0, 1, -1, 7, HALF},  {1, 1, 1, 6, WHOLE},  {6, 1, -1, 1, HALF},
    {5, -1, 1, 2, WHOLE}, {2, 1, -1, 5, HALF},  {3, 1, 1, 4, WHOLE},  {4, -1, 1, 3, HALF},
    {0, 1, 1, 3, HALF},   {3, -1, 1, 0, WHOLE}, {2, -1, 1, 1, HALF},  {1, -1, 1, 2, WHOLE},
    {0, 1, -1, 1, 13573}, {1, 1, 1, 0, 23170},  {0, 1, -1, 1, 13573}, {3, 1, -1, 2, 21895},
    {2, 1, 1, 3, 30274},  {3, 1, -1, 2, 21895}, {5, 1, 1, 6, 19195},  {6, 1, 1, 5, 23170},
    {5, 1, -1, 6, 29956}, {4, -1, 1, 6, HALF},  {6, 1, -1, 4, WHOLE}, {5, -1, 1, 7, HALF},
    {7, 1, -1, 5, WHOLE}, {4, 1, 1, 7, 3227},   {7, 1, -1, 4, 6393},  {4, 1, 1, 7, 3227},
    {6, 1, 1, 5, 9940},   {5, 1, -1, 6, 18205}, {6, 1, 1, 5, 9940},
};
static const int slot_of_frequency[8] = {0, 7, 2, 5, 1, 6, 3, 4};

static int scaled(int value, int factor)
{
    if (factor == WHOLE)
        return value;
    return factor == HALF ? value / 2 : (int)(((int64_t)value * factor + 16384) >> 15);
}

/* The DCT of each column becomes a row. */
static Block transform_and_transpose(Block in)
{
    Block out;
    for (int x = 0; x < 8; x++) {
        for (const Lift *lift = lifts; lift < lifts + VH_COUNT(lifts); lift++)
            in.at[lift->to][x] = lift->keep * in.at[lift->to][x] +
                                 lift->sign * scaled(in.at[lift->from][x], lift->factor);
        for (int frequency = 0; frequency < 8; frequency++)
            out.at[x][frequency] = in.at[slot_of_frequency[frequency]][x];
    }
    return out;
}

/* A square's unbiased variance times its area. */
static float scatter(const Block *block, int left, int top, int side)
{
    const int area = side * side;
    float mean = 0, squares = 0;
    for (int i = 0; i < area; i++) {
        const int sample = block->at[top + i / side][left + i % side];
        mean += (float)sample / (float)area;
    }
    for (int i = 0; i < area; i++) {
        const int sample = block->at[top + i / side][left + i % side];
        squares += ((float)sample - mean) * ((float)sample - mean);
    }
    return squares * ((float)area / (float)(area - 1));
}

static float sensitivity(int plane, int u, int v)
{
    return u > v ? hvs_sensitivity[plane][u][v] : hvs_sensitivity[plane][v][u];
}

static float masking(int plane, int u, int v)
{
    return (float)pow(sensitivity(plane, u, v) * 0.3885746225901003, 2);
}

/* Returns how much error the block hides. */
static float analyse(PlainPlane picture, int plane, int left, int top, Block *spectrum)
{
    Block block;
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
            block.at[y][x] = picture.data[(top + y) * picture.stride + left + x];
    *spectrum = transform_and_transpose(transform_and_transpose(block));

    const float whole = scatter(&block, 0, 0, 8);
    const float quarters = scatter(&block, 0, 0, 4) + scatter(&block, 0, 4, 4) +
                           scatter(&block, 4, 0, 4) + scatter(&block, 4, 4, 4);
    float energy = 0;
    for (int i = 1; i < 64; i++) {
        const int coefficient = spectrum->at[i / 8][i % 8];
        energy += (float)(coefficient * coefficient) * masking(plane, i % 8, i / 8);
    }
    return whole > 0 ? sqrtf(energy * (quarters / whole)) / 32 : 0;
}

static float mean_error(PlainPlane first, PlainPlane second, int plane)
{
    float sum = 0;
    int count = 0;
    for (int top = 0; top + 8 <= first.height; top += 7) {
        for (int left = 0; left + 8 <= first.width; left += 7) {
            Block a, b;
            const float hidden =
                fmaxf(analyse(first, plane, left, top, &a), analyse(second, plane, left, top, &b));
            for (int i = 0; i < 64; i++, count++) {
                const int u = i % 8, v = i / 8;
                float error = (float)abs(a.at[v][u] - b.at[v][u]);
                if (i > 0)
                    error = fmaxf(error - hidden / masking(plane, u, v), 0);
                error *= sensitivity(plane, u, v);
                sum += error * error;
            }
        }
    }
    return sum / (float)count;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const PlainFrame *pictures = &clip->frames[frame];
    const float peak = (float)((1 << clip->geometry.depth) - 1);
    double error[4];
    for (int p = 0; p < 3; p++)
        error[p] = mean_error(pictures->reference[p], pictures->distorted[p], p) / (peak * peak);
    error[3] = 0.8 * error[0] + 0.1 * (error[1] + error[2]);
    for (int i = 0; i < 4; i++)
        outputs[i] = -10 * log10(error[i]);
    return 4;
}

static bool takes(const PlainClip *clip)
{
    const VhGeometry *geometry = &clip->geometry;
    return geometry->n_planes == 3 && geometry->depth <= 12 && geometry->width[1] >= 8 &&
           geometry->height[1] >= 8;
}

static const char *const options[] = {"", NULL};

const PlainC plain_c_psnr_hvs = {
    .metric = "psnr_hvs", .options = options, .takes = takes, .score = score};
