/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libvmaf's calls and model files have long names for scores that its logs know by a short key. */
#ifndef VH_LIBVMAF_KEYS_H
#define VH_LIBVMAF_KEYS_H

#include "base/text.h"

/* Adds integer_adm2 for VMAF_integer_feature_adm2_score, say. Any other name is its own key. */
void vh_add_key_of(VhText *key, const char *name);

#endif
