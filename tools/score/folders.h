/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Folders in place of the reference and of the encodes. Their files pair by their stems. */
#ifndef VH_TOOLS_SCORE_FOLDERS_H
#define VH_TOOLS_SCORE_FOLDERS_H

#include "tools/score/rows.h"

/*
 * Adds the rows of the command line. `encodes` has as items each one's group or "", then its name.
 * A file with no partner gets a row that cannot be read. Says why if it fails.
 */
int add_operands(Rows *rows, const char *reference, const VhText *encodes);

#endif
