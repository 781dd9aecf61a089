/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that vmaf-hip score writes. */
#ifndef VH_TOOLS_SCORE_OUTPUTS_H
#define VH_TOOLS_SCORE_OUTPUTS_H

#include "base/output_file.h"
#include "tools/score/table.h"

enum { OUTPUT_SUMMARY, OUTPUT_JUNIT, OUTPUT_BD_RATES, OUTPUT_REPORT, N_OUTPUTS };

/* Starts as zeros. */
typedef struct Outputs {
    const char *paths[N_OUTPUTS];
    const VhOutputKind *kinds[N_OUTPUTS];
    VhOutputFile *files[N_OUTPUTS];
} Outputs;

/*
 * These check that every file can be written, so that a mistake does not show only after an hour's
 * scoring. They say why if they fail.
 */
int outputs_open(Outputs *outputs, const ScoreOptions *options);
int outputs_name_logs(const Outputs *outputs, const char *folder, Rows *rows);

/* Prints the table too. False, after saying why, if a file could not be written. */
bool outputs_write(const Outputs *outputs, const Outcome *outcome, bool all_passed);

void outputs_free(Outputs *outputs);

#endif
