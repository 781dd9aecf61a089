/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts files into the program. */
#ifndef VH_BASE_EMBED_H
#define VH_BASE_EMBED_H

#ifdef _WIN32
#define VH_IN_CONSTANTS(lines) __asm__(".section .rdata, \"dr\"\n" lines "\n.text")
#else
#define VH_IN_CONSTANTS(lines) __asm__(".pushsection .rodata\n" lines "\n.popsection")
#endif

/* Defines `symbol` as the bytes of one or more VH_FILE, and symbol_end as a 0 behind them. */
#define VH_FILE(path) ".incbin \"" path "\"\n"
#define VH_EMBED(symbol, files)                                                                    \
    VH_IN_CONSTANTS(#symbol ":\n" files #symbol "_end: .byte 0");                                  \
    extern const char(symbol)[] __attribute__((visibility("hidden")));                             \
    extern const char symbol##_end[] __attribute__((visibility("hidden")))

#endif
