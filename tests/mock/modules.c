/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks the embedded AMD code object, and finds the host's build of the same kernels. */
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mock/state.h"

typedef struct Module {
    const char *name;
    const Elf64_Ehdr *image; /* ROCm goes on reading it */
    Elf64_Ehdr header;
} Module;

/* ROCm 6.0 to 6.3 open the file that an image lies in, by its path up to the first space. */
static bool lies_in_file_with_space(const void *image)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    bool found = false;
    for (char line[8192]; maps && !found && fgets(line, sizeof line, maps);) {
        char *rest;
        const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        const char *path = strchr(line, '/');
        found = (uintptr_t)image >= start && (uintptr_t)image < end && path && strchr(path, ' ');
    }
    if (maps)
        (void)fclose(maps);
    return found;
}

/* Reading the maps for every module would slow the other tests. */
static bool program_has_space(void)
{
#ifdef _WIN32
    return false;
#else
    return strchr(program_invocation_name, ' ') != NULL;
#endif
}

static void keep(const Elf64_Ehdr *image)
{
    const size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    FILE *file = fopen(settings.keep_in, "we");
    if (!file || fwrite(image, size, 1, file) != 1 || fclose(file))
        mock_misuse("cannot write MOCK_KEEP_IN");
}

/* The section headers end the file. */
static bool image_has(const Elf64_Ehdr *image, const char *text, size_t size)
{
    return memmem(image, image->e_shoff, text, size) != NULL;
}

static bool has_kernel(const Elf64_Ehdr *image, const char *name)
{
    char descriptor[256];
    const int length = snprintf(descriptor, sizeof descriptor, "%c%s.kd", '\0', name);
    return image_has(image, descriptor, length + 1);
}

/* 0 if the image lacks any. Modules whose kernels all have the same names pass for each other. */
static int count_kernels(const Elf64_Ehdr *image, const char *module)
{
    int count = 0;
    for (const MockKernel *kernel = mock_kernels; kernel; kernel = kernel->next) {
        if (strcmp(kernel->module, module) != 0)
            continue;
        if (!has_kernel(image, kernel->name))
            return 0;
        count++;
    }
    return count;
}

int hipModuleLoadData(Module **loaded, const Elf64_Ehdr *image)
{
    ENTER();
    if (program_has_space() && lies_in_file_with_space(image))
        return leave(INVALID_VALUE);
    if (settings.keep_in)
        keep(image);
    char target[128];
    const Gpu gpu = current_gpu();
    const int length = snprintf(target, sizeof target, "amdgcn-amd-amdhsa--%s", gpu.arch);
    if (memcmp(image->e_ident, ELFMAG, SELFMAG) != 0 || image->e_machine != EM_AMDGPU ||
        image->e_type != ET_DYN || !image_has(image, target, length))
        return leave(NO_BINARY_FOR_GPU);

    const char *best = NULL;
    int most = 0;
    for (const MockKernel *kernel = mock_kernels; kernel; kernel = kernel->next) {
        const int count = count_kernels(image, kernel->module);
        const bool broken = settings.broken && !strcmp(settings.broken, kernel->module);
        /* Of modules that pass for each other, the broken one must be the one to run. */
        if (count > most || (broken && count && count == most)) {
            most = count;
            best = kernel->module;
        }
    }
    if (!best)
        return leave(NO_BINARY_FOR_GPU);
    *loaded = new_object(sizeof **loaded);
    **loaded = (Module){best, image, *image};
    return leave(0);
}

int hipModuleUnload(Module *module)
{
    const int fault = enter(__func__);
    if (memcmp(module->image, &module->header, sizeof module->header) != 0)
        mock_misuse("a module's image was freed before the module was unloaded");
    drop_object(module);
    return leave(fault);
}

int hipModuleGetFunction(const MockKernel **function, const Module *module, const char *name)
{
    ENTER();
    for (*function = mock_kernels; *function; *function = (*function)->next) {
        if (!strcmp((*function)->module, module->name) && !strcmp((*function)->name, name))
            return leave(0);
    }
    return leave(NOT_FOUND);
}
