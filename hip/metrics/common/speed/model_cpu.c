/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fits SpEED's model. Every sum keeps libvmaf's order; the vectors run across separate sums. */
#include <math.h>
#include <string.h>

#include "metrics/common/filters/float_lines.h"
#include "metrics/common/speed/model.h"

enum {
    N = SPEED_ORDER,
    LANES = 8, /* a window's row, and three samples that are dropped */
    PADDED = VH_ALIGN_UP(N, LANES),
    WINDOW_BATCH = 64,
    BLOCK_BATCH = 64,
};

typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef double Doubles
    __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));

/* The whole blocks of a plane, less its local mean. */
typedef struct Detail {
    const float *samples; /* LANES more can be read after the last */
    int width, height;
    ptrdiff_t stride;
} Detail;

static Detail subtract_local_mean(const SpeedShape *shape, const float *plane, float *room)
{
    const int width = shape->width, height = shape->height / SPEED_BLOCK * SPEED_BLOCK;
    const ptrdiff_t stride = vh_float_stride(width);
    float *end = room + (ptrdiff_t)width * height, *columns = end + VH_MAX_TAPS;
    memset(end, 0, LANES * sizeof *end);
    for (int y = 0; y < height; y++) {
        const float *lines[VH_MAX_TAPS] = {0};
        for (int k = 0; k < shape->n_taps; k++)
            lines[k] = plane + vh_mirror(y - shape->n_taps / 2 + k, shape->height) * stride;
        float *out = room + (ptrdiff_t)y * width;
        vh_filter_lines(columns, lines, width, shape->taps, shape->n_taps);
        vh_filter_along(out, columns, width, shape->taps, shape->n_taps);
        for (int x = 0; x < width; x++)
            out[x] = plane[y * stride + x] - out[x];
    }
    return (Detail){room, width / SPEED_BLOCK * SPEED_BLOCK, height, width};
}

/* The statistics cover a 5x5 window at every position, not just the blocks. */
static int n_windows(Detail detail)
{
    return (detail.width - SPEED_BLOCK + 1) * (detail.height - SPEED_BLOCK + 1);
}

static void mean_window(Doubles mean[SPEED_BLOCK], Detail detail)
{
    Floats sums[SPEED_BLOCK] = {0};
    for (int y = 0; y + SPEED_BLOCK <= detail.height; y++)
        for (int x = 0; x + SPEED_BLOCK <= detail.width; x++)
            for (int r = 0; r < SPEED_BLOCK; r++)
                sums[r] += *(const Floats *)(detail.samples + (y + r) * detail.stride + x);
    for (int r = 0; r < SPEED_BLOCK; r++)
        mean[r] = __builtin_convertvector(sums[r] / (float)n_windows(detail), Doubles);
}

/* Adds each window's outer product, in tiles that fit the registers and cover the lower half. */
static void add_products(double sums[N][PADDED], const double windows[][PADDED], int count)
{
    for (int top = 0; top < N; top += SPEED_BLOCK) {
        for (int left = 0; left < top + SPEED_BLOCK; left += LANES) {
            Doubles tile[SPEED_BLOCK];
            for (int r = 0; r < SPEED_BLOCK; r++)
                tile[r] = *(const Doubles *)&sums[top + r][left];
            for (int w = 0; w < count; w++)
                for (int r = 0; r < SPEED_BLOCK; r++)
                    tile[r] += windows[w][top + r] * *(const Doubles *)&windows[w][left];
            for (int r = 0; r < SPEED_BLOCK; r++)
                *(Doubles *)&sums[top + r][left] = tile[r];
        }
    }
}

static void measure_covariance(SpeedMatrix *covariance, Detail detail)
{
    _Alignas(64) double sums[N][PADDED] = {0}, windows[WINDOW_BATCH][PADDED] = {0};
    Doubles mean[SPEED_BLOCK];
    mean_window(mean, detail);
    int count = 0;
    for (int y = 0; y + SPEED_BLOCK <= detail.height; y++) {
        for (int x = 0; x + SPEED_BLOCK <= detail.width; x++) {
            for (ptrdiff_t r = 0; r < SPEED_BLOCK; r++) {
                const Floats row = *(const Floats *)(detail.samples + (y + r) * detail.stride + x);
                *(Doubles *)&windows[count][r * SPEED_BLOCK] =
                    __builtin_convertvector(row, Doubles) - mean[r];
            }
            if (++count == WINDOW_BATCH) {
                add_products(sums, windows, count);
                count = 0;
            }
        }
    }
    add_products(sums, windows, count);
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++)
            covariance->at[i][j] = covariance->at[j][i] = (float)(sums[i][j] / n_windows(detail));
}

