/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ADM's shortcuts against what they stand for, on more values than pictures reach. */
#include <math.h>

#include "metrics/adm/adm.h"
#include "metrics/float_adm/state.h"
#include "support/check.h"

static double uniform(uint64_t *seed)
{
    return next_random(seed) / 0x1p32;
}

static void screen_is_sure_only_when_right(void)
{
    uint64_t seed = 1;
    int wrong = 0, verdicts[3] = {0};
    for (int i = 0; i < 400000; i++) {
        const double from = 2 * M_PI * uniform(&seed);
        const double to = from + (i % 2 ? 1 : -1) * M_PI / 180 * (0.998 + 0.004 * uniform(&seed));
        const double a = exp2(8 + 22.9 * uniform(&seed)), b = exp2(8 + 22.9 * uniform(&seed));
        const int32_t oh = (int32_t)(a * cos(from)), ov = (int32_t)(a * sin(from));
        const int32_t th = (int32_t)(b * cos(to)), tv = (int32_t)(b * sin(to));
        const int verdict = adm_screen_angle((float)oh, (float)ov, (float)th, (float)tv);
        verdicts[verdict]++;
        wrong += verdict != ADM_UNSURE && (verdict == ADM_ALIGNED) != adm_aligned(oh, ov, th, tv);
    }
    CHECK_THAT(wrong == 0, "%d verdicts are wrong", wrong);
    CHECK(verdicts[ADM_APART] > 50000 && verdicts[ADM_ALIGNED] > 50000);
    CHECK(adm_screen_angle(0, 0, -5, 3) == ADM_ALIGNED && adm_aligned(0, 0, -5, 3));
    CHECK(adm_screen_angle(5, -3, -5, 3) == ADM_APART && !adm_aligned(5, -3, -5, 3));
}

static void small_originals_need_no_division(void)
{
    const AdmGain gain = {3, 3, INT32_MAX / 3 + 1};
    int wrong = 0;
    for (int original = 1 - ADM_SMALL; original < ADM_SMALL; original++) {
        /* The error is largest where the distorted detail is nearly the original. */
        for (int i = -40; i < 40; i++) {
            const int distorted = i < -30 ? original * (i + 33) : original + i;
            const int32_t restored = adm_restore(original, distorted);
            wrong += adm_restore_small(original, distorted, 1) != restored;
            wrong += adm_restore_small(original, distorted, 3) !=
                     adm_enhance(restored, distorted, gain, true);
        }
    }
    CHECK_THAT(wrong == 0, "%d parts are wrong", wrong);
}

static void two_floats_round_as_a_double_does(void)
{
    uint64_t seed = 2;
    int wrong_around = 0, wrong_own = 0;
    for (uint32_t fraction = 0; fraction < 1 << 23; fraction += SANITIZED ? 17 : 1) {
        const float size = vh_bits_float(127U << 23 | fraction);
        wrong_around += float_adm_around(size) != (float)(size * 0.0333333351);
        wrong_around += float_adm_around(size) !=
                        fmaf(size, (float)FLOAT_ADM_30TH, size * FLOAT_ADM_REST(FLOAT_ADM_30TH));
        if (fraction % 16 == 0) {
            const float sum = (float)exp2(16 * uniform(&seed) - 12);
            wrong_own += float_adm_add_own(sum, size) != (float)(sum + size * 0.0666666701);
        }
    }
    CHECK_THAT(wrong_around == 0 && wrong_own == 0, "%d and %d are wrong", wrong_around, wrong_own);
}

static void power_follows_libm(void)
{
    uint64_t seed = 3;
    int inexact = 0, wrong = 0;
    for (int i = 0; i < 200000; i++) {
        const float size = (float)exp2(60 * uniform(&seed) - 40);
        const float power = (float)(1 + 19 * uniform(&seed));
        const float got = float_adm_power(size, power);
        const float expected = (float)pow((double)size, (double)power);
        inexact += got != expected;
        wrong += nextafterf(got, expected) != expected;
    }
    CHECK_THAT(wrong == 0 && inexact < 10, "%d are wrong and %d inexact", wrong, inexact);
    CHECK(float_adm_power(0, 1) == 0);
}

static void reciprocal_is_close_everywhere(void)
{
    uint16_t estimates[FLOAT_ADM_ESTIMATES];
    vh_float_adm_estimates(estimates);
    double worst = 0;
    for (int i = 0; i < 2 * FLOAT_ADM_ESTIMATES; i++) {
        const float x = ldexpf(i % 3 ? 1 : -1, i % 120 - 100) * (1 + 0x1p-13F * (float)i);
        worst = fmax(worst, fabs((double)x * float_adm_reciprocal(x, estimates) - 1));
    }
    CHECK_THAT(worst < 2e-7, "off by %g", worst);
}

int main(void)
{
    RUN(screen_is_sure_only_when_right);
    RUN(small_originals_need_no_division);
    RUN(two_floats_round_as_a_double_does);
    RUN(power_follows_libm);
    RUN(reciprocal_is_close_everywhere);
    return check_exit_status();
}
