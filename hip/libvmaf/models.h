/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model as libvmaf's callers hold it: with a name, and apart from any context. */
#ifndef VH_LIBVMAF_MODELS_H
#define VH_LIBVMAF_MODELS_H

#include "libvmaf/api.h"
#include "model/model.h"

struct VmafModel {
    VhModel *model;
    char *name;
    int first_output;  /* the first of the model's outputs that this handle reports */
    VhText input_keys; /* items */
    uint64_t identity; /* equal for models that give equal scores; never 0 */
};

/* All of a bootstrap model's outputs but the first. */
struct VmafModelCollection {
    VmafModel fits;
};

#endif
