/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/ptx.h"

#include <string.h>

#include "base/c_locale.h"

/* Only a function's own closing brace starts a line. */
#define OPENING "\n.visible .entry "
#define CLOSING "\n}"

bool vh_ptx_find_kernel(const char *from, VhPtxKernel *kernel)
{
    const char *start = strstr(from, OPENING), *end = start ? strstr(start, CLOSING) : NULL;
    if (!end)
        return false;
    const char *name = start + strlen(OPENING);
    *kernel = (VhPtxKernel){.start = start, .end = end + strlen(CLOSING)};
    vh_snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)strcspn(name, "( \n"), name);
    return true;
}

void vh_ptx_add_alone(VhText *out, const char *module, const VhPtxKernel *kept)
{
    for (VhPtxKernel kernel; vh_ptx_find_kernel(module, &kernel); module = kernel.end)
        vh_text_append(out, module,
                       (kernel.start == kept->start ? kernel.end : kernel.start) - module);
    vh_text_add(out, module);
}
