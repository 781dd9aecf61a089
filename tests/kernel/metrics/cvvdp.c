/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ColorVideoVDP on an SDR display, in doubles and whole pictures. */
#include <stdlib.h>

#include "kernel/light_plain_c.h"
#include "metrics/cvvdp/sensitivity.h"

enum { N_FRAMES = 2 };

typedef struct Image {
    int width, height;
    double *at;
} Image;

/* By side, then channel. */
typedef struct Level {
    Image of[2][4];
} Level;

static Image new_image(int width, int height)
{
    return (Image){width, height, calloc((size_t)width * height, sizeof(double))};
}

static void free_level(Level *level)
{
    for (int i = 0; i < 8; i++)
        free(level->of[i / 4][i % 4].at);
}

static double soft_power(double x, double power)
{
    return pow(x + 1e-5, power) - pow(1e-5, power);
}

static void transform(const double matrix[3][3], double v[3])
{
    const double before[3] = {v[0], v[1], v[2]};
    for (int i = 0; i < 3; i++)
        v[i] = matrix[i][0] * before[0] + matrix[i][1] * before[1] + matrix[i][2] * before[2];
}

/* Too few pixels of a tiny picture share in a score for this rounding to even out. */
static double as_kept(double share)
{
    const double root = round(65535 * sqrt(sqrt(share))) / 65535;
    return root * root * root * root;
}

static void add_frame(const PlainClip *clip, const PlainPlane planes[3], const double weights[4],
                      Image channels[4])
{
    static const double to_xyz[3][3] = {{0.4124564, 0.3575761, 0.1804375},
                                        {0.2126729, 0.7151522, 0.072175},
                                        {0.0193339, 0.119192, 0.9503041}};
    static const double to_lms[3][3] = {{0.187596268556, 0.585168649078, -0.026384263306},
                                        {-0.133397430663, 0.40550577726, 0.03450212769},
                                        {0.000244379022, -0.000542995891, 0.019406849066}};
    static const double to_dkl[3][3] = {{1, 1, 0}, {1, -2.31113017995, 0}, {-1, -1, 50.9775713287}};
    const double peak = clip_option(clip, "peak", 200);
    const double black = peak / clip_option(clip, "contrast", 1000);
    const double reflected = clip_option(clip, "ambient", 250) * 0.005 / M_PI;
    for (int i = 0; i < channels->width * channels->height; i++) {
        double v[3];
        plain_c_signal(&clip->geometry, planes, i % channels->width, i / channels->width, v);
        for (int c = 0; c < 3; c++) {
            const double light = v[c] > 0.04045 ? pow((v[c] + 0.055) / 1.055, 2.4) : v[c] / 12.92;
            v[c] = black + reflected + peak * as_kept((1 - black / peak) * light);
        }
        transform(to_xyz, v);
        transform(to_lms, v);
        transform(to_dkl, v);
        for (int c = 0; c < 4; c++)
            channels[c].at[i] += weights[c] * v[c % 3];
    }
}

static double filter_tap(double rate, int n_taps, int channel, int tap)
{
    static const double beta[4] = {1.3314, 1.1196, 0.947901, 0.1898};
    static const double sigma[4] = {5.79336, 14.1255, 6.63661, 0.12314};
    const int half = n_taps / 2;
    double sum = 0;
    for (int k = -half; k <= half; k++) {
        const double bent = pow(abs(k) * rate / 2 / half, beta[channel]);
        sum += exp(-(channel < 3 ? bent : pow(bent - pow(5, beta[3]), 2)) / sigma[channel]) *
               cos(2 * M_PI * k * (tap - half) / n_taps);
    }
    return sum / n_taps;
}

static Level filter_in_time(const PlainClip *clip, int frame)
{
    const double rate = clip_option(clip, "fps", clip->geometry.frame_rate);
    const int n_taps = 2 * (int)ceil(rate / 8) + 1, last = clip->n_frames - 1;
    double weights[N_FRAMES][4] = {0};
    for (int tap = 0; tap < n_taps; tap++) {
        int shown = frame - tap;
        while (shown < 0 || shown > last)
            shown = shown < 0 ? -shown : 2 * last - shown;
        for (int c = 0; c < 4; c++)
            weights[shown][c] += filter_tap(rate, n_taps, c, tap);
    }
    Level level;
    for (int i = 0; i < 8; i++)
        level.of[i / 4][i % 4] = new_image(clip->geometry.width[0], clip->geometry.height[0]);
    for (int i = 0; i <= last; i++) {
        add_frame(clip, clip->frames[i].distorted, weights[i], level.of[0]);
        add_frame(clip, clip->frames[i].reference, weights[i], level.of[1]);
    }
    return level;
}

