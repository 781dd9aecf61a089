/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks on what a caller says of its pictures. `role` is "distorted" or "reference". */
#ifndef VH_PICTURE_FORMAT_H
#define VH_PICTURE_FORMAT_H

#include "base/message.h"

bool vh_same_format(const VmafHipFormat *a, const VmafHipFormat *b);

int vh_check_format(const VmafHipFormat *format, const char *role, const VmafHipMessages *messages);

/* `planes` has bit p set for each plane that will be read. The format must be valid. */
int vh_check_frame(const VmafHipFrame *frame, const VmafHipFormat *format, unsigned planes,
                   const char *role, const VmafHipMessages *messages);

#endif
