/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A context's settings: the program's configuration, and those from environment variables. */
#ifndef VH_LIBVMAF_SETTINGS_H
#define VH_LIBVMAF_SETTINGS_H

#include "libvmaf/api.h"
#include "vmafhip.h"

typedef struct VhSettings {
    VmafHipBackend backend;
    int device, n_threads;
    unsigned frame_step;
    double frame_rate; /* 0 if it is not known */
    char colour[256];
} VhSettings;

/* A bad variable is reported at any log level: the program cannot know of it. */
int vh_settings_read(VhSettings *settings, const VmafConfiguration *config);

#endif
