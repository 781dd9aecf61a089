/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* In place of glibc's private headers, for the files of its libm that scripts/cross-build takes. */
#include <float.h>
#include <math.h>
#include <stdint.h>

#undef LITTLE_ENDIAN
#undef BIG_ENDIAN
#undef __FLOAT_WORD_ORDER
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define __FLOAT_WORD_ORDER LITTLE_ENDIAN
#define LITTLE_ENDI 1
#define HIGH_HALF 1
#define LOW_HALF 0

#ifndef __glibc_likely
#define __glibc_likely(condition) __builtin_expect(condition, 1)
#define __glibc_unlikely(condition) __builtin_expect(condition, 0)
#define __always_inline inline __attribute__((always_inline))
#endif
#ifndef issignaling
#define issignaling(x) 0
#endif
#define HIGH_ORDER_BIT_IS_SET_FOR_SNAN 0
#define USE_FMAX_BUILTIN 0
#define USE_FMIN_BUILTIN 0
#define FIX_INT_FP_CONVERT_ZERO 0
#define attribute_hidden

/* maths.c gives the functions their public names. */
#define hidden_def(...)
#define strong_alias(...)
#define libm_alias_double(...)
#define libm_alias_float(...)
#define libm_alias_float_other(...)
#define libm_alias_finite(...)
#define versioned_symbol(...)
#define __ieee754_exp exp
#define __ieee754_log log

/* We never change the rounding mode, nor read errno or the exception flags. */
#define SET_RESTORE_ROUND(mode)
#define SET_RESTORE_ROUND_53BIT(mode)
#define __set_errno(number)
#define math_force_eval(x)
#define math_check_force_underflow(x)
#define math_check_force_underflow_nonneg(x)
#define math_narrow_eval(x) (x)
#define math_opt_barrier(x) (*(volatile __typeof__(x) *)&(__typeof__(x)){x})
#define DIAG_PUSH_NEEDS_COMMENT
#define DIAG_IGNORE_NEEDS_COMMENT(...)
#define DIAG_IGNORE_Os_NEEDS_COMMENT(...)
#define DIAG_POP_NEEDS_COMMENT

typedef union DoubleBits {
    double value;
    uint64_t bits;
} DoubleBits;
#define BITS_OF(x) ((DoubleBits){.value = (x)}.bits)
#define EXTRACT_WORDS64(word, x) ((word) = BITS_OF(x))
#define INSERT_WORDS64(x, word) ((x) = (DoubleBits){.bits = (word)}.value)
#define GET_HIGH_WORD(word, x) ((word) = (uint32_t)(BITS_OF(x) >> 32))
#define GET_LOW_WORD(word, x) ((word) = (uint32_t)BITS_OF(x))
#define EXTRACT_WORDS(high, low, x) (GET_HIGH_WORD(high, x), GET_LOW_WORD(low, x))
#define INSERT_WORDS(x, high, low) INSERT_WORDS64(x, (uint64_t)(high) << 32 | (uint32_t)(low))
#define SET_HIGH_WORD(x, word) INSERT_WORDS(x, word, BITS_OF(x))
#define SET_LOW_WORD(x, word) INSERT_WORDS(x, BITS_OF(x) >> 32, word)
