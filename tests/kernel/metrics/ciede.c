/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * CIEDE2000 in the symbols of its standard, with the C library's functions. Values that libvmaf
 * keeps as floats are floats here too.
 */
#include <math.h>

#include "kernel/harness.h"

typedef struct Colour {
    float l, a, b, c, h;
} Colour;

static double degrees(double count)
{
    return count * M_PI / 180;
}

static Colour colour_at(const PlainPlane planes[3], const VhGeometry *geometry, int x, int y)
{
    static const double from_yuv[3][2] = {{0, 1.28033}, {-0.21482, -0.38059}, {2.12798, 0}};
    static const double from_rgb[3][3] = {
        {0.4124564390896921, 0.357576077643909, 0.18043748326639894},
        {0.21267285140562248, 0.715152155287818, 0.07217499330655958},
        {0.019333895582329317, 0.119192025881303, 0.9503040785363677},
    };
    static const double white[3] = {0.95047, 1, 1.08883};

    const int column = x >> geometry->chroma_shift_x, row = y >> geometry->chroma_shift_y;
    const int extra_bits = geometry->depth - 8;
    const double luma = (ldexp(planes[0].data[y * planes[0].stride + x], -extra_bits) - 16) / 219;
    double uv[2], xyz[3] = {0};
    for (int p = 1; p < 3; p++)
        uv[p - 1] =
            (ldexp(planes[p].data[row * planes[p].stride + column], -extra_bits) - 128) / 224;
    for (int i = 0; i < 3; i++) {
        const double coded = luma + from_yuv[i][0] * uv[0] + from_yuv[i][1] * uv[1];
        const double light = coded * 255 <= 10 ? coded / 12.92 : pow((coded + 0.055) / 1.055, 2.4);
        for (int j = 0; j < 3; j++)
            xyz[j] += from_rgb[j][i] * light / white[j];
    }
    const double delta = 6.0 / 29;
    double f[3];
    for (int j = 0; j < 3; j++)
        f[j] = (float)(xyz[j] > pow(delta, 3) ? cbrt(xyz[j])
                                              : xyz[j] / (3 * delta * delta) + 4.0 / 29);
    return (Colour){.l = (float)(116 * f[1] - 16),
                    .a = (float)(500 * (f[0] - f[1])),
                    .b = (float)(200 * (f[1] - f[2]))};
}

/* With the a axis scaled. */
static Colour in_polar_form(Colour colour, double scale)
{
    const double a = (float)(colour.a * scale), b = colour.b;
    const float angle = (float)atan2(b, a);
    colour.c = (float)hypot(a, b);
    colour.h = (float)(angle < 0 ? angle + degrees(360) : angle);
    return colour;
}

static double saturation(double chroma)
{
    return sqrt(pow(chroma, 7) / (pow(chroma, 7) + pow(25, 7)));
}

static double delta_e(Colour p, Colour q)
{
    const double g = (1 - saturation((in_polar_form(p, 1).c + in_polar_form(q, 1).c) / 2)) / 2;
    p = in_polar_form(p, 1 + g);
    q = in_polar_form(q, 1 + g);

    const double l = (p.l + q.l) / 2, c = (p.c + q.c) / 2;
    double h = (p.h + q.h) / 2, hue_step = q.h - p.h;
    if (fabs(hue_step) > degrees(180)) {
        h = (float)(h + degrees(180));
        hue_step -= copysign(degrees(360), hue_step);
    }
    const double t = 1 - 0.17 * cos(h - degrees(30)) + 0.24 * cos(2 * h) +
                     0.32 * cos(3 * h + degrees(6)) - 0.2 * cos(4 * h - degrees(63));
    const double theta = degrees(30) * exp(-pow(((float)(h / degrees(1)) - 275.0) / 25, 2));
    const double r_t = -2 * saturation(c) * sin(2 * theta);
    const double s_l = 1 + 0.015 * (l - 50) * (l - 50) / sqrt(20 + (l - 50) * (l - 50));

    const double by_l = (q.l - p.l) / (0.65 * s_l);
    const double by_c = (q.c - p.c) / (1 + 0.045 * c);
    const double by_h = 2 * sqrt((double)p.c * q.c) * sin(hue_step / 2) / (4 * (1 + 0.015 * c * t));
    return sqrt(by_l * by_l + by_c * by_c + by_h * by_h + r_t * by_c * by_h);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const VhGeometry *geometry = &clip->geometry;
    const PlainFrame *pictures = &clip->frames[frame];
    double sum = 0;
    for (int y = 0; y < geometry->height[0]; y++)
        for (int x = 0; x < geometry->width[0]; x++)
            sum += delta_e(colour_at(pictures->reference, geometry, x, y),
                           colour_at(pictures->distorted, geometry, x, y));
    outputs[0] = 45 - 20 * log10(sum / geometry->width[0] / geometry->height[0]);
    return 1;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.n_planes == 3;
}

static const char *const options[] = {"", NULL};

const PlainC plain_c_ciede = {
    .metric = "ciede", .options = options, .tolerance = 1e-6, .takes = takes, .score = score};
