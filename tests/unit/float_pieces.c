/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the float metrics share, and the refusals that the kernel harness does not reach. */
#include <math.h>
#include <stdlib.h>

#include "compute/processor.h"
#include "metrics/common/speed/speed.h"
#include "metrics/float_vif/state.h"
#include "metrics/instance.h"
#include "support/check.h"

static float random_float(uint64_t *seed, int least_exponent, int n_exponents)
{
    const float mantissa = vh_bits_float(0x3f800000 | next_random(seed) >> 9);
    return ldexpf(mantissa, least_exponent + (int)(next_random(seed) % n_exponents));
}

static void every_sample_converts_exactly(void)
{
    for (int depth = 8; depth <= 16; depth++) {
        const VhFloatForm form = vh_float_form(depth, VH_CENTRED);
        int wrong = 0;
        for (int sample = 0; sample < 1 << depth; sample++)
            wrong += vh_to_float(sample, form) != ldexp(sample, 8 - depth) - 128;
        CHECK_THAT(wrong == 0, "%d wrong at %d bits", wrong, depth);
    }
}

static void rows_are_added_from_left_to_right(void)
{
    enum { ROWS = 19, WIDTH = 43, CUT = 22 };
    float terms[ROWS][WIDTH], sums[ROWS] = {0}, expected[ROWS] = {0};
    uint64_t seed = 1;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < WIDTH; x++)
            expected[y] += terms[y][x] = random_float(&seed, -4, 8);
    vh_add_rows((VhRowSums){(const float *)terms, CUT, ROWS, WIDTH, sums});
    vh_add_rows((VhRowSums){(const float *)terms + CUT, WIDTH - CUT, ROWS, WIDTH, sums});
    for (int y = 0; y < ROWS; y++)
        CHECK_THAT(sums[y] == expected[y], "row %d", y);
}

static bool rounds_as_doubles_do(float signal, float distortion, const FloatVifNoise *noise)
{
    return float_vif_one_plus_snr_in_floats(signal, distortion, noise) ==
           (float)(1 + signal / (distortion + noise->variance));
}

/* Whole distortions give exact ties. */
static void pairs_of_floats_round_as_doubles_do(void)
{
    static const double variances[] = {2, 0, 0.3, 1.3, 5, 1e-30};
    uint64_t seed = 2;
    for (size_t v = 0; v < VH_COUNT(variances); v++) {
        const FloatVifNoise noise = vh_float_vif_noise(variances[v]);
        int wrong = 0;
        for (int i = 0; i < 1 << 19; i++) {
            const float distortion = i % 4 ? random_float(&seed, -33, 48) : (float)(i % 61 + 1);
            wrong += !rounds_as_doubles_do(random_float(&seed, -12, 40), distortion, &noise);
        }
        CHECK_THAT(wrong == 0, "%d wrong with a noise of %g", wrong, variances[v]);
    }
}

/* The noise is chosen to put the result at every distance from a tie. */
static void pairs_of_floats_round_well_near_ties(void)
{
    uint64_t seed = 4;
    int wrong = 0;
    for (int i = 0; i < 1 << 18; i++) {
        const float signal = random_float(&seed, 2, 1), distortion = random_float(&seed, -3, 2);
        const double tie = random_float(&seed, 1, 1) + 0x1p-23;
        const double aim = tie + (i % 2 ? 1. : -1.) * random_float(&seed, -54, 24);
        const FloatVifNoise noise = vh_float_vif_noise(signal / (aim - 1) - distortion);
        wrong += !rounds_as_doubles_do(signal, distortion, &noise);
    }
    CHECK_THAT(wrong == 0, "%d wrong", wrong);
}

static void speed_fits_alike_on_every_instruction_set(void)
{
    enum { WIDTH = 96, HEIGHT = 37, BLOCKS = (WIDTH / 5) * (HEIGHT / 5) };
    static SpeedFit *const fits[] = VH_CPU_VARIANTS(vh_speed_fit);
    static float plane[WIDTH * HEIGHT], room[2 * WIDTH * HEIGHT], variances[VH_CPU_LEVELS][BLOCKS];
    const SpeedShape shape = {WIDTH, HEIGHT, 3, {0.2F, 0.6F, 0.2F}};
    uint64_t seed = 3;
    for (size_t i = 0; i < VH_COUNT(plane); i++)
        plane[i] = random_float(&seed, 0, 6);
    for (int level = 0; level < VH_CPU_LEVELS && level <= (int)vh_cpu_level(); level++) {
        SpeedModel model = {.variances = variances[level]};
        CHECK(fits[level](&model, &shape, plane, room));
        int different = 0;
        for (int i = 0; i < BLOCKS; i++)
            different += variances[level][i] != variances[0][i];
        CHECK_THAT(different == 0, "%d blocks differ at level %d", different, level);
    }
}

typedef struct Setup {
    const char *metric, *option, *value;
    int width, height;
    bool gray;
    int status;
    const char *message;
} Setup;

static void setup_says_what_is_wrong(void)
{
    static const Setup setups[] = {
        {"float_vif", "vif_kernelscale", "0.9", 64, 64, false, -EINVAL, "one of 0.444444, "},
        {"float_vif", "vif_prescale_method", "area", 64, 64, false, -EINVAL, "lanczos4"},
        {"float_vif", "vif_prescale", "1", 64, 7, false, -ENOTSUP, "at least 8x8, not 64x7"},
        {"float_vif", "vif_prescale", "4", 4097, 8, false, -ENOTSUP, "16388x32"},
        {"speed_chroma", "speed_kernelscale", "4", 320, 320, false, -EINVAL, "3.71134"},
        {"speed_chroma", "speed_prescale", "0.5", 640, 316, false, -ENOTSUP, "159x159"},
        {"speed_chroma", "speed_prescale", "1", 320, 320, true, -ENOTSUP, "gray"},
        {"speed_temporal", "speed_prescale", "1", 79, 80, true, -ENOTSUP, "80x80"},
        {"speed_temporal", "speed_max_val", "9", 80, 80, true, 0, "does not limit"},
    };
    for (const Setup *setup = setups; setup < setups + VH_COUNT(setups); setup++) {
        const VmafHipMessages messages = capture_messages();
        const VhGeometry geometry = vh_geometry(
            setup->width, setup->height, 8, setup->gray ? VMAFHIP_CHROMA_NONE : VMAFHIP_CHROMA_420);
        VhInstance *instance = NULL;
        if (!CHECK(!vh_instance_create(&instance, vh_metric_named(setup->metric), &messages)))
            continue;
        CHECK(!vh_instance_set(instance, setup->option, setup->value, &messages));
        CHECK(vh_instance_setup(instance, &geometry, &messages) == setup->status);
        CHECK_THAT(captured(setup->message), "no '%s' in '%s'", setup->message, captured_text());
        vh_instance_destroy(&instance);
    }
}

int main(void)
{
    RUN(every_sample_converts_exactly);
    RUN(rows_are_added_from_left_to_right);
    RUN(pairs_of_floats_round_as_doubles_do);
    RUN(pairs_of_floats_round_well_near_ties);
    RUN(speed_fits_alike_on_every_instruction_set);
    RUN(setup_says_what_is_wrong);
    return check_exit_status();
}
