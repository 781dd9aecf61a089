/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/registration.h"

#include <math.h>

#include "compute/job.h"

/* The unknowns are a shift and a stretch for each axis. */
enum { N = 4, MARGIN = 2, LEAST_SIDE = 8, BLOCKS = 16 };

/* Neighbours' errors are alike, so that there are fewer samples than it seems. */
#define ERROR_FACTOR 4.0
#define NOISE 0.02
/* In steps of 8 bits: by so much an overlay differs from what it covers. */
#define OVERLAY 24

typedef struct Window {
    int from[2], size[2];     /* in the distorted image */
    uint32_t covered[BLOCKS]; /* a bit for each block that lies under a logo or a subtitle */
} Window;

static int side_of(const VhImage *image, int axis)
{
    return axis ? image->height : image->width;
}

static Window common_window(const VhImage images[2], const VhArea lit[2], const VhPlacement *p)
{
    Window window = {0};
    for (int axis = 0; axis < 2; axis++) {
        const int count = side_of(&images[VH_DISTORTED], axis);
        const double from = fmax(lit[VH_DISTORTED].from[axis],
                                 (lit[VH_REFERENCE].from[axis] - p->offset[axis]) / p->scale[axis]);
        const double to = fmin(lit[VH_DISTORTED].to[axis],
                               (lit[VH_REFERENCE].to[axis] - p->offset[axis]) / p->scale[axis]);
        window.from[axis] = (int)lround(fmin(from, 1) * count) + MARGIN;
        window.size[axis] = (int)lround(fmax(to, 0) * count) - MARGIN - window.from[axis];
    }
    return window;
}

/* Where the middle of a distorted sample lies among the reference's samples. */
static float position(const VhImage images[2], const VhPlacement *p, int axis, int at)
{
    const int count = side_of(&images[VH_REFERENCE], axis);
    const double share = p->scale[axis] * (at + 0.5) / side_of(&images[VH_DISTORTED], axis);
    return (float)fmin(fmax((share + p->offset[axis]) * count - 0.5, 0), count - 1.001);
}

static void warp(const VhImage images[2], const VhPlacement *p, const Window *w, VhImage *warped)
{
    float *columns = vh_image_row(warped, warped->height - 1);
    for (int x = 0; x < w->size[0]; x++)
        columns[x] = position(images, p, 0, w->from[0] + x);
    for (int y = 0; y < w->size[1]; y++) {
        const float at = position(images, p, 1, w->from[1] + y), down = at - (float)(int)at;
        const float *above = vh_image_row(&images[VH_REFERENCE], (int)at);
        const float *below = above + images[VH_REFERENCE].width;
        float *row = vh_image_row(warped, y);
        for (int x = 0; x < w->size[0]; x++) {
            const int i = (int)columns[x];
            const float left = above[i] + down * (below[i] - above[i]);
            const float right = above[i + 1] + down * (below[i + 1] - above[i + 1]);
            row[x] = left + (columns[x] - (float)i) * (right - left);
        }
    }
}

static int block_start(const Window *w, int axis, int block)
{
    return block * w->size[axis] / BLOCKS;
}

static float block_difference(const VhImage *distorted, const Window *w, const VhImage *warped,
                              int column, int row)
{
    float sum = 0, count = 0;
    for (int y = block_start(w, 1, row); y < block_start(w, 1, row + 1); y++) {
        for (int x = block_start(w, 0, column); x < block_start(w, 0, column + 1); x++) {
            sum += vh_image_row(distorted, w->from[1] + y)[w->from[0] + x] -
                   vh_image_row(warped, y)[x];
            count++;
        }
    }
    return sum / fmaxf(count, 1);
}

/* A few blocks that differ by far more than the rest. A misplaced picture has many. */
static void find_overlays(const VhImage *distorted, Window *w, const VhImage *warped)
{
    uint32_t found[BLOCKS + 2] = {0};
    int count = 0;
    for (int row = 0; row < BLOCKS; row++) {
        for (int column = 0; column < BLOCKS; column++) {
            const bool differs =
                fabsf(block_difference(distorted, w, warped, column, row)) > OVERLAY;
            found[row + 1] |= (uint32_t)differs << column;
            count += differs;
        }
    }
    for (int row = 0; row < BLOCKS && count <= BLOCKS * BLOCKS / 12; row++) {
        const uint32_t near = found[row] | found[row + 1] | found[row + 2];
        w->covered[row] = near | near << 1 | near >> 1;
    }
}

/* Gives the next run of a row that no overlay covers, from *block on. False after the last. */
static bool next_run(const Window *w, int y, int *block, int *first, int *end)
{
    const uint32_t covered = w->covered[y * BLOCKS / w->size[1]];
    while (*block < BLOCKS && covered >> *block & 1)
        ++*block;
    *first = block_start(w, 0, *block);
    while (*block < BLOCKS && !(covered >> *block & 1))
        ++*block;
    *end = block_start(w, 0, *block);
    return *first < *end || *block < BLOCKS;
}

/* Gives the warped reference the other's brightness and contrast. Returns the variance that is
 * left. */
