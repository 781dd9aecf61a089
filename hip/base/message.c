/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/message.h"

#include <stdarg.h>

#include "base/c_locale.h"

void vh_message(const VmafHipMessages *to, VmafHipLevel level, const char *format, ...)
{
    if (!to || !to->callback)
        return;
    char text[4096];
    va_list values;
    va_start(values, format);
    vh_vsnprintf(text, sizeof text, format, values);
    va_end(values);
    to->callback(to->opaque, level, text);
}
