/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/c_locale.h"

enum { MANTISSA_BITS = 53, USUAL_DECIMALS = 6, TINY_DECIMALS = 16 };

static char *format_exact(char *text, double value)
{
    if (isnan(value))
        return memcpy(text, "nan", sizeof "nan");
    vh_snprintf(text, VH_NUMBER_SIZE, "%.17g", value);
    return text;
}

/* fraction * scale, rounded to the nearest integer and ties to even, with no error. */
static uint64_t scale_fraction(double fraction, uint64_t scale)
{
    int exponent;
    const uint64_t mantissa = (uint64_t)(frexp(fraction, &exponent) * 0x1p53);
    const int shift = MANTISSA_BITS - exponent;
    if (shift > 127)
        return 0;
    const __uint128_t product = (__uint128_t)mantissa * scale;
    const __uint128_t half = (__uint128_t)1 << (shift - 1);
    const unsigned odd = (unsigned)(product >> shift) & 1;
    return (uint64_t)((product + half - 1 + odd) >> shift);
}

/* Writes backwards from `end`, at least `width` digits, and returns their start. */
static char *put_digits(char *end, uint64_t number, int width)
{
    for (; number || width > 0; number /= 10, width--)
        *--end = (char)('0' + number % 10);
    return end;
}

/* A frame has dozens of scores and may take 0.15 ms in all, so printf is too slow. */
char *vh_format_fixed(char *text, double value, int decimals)
{
    const double size = fabs(value);
    if (!(size < 1e15))
        return format_exact(text, value);
    uint64_t scale = 1;
    for (int i = 0; i < decimals; i++)
        scale *= 10;
    const uint64_t whole = (uint64_t)size;
    const uint64_t part = scale_fraction(size - (double)whole, scale);
    const bool carries = part == scale;

    char digits[VH_NUMBER_SIZE];
    char *const end = digits + sizeof digits - 1;
    *end = '\0';
    char *start = put_digits(end, carries ? 0 : part, decimals);
    *--start = '.';
    start = put_digits(start, whole + carries, 1);
    if (signbit(value))
        *--start = '-';
    return memcpy(text, start, end - start + 1);
}

static bool has_tiny_fraction(double value)
{
    double whole;
    double fraction = modf(fabs(value), &whole);
    /* Step by step, to round as libvmaf does at the edge. */
    for (int i = 0; i < USUAL_DECIMALS; i++)
        fraction *= 10;
    return fraction > 0 && fraction < 1;
}

char *vh_format_score(char *text, double value, bool max_precision)
{
    if (max_precision)
        return format_exact(text, value);
    return vh_format_fixed(text, value, has_tiny_fraction(value) ? TINY_DECIMALS : USUAL_DECIMALS);
}

char *vh_format_short(char *text, double value)
{
    char *end = text + strlen(vh_format_fixed(text, value, USUAL_DECIMALS));
    if (!(fabs(value) < 1e15))
        return text;
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return text;
}