static double match_levels(const VhImage *distorted, const Window *w, const VhImage *warped)
{
    double count = 1e-9, ours = 0, theirs = 0, our_squares = 0, their_squares = 0, products = 0;
    for (int y = 0; y < w->size[1]; y++) {
        const float *a = vh_image_row(distorted, w->from[1] + y) + w->from[0],
                    *b = vh_image_row(warped, y);
        for (int block = 0, x, end; next_run(w, y, &block, &x, &end);)
            for (; x < end; x++) {
                count++;
                ours += a[x];
                theirs += b[x];
                our_squares += (double)a[x] * a[x];
                their_squares += (double)b[x] * b[x];
                products += (double)a[x] * b[x];
            }
    }
    const double covariance = fmax(products - ours * theirs / count, 0);
    const double gain = covariance / (their_squares - theirs * theirs / count + NOISE * count);
    const float offset = (float)((ours - gain * theirs) / count);
    for (int y = 0; y < w->size[1]; y++)
        for (int x = 0; x < w->size[0]; x++)
            vh_image_row(warped, y)[x] = (float)gain * vh_image_row(warped, y)[x] + offset;
    return NOISE + fmax(our_squares - ours * ours / count - gain * covariance, 0) / count;
}

typedef struct Sums {
    double normal[N][N], right[N];
    double ours, theirs, both; /* of the gradients' products */
} Sums;

/* From -1 at the window's first edge to 1 at its last. */
static double lever(const Window *w, int axis, double at)
{
    return 2 * at / w->size[axis] - 1;
}

/* A sample that differs by far more than most, as under a logo, counts for little. */
static Sums gather(const VhImage *distorted, const Window *w, const VhImage *warped, double misfit)
{
    const ptrdiff_t our_row = distorted->width, their_row = warped->width;
    Sums s = {0};
    for (int y = 1; y + 1 < w->size[1]; y++) {
        const float *a = vh_image_row(distorted, w->from[1] + y) + w->from[0],
                    *b = vh_image_row(warped, y);
        const double v = lever(w, 1, y + 0.5);
        for (int block = 0, first, end; next_run(w, y, &block, &first, &end);)
            for (int x = VH_MAX(first, 1); x < VH_MIN(end, w->size[0] - 1); x++) {
                const double ax = a[x + 1] - a[x - 1], ay = a[x + our_row] - a[x - our_row];
                const double bx = b[x + 1] - b[x - 1], by = b[x + their_row] - b[x - their_row];
                const double error = a[x] - b[x], weight = 1 / (1 + error * error / (9 * misfit));
                const double dx = (ax + bx) / 4, dy = (ay + by) / 4;
                const double slopes[N] = {dx, dx * lever(w, 0, x + 0.5), dy, dy * v};
                for (int i = 0; i < N; i++) {
                    s.right[i] += weight * slopes[i] * error;
                    for (int k = 0; k < N; k++)
                        s.normal[i][k] += weight * slopes[i] * slopes[k];
                }
                s.ours += weight * (ax * ax + ay * ay);
                s.theirs += weight * (bx * bx + by * by);
                s.both += weight * (ax * bx + ay * by);
            }
    }
    return s;
}

/* In place, by Gauss and Jordan. The matrix is positive definite. */
static void invert(double m[N][N])
{
    for (int i = 0; i < N; i++) {
        const double pivot = m[i][i];
        m[i][i] = 1;
        for (int k = 0; k < N; k++)
            m[i][k] /= pivot;
        for (int row = 0; row < N; row++) {
            const double factor = row == i ? 0 : m[row][i];
            m[row][i] -= factor;
            for (int k = 0; k < N; k++)
                m[row][k] -= factor * m[i][k];
        }
    }
}

/* Sets the errors and moves the placement. Returns the largest move, in samples. */
static double improve(VhFit *fit, Sums *s, const VhImage *distorted, const Window *w)
{
    double moves[N] = {0}, largest = 0;
    for (int i = 0; i < N; i++)
        s->normal[i][i] += fit->misfit;
    invert(s->normal);
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            moves[i] += s->normal[i][k] * s->right[k];
    for (int axis = 0, i = 0; axis < 2; axis++, i += 2) {
        const int count = side_of(distorted, axis);
        const double first = lever(w, axis, -w->from[axis]),
                     last = lever(w, axis, count - w->from[axis]);
        const double shift = fmax(fmin(moves[i], 2), -2), stretch = fmax(fmin(moves[i + 1], 2), -2);
        const double unit = fit->placement.scale[axis] / count;
        const double variance =
            s->normal[i][i] + s->normal[i + 1][i + 1] + 2 * fabs(s->normal[i][i + 1]);
        fit->errors[axis] = ERROR_FACTOR * sqrt(variance * fit->misfit) * unit;
        fit->placement.offset[axis] += (shift + first * stretch) * unit;
        fit->placement.scale[axis] += (last - first) * stretch * unit;
        largest = fmax(largest, fabs(shift) + fabs(stretch));
    }
    return largest;
}

VhFit vh_register(VhPixels *pixels, const VhImage images[2], const VhArea lit[2],
                  VhPlacement placement, int n_iterations)
{
    const VhImage *distorted = &images[VH_DISTORTED];
    const VhFit none = {placement, .misfit = INFINITY, .errors = {1, 1}};
    VhImage warped = vh_image_alloc(pixels, distorted->width, distorted->height + 1);
    VhFit fit = none;
    for (int i = 0; i < VH_MAX(n_iterations, 1) && !pixels->status; i++) {
        Window w = common_window(images, lit, &fit.placement);
        if (VH_MIN(w.size[0], w.size[1]) < LEAST_SIDE || images[VH_REFERENCE].width < 2 ||
            images[VH_REFERENCE].height < 2) {
            fit = none;
            break;
        }
        warp(images, &fit.placement, &w, &warped);
        find_overlays(distorted, &w, &warped);
        fit.misfit = match_levels(distorted, &w, &warped);
        Sums sums = gather(distorted, &w, &warped, fit.misfit);
        fit.agreement = sums.both / sqrt(sums.ours * sums.theirs + NOISE);
        if (improve(&fit, &sums, distorted, &w) < 0.02)
            break;
    }
    if (!n_iterations)
        fit.placement = placement;
    vh_image_free(&warped);
    return fit;
}
