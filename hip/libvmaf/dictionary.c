/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/dictionary.h"

#include "libvmaf/messages.h"

int vmaf_feature_dictionary_set(VmafFeatureDictionary **dictionary, const char *key,
                                const char *value)
{
    if (!dictionary || !key || !value)
        return vh_given_null();
    if (!*dictionary)
        *dictionary = (VmafFeatureDictionary *)json_object();
    if (!*dictionary || vh_json_set_string(vh_options_of(*dictionary), key, value) < 0)
        return vh_out_of_memory(&vh_process_messages);
    return 0;
}

int vmaf_feature_dictionary_free(VmafFeatureDictionary **dictionary)
{
    if (!dictionary)
        return vh_given_null();
    json_decref(vh_options_of(*dictionary));
    *dictionary = NULL;
    return 0;
}
