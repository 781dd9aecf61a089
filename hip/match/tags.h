/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tags of two frames mean. */
#ifndef VH_MATCH_TAGS_H
#define VH_MATCH_TAGS_H

#include "match/doubter.h"

enum { VH_LIMITED_RANGE = 1, VH_FULL_RANGE };
enum { VH_BT709 = 1, VH_BT601 = 5 };

/* FFmpeg's names, or NULL. */
const char *vh_range_name(int range);
const char *vh_matrix_name(int matrix);

typedef struct VhLumaWeights {
    double red, blue;
} VhLumaWeights;

/* One number for each matrix that has such weights, and else 0. */
int vh_convertible_matrix(int matrix);
VhLumaWeights vh_luma_weights(int matrix);

/* The tags are by side. One that is missing agrees with any. */
bool vh_matrices_differ(const VmafHipTags tags[2]);
/* False if a tag names a matrix without such weights, such as ICtCp. */
bool vh_matrices_are_convertible(const VmafHipTags tags[2]);

void vh_compare_transfers(const VmafHipTags tags[2], VhDoubter *doubter);

/* For a run that does not look at the pictures. */
void vh_compare_colour_tags(const VmafHipTags tags[2], VhDoubter *doubter);

#endif
