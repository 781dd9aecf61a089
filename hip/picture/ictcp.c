/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The constants and the tables of the step from Y'CbCr to ICtCp. */
#include <math.h>

#include "picture/converter.h"
#include "picture/light.h"

/* SMPTE ST 2084. */
#define M1 0.1593017578125F
#define M2 78.84375F
#define C1 0.8359375F
#define C2 18.8515625F
#define C3 18.6875F

/* In cd/m2. It is also the white of SDR. */
#define UNIT 100.0F

/* Through doubles, so that the tables do not depend on the C library's last bit. */
static float power(float base, float exponent)
{
    return (float)pow((double)base, (double)exponent);
}

/* Each step is rounded to a float, as in zimg: the differences of these lose many bits. */
static float pq_to_light(float signal)
{
    const float root = power(signal, 1 / M2);
    return power(fmaxf(root - C1, 0) / (C2 - C3 * root), 1 / M1) * (10000 / UNIT);
}

static float light_to_pq(float light)
{
    const float root = power(light * (UNIT / 10000), M1);
    return light > 0 ? power(1 + ((C1 - 1) + (C2 - C3) * root) / (1 + C3 * root), M2) : 0;
}

static float half_float(int bits)
{
    const int exponent = bits >> 10, fraction = bits & 0x3ff;
    return exponent ? ldexpf((float)(0x400 + fraction), exponent - 25)
                    : ldexpf((float)fraction, -24);
}

void vh_ictcp_fill_tables(VhIctcpTables *tables, VhCurve curve)
{
    for (int i = 0; i <= VH_LAST_SIGNAL; i++) {
        const float signal = (float)i / VH_SIGNAL_STEPS;
        tables->light[i] =
            curve == VH_CURVE_PQ ? pq_to_light(signal) : vh_curve_light(signal, curve);
    }
    for (int bits = 0; bits <= VH_LAST_HALF; bits++)
        tables->pq[bits] = light_to_pq(half_float(bits));
}

static VhRgbMatrix to_lms(const VhColour *colour)
{
    static const double cones[3][3] = {{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}};
    const VhRgbMatrix gamut = vh_primaries_matrix(colour->primaries, VH_PRIMARIES_2020);
    const double white = colour->curve == VH_CURVE_HLG ? VH_HDR_WHITE / UNIT : 1;
    VhRgbMatrix product;
    for (int i = 0; i < 9; i++) {
        double sum = 0;
        for (int k = 0; k < 3; k++)
            sum += cones[i / 3][k] * gamut.at[3 * k + i % 3];
        product.at[i] = (float)(sum * white / 4096);
    }
    return product;
}

/* How far samples of `depth` bits run, where limited range at 8 bits runs `limited` steps. */
static double span_of(const VhConverterInput *input, int depth, int limited)
{
    return input->colour.full_range ? ldexp((1 << input->depth) - 1, depth - input->depth)
                                    : ldexp(limited, depth - 8);
}

VhIctcpPass vh_ictcp_pass(const VhConverterInput *input, int luma_depth, int chroma_depth)
{
    const VhColour *colour = &input->colour;
    return (VhIctcpPass){
        .wide = luma_depth > 8,
        .is_hlg = colour->curve == VH_CURVE_HLG,
        .black = colour->full_range ? 0 : 16 << (luma_depth - 8),
        .grey = 128 << (chroma_depth - 8),
        .luma_gain = (float)(VH_SIGNAL_STEPS / span_of(input, luma_depth, 219)),
        .gains = vh_chroma_gains(colour->matrix,
                                 8 * span_of(input, chroma_depth, 224) / VH_SIGNAL_STEPS),
        .to_lms = to_lms(colour),
    };
}
