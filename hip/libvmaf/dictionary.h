/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A VmafFeatureDictionary is a JSON object of strings, as a request's options are. */
#ifndef VH_LIBVMAF_DICTIONARY_H
#define VH_LIBVMAF_DICTIONARY_H

#include "base/json.h"
#include "libvmaf/api.h"

static inline json_t *vh_options_of(VmafFeatureDictionary *dictionary)
{
    return (json_t *)dictionary;
}

#endif
