/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the cuts between scenes. It reads only the reference, so every encode gets the same ones.
 */
#ifndef VH_SCORES_SCENES_H
#define VH_SCORES_SCENES_H

#include "log/table.h"

/* How far the blurred reference is from its frame before, from 0 to 255. */
#define VH_SCENE_METRIC "motion"
#define VH_SCENE_KEY "VMAF_integer_feature_motion_sad_score"

/* The row after the scene that starts at `first`. A table without the key is one scene. */
int64_t vh_end_of_scene(const VhTable *table, int64_t first);

#endif
