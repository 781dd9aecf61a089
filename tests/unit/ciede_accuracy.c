/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CIEDE2000's own functions against the C library's, and the pictures on which errors add up. */
#include <math.h>

#include "metrics/ciede/elementary.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/one_frame.h"

enum { STEPS = 100000 };

typedef struct FlatPair {
    int depth;
    uint16_t colours[2][3];
    double libvmaf; /* version 3.2's score */
} FlatPair;

static const FlatPair flat_pairs[] = {
    {8, {{128, 128, 128}, {129, 128, 128}}, 48.547879357},
    {8, {{16, 128, 128}, {16, 129, 128}}, 43.769321387},
    {8, {{74, 41, 186}, {74, 42, 186}}, 60.373297031},
    {8, {{60, 200, 120}, {60, 200, 121}}, 75.526961108},
    {8, {{120, 127, 170}, {120, 128, 170}}, 57.107355766},
    {8, {{0, 0, 0}, {255, 255, 255}}, 2.565165195},
    {8, {{90, 100, 160}, {90, 156, 96}}, 24.173313597},
    {10, {{70, 510, 513}, {70, 511, 513}}, 56.873830871},
    {10, {{300, 820, 500}, {300, 821, 500}}, 65.769044430},
    {10, {{700, 400, 300}, {701, 400, 301}}, 65.244035347},
    {12, {{1600, 1900, 2900}, {1600, 1901, 2900}}, 80.706737327},
    {16, {{60000, 32768, 32768}, {60001, 32768, 32769}}, 92.254074845},
    {16, {{20000, 50000, 31000}, {20000, 50001, 31000}}, 102.161885721},
    {16, {{41000, 12000, 36000}, {41000, 12000, 36001}}, 111.795810885},
};

static void expect_near(const char *what, double at, double got, double expected, double limit)
{
    CHECK_THAT(fabs(got - expected) <= limit, "%s at %.9g: %.17g, not %.17g", what, at, got,
               expected);
}

static void roots_have_nearly_double_precision(void)
{
    for (int i = 0; i <= STEPS; i++) {
        const double x = exp2(20.0 * i / STEPS - 10);
        expect_near("cube root", x, ciede_cube_root(x) / cbrt(x), 1, 4e-15);
        expect_near("power", x, ciede_power_2_4(x) / pow(x, 2.4), 1, 4e-15);
    }
}

static void angles_have_nearly_double_precision(void)
{
    for (int i = 1; i < STEPS; i++) {
        const double turn = 2 * M_PI * i / STEPS - M_PI, radius = exp2(i % 29 - 20);
        const float x = (float)(radius * cos(turn)), y = (float)(radius * sin(turn));
        const double expected = atan2((double)y, (double)x);
        expect_near("angle", turn, ciede_angle(y, x), expected, 4e-15 * fabs(expected));
    }
    CHECK(ciede_angle(0, 0) == 0);
    CHECK(ciede_angle(0, -1) == M_PI);
}

static void the_rest_have_float_precision(void)
{
    for (int i = 0; i <= STEPS; i++) {
        const double small = (float)(M_PI * i / STEPS - M_PI / 2), x = (float)(24.0 * i / STEPS);
        expect_near("sine", small, ciede_sine((float)small), sin(small), 2e-7 * fabs(small));
        expect_near("cosine", x, ciede_direction((float)x).cosine, cos(x), 3e-7);
        expect_near("sine", x, ciede_direction((float)x).sine, sin(x), 3e-7);
        expect_near("decay", x, ciede_decay((float)x) / exp(-x), 1, 2e-7);
    }
    CHECK(ciede_decay(130) < 1e-10 && ciede_decay(130) >= 0);
}

static uint16_t draw_flat(const void *pair, int picture, int plane, int x, int y)
{
    (void)x, (void)y;
    return ((const FlatPair *)pair)->colours[picture][plane];
}

static void flat_pictures_score_as_in_libvmaf(void)
{
    mock_configure(mock_defaults());
    for (size_t i = 0; i < VH_COUNT(flat_pairs); i++) {
        const FlatPair *pair = &flat_pairs[i];
        const OneFrame frame = {vh_metric_named("ciede"),
                                {NULL},
                                vh_geometry(5, 3, pair->depth, VMAFHIP_CHROMA_420),
                                draw_flat,
                                pair};
        const double cpu = score_one_frame(&frame, VMAFHIP_BACKEND_CPU).at[0];
        expect_near("flat pair", (double)i, cpu, pair->libvmaf, 2e-6);
        CHECK(score_one_frame(&frame, VMAFHIP_BACKEND_HIP).at[0] == cpu);
    }
}

int main(void)
{
    RUN(roots_have_nearly_double_precision);
    RUN(angles_have_nearly_double_precision);
    RUN(the_rest_have_float_precision);
    RUN(flat_pictures_score_as_in_libvmaf);
    return check_exit_status();
}
