/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/images.h"

#include <stdlib.h>
#include <string.h>

/* The closing zero ends PTX, which is text. */
#define IMAGE(module, arch, path)                                                                  \
    __asm__(".pushsection .rodata\n.balign 256\n"                                                  \
            "vh_image_" #module "_" #arch ": .incbin \"" path "\"\n.byte 0\n.popsection");         \
    extern const char vh_image_##module##_##arch[] __attribute__((visibility("hidden")));
#include "image_list.h"
#undef IMAGE

static const struct Image {
    const char *module, *arch, *code;
} images[] = {
#define IMAGE(module, arch, path) {#module, #arch, vh_image_##module##_##arch},
#include "image_list.h"
    {NULL, NULL, NULL},
};

/* 0 for AMD. */
static long compute_capability(const char *arch)
{
    return strncmp(arch, "sm_", 3) ? 0 : strtol(arch + 3, NULL, 10);
}

const void *vh_kernel_image(const char *module, const char *arch)
{
    const void *best = NULL;
    long best_capability = 0;
    for (const struct Image *image = images; image->module; image++) {
        if (strcmp(image->module, module) != 0)
            continue;
        if (!strcmp(image->arch, arch))
            return image->code;
        const long capability = compute_capability(image->arch);
        if (capability > best_capability && capability < compute_capability(arch)) {
            best = image->code;
            best_capability = capability;
        }
    }
    return best;
}

const char *vh_kernel_arch(int index)
{
    for (const struct Image *image = images; image->module; image++)
        if (!strcmp(image->module, images[0].module) && index-- == 0)
            return image->arch;
    return NULL;
}
