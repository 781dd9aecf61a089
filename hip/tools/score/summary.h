/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files of --summary and --junit. */
#ifndef VH_TOOLS_SCORE_SUMMARY_H
#define VH_TOOLS_SCORE_SUMMARY_H

#include "tools/score/table.h"

typedef void SummaryWriter(VhText *out, const Outcome *outcome);
SummaryWriter add_json_summary, add_junit;

/* By its extension, or NULL. */
SummaryWriter *summary_writer_for(const char *path);

#endif
