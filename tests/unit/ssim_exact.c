/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the harness's tolerance would hide in SSIM, and the sum that it rests on. */
#include <math.h>

#include "metrics/common/sums/fixed_sum.h"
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

int main(void)
{
    mock_configure(mock_defaults());
    RUN(equal_pictures_score_exactly_one);
    RUN(clip_db_caps_the_decibels);
    RUN(a_fixed_sum_does_not_depend_on_its_partials);
    return check_exit_status();
}
