/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The common test conditions of codec comparisons, as libvmaf's command-line tool defines them. */
#ifndef VH_REQUEST_PRESET_H
#define VH_REQUEST_PRESET_H

#include "base/message.h"

typedef struct VhPreset {
    const char *name, *model, *feature;
} VhPreset;

int vh_preset_find(const VhPreset **preset, const char *name, const VmafHipMessages *messages);

#endif