/* Rows wide enough for a batch of blocks, or for two square matrices side by side. */
typedef struct Wide {
    _Alignas(64) float at[N][BLOCK_BATCH];
} Wide;

/* The sum of weights[i] times row i, from row `first` on. */
static void combine_rows(float *out, const float weights[N], const Wide *rows, int first)
{
    const float *lines[N] = {0};
    for (int i = first; i < N; i++)
        lines[i] = rows->at[i];
    vh_filter_lines(out, lines + first, BLOCK_BATCH, weights + first, N - first);
}

static float length_from(const float v[N], int first)
{
    float sum = 0;
    for (int i = first; i < N; i++)
        sum += v[i] * v[i];
    return sqrtf(sum);
}

/* Applies the Householder reflection that clears column k below the diagonal. */
static void clear_column(Wide *m, int k)
{
    float normal[N] = {0};
    for (int i = k; i < N; i++)
        normal[i] = m->at[i][k];
    normal[k] += length_from(normal, k); /* libvmaf takes the sign of a variance: always plus */
    const float length = length_from(normal, k);
    for (int i = k; i < N; i++)
        normal[i] /= length;

    const Wide before = *m;
    for (int i = k; i < N; i++) {
        float reflection[N];
        for (int j = 0; j < N; j++)
            reflection[j] = -2 * normal[i] * normal[j];
        reflection[i] += 1;
        combine_rows(m->at[i], reflection, &before, k);
    }
}

/* rotation * covariance = triangle */
typedef struct Factors {
    SpeedMatrix rotation;
    Wide triangle;
} Factors;

static bool factorise(Factors *factors, const SpeedMatrix *covariance)
{
    Wide beside_identity = {0};
    for (int i = 0; i < N; i++) {
        memcpy(beside_identity.at[i], covariance->at[i], sizeof covariance->at[i]);
        beside_identity.at[i][N + i] = 1;
    }
    Wide reduced = beside_identity;
    for (int k = 0; k < N - 1; k++)
        clear_column(&reduced, k);

    for (int i = 0; i < N; i++) {
        memcpy(factors->rotation.at[i], &reduced.at[i][N], sizeof factors->rotation.at[i]);
        combine_rows(factors->triangle.at[i], factors->rotation.at[i], &beside_identity, 0);
        if (fabsf(factors->triangle.at[i][i]) < SPEED_EPSILON)
            return false;
    }
    return true;
}

/* b' inverse(covariance) b / N, for each column b. */
static void batch_variances(float *variances, int count, const Factors *factors, const Wide *blocks)
{
    Wide solution;
    for (int i = N - 1; i >= 0; i--) {
        const float *triangle = factors->triangle.at[i];
        float rest[BLOCK_BATCH];
        combine_rows(rest, factors->rotation.at[i], blocks, 0);
        for (int k = i + 1; k < N; k++)
            for (int b = 0; b < BLOCK_BATCH; b++)
                rest[b] -= solution.at[k][b] * triangle[k];
        for (int b = 0; b < BLOCK_BATCH; b++)
            solution.at[i][b] = rest[b] / triangle[i];
    }
    float sums[BLOCK_BATCH] = {0};
    for (int i = 0; i < N; i++)
        for (int b = 0; b < BLOCK_BATCH; b++)
            sums[b] += solution.at[i][b] * blocks->at[i][b] / N;
    memcpy(variances, sums, count * sizeof *sums);
}

static void block_variances(float *variances, const Factors *factors, Detail detail)
{
    Wide blocks = {0};
    int count = 0;
    for (int y = 0; y < detail.height; y += SPEED_BLOCK) {
        for (int x = 0; x < detail.width; x += SPEED_BLOCK) {
            const float *corner = detail.samples + y * detail.stride + x;
            for (int i = 0; i < N; i++)
                blocks.at[i][count] = corner[i / SPEED_BLOCK * detail.stride + i % SPEED_BLOCK];
            if (++count == BLOCK_BATCH) {
                batch_variances(variances, count, factors, &blocks);
                variances += count;
                count = 0;
            }
        }
    }
    batch_variances(variances, count, factors, &blocks);
}

bool VH_CPU_NAME(vh_speed_fit)(SpeedModel *model, const SpeedShape *shape, const float *plane,
                               float *room)
{
    const Detail detail = subtract_local_mean(shape, plane, room);
    SpeedMatrix covariance;
    measure_covariance(&covariance, detail);
    vh_speed_eigenvalues(model->eigenvalues, &covariance);
    for (int i = 0; i < N; i++)
        if (model->eigenvalues[i] < SPEED_EPSILON)
            return false;

    Factors factors;
    if (!factorise(&factors, &covariance))
        return false;
    block_variances(model->variances, &factors, detail);
    return true;
}
