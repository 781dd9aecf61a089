/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files of --summary, --bd-rates and --junit. */
#ifndef VH_TOOLS_SCORE_SUMMARY_H
#define VH_TOOLS_SCORE_SUMMARY_H

#include "base/output_file.h"
#include "tools/score/table.h"

typedef struct SummaryFormat {
    VhOutputKind kind;
    void (*add)(VhText *out, const Outcome *outcome);
} SummaryFormat;

extern const SummaryFormat junit_format, csv_summary_format, csv_bd_format;

/* By its extension, or NULL. */
const SummaryFormat *summary_format_for(const char *path);
const SummaryFormat *bd_format_for(const char *path);

void add_json_summary(VhText *out, const Outcome *outcome);

#endif
