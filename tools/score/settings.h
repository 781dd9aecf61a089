/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The settings that determine each key's score. Two scores are comparable only if these agree. */
#ifndef VH_TOOLS_SCORE_SETTINGS_H
#define VH_TOOLS_SCORE_SETTINGS_H

#include "request/request.h"
#include "scores/scoresheet.h"
#include "tools/score/options.h"

/* By key, for a run that is laid out. NULL if memory is short. */
json_t *settings_of_keys(const ScoreOptions *options, const VhRequest *request,
                         const VhScoresheet *sheet);

/* The same for the keys that a row has, with its size and what was done to its reference. */
json_t *settings_of_row(const ScoreOptions *options, const Row *row);

/* Adds the first difference between two settings of one key, in words. */
bool settings_differ(VhText *difference, const json_t *now, const json_t *before);

#endif
