/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/images.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/embed.h"
#include "base/memory.h"
#include "compute/portable.h"

/* Each is compressed on its own, so that a run decompresses only what it loads. */
#define IMAGE(module, arch, path) VH_EMBED(vh_image_##module##_##arch, VH_FILE(path));
#include "image_list.h"
#undef IMAGE

static const struct Image {
    const char *module, *arch, *code, *end;
} images[] = {
#define IMAGE(module, arch, path)                                                                  \
    {#module, #arch, vh_image_##module##_##arch, vh_image_##module##_##arch##_end},
#include "image_list.h"
    {NULL, NULL, NULL, NULL},
};

/* See mk/gpus.mk. */
static const struct Target {
    const char *arch, *donor;
    unsigned elf_number; /* 0 if the code is its own */
} targets[] = {
#define TARGET(arch, donor, elf_number) {#arch, #donor, elf_number},
#include "target_list.h"
    {NULL, NULL, 0},
};

/* 0 for AMD. */
static long compute_capability(const char *arch)
{
    return strncmp(arch, "sm_", 3) ? 0 : strtol(arch + 3, NULL, 10);
}

static const struct Target *target_for(const char *arch)
{
    const struct Target *best = NULL;
    long best_capability = 0;
    for (const struct Target *target = targets; target->arch; target++) {
        if (!strcmp(target->arch, arch))
            return target;
        const long capability = compute_capability(target->arch);
        if (capability > best_capability && capability < compute_capability(arch)) {
            best = target;
            best_capability = capability;
        }
    }
    return best;
}

bool vh_has_kernels(const char *arch)
{
    return target_for(arch) != NULL;
}

/* A code object names its GPU twice: in its header's flags, and in its metadata. */
static void relabel(void *code, size_t size, const struct Target *target)
{
    Elf64_Ehdr *header = code;
    header->e_flags = (header->e_flags & ~0xffU) | target->elf_number;
    char triple[64];
    const size_t length = snprintf(triple, sizeof triple, "amdhsa--%s", target->donor);
    char *found = memmem(code, size, triple, length);
    const size_t name_length = strlen(target->arch); /* the donor's is as long */
    if (found)
        memcpy(found + length - name_length, target->arch, name_length);
}

static int decompress(const struct Image *image, const struct Target *target, void **copy)
{
    const size_t stored = image->end - image->code;
    const unsigned long long size = ZSTD_getFrameContentSize(image->code, stored);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return -EIO;
    char *code = vh_alloc_aligned(size + 1);
    if (!code)
        return -ENOMEM;
    const size_t result = ZSTD_decompress(code, size, image->code, stored);
    if (ZSTD_isError(result)) {
        free(code);
        return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? -ENOMEM : -EIO;
    }
    code[size] = '\0'; /* PTX is text */
    if (target->elf_number)
        relabel(code, size, target);
    *copy = code;
    return 0;
}

int vh_kernel_image(const char *module, const char *arch, void **copy)
{
    const struct Target *target = target_for(arch);
    *copy = NULL;
    for (const struct Image *image = images; target && image->module; image++)
        if (!strcmp(image->module, module) && !strcmp(image->arch, target->donor))
            return decompress(image, target, copy);
    return -ENOENT;
}

const char *vh_kernel_arch(int index)
{
    return index < (int)VH_COUNT(targets) ? targets[index].arch : NULL;
}
