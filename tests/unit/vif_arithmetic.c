/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* VIF's shortcuts, on values that pictures reach too rarely for the harness. */
#include <math.h>

#include "metrics/vif/fast_split.h"
#include "metrics/vif/log_sum.h"
#include "metrics/vif/state.h"
#include "support/check.h"

static void packed_table_gives_every_logarithm(void)
{
    static int16_t table[VIF_LOG_ENTRIES];
    vh_vif_fill_log_table(table);
    int wrong = 0;
    for (int leading = 1 << 15; leading < 1 << 16; leading++) {
        const long expected = lroundf(log2f((float)leading) * 2048);
        for (int dropped = 2; dropped <= 15; dropped++) {
            const int least = leading << dropped;
            const int most = least + ((1 << dropped) - 1);
            wrong += vif_log(table, least) != expected + (127L + dropped) * 2048;
            wrong += vif_log(table, most) != vif_log(table, least);
        }
    }
    CHECK_THAT(wrong == 0, "%d logarithms are wrong", wrong);
    CHECK(vif_log(table, VIF_NOISE) == VIF_LOG_NOISE);
}

/* Each value comes twice, since a tie would round by what the sum holds already. */
static void sums_of_logarithms_equal_the_table(void)
{
    static int16_t table[VIF_LOG_ENTRIES];
    vh_vif_fill_log_table(table);
    int wrong = 0;
    for (int leading = 1 << 15; leading < 1 << 16; leading++) {
        for (int dropped = 2; dropped <= 15; dropped += 13) {
            int values[2 * WORD_LANES];
            const int count = VH_COUNT(values);
            for (int i = 0; i < count; i++)
                values[i] = leading << dropped | (i % 2 ? (1 << dropped) - 1 : 0);
            const int expected = count * vif_log(table, values[0]);
            wrong += sum_logs_by_polynomial(values, count) != expected;
            wrong += sum_logs_by_table(table, values, count) != expected;
        }
    }
    CHECK_THAT(wrong == 0, "%d sums are wrong", wrong);
}

typedef struct Tally {
    int tried, known, wrong;
} Tally;

/* With a reciprocal that is too low, right, and too high. */
static void compare_splits(VifVariances v, double limit, Tally *tally)
{
    const VifSplit expected = vif_split(v, limit);
    for (int error = -1; error <= 1; error++) {
        const float reciprocal = (float)((1 + error * 0x1p-21) / v.reference);
        VifSplit split;
        const bool known = vif_fast_split(v, reciprocal, vif_fast_gain_limit(limit), &split);
        if (limit == 1)
            split.signal = vif_without_gain(split.signal, v.reference);
        tally->tried++;
        tally->known += known;
        tally->wrong +=
            known && (split.signal != expected.signal || split.residual != expected.residual);
    }
}

/* From 2^least_bits to 2^30, each power of two as likely as any other. */
static int random_variance(uint64_t *seed, int least_bits)
{
    const uint32_t power = 1U << (least_bits + next_random(seed) % (30 - least_bits));
    return (int)(power + next_random(seed) % power);
}

static void fast_split_knows_most_pixels_and_is_right(void)
{
    static const double limits[] = {100, 1, 1.1};
    uint64_t seed = 1;
    Tally tallies[VH_COUNT(limits)] = {0};
    for (int i = 0; i < 300000; i++) {
        VifVariances v = {random_variance(&seed, 17), random_variance(&seed, 0), 0};
        const double correlation = next_random(&seed) % 1024 / 1000.0;
        v.shared = (int)(correlation * sqrt((double)v.reference * v.distorted));
        for (size_t l = 0; l < VH_COUNT(limits); l++)
            compare_splits(v, limits[l], &tallies[l]);
    }
    for (size_t l = 0; l < VH_COUNT(limits); l++)
        CHECK_THAT(tallies[l].wrong == 0, "limit %g: %d wrong", limits[l], tallies[l].wrong);
    CHECK(tallies[0].known > tallies[0].tried * 0.999);
    CHECK(tallies[1].known > tallies[1].tried * 0.999);
}

/* Near a whole gain, shared^2 / reference is nearly whole too, and the small constant decides. */
static void fast_split_is_right_near_whole_gains(void)
{
    static const double limits[] = {100, 1, 2};
    uint64_t seed = 2;
    Tally tally = {0};
    for (int i = 0; i < 300000; i++) {
        const int reference = random_variance(&seed, 17);
        const int gain = 1 + (int)(next_random(&seed) % (int)sqrt(0x1p30 / reference));
        const int nudge = (int)(next_random(&seed) % 401) - 200;
        const int shared = gain * reference + (i % 4 ? nudge : 0);
        compare_splits((VifVariances){reference, gain * gain * reference + i % 7, shared},
                       limits[i % VH_COUNT(limits)], &tally);
    }
    CHECK_THAT(tally.wrong == 0, "%d wrong", tally.wrong);
    CHECK(tally.known > tally.tried / 4 && tally.known < tally.tried);
}

static void equal_pictures_need_no_doubles(void)
{
    uint64_t seed = 3;
    Tally tally = {0};
    for (int i = 0; i < 10000; i++) {
        const int variance = random_variance(&seed, 17);
        compare_splits((VifVariances){variance, variance, variance}, i % 2 ? 1 : 100, &tally);
    }
    CHECK(tally.known == tally.tried && tally.wrong == 0);
}

int main(void)
{
    RUN(packed_table_gives_every_logarithm);
    RUN(sums_of_logarithms_equal_the_table);
    RUN(fast_split_knows_most_pixels_and_is_right);
    RUN(fast_split_is_right_near_whole_gains);
    RUN(equal_pictures_need_no_doubles);
    return check_exit_status();
}
