/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whole pictures, every plane, and doubles after the blur. The blur turns a last bit into a tenth
 * of a point, so the floats of light and XYB are the library's, checked here against doubles.
 */
#include <stdlib.h>

#include "kernel/light_plain_c.h"
#include "metrics/ssimulacra2/weights.h"
#include "metrics/ssimulacra2/xyb.h"
#include "picture/light.h"
#include "support/check.h"

typedef struct Picture {
    int width, height;
    float *channels[3];
} Picture;

static Picture new_picture(int width, int height)
{
    const size_t area = (size_t)width * height;
    float *all = calloc(3 * area, sizeof *all);
    return (Picture){width, height, {all, all + area, all + 2 * area}};
}

static Picture light_of(const VhGeometry *geometry, const PlainPlane planes[3])
{
    VhJob job = {.geometry = geometry};
    for (int p = 0; p < geometry->n_planes; p++)
        job.reference[0].plane[p] =
            (VhPlane){planes[p].data, planes[p].width, planes[p].height, planes[p].stride};
    VhSignal signal = vh_signal_of(&job, VH_REFERENCE);
    signal.wide = true;
    const Picture light = new_picture(planes[0].width, planes[0].height);
    for (int y = 0; y < light.height; y++) {
        for (int left = 0; left < light.width; left += VH_SIGNAL_SPAN) {
            const int count = VH_MIN(VH_SIGNAL_SPAN, light.width - left);
            float rgb[3][VH_SIGNAL_SPAN];
            double exact[3];
            vh_signal_span_base(&signal, left, y, count, rgb);
            plain_c_signal(geometry, planes, left + y % count, y, exact);
            for (int c = 0; c < 3; c++) {
                float *row = &light.channels[c][y * light.width + left];
                for (int i = 0; i < count; i++)
                    row[i] = vh_curve_light(rgb[c][i], VH_CURVE_GAMMA_2_4);
                CHECK(fabs(row[y % count] - pow(exact[c], 2.4)) < 2e-6);
            }
        }
    }
    return light;
}

static void check_xyb(VhRgb light, S2Xyb xyb)
{
    static const double cones[3][3] = {
        {0.3, 0.622, 0.078}, {0.23, 0.692, 0.078}, {0.24342269, 0.20476744, 0.55180987}};
    const double dark = 0.00379307326;
    double lms[3];
    for (int i = 0; i < 3; i++)
        lms[i] =
            cbrt(cones[i][0] * light.r + cones[i][1] * light.g + cones[i][2] * light.b + dark) -
            cbrt(dark);
    CHECK(fabs(xyb.x - ((lms[0] - lms[1]) / 2 * 14 + 0.42)) < 1e-5);
    CHECK(fabs(xyb.y - ((lms[0] + lms[1]) / 2 + 0.01)) < 1e-6);
    CHECK(fabs(xyb.b - (lms[2] - (lms[0] + lms[1]) / 2 + 0.55)) < 1e-6);
}

static Picture xyb_of(Picture light)
{
    const Picture xyb = new_picture(light.width, light.height);
    for (int i = 0; i < light.width * light.height; i++) {
        const VhRgb rgb = {light.channels[0][i], light.channels[1][i], light.channels[2][i]};
        const S2Xyb pixel = s2_xyb(rgb);
        if (i % 97 == 0)
            check_xyb(rgb, pixel);
        xyb.channels[0][i] = pixel.x;
        xyb.channels[1][i] = pixel.y;
        xyb.channels[2][i] = pixel.b;
    }
    return xyb;
}

static void halve(Picture *light)
{
    const Picture half = new_picture((light->width + 1) / 2, (light->height + 1) / 2);
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < 4 * half.width * half.height; i++) {
            const int x = VH_MIN(i / 4 % half.width * 2 + i % 2, light->width - 1);
            const int y = VH_MIN(i / 4 / half.width * 2 + i / 2 % 2, light->height - 1);
            half.channels[c][i / 4] += light->channels[c][y * light->width + x] / 4;
        }
    }
    free(light->channels[0]);
    *light = half;
}

/* A resonator's answer to an impulse, and the same times its gain. */
typedef struct Resonator {
    float echo[5], driven[4];
} Resonator;

static Resonator resonator(int k)
{
    static const double gains[3] = {0.05529523572608663, -0.05883668702694999,
                                    0.012955819110517089};
    double echo[5] = {1, 2 * cos((2 * k + 1) * (M_PI / 10))};
    Resonator r;
    for (int i = 2; i < 5; i++)
        echo[i] = echo[1] * echo[i - 1] - echo[i - 2];
    for (int i = 0; i < 5; i++)
        r.echo[i] = (float)echo[i];
    for (int i = 0; i < 4; i++)
        r.driven[i] = (float)(gains[k] * echo[i]);
    return r;
}

