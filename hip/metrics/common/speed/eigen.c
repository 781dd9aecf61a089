/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Householder reduction to a tridiagonal matrix, then implicit QR steps with Wilkinson's shift.
 * A covariance can be close to singular, so each rounding reaches the score. All follow libvmaf.
 */
#include <math.h>

#include "metrics/common/speed/model.h"

enum { N = SPEED_ORDER, MAX_SWEEPS = 500 };

static float length_of(float x, float y)
{
    return sqrtf(x * x + y * y);
}

/* M = H M H for H = I - tau v v', on the rows and columns from `first` on. */
static void reflect_both_sides(SpeedMatrix *m, const float v[N], float tau, int first)
{
    float w[N] = {0};
    for (int j = first; j < N; j++)
        for (int i = first; i < N; i++)
            w[i] += tau * m->at[j][i] * v[j];
    float along = 0;
    for (int i = first; i < N; i++)
        along += w[i] * v[i];
    for (int i = first; i < N; i++)
        w[i] += -0.5F * tau * along * v[i];
    for (int i = first; i < N; i++)
        for (int j = first; j < N; j++)
            m->at[i][j] -= w[i] * v[j] + v[i] * w[j];
}

/* Folds what lies right of the diagonal in row k into its first element, and returns that. */
static float fold_row(SpeedMatrix *m, int k)
{
    const float *row = m->at[k];
    const float head = row[k + 1];
    float tail_squared = 0;
    for (int i = k + 2; i < N; i++)
        tail_squared += row[i] * row[i];
    if (tail_squared == 0)
        return head;

    const float length = length_of(head, sqrtf(tail_squared));
    const float folded = head >= 0 ? -length : length;
    float v[N] = {0};
    v[k + 1] = 1;
    for (int i = k + 2; i < N; i++)
        v[i] = row[i] / (head - folded);
    reflect_both_sides(m, v, (folded - head) / folded, k + 1);
    return folded;
}

/* A run of a tridiagonal matrix. links[i] joins diagonal[i] and diagonal[i + 1]. */
typedef struct Chain {
    float *diagonal, *links;
    int n_links;
} Chain;

static void cut_weak_links(Chain chain)
{
    for (int i = 0; i < chain.n_links; i++) {
        const float neighbours = fabsf(chain.diagonal[i]) + fabsf(chain.diagonal[i + 1]);
        if (fabsf(chain.links[i]) < SPEED_EPSILON * neighbours)
            chain.links[i] = 0;
    }
}

static float shift_for(Chain chain)
{
    const float last = chain.diagonal[chain.n_links], link = chain.links[chain.n_links - 1];
    const float half_gap = (chain.diagonal[chain.n_links - 1] - last) / 2;
    const float pull =
        half_gap == 0 ? fabsf(link) : link * (link / (fabsf(half_gap) + length_of(half_gap, link)));
    const float shift = half_gap >= 0 ? last - pull : last + pull;
    const float top = fabsf(chain.diagonal[0]) + fabsf(chain.links[0]);
    return SPEED_EPSILON * fabsf(shift) > top ? 0 : shift;
}

typedef struct Rotation {
    float cos, sin;
} Rotation;

static Rotation rotation_clearing(float kept, float cleared)
{
    if (cleared == 0)
        return (Rotation){1, 0};
    const bool steep = fabsf(cleared) > fabsf(kept);
    const float slope = steep ? -kept / cleared : -cleared / kept;
    const float larger = (float)(1 / sqrt((double)(1 + slope * slope)));
    return steep ? (Rotation){larger * slope, larger} : (Rotation){larger, larger * slope};
}

/* One QR step: the shift raises a bulge at the top, and rotations chase it out at the bottom. */
static void sweep(Chain chain)
{
    float *diagonal = chain.diagonal, *links = chain.links;
    float kept = diagonal[0] - shift_for(chain), bulge = links[0];
    for (int i = 0; i < chain.n_links; i++) {
        const Rotation turn = rotation_clearing(kept, bulge);
        const float c = turn.cos, s = turn.sin;
        if (i > 0)
            links[i - 1] = c * kept - s * bulge;

        const float upper = diagonal[i], link = links[i], lower = diagonal[i + 1];
        const float right_top = s * upper + c * link, right_bottom = s * link + c * lower;
        diagonal[i] = c * (c * upper - s * link) + s * (s * lower - c * link);
        diagonal[i + 1] = s * right_top + c * right_bottom;
        kept = links[i] = c * right_top - s * right_bottom;
        if (i + 1 < chain.n_links) {
            bulge = -s * links[i + 1];
            links[i + 1] *= c;
        }
    }
}

void vh_speed_eigenvalues(float eigenvalues[SPEED_ORDER], const SpeedMatrix *matrix)
{
    SpeedMatrix m = *matrix;
    float links[N - 1];
    for (int k = 0; k < N - 1; k++)
        links[k] = fold_row(&m, k);
    for (int k = 0; k < N; k++)
        eigenvalues[k] = m.at[k][k];
    cut_weak_links((Chain){eigenvalues, links, N - 1});

    int end = N - 1;
    for (int sweeps = 0; sweeps < MAX_SWEEPS; sweeps++) {
        while (end > 0 && links[end - 1] == 0)
            end--;
        if (end == 0)
            return;
        int begin = end - 1;
        while (begin > 0 && links[begin - 1] != 0)
            begin--;
        const Chain unbroken = {eigenvalues + begin, links + begin, end - begin};
        sweep(unbroken);
        cut_weak_links(unbroken);
    }
}
