/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which way a score is better. */
#ifndef VH_SCORES_SENSE_H
#define VH_SCORES_SENSE_H

#include "log/table.h"

typedef enum VhSense { VH_HIGH_IS_GOOD, VH_HIGH_IS_BAD, VH_NOT_A_QUALITY } VhSense;

VhSense vh_sense_of(const VhTable *table, int column);

#endif