static const double kernel[5] = {0.05, 0.25, 0.4, 0.25, 0.05};

/* These three filter the rows and transpose. So twice is both directions. */

static Image reduce_rows(Image in, bool mends_as_odd)
{
    const Image out = new_image(in.height, (in.width + 1) / 2);
    for (ptrdiff_t y = 0; y < in.height; y++) {
        const double *row = in.at + y * in.width, *last = row + in.width - 1;
        for (int x = 0; x < out.height; x++) {
            double sum = x ? 0 : kernel[1] * row[0] + kernel[0] * row[1];
            for (int at = VH_MAX(2 * x - 2, 0); at < VH_MIN(2 * x + 3, in.width); at++)
                sum += kernel[at - 2 * x + 2] * row[at];
            if (x == out.height - 1)
                sum += mends_as_odd ? kernel[3] * *last + kernel[4] * last[-1] : kernel[4] * *last;
            out.at[y + (ptrdiff_t)x * out.width] = sum;
        }
    }
    return out;
}

static Image expand_rows(Image in, int width)
{
    const Image out = new_image(in.height, width);
    for (int y = 0; y < in.height; y++)
        for (int x = 0; x < width; x++)
            for (int k = x % 2; k < 5; k += 2)
                out.at[x * out.width + y] +=
                    2 * kernel[k] *
                    in.at[y * in.width + vh_clamp((x + k) / 2 - 1, 0, in.width - 1)];
    return out;
}

static Image blur_rows(Image in)
{
    const Image out = new_image(in.height, in.width);
    double taps[13], total = 0;
    for (int k = 0; k < 13; k++)
        total += taps[k] = exp(-0.5 * pow((k - 6) / 3.0, 2));
    for (int y = 0; y < in.height; y++)
        for (int x = 0; x < in.width; x++)
            for (int k = 0; k < 13; k++)
                out.at[x * out.width + y] +=
                    taps[k] / total * in.at[y * in.width + vh_mirror(x + k - 6, in.width)];
    return out;
}

static double sensitivity(int channel, double frequency, double luminance)
{
    const double across = 31 * log(frequency / 0.1) / log(640);
    const double down = fmin(31 * log(luminance / 0.005) / log(2e6), 31);
    const int x = vh_clamp((int)across, 0, 30), y = VH_MIN((int)down, 30);
    double sum = -0.27974233 / 20;
    for (int i = 0; i < 4; i++)
        sum += (i % 2 ? across - x : 1 - (across - x)) * (i / 2 ? down - y : 1 - (down - y)) *
               vh_cvvdp_sensitivities[channel][y + i / 2][x + i % 2];
    return pow(10, sum);
}

static double contrast(const Level *fine, const Level *soft, int side, int channel, int at)
{
    return fmin((fine->of[side][channel].at[at] - soft->of[side][channel].at[at]) /
                    fmax(soft->of[side][0].at[at], 0.01),
                1000);
}

/* Adds each channel's mean square. */
static void compare_band(const Level *fine, const Level *soft, double frequency, double gain,
                         double squares[4])
{
    static const double q[4] = {1.302622676, 2.888590813, 3.680771351, 3.588787317};
    static const double cross[4][4] = {{-0.189501047, -5.962151051, -4.318346024, -1.932158709},
                                       {2.565559387, 0.344067127, -2.719646454, -0.497042477},
                                       {3.811837196, -1.005170584, -0.519337654, -0.565364778},
                                       {-7.054771423, -5.527150631, -3.510641813, -2.088049889}};
    const int width = fine->of[0][0].width, height = fine->of[0][0].height, area = width * height;
    Level work;
    Image *gap = work.of[0], *mask = work.of[1];
    for (int c = 0; c < 4; c++) {
        gap[c] = new_image(width, height);
        mask[c] = new_image(width, height);
        for (int i = 0; i < area; i++) {
            const double s = gain * (c == 1 ? 1.45 : 1) *
                             sensitivity(c, frequency, fmax(soft->of[1][0].at[i], 0.01));
            const double t = s * contrast(fine, soft, 0, c, i),
                         r = s * contrast(fine, soft, 1, c, i);
            gap[c].at[i] = fabs(t - r);
            mask[c].at[i] = fmin(fabs(t), fabs(r));
        }
        for (int pass = 0; pass < 2 && width > 6 && height > 6; pass++) {
            const Image before = mask[c];
            mask[c] = blur_rows(before);
            free(before.at);
        }
        for (int i = 0; i < area; i++)
            mask[c].at[i] = soft_power(mask[c].at[i] * pow(10, -0.795497119), q[c]);
    }
    const double most = pow(10, 2.564245462);
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < area; i++) {
            double masking = 1;
            for (int by = 0; by < 4; by++)
                masking += exp2(cross[by][c]) * mask[by].at[i];
            const double d = soft_power(gap[c].at[i], 2.264355183) / masking;
            squares[c] += soft_power(most * d / (most + d), 2) / area;
        }
    }
    free_level(&work);
}