/* drive and out can be read from -6 on. */
static void ring(const Resonator *r, const float *drive, float *out, int length, bool down)
{
    for (int n = -4; n < length; n++) {
        if (down) {
            out[n] = fmaf(r->driven[0], drive[n], fmaf(r->echo[1], out[n - 1], -out[n - 2]));
            continue;
        }
        const int steps = n >= 8 && n / 4 * 4 < length - 7 ? n % 4 : 0, first = n - steps;
        float sum = r->driven[steps] * drive[first];
        for (int j = 1; j <= steps; j++)
            sum = fmaf(r->driven[steps - j], drive[first + j], sum);
        sum = fmaf(-r->echo[steps], out[first - 2], sum);
        out[n] = fmaf(r->echo[steps + 1], out[first - 1], sum);
    }
}

static void blur_line(float *line, ptrdiff_t step, int length, bool down)
{
    const ptrdiff_t room = length + 6;
    float *all = calloc(4 * room, sizeof *all), *drive = all + 6;
    for (int n = -4; n < length; n++)
        drive[n] =
            (n >= 6 ? line[(n - 6) * step] : 0) + (n + 4 < length ? line[(n + 4) * step] : 0);
    for (int k = 0; k < 3; k++) {
        const Resonator r = resonator(k);
        ring(&r, drive, drive + (k + 1) * room, length, down);
    }
    for (int n = 0; n < length; n++)
        line[n * step] = drive[room + n] + (drive[2 * room + n] + drive[3 * room + n]);
    free(all);
}

/* Of a, or of a times b. */
static float *blurred(const float *a, const float *b, int width, int height)
{
    float *out = calloc((size_t)width * height, sizeof *out);
    for (int i = 0; i < width * height; i++)
        out[i] = b ? a[i] * b[i] : a[i];
    for (ptrdiff_t y = 0; y < height; y++)
        blur_line(out + y * width, 1, width, false);
    for (int x = 0; x < width; x++)
        blur_line(out + x, width, height, true);
    return out;
}

static double weighted_norms(const float *a, const float *b, int width, int height,
                             const double weights[6])
{
    float *mean_a = blurred(a, NULL, width, height), *mean_b = blurred(b, NULL, width, height);
    float *aa = blurred(a, a, width, height), *bb = blurred(b, b, width, height);
    float *ab = blurred(a, b, width, height);
    double sums[6] = {0}, total = 0;
    for (int i = 0; i < width * height; i++) {
        const float gap = mean_a[i] - mean_b[i], covariance = ab[i] - mean_a[i] * mean_b[i];
        const float variances = (aa[i] - mean_a[i] * mean_a[i]) + (bb[i] - mean_b[i] * mean_b[i]);
        const double ssim = (1 - gap * gap) * (2 * covariance + 0.0009F) / (variances + 0.0009F);
        const double edges = (1.0 + fabsf(b[i] - mean_b[i])) / (1.0 + fabsf(a[i] - mean_a[i]));
        const double errors[3] = {1 - ssim, edges - 1, 1 - edges};
        for (int k = 0; k < 3; k++) {
            const double error = errors[k] > 0 ? errors[k] : 0;
            sums[k] += error;
            sums[3 + k] += error * error * error * error;
        }
    }
    for (int k = 0; k < 6; k++)
        total += weights[k] * pow(sums[k] / width / height, k < 3 ? 1 : 0.25);
    free(mean_a);
    free(mean_b);
    free(aa);
    free(bb);
    free(ab);
    return total;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    Picture reference = light_of(&clip->geometry, clip->frames[frame].reference);
    Picture distorted = light_of(&clip->geometry, clip->frames[frame].distorted);
    int n_scales = 2;
    while (n_scales < 6 && VH_MIN(reference.width, reference.height) > 7 << (n_scales - 1))
        n_scales++;
    double sum = 0;
    for (int scale = 0; scale < n_scales; scale++) {
        const Picture a = xyb_of(reference), b = xyb_of(distorted);
        for (int c = 0; c < 3; c++)
            sum += weighted_norms(a.channels[c], b.channels[c], a.width, a.height,
                                  s2_weights[c * n_scales + scale]);
        free(a.channels[0]);
        free(b.channels[0]);
        halve(&reference);
        halve(&distorted);
    }
    free(reference.channels[0]);
    free(distorted.channels[0]);
    sum *= 0.9562382616834844;
    sum = 2.326765642916932 * sum - 0.020884521182843837 * pow(sum, 2) +
          6.248496625763138e-05 * pow(sum, 3);
    outputs[0] = 100 - 10 * pow(sum, 0.6276336467831387);
    return 1;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.width[0] >= 8 && clip->geometry.height[0] >= 8;
}

const PlainC plain_c_ssimulacra2 = {
    .metric = "ssimulacra2",
    .options = (const char *const[]){"", NULL},
    .tolerance = 2e-5,
    .takes = takes,
    .score = score,
};
