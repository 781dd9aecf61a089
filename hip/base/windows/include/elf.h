/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The header of an AMD code object, which is an ELF file on Windows too. */
#ifndef VH_BASE_WINDOWS_ELF_H
#define VH_BASE_WINDOWS_ELF_H

#define ELFMAG "\177ELF"
enum { SELFMAG = 4, ET_DYN = 3, EM_AMDGPU = 224 };

typedef struct Elf64_Ehdr {
    uint8_t e_ident[16];
    uint16_t e_type, e_machine;
    uint32_t e_version;
    uint64_t e_entry, e_phoff, e_shoff;
    uint32_t e_flags;
    uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} Elf64_Ehdr;

#endif