static void compare_baseband(const Level *level, double squares[4])
{
    const int area = level->of[0][0].width * level->of[0][0].height;
    double means[2] = {0};
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < area; i++)
            means[side] += fmax(level->of[side][0].at[i], 0.01) / area;
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < area; i++) {
            const double gap = level->of[0][c].at[i] / means[0] - level->of[1][c].at[i] / means[1];
            squares[c] += soft_power(fabs(gap) * sensitivity(c, 0.1, means[1]), 2) / area;
        }
    }
}

static void descend(const Level *fine, Level *coarse, Level *soft)
{
    for (int i = 0; i < 8; i++) {
        const Image in = fine->of[i / 4][i % 4];
        const Image narrow = reduce_rows(in, in.height % 2);
        coarse->of[i / 4][i % 4] = reduce_rows(narrow, in.height % 2);
        const Image wide = expand_rows(coarse->of[i / 4][i % 4], in.width);
        soft->of[i / 4][i % 4] = expand_rows(wide, in.height);
        free(narrow.at);
        free(wide.at);
    }
}

static void add_band(double norms[4], const double squares[4], const double weights[4])
{
    for (int c = 0; c < 4; c++)
        norms[c] +=
            soft_power(soft_power(squares[c], 0.5) * weights[c] * (c < 3 ? 1 : 0.808113456), 4);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const double pixel = clip_option(clip, "size", 30) * 0.0254 / hypot(3840, 2160);
    const double nyquist = M_PI / 720 / atan(pixel / 2 / clip_option(clip, "distance", 0.7472));
    const int most_bands = ilogb(VH_MIN(clip->geometry.width[0], clip->geometry.height[0])) - 1;
    double norms[4] = {0}, frequency = INFINITY;
    Level level = filter_in_time(clip, frame);
    for (int band = 0; band < most_bands && frequency > 0.2; band++) {
        Level coarse, soft;
        double squares[4] = {0};
        frequency = band ? 0.3228 * nyquist / (1 << (band - 1)) : nyquist;
        descend(&level, &coarse, &soft);
        compare_band(&level, &soft, frequency, band ? 2 : 1, squares);
        add_band(norms, squares, (const double[]){1, 1, 1, 1});
        free_level(&level);
        free_level(&soft);
        level = coarse;
    }
    double squares[4] = {0}, sum = 0;
    compare_baseband(&level, squares);
    add_band(norms, squares,
             (const double[]){0.00363344862, 1.662772417, 4.118745327, 25.25969887});
    free_level(&level);
    for (int c = 0; c < 4; c++)
        sum += soft_power(soft_power(norms[c], 0.25), 4);
    const double error = soft_power(soft_power(soft_power(sum, 0.25), 2), 0.5);
    outputs[0] = 10 - 0.04395693913 * (error > 0.1 ? pow(error, 0.930204272)
                                                   : error * pow(0.1, 0.930204272 - 1));
    return 1;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.width[0] >= 4 && clip->geometry.height[0] >= 4;
}

const PlainC plain_c_cvvdp = {
    .metric = "cvvdp",
    .options = (const char *const[]){"", "fps=60:distance=3",
                                     "fps=24:size=200:peak=1000:contrast=100000:ambient=0", NULL},
    .n_frames = N_FRAMES,
    .frame_rate = 25,
    .large_width = 9, /* and taller than a strip */
    .large_height = 1091,
    .tolerance = 2e-5,
    .takes = takes,
    .score = score,
};
