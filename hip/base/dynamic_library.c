/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/dynamic_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *vh_library_open(const char *name, char *why, size_t why_size)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    const char *error = library ? NULL : dlerror();
    /* Once the loader has found a file, its words begin with that path or with a dependency. */
    const bool missing = !error || (strchr(name, '/') ? access(name, F_OK) != 0
                                                      : !strncmp(error, name, strlen(name)));
    (void)snprintf(why, why_size, "%s", missing ? "" : error);
    return library;
}

bool vh_library_is_loaded(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

void *vh_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}
