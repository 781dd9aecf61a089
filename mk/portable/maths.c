/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Maths libraries round differently, so the portable archives carry the functions of Debian 12's
 * that scores depend on. As there, some have a second build for processors with FMA.
 */
#include <stdint.h>

#ifdef __x86_64__
#define HAS_FMA (__builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2"))
#else
#define HAS_FMA 1
#endif

#define ONE_BUILD(name, internal, parameters, arguments)                                           \
    double internal parameters;                                                                    \
    double name parameters                                                                         \
    {                                                                                              \
        return internal arguments;                                                                 \
    }
#define TWO_BUILDS(type, name, parameters, arguments)                                              \
    type plain_##name parameters, fused_##name parameters;                                         \
    type name parameters                                                                           \
    {                                                                                              \
        return HAS_FMA ? fused_##name arguments : plain_##name arguments;                          \
    }

TWO_BUILDS(double, atan, (double x), (x))
TWO_BUILDS(double, cos, (double x), (x))
TWO_BUILDS(double, exp, (double x), (x))
TWO_BUILDS(double, expm1, (double x), (x))
TWO_BUILDS(double, log, (double x), (x))
TWO_BUILDS(double, log1p, (double x), (x))
TWO_BUILDS(double, log2, (double x), (x))
TWO_BUILDS(double, pow, (double x, double y), (x, y))
TWO_BUILDS(float, powf, (float x, float y), (x, y))
TWO_BUILDS(double, sin, (double x), (x))
ONE_BUILD(atanh, __ieee754_atanh, (double x), (x))
ONE_BUILD(exp10, __ieee754_exp10, (double x), (x))
ONE_BUILD(exp2, __exp2, (double x), (x))
ONE_BUILD(hypot, __hypot, (double x, double y), (x, y))
ONE_BUILD(log10, __ieee754_log10, (double x), (x))
ONE_BUILD(tanh, __tanh, (double x), (x))

#ifdef _WIN32
/* MinGW's rounds more than once. A sum that is rounded to odd can safely be rounded again. */
float fmaf(float a, float b, float c)
{
    const double product = (double)a * b;
    union {
        double value;
        uint64_t bits;
    } sum = {product + c};
    const double of_c = sum.value - product;
    const double lost = (product - (sum.value - of_c)) + (c - of_c);
    if ((lost > 0 || lost < 0) && !(sum.bits & 1))
        sum.bits += (lost > 0) == (sum.value > 0) ? 1 : -1;
    return (float)sum.value;
}
#endif
