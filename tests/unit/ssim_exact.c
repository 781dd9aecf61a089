/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the harness's tolerance would hide in SSIM, and the sum that it rests on. */
#include <math.h>

#include "metrics/common/sums/fixed_sum.h"
#include "metrics/ssim/fast_loss.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/one_frame.h"

static const VmafHipBackend backends[] = {VMAFHIP_BACKEND_CPU, VMAFHIP_BACKEND_HIP};

static uint16_t draw_same_noise(const void *depth, int picture, int plane, int x, int y)
{
    (void)picture, (void)plane;
    uint64_t seed = (uint64_t)y * VMAFHIP_MAX_SIDE + x;
    return next_random(&seed) >> (32 - *(const int *)depth);
}

static double score_equal_pictures(int depth, VmafHipBackend backend, const char *first_switch,
                                   const char *second_switch)
{
    const OneFrame frame = {vh_metric_named("ssim"),
                            {first_switch, second_switch},
                            vh_geometry(131, 37, depth, VMAFHIP_CHROMA_NONE),
                            draw_same_noise,
                            &depth};
    return score_one_frame(&frame, backend).at[0];
}

static void equal_pictures_score_exactly_one(void)
{
    for (size_t i = 0; i < VH_COUNT(backends); i++) {
        for (int depth = 8; depth <= 16; depth += 4) {
            CHECK(score_equal_pictures(depth, backends[i], NULL, NULL) == 1);
            CHECK(score_equal_pictures(depth, backends[i], "enable_db", NULL) == INFINITY);
        }
    }
}

/* 10 log10(2 * 131 * 37 * peak^2) is 87.996 at 8 bits and 136.19 at 16. */
static void clip_db_caps_the_decibels(void)
{
    for (size_t i = 0; i < VH_COUNT(backends); i++) {
        CHECK(score_equal_pictures(8, backends[i], "enable_db", "clip_db") == 88);
        CHECK(score_equal_pictures(16, backends[i], "enable_db", "clip_db") == 137);
    }
}

static void a_fixed_sum_does_not_depend_on_its_partials(void)
{
    uint64_t seed = 1;
    VhFixedSum singly = {{0}}, in_pairs = {{0}};
    unsigned __int128 exact = 0;
    for (int i = 0; i < 1000; i++) {
        uint64_t values[2];
        for (int j = 0; j < 2; j++) {
            values[j] = (uint64_t)next_random(&seed) << 31;
            values[j] |= next_random(&seed);
            vh_fixed_sum_add(&singly, values[j]);
        }
        vh_fixed_sum_add(&in_pairs, values[0] + values[1]);
        exact += values[0] + values[1];
        CHECK(vh_fixed_sum_value(&singly, 1) == (double)exact);
        CHECK(vh_fixed_sum_value(&in_pairs, 1) == (double)exact);
    }
}

/* Sums of a window that has two kinds of pixel. Their errors are of every size, 0 included. */
static void draw_window(uint64_t *seed, int depth, uint32_t sums[SSIM_MAX_CHANNELS])
{
    const int peak = (1 << depth) - 1;
    uint32_t weight = next_random(seed) % (SSIM_WHOLE_WEIGHT + 1) >> next_random(seed) % 17;
    int reference = (int)(next_random(seed) % (peak + 1));
    for (int kind = 0; kind < 2; kind++, weight = SSIM_WHOLE_WEIGHT - weight) {
        int steps[2];
        for (int i = 0; i < 2; i++)
            steps[i] = ((int)(next_random(seed) % (4 * peak)) - 2 * peak) /
                       (1 << next_random(seed) % (depth + 3));
        reference = vh_clamp(reference + steps[0], 0, peak);
        const int distorted = vh_clamp(reference + steps[1], 0, peak);
        for (int c = 0; c < ssim_channels(depth > 8); c++)
            sums[c] += weight * ssim_channel(c, reference, distorted, depth > 8);
    }
}

/* With a reciprocal that is too low, right, and too high. */
static void the_fast_loss_knows_most_pixels_and_has_the_same_bits(void)
{
    enum { WINDOWS = 600000 };
    uint64_t seed = 1;
    int n_unknown = 0, n_wrong = 0, n_low = 0, n_negative = 0;
    for (int i = 0; i < WINDOWS; i++) {
        const int depth = 8 + i % (SSIM_FAST_DEPTH - 7), error = i / 3 % 3 - 1;
        const SsimStabilisers stabilisers = ssim_stabilisers(depth);
        uint32_t sums[SSIM_MAX_CHANNELS] = {0};
        draw_window(&seed, depth, sums);
        const SsimFraction fraction =
            ssim_fraction(sums, ssim_fast_stabilisers(stabilisers), depth > 8);
        const float reciprocal =
            (float)((1 + error * 0x1.8p-23) / ssim_to_float(fraction.denominator));
        double similarity;
        if (!ssim_fast_divide(fraction, reciprocal, &similarity)) {
            n_unknown++;
            continue;
        }
        const uint64_t expected = ssim_loss(sums, SSIM_WHOLE_WEIGHT, stabilisers, depth > 8);
        const bool is_high = ssim_is_at_least_half(similarity);
        n_wrong += similarity != fraction.numerator / fraction.denominator ||
                   ssim_loss_of_any(similarity) != expected ||
                   (is_high && ssim_loss_of_high(similarity) != expected);
        n_low += !is_high;
        n_negative += similarity < 0;
    }
    CHECK_THAT(n_wrong == 0, "%d losses are wrong", n_wrong);
    CHECK_THAT(n_unknown > 0 && n_unknown < WINDOWS / 500, "%d are unknown", n_unknown);
    CHECK(n_low > WINDOWS / 100 && n_negative > WINDOWS / 1000);
}

int main(void)
{
    mock_configure(mock_defaults());
    RUN(equal_pictures_score_exactly_one);
    RUN(clip_db_caps_the_decibels);
    RUN(the_fast_loss_knows_most_pixels_and_has_the_same_bits);
    RUN(a_fixed_sum_does_not_depend_on_its_partials);
    return check_exit_status();
}
