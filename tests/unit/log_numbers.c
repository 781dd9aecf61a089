/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log/number.h"
#include "support/check.h"

static void check_like_printf(double value, int decimals)
{
    char ours[VH_NUMBER_SIZE];
    char theirs[64];
    (void)snprintf(theirs, sizeof theirs, "%.*f", decimals, value);
    CHECK_THAT(!strcmp(vh_format_fixed(ours, value, decimals), theirs), "%a gives %s, not %s",
               value, ours, theirs);
}

static double random_value(uint64_t *seed)
{
    const double mantissa = next_random(seed) * 0x1p-32 + next_random(seed) * 0x1p-64;
    return ldexp(mantissa - 0.5, (int)(next_random(seed) % 130) - 80);
}

static void fixed_equals_printf(void)
{
    static const double edges[] = {0,    -0.0,      0.9999995, 0.99999949999, 99.9999999, -1e-7,
                                   1e14, 0x1p-1074, DBL_MIN,   INFINITY,      -INFINITY};
    uint64_t seed = 1;
    for (int decimals = 1; decimals <= 16; decimals++) {
        for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
            check_like_printf(edges[i], decimals);
        for (int i = 0; i < 4000; i++)
            check_like_printf(random_value(&seed), decimals);
    }
}

static void ties_go_to_even(void)
{
    for (int i = 0; i < 1024; i++) {
        check_like_printf(i / 128.0, 6);
        check_like_printf(nextafter(i / 128.0, 9), 6);
        check_like_printf(nextafter(i / 128.0, 0), 6);
    }
}

static void tiny_fractions_get_sixteen_decimals(void)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {
        {0, "0.000000"},
        {2e-6, "0.000002"},
        {9e-7, "0.0000009000000000"},
        {-9e-7, "-0.0000009000000000"},
        {1.00000025, "1.0000002500000000"},
        {0.9999999, "1.000000"},
        {INFINITY, "inf"},
        {-NAN, "nan"},
        {-DBL_MAX, "-1.7976931348623157e+308"},
    };
    char text[VH_NUMBER_SIZE];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_THAT(!strcmp(vh_format_score(text, cases[i].value, false), cases[i].text), "%s",
                   text);
}

static void max_precision_reads_back(void)
{
    uint64_t seed = 2;
    char text[VH_NUMBER_SIZE];
    for (int i = 0; i < 5000; i++) {
        const double value = random_value(&seed);
        CHECK(same_score(strtod(vh_format_score(text, value, true), NULL), value));
    }
}

static void short_numbers_drop_their_zeros(void)
{
    char text[VH_NUMBER_SIZE];
    CHECK(!strcmp(vh_format_short(text, 0), "0"));
    CHECK(!strcmp(vh_format_short(text, 100), "100"));
    CHECK(!strcmp(vh_format_short(text, -0.04), "-0.04"));
    CHECK(!strcmp(vh_format_short(text, 1001 / 24000.0), "0.041708"));
    CHECK(!strcmp(vh_format_short(text, 1e20), "1e+20"));
}

int main(void)
{
    RUN(fixed_equals_printf);
    RUN(ties_go_to_even);
    RUN(tiny_fractions_get_sixteen_decimals);
    RUN(max_precision_reads_back);
    RUN(short_numbers_drop_their_zeros);
    return check_exit_status();
}
