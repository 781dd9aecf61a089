/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI: which steps between 10-bit levels a viewer can see, and how much each one weighs. */
#include <math.h>
#include <string.h>

#include "metrics/cambi/state.h"

enum { BLACK = 64, WHITE = 940, TOP_LEVEL = 1023 };

/* From a signal between 0 and 1 to cd/m^2. */
typedef double Transfer(double signal);

/* ITU-R BT.1886, on a display from 0.01 to 300 cd/m^2. */
static double bt1886(double signal)
{
    const double gamma = 2.4;
    const double floor = pow(0.01, 1 / gamma);
    const double span = pow(300, 1 / gamma) - floor;
    return pow(span, gamma) * pow(signal + floor / span, gamma);
}

/* SMPTE ST 2084. */
static double pq(double signal)
{
    const double root = pow(signal, 1 / (2523.0 / 32));
    const double ratio = fmax(root - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * root);
    return 10000 * pow(ratio, 1 / (2610.0 / 16384));
}

typedef struct Viewer {
    Transfer *transfer;
    double threshold; /* the smallest visible change, as a share of the luminance */
} Viewer;

static double luminance(const Viewer *viewer, int level)
{
    return viewer->transfer((double)(vh_clamp(level, BLACK, WHITE) - BLACK) / (WHITE - BLACK));
}

static bool sees(const Viewer *viewer, int level, int contrast)
{
    const double base = luminance(viewer, level);
    return luminance(viewer, level + contrast) - base > viewer->threshold * base;
}

static bool is_last_seen(const Viewer *viewer, int level, int contrast)
{
    return sees(viewer, level, contrast) && !sees(viewer, level + 1, contrast);
}

/* By bisection, which picks libvmaf's answer where a curve has several. */
static int brightest_visible(const Viewer *viewer, int contrast)
{
    int low = BLACK;
    int high = WHITE - contrast - 1;
    if (!sees(viewer, low, contrast))
        return 0;
    if (is_last_seen(viewer, low, contrast))
        return low;
    if (sees(viewer, high, contrast))
        return is_last_seen(viewer, high, contrast) ? high : TOP_LEVEL;
    for (;;) {
        const int middle = (low + high) / 2;
        if (is_last_seen(viewer, middle, contrast))
            return middle;
        *(sees(viewer, middle, contrast) ? &low : &high) = middle;
    }
}

/* The first level that is as bright as `least`; 0 if black is. */
static int darkest_visible(const Viewer *viewer, double least)
{
    int level = BLACK;
    while (level < WHITE && luminance(viewer, level) < least)
        level++;
    return level == BLACK ? 0 : level;
}

int vh_cambi_fill_visibility(const CambiState *s, CambiConstants *constants,
                             const VmafHipMessages *messages)
{
    /* The smallest contrast that has weight 1, weight 2, and so on. */
    static const int weight_steps[] = {1, 2, 3, 4, 6, 8, 12, 16, 23};

    const char *curve = strcmp(s->cambi_eotf, "bt1886") != 0 ? s->cambi_eotf : s->eotf;
    const bool is_pq = strcmp(curve, "pq") == 0;
    if (!is_pq && strcmp(curve, "bt1886") != 0)
        return vh_fail(messages, -EINVAL, "cambi: unknown eotf '%s'; known: bt1886, pq", curve);
    const Viewer viewer = {is_pq ? pq : bt1886, s->tvi_threshold};

    const int contrasts = 1 << s->max_log_contrast;
    const int darkest = darkest_visible(&viewer, s->cambi_vis_lum_threshold);
    constants->reach = VH_ALIGN_UP(contrasts, 4);
    constants->lowest = TOP_LEVEL;
    for (int contrast = 1; contrast <= contrasts; contrast++) {
        for (size_t i = 0; i < VH_COUNT(weight_steps) && weight_steps[i] <= contrast; i++)
            constants->weights[contrast - 1]++;
        /* libvmaf compares with levels that it has raised by the number of contrasts. */
        const int first = VH_MAX(darkest - contrasts - contrast + 1, 0);
        const int last = brightest_visible(&viewer, contrast);
        for (int level = first; level <= last; level++) {
            constants->visible[level] |= 1U << (contrast - 1);
            constants->lowest = VH_MIN(constants->lowest, level);
            constants->highest = VH_MAX(constants->highest, level);
        }
    }
    constants->lowest = VH_MIN(constants->lowest, constants->highest);
    return 0;
}
