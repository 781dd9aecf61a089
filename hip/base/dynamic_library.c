/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/dynamic_library.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void *vh_library_open(const char *const *names, char *why, size_t why_size)
{
    bool have_cause = false;
    for (; *names; names++) {
        void *library = dlopen(*names, RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        /* A library that is there but broken says more than one that is missing. */
        const char *error = dlerror();
        if (!have_cause) {
            (void)snprintf(why, why_size, "%s", error ? error : *names);
            have_cause = error && strncmp(error, *names, strlen(*names)) != 0;
        }
    }
    return NULL;
}

void *vh_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}
