/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels' shortcut to lightness, chroma and hue has the plain bits wherever it is sure. */
#include <math.h>
#include <stdlib.h>

#include "metrics/ciede/fast_lch.h"
#include "support/check.h"

enum { DEPTH = 16, PAIRS = SANITIZED ? 20000 : 1000000 };

typedef struct Colours {
    CiedeLight signals[2];
} Colours;

static void plain_lch(const Colours *colours, CiedeLch lch[2])
{
    CiedeLab lab[2];
    for (int i = 0; i < 2; i++) {
        const double *rgb = colours->signals[i].at;
        const CiedeLight xyz =
            ciede_xyz(ciede_linear(rgb[0]), ciede_linear(rgb[1]), ciede_linear(rgb[2]));
        lab[i] = ciede_lab(ciede_perceived(xyz.at[0]), ciede_perceived(xyz.at[1]),
                           ciede_perceived(xyz.at[2]));
    }
    for (int i = 0; i < 2; i++)
        lch[i] = ciede_lch(lab[i], ciede_stretch(lab[0], lab[1]));
}

static bool fast_lch(const Colours *colours, CiedeLch lch[2])
{
    uint32_t margin = UINT32_MAX;
    CiedeLab lab[2];
    for (int i = 0; i < 2; i++) {
        CiedeLight rgb = colours->signals[i];
        for (int c = 0; c < 3; c++)
            rgb.at[c] = ciede_fast_linear(rgb.at[c]);
        lab[i] = ciede_fast_lab(rgb, &margin);
    }
    const double stretch = ciede_fast_stretch(lab[0], lab[1], &margin);
    for (int i = 0; i < 2; i++)
        lch[i] = ciede_fast_lch(lab[i], stretch, &margin);
    return ciede_is_sure(margin);
}

/* Returns how many pairs it was not sure of. Their chroma lies within `reach` of gray. */
static int compare_pairs(int darkest, int reach)
{
    const CiedeRange range = ciede_range(DEPTH);
    uint64_t seed = reach;
    int n_unsure = 0;
    for (int n = 0; n < PAIRS; n++) {
        Colours colours;
        for (int i = 0; i < 2; i++) {
            const int y = darkest + (int)(next_random(&seed) % ((1 << DEPTH) - darkest));
            const int cb = range.neutral - reach + (int)(next_random(&seed) % (2 * reach + 1));
            const int cr = range.neutral - reach + (int)(next_random(&seed) % (2 * reach + 1));
            colours.signals[i] = ciede_signal(y, cb, cr, range);
        }
        CiedeLch plain[2], fast[2];
        plain_lch(&colours, plain);
        const bool is_sure = fast_lch(&colours, fast);
        n_unsure += !is_sure;
        for (int i = 0; i < 2 && is_sure; i++)
            CHECK_THAT(fast[i].l == plain[i].l && fast[i].chroma == plain[i].chroma &&
                           fast[i].hue == plain[i].hue,
                       "pair %d within %d of gray", n, reach);
    }
    return n_unsure;
}

static void ordinary_colours_seldom_need_the_plain_way(void)
{
    static const int reaches[] = {0, 3, 300, 8000};
    for (size_t i = 0; i < VH_COUNT(reaches); i++) {
        const int n_unsure = compare_pairs(64 << 8, reaches[i]);
        CHECK_THAT(n_unsure < PAIRS / 1000, "%d within %d of gray", n_unsure, reaches[i]);
    }
}

static void colours_outside_the_gamut_are_right_too(void)
{
    CHECK(compare_pairs(0, 32767) < PAIRS / 2);
}

/* Random colours come near the middle of two floats too seldom to show what room is left. */
static void check_apart(const char *what, double fast, double plain)
{
    const int64_t places = (int64_t)(vh_double_bits(fast) - vh_double_bits(plain));
    CHECK_THAT(llabs(places) < CIEDE_NEAR / 5, "%s: %.17g, not %.17g", what, fast, plain);
}

static void the_two_ways_stay_close(void)
{
    uint64_t seed = 1;
    for (int n = 0; n < PAIRS; n++) {
        const double signal = 2.4 * n / PAIRS, square = exp2(60.0 * n / PAIRS - 40);
        const float x = (float)(int32_t)next_random(&seed) * 1e-7F;
        const float y = ldexpf((float)(int32_t)next_random(&seed), -23 - n % 20);
        check_apart("light", ciede_fast_linear(signal), ciede_linear(signal));
        check_apart("root", ciede_over_root(square, square), sqrt(square));
        check_apart("angle", ciede_fast_angle(y, x), ciede_angle(y, x));
    }
}

static void a_value_near_a_middle_is_not_sure(void)
{
    const double middle = 1.5 + 0x1p-24;
    for (int places = -2 * CIEDE_NEAR; places < 2 * CIEDE_NEAR; places++) {
        uint32_t margin = UINT32_MAX;
        const double value = -(middle + places * 0x1p-52), rounded = ciede_round(value, &margin);
        CHECK(ciede_is_sure(margin) == (places < -CIEDE_NEAR || places >= CIEDE_NEAR));
        CHECK(!ciede_is_sure(margin) || rounded == (float)value);
    }
}

int main(void)
{
    RUN(ordinary_colours_seldom_need_the_plain_way);
    RUN(colours_outside_the_gamut_are_right_too);
    RUN(the_two_ways_stay_close);
    RUN(a_value_near_a_middle_is_not_sure);
    return check_exit_status();
}
