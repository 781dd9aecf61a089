/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Butteraugli in doubles: a whole picture at a time, each on its own, with the true logarithm. */
#include <stdlib.h>

#include "kernel/light_plain_c.h"

enum { X, Y, B };
enum { LOW, MEDIUM, HIGH, FINEST, N_BANDS };

typedef struct Image {
    int width, height;
    double *at;
} Image;

static int area(Image image)
{
    return image.width * image.height;
}

static Image new_image(int width, int height)
{
    return (Image){width, height, calloc((size_t)width * height, sizeof(double))};
}

static bool is_inside(Image image, int x, int y)
{
    return x >= 0 && y >= 0 && x < image.width && y < image.height;
}

/* Blurs the rows, and turns them into columns. */
static Image blur_and_turn(Image in, double deviation, bool reflects)
{
    const int radius = (int)(2.25 * deviation);
    double weights[17];
    for (int k = 0; k <= radius; k++)
        weights[k] = exp(-0.5 * k * k / (deviation * deviation));
    const Image out = new_image(in.height, in.width);
    for (int i = 0; i < area(in); i++) {
        const int x = i % in.width, y = i / in.width;
        double sum = 0, total = 0;
        for (int k = -radius; k <= radius; k++) {
            if (reflects || is_inside(in, x + k, y)) {
                sum += weights[abs(k)] * in.at[y * in.width + vh_reflect(x + k, in.width)];
                total += weights[abs(k)];
            }
        }
        out.at[x * in.height + y] = sum / total;
    }
    return out;
}

static Image blur(Image in, double deviation, bool reflects)
{
    const Image turned = blur_and_turn(in, deviation, reflects);
    const Image out = blur_and_turn(turned, deviation, reflects);
    free(turned.at);
    return out;
}

/* Returns the blur, and leaves the rest. */
static Image take_blur(Image rest, double deviation)
{
    const Image band = blur(rest, deviation, false);
    for (int i = 0; i < area(rest); i++)
        rest.at[i] -= band.at[i];
    return band;
}

static void adapt(const Image rgb[3], double white, Image xyb[3])
{
    static const double cones[3][4] = {
        {0.29956550340058319, 0.63373087833825936, 0.077705617820981968, 1.7557483643287353},
        {0.22158691104574774, 0.69391388044116142, 0.0987313588422, 1.7557483643287353},
        {0.02, 0.02, 0.20480129041026129, 12.226454707163354},
    };
    Image around[3];
    for (int c = 0; c < 3; c++) {
        around[c] = blur(rgb[c], 1.2, true);
        xyb[c] = new_image(rgb[c].width, rgb[c].height);
    }
    for (int i = 0; i < area(rgb[0]); i++) {
        double responses[3];
        for (int cone = 0; cone < 3; cone++) {
            const double dark = cones[cone][3];
            double own = dark, level = dark;
            for (int c = 0; c < 3; c++) {
                own += cones[cone][c] * white * rgb[c].at[i];
                level += cones[cone][c] * white * around[c].at[i];
            }
            const double gamma = 19.245013259874995 * log(level + 9.97106357693) - 23.160462398058;
            responses[cone] = fmax(own * gamma / level, dark);
        }
        xyb[X].at[i] = responses[0] - responses[1];
        xyb[Y].at[i] = responses[0] + responses[1];
        xyb[B].at[i] = responses[2];
    }
    for (int c = 0; c < 3; c++)
        free(around[c].at);
}

/* A line through 0 with a bend at `knee`, either way. */
static double bent(double value, double knee, double inner_slope, double outer_slope)
{
    const double size = fabs(value);
    return copysign(inner_slope * fmin(size, knee) + outer_slope * fmax(size - knee, 0), value);
}

typedef struct Seen {
    Image bands[N_BANDS][3], activity;
} Seen;

