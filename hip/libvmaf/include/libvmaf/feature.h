/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A feature's options, as pairs of strings. */
#ifndef VMAF_FEATURE_H
#define VMAF_FEATURE_H

#ifdef __cplusplus
extern "C" {
#endif

/* NULL is the empty dictionary. */
typedef struct VmafFeatureDictionary VmafFeatureDictionary;

/* Copies both strings. A key that is there already gets the new value. */
int vmaf_feature_dictionary_set(VmafFeatureDictionary **dictionary, const char *key,
                                const char *value);

/* Sets *dictionary to NULL. Not for one that a successful call has taken. */
int vmaf_feature_dictionary_free(VmafFeatureDictionary **dictionary);

#ifdef __cplusplus
}
#endif

#endif
