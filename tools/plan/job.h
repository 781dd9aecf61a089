/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shell command that scores one chunk. */
#ifndef VH_TOOLS_PLAN_JOB_H
#define VH_TOOLS_PLAN_JOB_H

#include "tools/plan/options.h"

/* A chunk's log is named by this prefix and its number, which counts from 1 like the job lines. */
#define CHUNK_PREFIX "chunk-"

/* Adds one line, without its end. A split of one chunk needs no timelines. */
void add_job(VhText *line, const PlanOptions *options, const Timeline inputs[N_INPUTS],
             const Split *split, int64_t index);

#endif