static Seen see(const Image rgb[3], double white)
{
    const double damping = 0.724216145665, gain = 6.19424080439, bias = 12.61050594197;
    Seen seen = {0};
    Image *low = seen.bands[LOW], *medium = seen.bands[MEDIUM], *high = seen.bands[HIGH];
    Image *rest = seen.bands[FINEST];
    adapt(rgb, white, rest);
    for (int c = 0; c < 3; c++) {
        low[c] = take_blur(rest[c], 7.15593339443);
        medium[c] = take_blur(rest[c], 3.22489901262);
    }
    for (int i = 0; i < area(rgb[0]); i++) {
        low[B].at[i] = 49.8798465144 * (low[B].at[i] - 0.362267051518 * low[Y].at[i]);
        low[X].at[i] *= 33.83283718626;
        low[Y].at[i] *= 14.45826810057;
        medium[X].at[i] = bent(medium[X].at[i], 0.29, 0, 1);
        medium[Y].at[i] = bent(medium[Y].at[i], 0.1, 2, 1);
        rest[X].at[i] *= 0.653020556257 + 0.346979443743 * 46 / (46 + pow(rest[Y].at[i], 2));
    }
    high[X] = take_blur(rest[X], 1.56416327805);
    high[Y] = blur(rest[Y], 1.56416327805, false);
    const Image activity = new_image(rgb[0].width, rgb[0].height);
    for (int i = 0; i < area(activity); i++) {
        high[X].at[i] = bent(high[X].at[i], 1.5, 0, 1);
        rest[X].at[i] = bent(rest[X].at[i], 0.04, 0, 1);
        const double damped = bent(high[Y].at[i], 28.4691806922, 1, damping);
        high[Y].at[i] = bent(2.155 * damped, 0.132, 2, 1);
        rest[Y].at[i] = 2.69313763794 * bent(rest[Y].at[i] - damped, 5.19175294647, 1, damping);
        const double length =
            hypot(2.5 * (high[X].at[i] + rest[X].at[i]), 0.4 * (high[Y].at[i] + rest[Y].at[i]));
        activity.at[i] = sqrt(gain * (length + bias)) - sqrt(gain * bias);
    }
    seen.activity = blur(activity, 2.7, false);
    free(activity.at);
    return seen;
}

static void forget(Seen *seen)
{
    for (int i = 0; i < 3 * N_BANDS; i++)
        free(seen->bands[i / 3][i % 3].at);
    free(seen->activity.at);
}

static double shortfall(double reference, double distorted, double least, double most)
{
    const double sign = reference < 0 ? -1 : 1, size = sign * reference, kept = sign * distorted;
    return sign * (fmax(least * size - kept, 0) - fmax(kept - most * size, 0));
}

/* Eight lines, as the steps from the centre to one end. The other eight are these, turned by 90. */
static const int dotted[8][4][2] = {
    {{2, 0}, {4, 0}}, {{2, 1}, {4, 1}}, {{2, 1}, {4, 2}}, {{2, 1}, {3, 2}},
    {{2, 2}, {3, 3}}, {{1, 2}, {2, 3}}, {{1, 2}, {2, 4}}, {{1, 2}, {1, 4}},
};
static const int solid[8][4][2] = {
    {{1, 0}, {2, 0}, {3, 0}, {4, 0}}, {{1, 0}, {2, 1}, {3, 1}, {4, 1}},
    {{1, 0}, {2, 1}, {3, 1}, {4, 1}}, {{1, 1}, {2, 1}, {3, 2}},
    {{1, 1}, {2, 2}, {3, 3}},         {{1, 1}, {1, 2}, {2, 3}},
    {{0, 1}, {1, 2}, {1, 3}, {1, 4}}, {{0, 1}, {1, 2}, {1, 3}, {1, 4}},
};

static double value_or(Image image, int x, int y, double outside)
{
    return is_inside(image, x, y) ? image.at[y * image.width + x] : outside;
}

static double line_sum(Image gaps, int x, int y, const int (*steps)[2], bool turned)
{
    double sum = gaps.at[y * gaps.width + x];
    for (int k = 0; k < 4 && (steps[k][0] || steps[k][1]); k++) {
        const int across = turned ? -steps[k][1] : steps[k][0], down = steps[k][!turned];
        sum += value_or(gaps, x + across, y + down, 0) + value_or(gaps, x - across, y - down, 0);
    }
    return sum;
}

