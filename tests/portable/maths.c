/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints a hash of many results of each maths function. Every system must print the same. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COUNT = 300000 };

static uint64_t seed;

static uint32_t next(void)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 32);
}

/* Of any size from 2^-20 to 2^12, with either sign. Some have few digits, and so meet ties. */
static double any(void)
{
    const double high = next(), low = next();
    const uint32_t form = next();
    const double digits = form & 0xc0 ? high + low / 0x1p32 : floor(high / 0x1p19) * 0x1p19;
    return ldexp(form & 32 ? -digits : digits, (int)(form % 32) - 51);
}

static uint64_t mix(uint64_t hash, double value)
{
    uint64_t bits = 1;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15U;
}

#define PRINT(name, ...)                                                                           \
    do {                                                                                           \
        __typeof__(name) *volatile function = name;                                                \
        uint64_t hash = 0;                                                                         \
        for (int i = 0; i < COUNT; i++) {                                                          \
            const double x = any(), y = any(), z = any();                                          \
            (void)y, (void)z;                                                                      \
            hash = mix(hash, (double)function(__VA_ARGS__));                                       \
        }                                                                                          \
        printf(#name " %016" PRIx64 "\n", hash);                                                   \
    } while (0)

/* NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size): a list */
int main(void)
{
    PRINT(atan, x);
    PRINT(atanh, x);
    PRINT(ceil, x);
    PRINT(ceilf, (float)x);
    PRINT(cos, x);
    PRINT(exp, x);
    PRINT(exp10, x);
    PRINT(exp2, x);
    PRINT(expm1, x);
    PRINT(floor, x);
    PRINT(floorf, (float)x);
    PRINT(fmaf, (float)x, (float)y, (float)(z * z * z));
    PRINT(fmod, x, y);
    PRINT(frexp, x, &(int){0});
    PRINT(hypot, x, y);
    PRINT(ldexp, x, (int)y);
    PRINT(ldexpf, (float)x, (int)y);
    PRINT(llround, x);
    PRINT(log, x);
    PRINT(log10, x);
    PRINT(log2, x);
    PRINT(lround, x);
    PRINT(modf, fabs(x), &(double){0});
    PRINT(nextafterf, (float)x, (float)y);
    PRINT(pow, x, y);
    PRINT(powf, (float)x, (float)y);
    PRINT(rint, x);
    PRINT(round, x);
    PRINT(roundf, (float)x);
    PRINT(sin, x);
    PRINT(tanh, x);
    PRINT(trunc, x);
    return 0;
}