static void add_lines(Image errors, Image a, Image b, int band, int channel)
{
    static const double weights_and_knees[N_BANDS][2][2] = {
        [MEDIUM] = {{8246.75321353, 1009002.70582}, {37.0819870399, 130262059.556}},
        [HIGH] = {{6923.99476109, 8051.15833247}, {18.7237414387, 4498534.45232}},
        [FINEST] = {{173.5, 5}, {1.10039032555, 71.7800275169}},
    };
    const double weight = weights_and_knees[band][channel][0];
    const double knee = weights_and_knees[band][channel][1];
    const Image gaps = new_image(a.width, a.height);
    for (int i = 0; i < area(gaps); i++) {
        const double gap = sqrt(0.5 * weight) * (a.at[i] - b.at[i]) +
                           sqrt(0.33 * weight) * shortfall(a.at[i], b.at[i], 0.55, 1.05);
        gaps.at[i] = gap * (band == FINEST ? 0.39905817637 : 0.611612573796) / 8.5 * knee /
                     (knee + (fabs(a.at[i]) + fabs(b.at[i])) / 2);
    }
    for (int i = 0; i < area(gaps); i++) {
        for (int line = 0; line < 16; line++)
            errors.at[i] += pow(line_sum(gaps, i % a.width, i / a.width,
                                         (band == FINEST ? solid : dotted)[line / 2], line % 2),
                                2);
    }
    free(gaps.at);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double masking(Image activity, int x, int y)
{
    double near[11];
    for (int k = 0; k < 9; k++)
        near[k] = value_or(activity, x + 3 * (k % 3 - 1), y + 3 * (k / 3 - 1), INFINITY);
    near[9] = near[10] = 2 * near[4];
    qsort(near, 11, sizeof *near, by_value);
    return 0.45 * near[0] + 0.3 * near[1] + 0.25 * near[2];
}

static double squared_error(const Seen *a, const Seen *b, int band, int i)
{
    static const double weights[3][3] = {{29.2353797994, 0.844626970982, 0.703646627719},
                                         {2150, 10.6195433239, 16.2176043152},
                                         {400, 1.50815703118}};
    double sum = 0;
    for (int c = 0; c < (band == HIGH ? 2 : 3); c++) {
        const double first = a->bands[band][c].at[i], second = b->bands[band][c].at[i];
        const double plain = pow(first - second, 2);
        sum += weights[band][c] *
               (band == HIGH ? 0.8 * (plain + pow(shortfall(first, second, 0.4, 1), 2)) : plain);
    }
    return sum;
}

/* `light` is the reference's red, green and blue, then the distorted picture's. */
static Image distances(const Image light[6], double white)
{
    Seen a = see(light, white), b = see(light + 3, white);
    const Image map = new_image(light->width, light->height);
    for (int band = MEDIUM; band < N_BANDS; band++)
        for (int c = X; c <= Y; c++)
            add_lines(map, a.bands[band][c], b.bands[band][c], band, c);
    for (int i = 0; i < area(map); i++) {
        const double detail = map.at[i] + squared_error(&a, &b, MEDIUM, i) +
                              squared_error(&a, &b, HIGH, i) +
                              10 * pow(a.activity.at[i] - b.activity.at[i], 2);
        const double mask = masking(a.activity, i % map.width, i / map.width);
        map.at[i] =
            hypot(sqrt(detail) * (1 + 2.5485944793 / (0.451936922203 * mask + 0.829591754942)),
                  sqrt(squared_error(&a, &b, LOW, i)) *
                      (1 + 0.505054525019 / (3.87449418804 * mask + 0.20025578522))) /
            (17.83 * log(80) / log(255));
    }
    forget(&a);
    forget(&b);
    return map;
}

static Image halved(Image in)
{
    const Image out = new_image((in.width + 1) / 2, (in.height + 1) / 2);
    for (int i = 0; i < area(out); i++) {
        for (int k = 0; k < 4; k++)
            out.at[i] += in.at[VH_MIN(i / out.width * 2 + k / 2, in.height - 1) * in.width +
                               VH_MIN(i % out.width * 2 + k % 2, in.width - 1)] /
                         4;
    }
    return out;
}

static void blend_half_size(Image map, const Image light[6], double white)
{
    Image small[6];
    for (int c = 0; c < 6; c++)
        small[c] = halved(light[c]);
    const Image half = distances(small, white);
    for (int i = 0; i < area(map); i++)
        map.at[i] =
            0.85 * map.at[i] + 0.5 * half.at[i / map.width / 2 * half.width + i % map.width / 2];
    for (int c = 0; c < 6; c++)
        free(small[c].at);
    free(half.at);
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    const int width = clip->geometry.width[0], height = clip->geometry.height[0];
    const double white = clip_option(clip, "intensity_target", 203);
    Image light[6];
    for (int c = 0; c < 6; c++)
        light[c] = new_image(width, height);
    for (int i = 0; i < area(light[0]); i++) {
        double signal[6];
        plain_c_signal(&clip->geometry, clip->frames[frame].reference, i % width, i / width,
                       signal);
        plain_c_signal(&clip->geometry, clip->frames[frame].distorted, i % width, i / width,
                       signal + 3);
        for (int c = 0; c < 6; c++)
            light[c].at[i] = pow(signal[c], 2.4);
    }
    const Image map = distances(light, white);
    if (width >= 15 && height >= 15)
        blend_half_size(map, light, white);

    outputs[0] = outputs[2] = 0;
    for (int i = 0; i < area(map); i++)
        outputs[0] = fmax(outputs[0], map.at[i]);
    for (int power = 12; power >= 3; power /= 2) {
        double sum = 0;
        for (int i = 0; i < area(map); i++)
            sum += pow(map.at[i], power);
        outputs[1] = pow(sum / width / height, 1.0 / power);
        outputs[2] += outputs[1] / 3;
    }
    for (int c = 0; c < 6; c++)
        free(light[c].at);
    free(map.at);
    return 3;
}

static bool takes(const PlainClip *clip)
{
    return clip->geometry.width[0] >= 8 && clip->geometry.height[0] >= 8;
}

const PlainC plain_c_butteraugli = {
    .metric = "butteraugli",
    .options = (const char *const[]){"", "intensity_target=80", "intensity_target=10000", NULL},
    .tolerance = 1e-4,
    .takes = takes,
    .score = score,
    .large_width = 1030,
    .large_height = 130,
};
